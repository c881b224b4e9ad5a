"""The vector files of other tools: GloVe and word2vec text, and word2vec binary."""
