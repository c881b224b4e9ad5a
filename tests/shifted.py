"""Synthetic speeches in which the parties differ in all their language, and on one word besides."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

import connote as cn

WORDS = [f"w{number}" for number in range(120)]


def make_shifted(seed=0, shared=0.5, n_speakers=30, length=600):
    """Party R favours the first 60 words everywhere. Around "tax" it also says w100-w109; "road"
    is dropped into the text at random. Speaker s00 never says either."""
    random = np.random.default_rng(seed)
    speaker = np.arange(3 * n_speakers) % n_speakers
    meta = pd.DataFrame({"speaker": [f"s{number:02}" for number in speaker]})
    meta["party"] = np.where(speaker % 2, "R", "D")
    meta["age"] = random.normal(50, 10, n_speakers)[speaker]
    meta["venue"] = random.choice(["floor", "rally", "radio"], len(meta))
    styles = random.normal(0, 0.3, (n_speakers, len(WORDS)))
    styles[1::2, :60] += shared
    lists = []
    for own in speaker:
        tokens = random.choice(WORDS, length, p=np.exp(styles[own]) / np.exp(styles[own]).sum())
        tokens = tokens.astype(object)
        count = random.integers(1, 3) if own else 0
        for place in random.choice(np.arange(20, length, 20), count, replace=False):
            if own % 2:
                tokens[place - 2 : place + 3] = random.choice(WORDS[100:110], 5)
            tokens[place] = "tax"
        tokens[random.integers(length, size=count)] = "road"
        lists.append(tokens.tolist())
    matrix = random.normal(0.3, 0.5, (122, 12))
    matrix[:60, 0] += 3
    matrix[100:110, 1] += 3
    vectors = cn.Vectors([*WORDS, "tax", "road"], matrix)
    alc = cn.ALC(vectors, np.eye(12) + random.normal(0, 0.1, (12, 12)), info={"n_words": 122})
    corpus = cn.Corpus.from_tokens(lists, meta, cluster="speaker")
    return SimpleNamespace(lists=lists, corpus=corpus, vectors=vectors, alc=alc)
