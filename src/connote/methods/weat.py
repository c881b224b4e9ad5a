"""The word-embedding association test (Caliskan, Bryson and Narayanan 2017)."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from connote.errors import ConnoteError, check_choice, check_count, warn
from connote.stats.crossed_lists import interaction_t
from connote.vectors.space import NO_LENGTH, unit_vectors
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Words
from connote.words.poles import check_apart

Alternative = Literal["greater", "two-sided"]
Sampled = Literal["both", "targets"]
_MAX_PAIRS = 25_000_000
MAX_REPS = 10_000_000
_VALUES_AT_ONCE = 1 << 20


def weat(
    vectors: Vectors,
    *,
    targets: Sequence[Words],
    attributes: Sequence[Words],
    test: Sampled = "both",
    alternative: Alternative = "greater",
    reps: int = 9999,
    seed: int = 0,
) -> pd.DataFrame:
    """Do the first targets lean more toward the first attributes than the second targets do?

    Gives one row: `estimate` (the effect size), `statistic, p_value, exact, n_targets,
    n_attributes`. `exact` says whether `test="targets"` tried every split of the targets.

    Args:
        vectors: The space to test.
        targets: Two word lists, such as flowers and insects.
        attributes: Two word lists, such as pleasant and unpleasant words.
        test: "both" allows for the choice of targets and of attributes, and needs three or more
            of each in all. "targets" is Caliskan's permutation test, which holds for these very
            attribute words, and not for what they stand for.
        alternative: "greater" is the published, one-sided test; or "two-sided".
        reps: How many random splits of the targets `test="targets"` tries.
        seed: Fixes those splits.

    Example:
        >>> cn.weat(vectors, targets=("trad*", ["army", "navy"]), attributes=("peace*", ["war"]))
    """
    check_vectors(vectors)
    check_choice("test", test, Sampled)
    check_choice("alternative", alternative, Alternative)
    check_count("reps", reps, maximum=MAX_REPS)
    check_count("seed", seed, minimum=0)
    x, y = _two_lists(vectors, targets, "targets")
    a, b = _two_lists(vectors, attributes, "attributes")
    leaning = np.concatenate([x, y]) @ (a.mean(axis=0) - b.mean(axis=0))
    first, second = leaning[: len(x)], leaning[len(x) :]
    if (spread := leaning.std(ddof=1)) < NO_LENGTH:
        raise ConnoteError("All the targets lean exactly alike, so there is no effect size.")
    if test == "targets":
        p_value, exact = _permutation_test(first, second, alternative, reps, seed)
    else:
        p_value, exact = _test_of_both((x, y), (a, b), alternative), False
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
    return [unit_vectors(vectors, words) for words in (first, second)]


def _test_of_both(
    targets: Sequence[np.ndarray], attributes: Sequence[np.ndarray], alternative: Alternative
) -> float:
    rows, columns = np.concatenate(targets), np.concatenate(attributes)
    if len(rows) * len(columns) > _MAX_PAIRS:
        raise ConnoteError(
            f"{len(rows):,} targets and {len(columns):,} attributes make over {_MAX_PAIRS:,} "
            'pairs. Use shorter lists, or test="targets".'
        )
    if min(len(rows), len(columns)) < 3:
        warn(
            "There is no p-value: one word against another cannot show how much the choice of "
            'words matters. Add words, or use test="targets" to take the attributes as fixed.'
        )
        return np.nan
    t, df = interaction_t(rows @ columns.T, len(targets[0]), len(attributes[0]))
    return float(
        special.stdtr(df, -t) if alternative == "greater" else 2 * special.stdtr(df, -abs(t))
    )


def _permutation_test(
    first: np.ndarray, second: np.ndarray, alternative: Alternative, reps: int, seed: int
) -> tuple[float, bool]:
    """The p-value, and whether all splits were tried."""
    from scipy.stats import permutation_test

    both = np.concatenate([first, second])
    total = both.sum()

    def gap(first_sums: np.ndarray) -> np.ndarray:
        difference = first_sums / len(first) - (total - first_sums) / len(second)
        # Offset, since SciPy's allowance for ties is relative, and so fails near zero.
        return 100 + (np.abs(difference) if alternative == "two-sided" else difference)

    if min(len(first), len(second)) == 1:  # which SciPy refuses: each word stands alone in turn
        sums = both if len(first) == 1 else total - both
        return float(np.mean(gap(sums) >= gap(first.sum()) - 1e-12)), True
    result = permutation_test(
        (first, second),
        lambda first, _, axis: gap(first.sum(axis)),
        alternative="greater",
        n_resamples=reps,
        batch=max(1, _VALUES_AT_ONCE // len(both)),
        random_state=np.random.default_rng(seed),
    )
    return float(result.pvalue), math.comb(len(both), len(first)) <= reps
