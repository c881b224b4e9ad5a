"""One word's part of a scan: pool its uses by unit, fit, and test without simulation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from connote.encode.pooling import ContextVectors, Pooling
from connote.encode.word_contexts import compacted, sorted_positions
from connote.errors import ConnoteError
from connote.methods.scan.layout import Layout
from connote.model.contexts import Windows
from connote.stats.least_squares import LeastSquares
from connote.stats.norms import squared_norm
from connote.stats.sign_test import SignTest

RESULTS = [
    *("estimate", "std_error", "conf_low", "conf_high", "p_value"),
    *("distance", "n_uses", "n_clusters", "note"),
]
_MAX_SIGNS = 128
_USES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Scanner:
    """What a worker needs of the corpus, the ALC and the formula."""

    ids: np.ndarray
    counts: np.ndarray
    offsets: np.ndarray
    bounds: np.ndarray
    context: ContextVectors
    transform: np.ndarray
    window: int
    pooling: Pooling
    layout: Layout
    conf_level: float


def scan_batch(words: np.ndarray, scanner: Scanner) -> list[dict[str, Any]]:
    """One row of `RESULTS` for each word."""
    positions = sorted_positions(scanner.ids, scanner.counts, words)
    each = np.split(positions, np.cumsum(scanner.counts[words])[:-1])
    return [_test(*_unit_means(own, scanner), scanner) for own in each]


def _unit_means(positions: np.ndarray, scanner: Scanner) -> tuple[np.ndarray, np.ndarray, int]:
    """The units that use the word, their mean vectors, and the number of uses."""
    unit = scanner.layout.unit_of_document[np.searchsorted(scanner.offsets, positions, "right") - 1]
    positions = positions[unit >= 0]
    units, slots = compacted(unit[unit >= 0])
    totals, sizes = np.zeros((len(units), len(scanner.transform))), np.zeros(len(units))
    for first in range(0, len(positions), _USES_AT_ONCE):
        start, own = positions[first : first + _USES_AT_ONCE], slots[first : first + _USES_AT_ONCE]
        windows = Windows.around(start, start + 1, scanner.bounds, scanner.window)
        sums, known = scanner.context.pool(scanner.ids, windows, own, len(units), scanner.pooling)
        totals += sums
        sizes += np.bincount(own, known > 0, len(units))
    used = sizes > 0
    # The transform is linear, so it can wait until the uses are averaged.
    return units[used], (totals[used] / sizes[used, None]) @ scanner.transform.T, int(sizes.sum())


def _test(units: np.ndarray, means: np.ndarray, n_uses: int, scanner: Scanner) -> dict[str, Any]:
    row = {"n_uses": n_uses, "n_clusters": len(np.unique(scanner.layout.clusters[units]))}
    try:
        design = scanner.layout.design(units) if len(units) else None
    except ConnoteError:
        return {**row, "note": "too few units to tell the term from the controls"}
    if design is None:
        return {**row, "note": "used by one group only"}
    fit = LeastSquares(design, means.__getitem__)
    parts, mean = list(map(fit.estimate, design.coefficients)), fit.estimate(design.mean)
    if any(part.rests_on_one_cluster for part in parts):
        return {**row, "note": "a group rests on one cluster"}
    length = mean.value @ mean.value - mean.noise
    if fit.is_exact or not length > 0:
        return {**row, "note": "too little variation" if fit.is_exact else "too noisy"}
    value, scores = np.hstack([p.value for p in parts]), np.hstack([p.scores for p in parts])
    size = squared_norm(value, scores, scanner.conf_level)
    return {
        **row,
        **{name: figure / length for name, figure in size._asdict().items()},
        "p_value": SignTest(fit, design.coefficients, _MAX_SIGNS).saddlepoint_p(),
        "distance": size.estimate,
        "note": "",
    }
