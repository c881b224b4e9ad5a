"""Neighbours through time: their ranks in every period, and the network that they form."""

import numpy as np
import pandas as pd

from connote.errors import check_count
from connote.model.groups import Groups
from connote.model.tables import Columns, Reading, stacked
from connote.vectors.space import unit_rows
from connote.vectors.vectors import Vectors


def rank_table(groups: Groups, words: list[str], pool: np.ndarray | None) -> pd.DataFrame:
    """Each word's place among the rows in `pool`, by cosine with each group's vector."""
    vectors = groups.uses._word_vectors
    rows = vectors.rows(words)
    pool = np.union1d(np.flatnonzero(vectors.norms) if pool is None else pool, rows)
    units = vectors.matrix[pool] / vectors.norms[pool, None]
    places, ranks = np.searchsorted(pool, rows), np.full((len(groups), len(words)), np.nan)
    for rank, point in zip(ranks, groups.matrix.astype(np.float32), strict=True):
        if np.isfinite(point).all():
            scores = units @ point
            rank[:] = 1 + len(pool) - np.searchsorted(np.sort(scores), scores[places], "right")
    return pd.DataFrame({"rank": ranks.ravel()}, dtype="Int64")


def edge_list(vectors: Vectors, neighbors: Reading, name: str, n: int, links: int) -> pd.DataFrame:
    """Join `name` to `n` of each group's `neighbors`, and each of those to its closest fellows."""
    check_count("links", links, minimum=0)
    blocks: list[Columns] = []
    for found in neighbors.blocks:
        places = [place for place, word in enumerate(found["word"]) if word not in (None, name)][:n]
        words = np.array(found["word"], object)[places]
        if not len(words):
            blocks.append(
                {"source": [name], "target": None, "estimate": np.nan, "kind": "neighbor"}
            )
            continue
        units = unit_rows(vectors, vectors.rows(words))
        cosines = units @ units.T
        first, second = _closest_pairs(cosines, links)
        blocks.append(
            {
                "source": np.concatenate([np.full(len(words), name, object), words[first]]),
                "target": np.concatenate([words, words[second]]),
                "estimate": np.concatenate([found["estimate"][places], cosines[first, second]]),
                "kind": np.repeat(["neighbor", "between"], [len(words), len(first)]),
            }
        )
    return stacked(neighbors.keys, blocks)


def _closest_pairs(cosines: np.ndarray, links: int) -> tuple[np.ndarray, ...]:
    others = np.where(np.eye(len(cosines)), -np.inf, cosines)
    linked = np.zeros(cosines.shape, bool)
    np.put_along_axis(linked, np.argsort(-others, axis=1, kind="stable")[:, :links], True, axis=1)
    return np.nonzero(np.triu(linked | linked.T, 1))
