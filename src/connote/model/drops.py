"""Uses that are left out are counted and reported."""

from collections.abc import Mapping

import numpy as np

from connote.errors import ConnoteError, warn


def complete_rows(codes: Mapping[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    """The rows with a level in every column, and how many were lost to each column in turn."""
    keep = np.ones(len(next(iter(codes.values()))), bool)
    dropped = {}
    for name, column in codes.items():
        dropped[f"missing {name}"] = int(np.sum(keep & (column < 0)))
        keep &= column >= 0
    return np.flatnonzero(keep), reported(dropped, int(keep.sum()))


def reported(dropped: Mapping[str, int], n_kept: int) -> dict[str, int]:
    """Warn of the counts that are not zero, and return them. Keeping nothing is an error."""
    counts = {reason: int(count) for reason, count in dropped.items() if count}
    if n_kept == 0:
        raise ConnoteError("No use is left. " + " ".join(sentences(counts)))
    for sentence in sentences(counts):
        warn(sentence)
    return counts


def sentences(dropped: Mapping[str, int]) -> list[str]:
    return [
        f"Dropped {count:,} use{'s' * (count != 1)} with {reason}."
        for reason, count in dropped.items()
    ]
