"""Synthetic speeches whose truth is known, and plain restatements of the methods."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

import connote as cn

WORDS = [f"w{number}" for number in range(60)]


def make_toy(seed=0, n_speakers=24, n_documents=144, n_filler=0):
    """Around "tax", party R favours w0-w9 and party D w10-w19. "the" is used alike by both.

    Without filler words, the corpus looks as if it had been collected by searching for "tax".
    """
    random = np.random.default_rng(seed)
    speaker = np.arange(n_documents) % n_speakers
    meta = pd.DataFrame(
        {
            "speaker": [f"s{number:02}" for number in speaker],
            "party": np.where(speaker % 2, "R", "D"),
            "region": np.array(["north", "south", "west"])[speaker % 3],
            "score": random.normal(size=n_speakers)[speaker].round(2),
            "year": random.integers(2000, 2006, n_documents),
        }
    )
    lists = []
    for party in meta["party"]:
        favoured = WORDS[:10] if party == "R" else WORDS[10:20]
        tokens = []
        for _ in range(random.integers(1, 5)):
            around = [*random.choice(favoured, 4), *random.choice(WORDS, 7), "unknown"]
            around = random.permutation(around).tolist()
            plain = random.choice(WORDS, 12).tolist()
            tokens += [*around[:6], "tax", *around[6:], *plain[:6], "the", *plain[6:]]
        lists.append(tokens + random.choice(WORDS, n_filler).tolist())
    corpus = cn.Corpus.from_tokens(lists, meta, cluster="speaker")
    vectors = cn.Vectors([*WORDS, "tax", "the"], random.normal(0.3, 1, (62, 8)))
    alc = cn.ALC(vectors, np.eye(8) + random.normal(0, 0.2, (8, 8)))
    return SimpleNamespace(lists=lists, corpus=corpus, vectors=vectors, alc=alc)


def unit_means(uses, *columns):
    """The covariates and mean vector of each combination of these columns."""
    groups = pd.DataFrame(uses.matrix.astype(float)).groupby([uses.meta[c] for c in columns])
    means = groups.mean()
    return means.index.to_frame(index=False).assign(size=groups.size().to_numpy()), means.to_numpy()


def cr2_scores(x, y, clusters, contrast):
    """The estimate and each cluster's CR2 score, straight from the definition."""
    solver = np.linalg.pinv(x)
    influence, hat = contrast @ solver, x @ solver
    residuals, scores = y - hat @ y, []
    for cluster in np.unique(clusters):
        own = clusters == cluster
        values, directions = np.linalg.eigh(np.eye(own.sum()) - hat[np.ix_(own, own)])
        roots = np.where(values > 1e-9, 1 / np.sqrt(np.maximum(values, 1e-9)), 0)
        scores.append(influence[own] @ (directions * roots) @ directions.T @ residuals[own])
    return influence @ y, np.array(scores)


def debiased_square(x, y, clusters, contrast):
    value, scores = cr2_scores(x, y, clusters, contrast)
    return value @ value - np.sum(scores**2)


def contexts_of(toy, phrase, window=6):
    """The vectors around each use of a phrase, found by reading the token lists."""
    contexts = []
    for tokens in toy.lists:
        for start in range(len(tokens)):
            stop = start + len(phrase)
            if tokens[start:stop] == phrase:
                around = tokens[max(start - window, 0) : start] + tokens[stop : stop + window]
                contexts.append(toy.vectors[[w for w in around if w in toy.vectors]].astype(float))
    return contexts
