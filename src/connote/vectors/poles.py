"""Moved; goes when its callers have switched."""

from typing import Any

from connote.vectors.axes import Axis


def without(high: Any, low: Any, paired: bool, lost: Any) -> tuple[Any, Any]:
    if not paired:
        return [w for w in high if w not in lost], [w for w in low if w not in lost]
    kept = [(a, b) for a, b in zip(high, low, strict=True) if a not in lost and b not in lost]
    return [a for a, _ in kept], [b for _, b in kept]


def direction_between(vectors: Any, high: Any, low: Any, paired: bool) -> Any:
    return Axis(vectors, high, low, paired, "").direction
