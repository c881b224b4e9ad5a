"""Single uses in two dimensions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from connote.errors import ConnoteError, check_count
from connote.files.columns import find_column
from connote.methods.senses import Senses
from connote.model.uses import Uses, check_uses
from connote.report.plot.canvas import WIDTH, canvas, describe, grid_shape, panels
from connote.report.plot.lettering import joined
from connote.report.plot.maps import component_titles
from connote.report.plot.style import INK, Look, point_style


def uses(
    result: Uses | Senses,
    by: str | None = None,
    *,
    n: int = 3_000,
    seed: int = 0,
    ax: Axes | None = None,
) -> Axes:
    """Single uses on the first two principal components of their directions.

    Args:
        by: A column whose groups to tell apart; for `Senses`, the sense. Over three get a panel
            each. A large marker is the mean of a group's dots.
        n: With more uses than this, a random sample of this size is drawn.
    """
    if isinstance(result, Senses):
        result, by = result.uses, by or "sense"
    check_uses(result)
    check_count("n", n, minimum=3)
    check_count("seed", seed, minimum=0)
    columns = [] if by is None else [find_column(by, result.meta.columns)]
    rows = np.flatnonzero(result.meta[columns].notna().all(axis=1))
    rows = np.random.default_rng(seed).permutation(rows)[:n]
    points, shares = _components(result.matrix[rows])
    meta = result.meta[columns].iloc[rows].reset_index(drop=True)
    groups = ("Sense " if by == "sense" else "") + joined(meta, columns)
    names = list(groups[meta.sort_values(columns).index].unique())
    overlaid = len(names) <= 3
    down, across = grid_shape(1 if overlaid else len(names), 2 if len(names) == 4 else 3)
    with canvas(ax, (WIDTH, 340 if overlaid else 45 + 135 * down)) as ax:
        drawn = [ax] * len(names) if overlaid else panels(ax, names, across)
        key, whole = {}, np.array([points.min(axis=0), points.max(axis=0)])
        for place, (each, name) in enumerate(zip(drawn, names, strict=True)):
            own, style = points[groups == name], point_style(place if overlaid else 0)
            if not overlaid:
                each.plot(*points[: n // 12].T, ".", color="#d5d5d5", markersize=3, mew=0)
            alpha = float(np.clip(16 / np.sqrt(len(own)), 0.3, 0.75))
            each.plot(*own.T, ls="none", markersize=3.2, mew=0, alpha=alpha, **style)
            if columns:
                mean: Look = {
                    **style,
                    "markersize": 8,
                    "mec": INK if overlaid and place < 2 else "white",
                    "mew": 1.3,
                    "zorder": 5,
                }
                mean |= {} if overlaid else {"color": INK}
                [key[f"{name} (mean)"]] = each.plot(*own.mean(axis=0), ls="none", **mean)
            each.update_datalim(whole)
            each.yaxis.set_major_locator(MaxNLocator(5 if overlaid else 3, steps=[1, 2, 5, 10]))
        x, y = component_titles(shares)
        describe(ax, x, y, key if overlaid else None)
    return ax


def _components(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores and shares of variance. Importing scikit-learn would take longer than the plot."""
    if min(matrix.shape) < 2:
        raise ConnoteError("A map needs two or more uses, in two or more dimensions.")
    centred = matrix / np.linalg.norm(matrix.astype(float), axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    leading = directions[:, :-3:-1]
    leading *= np.sign(leading[np.abs(leading).argmax(axis=0), [0, 1]])
    return centred @ leading, variances[:-3:-1] / (variances.sum() or 1)
