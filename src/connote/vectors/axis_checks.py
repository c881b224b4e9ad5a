"""Whether an axis holds together, and how it lies to others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from connote.errors import ConnoteError, check_type
from connote.vectors.poles import direction_between, parts, units

if TYPE_CHECKING:
    import pandas as pd

    from connote.vectors.axes import Axis
    from connote.vectors.vectors import Vectors


def coherence(axis: Axis) -> float:
    steps = _pair_directions(axis)
    total, n = steps.sum(axis=0), len(steps)
    return float((total @ total - n) / (n * (n - 1)))


def agreement(axis: Axis) -> pd.DataFrame:
    import pandas as pd

    steps = _pair_directions(axis)
    cosines = (steps * units(steps.sum(axis=0) - steps)).sum(axis=1)
    pairs = pd.DataFrame({"positive": axis.positive, "negative": axis.negative})
    return pairs.assign(estimate=cosines).sort_values("estimate", kind="stable", ignore_index=True)


def _pair_directions(axis: Axis) -> np.ndarray:
    if not axis.paired or len(axis.positive) < 2:
        raise ConnoteError("Agreement between pairs needs an axis built from two or more pairs=.")
    return parts(axis.vectors, axis.positive, axis.negative, paired=True)[0]


def angles(axis: Axis, others: Axis | Sequence[Axis]) -> pd.DataFrame:
    import pandas as pd

    listed = list(others) if isinstance(others, Sequence) else [others]
    for other in listed:
        check_type("others", other, type(axis), "Make each with cn.axis.")
        if not _same_space(axis, other):
            raise ConnoteError(
                f"The axes {axis.name!r} and {other.name!r} come from different vectors, whose "
                "directions cannot be compared. Build both from the same vectors."
            )
    cosines = np.clip([axis.direction @ other.direction for other in listed], -1, 1)
    names = {"axis": axis.name, "other": [other.name for other in listed]}
    return pd.DataFrame({**names, "estimate": cosines, "degrees": np.degrees(np.arccos(cosines))})


def _same_space(axis: Axis, other: Axis) -> bool:
    return axis.vectors is other.vectors or lies_in(other, axis.vectors)


def lies_in(axis: Axis, vectors: Vectors) -> bool:
    """Whether these vectors would give the same axis."""
    if vectors.dim != axis.vectors.dim or (vectors.rows(axis.positive + axis.negative) < 0).any():
        return False
    again = direction_between(vectors, axis.positive, axis.negative, axis.paired)
    return bool(np.allclose(again, axis.direction, atol=1e-4))
