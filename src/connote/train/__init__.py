"""word2vec, GloVe and sets of retrained models."""
