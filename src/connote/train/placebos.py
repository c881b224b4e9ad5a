"""Dealing documents to periods at random, to see what retraining shows when nothing changed."""

import numpy as np
import pandas as pd

from connote.text.corpus import Corpus


def shuffled_periods(
    corpus: Corpus, rows: list[np.ndarray], resample: bool | str, random: np.random.Generator
) -> list[np.ndarray]:
    """Each period's documents, like `rows`, after a shuffle.

    A cluster's documents in one period move together. Each period gets about as many tokens as it
    had, since less text gives noisier vectors.
    """
    documents, sizes = np.concatenate(rows), [len(own) for own in rows]
    period = np.repeat(np.arange(len(rows)), sizes)
    cell = np.arange(len(documents))
    if isinstance(resample, str):
        cluster = pd.factorize(corpus.meta[resample])[0][documents]
        cell = np.unique(cluster * len(rows) + period, return_inverse=True)[1]
    turn = random.permutation(cell.max() + 1)[cell]

    lengths, used = np.diff(corpus.offsets)[documents], np.flatnonzero(sizes)
    tokens = np.bincount(turn, lengths)
    wanted = np.cumsum(np.bincount(period, lengths)[used])[:-1]
    cuts = np.searchsorted(np.cumsum(tokens) - tokens / 2, wanted)
    least = np.arange(1, len(used))  # so that each period gets a cell
    cuts = least + np.maximum.accumulate((cuts - least).clip(0, len(tokens) - len(used)))
    dealt = used[np.searchsorted(cuts, turn, "right")]
    return [documents[dealt == place] for place in range(len(rows))]
