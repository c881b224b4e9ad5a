"""Small seeded corpora, and plain statements of windows, for the training tests."""

import numpy as np

import connote as cn


def topical(n_words=1_200, n_documents=300, length=100, stray=0.2):
    """Each document draws mostly on one topic. Word i belongs to topic i % 10."""
    random, shape = np.random.default_rng(0), (n_documents, length)
    topics = np.arange(n_documents) % 10
    drawn = np.where(random.random(shape) < stray, random.integers(10, size=shape), topics[:, None])
    lists = [
        [f"w{i}" for i in row] for row in random.integers(n_words // 10, size=shape) * 10 + drawn
    ]
    meta = {"topic": topics, "speaker": np.arange(n_documents) // 20}
    return cn.Corpus.from_tokens(lists).with_meta(**meta)


def purity(vectors):
    """The share of words whose nearest neighbour has the same topic; 0.1 by chance."""
    unit = vectors.normalize().matrix
    cosines = unit @ unit.T
    np.fill_diagonal(cosines, -2)
    topics = np.array([int(word[1:]) % 10 for word in vectors.words])
    return np.mean(topics[cosines.argmax(1)] == topics)


def train(algorithm, corpus, **settings):
    settings = {"dim": 16, "epochs": 2} | settings
    if algorithm == "glove":
        return cn.train_glove(corpus, **settings)
    return cn.train_word2vec(corpus, algorithm=algorithm, **settings)


def plain_counts(lists, words, window, by_distance=True, weights=None):
    row = {word: i for i, word in enumerate(words)}
    counts = np.zeros((len(words), len(words)))
    for tokens, weight in zip(lists, weights or [1] * len(lists), strict=True):
        for at, word in enumerate(tokens):
            for distance, other in enumerate(tokens[at + 1 : at + 1 + window], 1):
                if word in row and other in row:
                    counts[row[word], row[other]] += weight / (distance if by_distance else 1)
    return counts + counts.T
