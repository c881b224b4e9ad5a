"""word2vec and GloVe."""
