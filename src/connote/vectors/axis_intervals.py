"""How far projections depend on the choice of pairs, or on the training run."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from connote.errors import ConnoteError, check_share, check_type, listing, warn
from connote.vectors.poles import direction_between, parts, units, without
from connote.vectors.vectors import Vectors
from connote.words.lookup import Words, unit_rows

if TYPE_CHECKING:
    import pandas as pd

    from connote.vectors.axes import Axis


def intervals(
    axis: Axis, words: Words, replicates: Iterable[Vectors] | None, conf_level: float
) -> pd.DataFrame:
    import pandas as pd
    from scipy.special import stdtrit

    check_share("conf_level", conf_level)
    known = axis.vectors.known(words)
    if replicates is None:
        estimate, error, bias, n, df = _jackknife(axis, known)
    else:
        draws = pd.DataFrame(_replicate_projections(axis, known, replicates))
        # Replicates are draws of the result itself, so their spread is not divided by root n.
        estimate, error, n = (np.array(part) for part in (draws.mean(), draws.std(), draws.count()))
        bias, df = np.zeros(len(known)), n - 1
    margin = stdtrit(df, (1 + conf_level) / 2) * error
    return pd.DataFrame(
        {
            "word": known,
            "estimate": estimate,
            "std_error": error,
            "conf_low": (estimate - margin - bias.clip(min=0)).clip(-1, 1),
            "conf_high": (estimate + margin - bias.clip(max=0)).clip(-1, 1),
            "n": n,
        }
    )


def _jackknife(axis: Axis, words: list[str]) -> tuple[np.ndarray, ...]:
    """Estimate, standard error, bias, sample size and degrees of freedom.

    Noise in few pairs lengthens their mean, which pulls every projection toward zero. The interval
    is stretched by that bias on one side, and the estimate stays as it is usually published.
    """
    samples = parts(axis.vectors, axis.positive, axis.negative, axis.paired)
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2:
        raise ConnoteError(
            "Intervals need two or more pairs, or two or more words at each pole. Add some, or "
            "give replicates=."
        )
    points = unit_rows(axis.vectors, axis.vectors.rows(words))
    total = np.sum([sample.mean(axis=0) for sample in samples], axis=0)
    estimate = points @ axis.direction
    variance, bias = np.zeros((2, len(words)))
    for sample, n in zip(samples, sizes, strict=True):
        left_out = units(total + (sample.mean(axis=0) - sample) / (n - 1)) @ points.T
        variance += (n - 1) * left_out.var(axis=0)
        bias += (n - 1) * (left_out.mean(axis=0) - estimate)
    return estimate, np.sqrt(variance), bias, sizes.sum(), sizes.min() - 1


def _replicate_projections(
    axis: Axis, words: list[str], replicates: Iterable[Vectors]
) -> np.ndarray:
    """Replicates by words; missing where a replicate lacks the word."""
    listed = list(replicates) if isinstance(replicates, Iterable) else []
    if isinstance(replicates, Vectors) or len(listed) < 2:
        raise ConnoteError("replicates must be a list of two or more Vectors, trained alike.")
    for vectors in listed:
        check_type("Each replicate", vectors, Vectors, "Train them again with other seeds.")
    high, low = _shared_poles(axis, listed)
    draws = np.full((len(listed), len(words)), np.nan)
    for draw, vectors in zip(draws, listed, strict=True):
        rows = vectors.rows(words)
        direction = direction_between(vectors, high, low, axis.paired)
        draw[rows >= 0] = unit_rows(vectors, rows[rows >= 0]) @ direction
    return draws


def _shared_poles(axis: Axis, replicates: list[Vectors]) -> tuple[list[str], list[str]]:
    """The pole words that every replicate has, so that all measure the same thing."""
    words = axis.positive + axis.negative
    lost = {word for word in words if not all(word in vectors for vectors in replicates)}
    high, low = without(axis.positive, axis.negative, axis.paired, lost)
    if not high or not low:
        raise ConnoteError(f"Some replicates lack {listing(sorted(lost))}, which leaves no axis.")
    if lost:
        warn(f"Some replicates lack {listing(sorted(lost))}, so all axes were built without them.")
    return high, low
