"""Synthetic speeches with a known change of meaning."""

import numpy as np
import pandas as pd

import connote as cn

COLONIAL, SOVIET, TRADE = (
    [f"{topic}{n}" for n in range(10)] for topic in ("colony", "soviet", "trade")
)
BREAK = 1948


def make_history(seed=0):
    """From 1948 the US puts "empire" among soviet words. The UK, and other words, never change."""
    random = np.random.default_rng(seed)
    meta = pd.DataFrame(
        {"year": np.repeat(np.arange(1936, 1960), 12), "speaker": np.arange(288) % 12}
    )
    meta["country"] = np.where(meta["speaker"] % 2, "US", "UK")
    lists = []
    for changed in (meta["year"] >= BREAK) & (meta["country"] == "US"):
        topics = [
            ("empire", SOVIET if changed else COLONIAL),
            ("island", COLONIAL),
            ("kremlin", SOVIET),
            ("tariff", TRADE),
        ]
        tokens = []
        for word, topic in topics * 2:
            around = random.choice(topic, 12).tolist()
            tokens += [*around[:6], word, *around[6:]]
        lists.append(tokens)
    matrix = np.repeat(np.eye(3, 12), 10, axis=0) + random.normal(0, 0.15, (30, 12))
    alc = cn.ALC(cn.Vectors([*COLONIAL, *SOVIET, *TRADE], matrix), np.eye(12))
    return cn.Corpus.from_tokens(lists, meta, cluster="speaker"), alc
