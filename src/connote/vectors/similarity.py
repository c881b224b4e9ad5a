"""Comparing words: similarity tables, means, analogies, and lists grown from seeds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from connote.errors import ConnoteError, check_choice, check_count
from connote.vectors.queries import Queries, resolve
from connote.vectors.search import nearest, neighbor_table
from connote.words.lookup import Words, spelling, strings, unit_rows

if TYPE_CHECKING:
    import pandas as pd

    from connote.vectors.vectors import Vectors

Measure = Literal["cosine", "euclidean"]
MAX_CELLS = 50_000_000


def table(vectors: Vectors, query: Any, words: Any, measure: Measure) -> pd.DataFrame:
    import pandas as pd

    check_choice("measure", measure, Measure)
    left = resolve(vectors, query, normalize=measure == "cosine")
    right = left if words is None else resolve(vectors, words, normalize=measure == "cosine")
    n_left, n_right = len(left.labels), len(right.labels)
    if n_left * n_right > MAX_CELLS:
        raise ConnoteError(
            f"A table of {n_left:,} by {n_right:,} words would pass the limit of {MAX_CELLS:,} "
            "rows. Compare fewer words, or use neighbors for the closest ones."
        )
    if measure == "cosine":
        values = (left.unit() @ right.unit().T).clip(-1, 1)
    else:
        from scipy.spatial.distance import cdist

        values = cdist(left.matrix, right.matrix)
    return pd.DataFrame(
        {
            "query": pd.Index(left.labels).repeat(n_right),
            "word": pd.Index(right.labels).take(np.tile(np.arange(n_right), n_left)),
            "estimate": values.ravel(),
        }
    )


def mean(vectors: Vectors, words: Words, normalize: bool) -> np.ndarray:
    rows = vectors.rows(vectors.known(words))
    matrix = unit_rows(vectors, rows) if normalize else vectors.matrix[rows]
    return matrix.mean(axis=0, dtype=np.float64)


def analogy(vectors: Vectors, words: list[str], n: int, candidates: Words | None) -> pd.DataFrame:
    a, b, c = (spelling(vectors, word) for word in strings(words, "An analogy"))
    rows = vectors.require([a, b, c])
    point = resolve(vectors, np.array([-1, 1, 1]) @ unit_rows(vectors, rows)).matrix
    query = Queries([f"{b} - {a} + {c}"], point, [rows.tolist()])
    return neighbor_table(vectors, query, n, candidates, keep_query=False)


def expand(
    vectors: Vectors, seeds: Words, n: int, rounds: int, candidates: Words | None
) -> pd.DataFrame:
    import pandas as pd

    check_count("n", n)
    check_count("rounds", rounds, maximum=n)
    rows = vectors.rows(vectors.known(seeds, "seeds"))
    pool = None if candidates is None else vectors.rows(vectors.known(candidates, "candidates"))
    centre = resolve(vectors, unit_rows(vectors, rows).mean(axis=0)).unit()[0]
    joined = [0] * len(rows)
    for number in range(1, rounds + 1):
        share = n // rounds + (number <= n % rounds)
        found = nearest(vectors, unit_rows(vectors, rows).mean(axis=0), share + len(rows), pool)[0]
        new = found[~np.isin(found, rows)][:share]
        rows, joined = np.concatenate([rows, new]), joined + [number] * len(new)
    words = [vectors.words[row] for row in rows]
    cosines = unit_rows(vectors, rows) @ centre
    return pd.DataFrame({"round": joined, "word": words, "estimate": cosines})
