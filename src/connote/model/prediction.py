"""A fit's vector at chosen covariate values."""

import itertools
import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import find_column
from connote.model.background import Shared
from connote.model.formula import Covariates, as_covariate
from connote.model.groups import Groups
from connote.model.layout import Layout
from connote.model.levels import find_level
from connote.model.own_fit import OwnFit
from connote.model.use_table import UseTable
from connote.stats.least_squares import LeastSquares

_MAX_POINTS = 10_000
# Averaging over a control takes in its rare levels, such as a year with one speaker. They must not
# void every prediction; this share of the variance shortens an interval by at most 2.5%.
_LONE_SHARE = 0.05


def predict(
    uses: UseTable,
    layout: Layout,
    model: LeastSquares,
    at: Mapping[str, Any],
    own: Callable[[], OwnFit],
) -> Groups:
    if not isinstance(at, Mapping):
        raise ConnoteError(f'at must be a dict such as {{"party": ["D", "R"]}}, not {at!r}.')
    frame, grid = layout.covariates.frame, {}
    for typed, given in at.items():
        name = find_column(typed, frame.columns)
        is_date = uses.meta[layout.right.covariates[name]].dtype.kind == "M"
        grid[typed] = _values(layout.covariates, name, given, is_date)
    if not 0 < (size := math.prod(map(len, grid.values()))) <= _MAX_POINTS:
        raise ConnoteError(f"at gives {size:,} combinations, but needs 1 to {_MAX_POINTS:,}.")
    labels = pd.DataFrame(itertools.product(*grid.values()), range(size), list(grid))
    points = labels.rename(columns=lambda name: find_column(name, frame.columns))

    varied = {layout.right.covariates[name] for name in points}
    columns = layout.covariates.term_columns
    if lost := [term for term in layout.absorbed_terms if varied >= set(columns[term])]:
        warn(
            f"The fixed effects absorb {listing(lost)}, so predictions show its interactions only."
        )
    terms = [term for term in layout.covariates.terms if not varied.isdisjoint(columns[term])]
    two_way = any(map(layout.is_two_way, terms)) or layout.clustering.is_named_crossing
    rows = _design_rows(layout.covariates, model.design.weights, points)
    estimates = [
        model.estimate(model.design.prediction(row), two_way=two_way, lone_share=_LONE_SHARE)
        for row in rows
    ]
    factors = [name for name in points if name in layout.covariates.categorical]
    members = {key: _members(layout, factors, key) for key in set(_keys(points, factors))}
    of_points = [members[key] for key in _keys(points, factors)]
    background = partial(_background, own, rows, two_way)
    return Groups(uses, labels, of_points, estimates, layout.clustering, background)


def _background(own: Callable[[], OwnFit], rows: np.ndarray, two_way: bool) -> Shared:
    return own().predictions(rows, two_way)


def _values(covariates: Covariates, name: str, given: Any, is_date: bool) -> list[Any]:
    values = list(dict.fromkeys(given if pd.api.types.is_list_like(given) else [given]))
    column = covariates.frame[name]
    if name in covariates.categorical:
        levels = column.drop_duplicates().sort_values().tolist()
        return [find_level(value, levels, name) for value in values]
    try:
        series = pd.Series(pd.to_datetime(values, format="ISO8601") if is_date else values)
        numbers = as_covariate(series if is_date else pd.to_numeric(series))
    except (ValueError, TypeError) as error:
        kind = "dates such as '2019-03-31'" if is_date else "numbers"
        raise ConnoteError(f"{name} needs {kind}, but at gives {listing(values)}.") from error
    if len(outside := numbers[(numbers < column.min()) | (numbers > column.max())]):
        warn(
            f"{name} runs from {column.min():g} to {column.max():g} in these uses, so the "
            f"prediction at {listing(outside)} is an extrapolation."
        )
    return (series if is_date else numbers).tolist()


def _design_rows(covariates: Covariates, weights: np.ndarray, points: pd.DataFrame) -> np.ndarray:
    """Other numbers are held at their means, and other factors at their shares."""
    frame = covariates.frame
    factors = [name for name in frame if name in covariates.categorical and name not in points]
    shares = pd.Series(weights / weights.sum())
    if factors:
        shares = shares.groupby([frame[name] for name in factors], observed=True).sum()
        others = shares.index.to_frame(index=False)
    else:
        shares, others = pd.Series([1.0]), pd.DataFrame(index=range(1))

    values = pd.DataFrame({name: as_covariate(points[name]) for name in points}, points.index)
    rows = values.merge(others, how="cross")
    for name in frame:
        if name not in rows:
            rows[name] = np.average(frame[name], weights=weights)
        elif name in covariates.categorical:
            rows[name] = rows[name].astype(object).astype(frame[name].dtype)
    return shares.to_numpy() @ covariates.encode(rows).reshape(len(points), len(others), -1)


def _keys(points: pd.DataFrame, factors: list[str]) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in points[factors].to_numpy(object)]


def _members(layout: Layout, factors: list[str], levels: tuple[Any, ...]) -> np.ndarray:
    """The uses at these levels: a prediction's own text."""
    matching = np.ones(len(layout.units), bool)
    for name, level in zip(factors, levels, strict=True):
        matching &= (layout.covariates.frame[name] == level).to_numpy()
    return np.sort(layout.units.rows[np.repeat(matching, layout.units.sizes)])
