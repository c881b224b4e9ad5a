"""The word-embedding association test (Caliskan, Bryson and Narayanan 2017)."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_count
from connote.vectors.poles import NO_LENGTH, check_apart
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Words, unit_rows

Alternative = Literal["greater", "two-sided"]
MAX_REPS = 10_000_000
_VALUES_AT_ONCE = 1 << 20


def weat(
    vectors: Vectors,
    *,
    targets: Sequence[Words],
    attributes: Sequence[Words],
    alternative: Alternative = "greater",
    reps: int = 9999,
    seed: int = 0,
) -> pd.DataFrame:
    """Do the first targets lean more toward the first attributes than the second targets do?

    Gives one row: `estimate` (the effect size), `statistic`, `p_value`, `exact`, and the numbers
    of target and attribute words used. If the targets can be split in `reps` ways or fewer, all
    are tried and the p-value is exact.

    Args:
        vectors: The space to test.
        targets: Two word lists, such as flowers and insects.
        attributes: Two word lists, such as pleasant and unpleasant words.
        alternative: "greater" is the published, one-sided test; or "two-sided".
        reps: How many random splits of the targets to try.
        seed: Fixes those splits.
    """
    check_vectors(vectors)
    check_choice("alternative", alternative, Alternative)
    check_count("reps", reps, maximum=MAX_REPS)
    check_count("seed", seed, minimum=0)
    x, y = _two_lists(vectors, targets, "targets")
    a, b = _two_lists(vectors, attributes, "attributes")
    leaning = np.concatenate([x, y]) @ (a.mean(axis=0) - b.mean(axis=0))
    first, second = leaning[: len(x)], leaning[len(x) :]
    if (spread := leaning.std(ddof=1)) < NO_LENGTH:
        raise ConnoteError("All the targets lean exactly alike, so there is no effect size.")
    p_value, exact = _permutation_test(leaning, len(x), alternative, reps, seed)
    row = {
        "estimate": (first.mean() - second.mean()) / spread,
        "statistic": first.sum() - second.sum(),
        "p_value": p_value,
        "exact": exact,
        "n_targets": len(leaning),
        "n_attributes": len(a) + len(b),
    }
    return pd.DataFrame([row])


def _two_lists(vectors: Vectors, lists: Sequence[Words], name: str) -> list[np.ndarray]:
    if isinstance(lists, str) or not isinstance(lists, Sequence) or len(lists) != 2:
        raise ConnoteError(
            f'{name} must be two word lists, like (["rose", "lily"], ["ant", "fly"]).'
        )
    first = vectors.known(lists[0], f"first {name}")
    second = vectors.known(lists[1], f"second {name}")
    check_apart(first, second, f"lists of {name}")
    return [unit_rows(vectors, vectors.rows(words)) for words in (first, second)]


def _permutation_test(
    leaning: np.ndarray, n_first: int, alternative: Alternative, reps: int, seed: int
) -> tuple[float, bool]:
    """Once centred, the first group's sum is proportional to the difference in means."""
    centred = leaning - leaning.mean()
    size = np.abs if alternative == "two-sided" else np.positive
    observed = size(centred[:n_first].sum()) - 1e-12  # rounding must not break a tie
    n_splits = math.comb(len(leaning), n_first)
    exact = n_splits <= reps
    sums = _all_sums(centred, n_first) if exact else _random_sums(centred, n_first, reps, seed)
    count = sum(int((size(batch) >= observed).sum()) for batch in sums)
    return count / n_splits if exact else (count + 1) / (reps + 1), exact


def _all_sums(values: np.ndarray, n: int) -> Iterator[np.ndarray]:
    splits = combinations(values.tolist(), n)
    while batch := [sum(split) for split in islice(splits, _VALUES_AT_ONCE)]:
        yield np.array(batch)


def _random_sums(values: np.ndarray, n: int, reps: int, seed: int) -> Iterator[np.ndarray]:
    random, step = np.random.default_rng(seed), max(1, _VALUES_AT_ONCE // len(values))
    for done in range(0, reps, step):
        copies = np.tile(values, (min(step, reps - done), 1))
        yield random.permuted(copies, axis=1)[:, :n].sum(axis=1)
