"""Each reading of an estimated vector, as the columns of a table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, check_type
from connote.model.candidates import Directions
from connote.stats.cosines import clipped, cosines
from connote.stats.jackknife import linear, squared_length
from connote.stats.least_squares import Estimate
from connote.stats.norms import MISSING
from connote.vectors.axes import Axis

if TYPE_CHECKING:
    from connote.model.uses import Uses

Columns = dict[str, Any]
ALL_NOISE = "no longer than its noise"
NO_INTERVAL = "too noisy for an interval"


def cosine_columns(
    estimate: Estimate | None,
    directions: Directions,
    debias: bool,
    conf_level: float,
    limit: float = 1,
) -> Columns:
    """The estimate's cosine with each direction. With no directions there is one empty row."""
    words, matrix = directions
    if estimate is None or not words:
        return {"word": words or [None], **MISSING._asdict()}
    interval = cosines(estimate, matrix, debias).interval(conf_level)
    return {"word": words, **clipped(interval, -limit, limit)._asdict()}


def product_columns(
    estimate: Estimate | None, directions: Directions, conf_level: float
) -> Columns:
    """Plain inner products, which noise does not bias."""
    words, matrix = directions
    interval = MISSING if estimate is None else linear(estimate, matrix).interval(conf_level)
    return {"word": words, **interval._asdict()}


def why_missing(estimate: Estimate | None) -> str:
    """Why a group's debiased cosines cannot be estimated, or nothing if they can."""
    if estimate is None:
        return "no uses"
    if estimate.rests_on_one_cluster:
        return "rests on one cluster"
    square = squared_length(estimate, debias=True)
    if not square.full > 0:
        return ALL_NOISE
    return "" if (square.left_out > 0).all() else NO_INTERVAL


def axis_direction(axis: Axis, uses: Uses) -> np.ndarray:
    """The axis's unit vector, if the axis lies in the uses' space."""
    check_type("axis", axis, Axis, "Make one with connote.axis(vectors, pairs=...).")
    own = uses.vectors
    shared = [] if own is None else [w for w in (*axis.positive, *axis.negative) if w in own]
    if len(axis.direction) != uses.matrix.shape[1] or (
        own is not None and shared and not _same_directions(own[shared], axis.vectors[shared])
    ):
        raise ConnoteError(
            "The axis was built on other vectors than these uses were, so positions on it would "
            "mean nothing. Build it on uses.vectors."
        )
    return axis.direction


def _same_directions(first: np.ndarray, second: np.ndarray) -> bool:
    lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return bool(np.sum(first * second) > 0.7 * lengths.sum())
