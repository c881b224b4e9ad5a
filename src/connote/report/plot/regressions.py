"""Plots of regressions: one fit's coefficients, and a scan of the vocabulary."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from connote.errors import ConnoteError, check_count, listing
from connote.methods.yardstick import beside_yardstick
from connote.model.fit import Fit
from connote.report.plot.canvas import WIDTH, canvas, describe
from connote.report.plot.dots import HOLLOW, dot_chart
from connote.report.plot.inputs import table_of
from connote.report.plot.labels import MAX_NAMED, name_points
from connote.report.plot.style import COLORS, GREY, INK, RULE, Look, point_style
from connote.report.wording import compared_levels, term_names, term_text

SIZE_TITLE = "Squared distance in meaning, less noise"
MAX_SEPARATE = 6


def coefficients(
    result: Fit | pd.DataFrame,
    *,
    yardstick: bool | Iterable[str] = True,
    labels: Mapping[str, str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each coefficient's size and interval, beside those of function words.

    Among up to six terms, a slope that would be too small to see gives each term its own scale.

    Args:
        result: A fit, or the table from `regress_many`, which holds its own yardstick.
        yardstick: For a fit, the function words to run the same regression on, in the
            documents that hold the target: those of `regress_many`, your own, or False for none.
        labels: New names for terms, such as `{"party[T.R]": "Republican"}`.
    """
    fit = result if isinstance(result, Fit) else None
    table = result if fit is None else beside_yardstick(fit, yardstick)
    return draw_coefficients(table, fit, labels, ax)


def draw_coefficients(
    result: Any, fit: Fit | None, labels: Mapping[str, str] | None = None, ax: Axes | None = None
) -> Axes:
    """The table's rows. The fit, if there is one, knows each factor's base level."""
    table = table_of(result, ["term", "estimate"], "regress or regress_many")
    terms = list(table["term"].unique())
    if unknown := [term for term in labels or {} if term not in terms]:
        raise ConnoteError(f"labels names {listing(unknown)}, but the terms are {listing(terms)}.")
    names, heading = term_names(fit) if fit else {term: term_text(term) for term in terms}, ""
    compared = {t: c for t, c in (compared_levels(fit) if fit else {}).items() if t in terms}
    bases = {(column, base) for column, _, base in compared.values()}
    if len(bases) == 1 and len(compared) == len(terms) > 2:  # one factor: name its base only once
        heading = "{}, compared with {}".format(*bases.pop())
        names = {term: level for term, (_, level, _) in compared.items()}
    names.update(labels or {})
    table = table.assign(**{c: "target" for c in ("target", "role") if c not in table})
    term, word, is_target = table["term"].map(names), table["target"], table["role"] == "target"

    own_scales = len(terms) <= MAX_SEPARATE and needs_own_scales(table)
    styles: dict[str, Any]
    if own_scales or word[is_target].nunique() > 1 or (len(terms) <= 2 and word.nunique() > 1):
        styles = {"Target": point_style(0), "Function word": _yardstick_style(1)}
        series = is_target.map({True: "Target", False: "Function word"})
        layout = {"rows": word, "panel": term, "series": series, "own_scales": own_scales}
    else:
        series = word.where(is_target, word + " (function word)")
        styles = {name: _yardstick_style(i) for i, name in enumerate(series.unique())}
        styles |= {name: {**point_style(0), "markersize": 5.5} for name in series[is_target]}
        layout = {"rows": term, "series": series, "panel": heading}
    return dot_chart(ax, table, title=SIZE_TITLE, styles=styles, null=0, **layout)


def needs_own_scales(table: pd.DataFrame) -> bool:
    """A slope per year can be a thousandth of a gap between groups, and would look like 0."""
    reach = table.filter(["estimate", "conf_high"]).abs().max(axis=1).groupby(table["term"]).max()
    return any(map(is_slope, reach.index)) and bool(reach.max() > 10 * reach.min())


def is_slope(term: str) -> bool:
    """Whether a coefficient has a covariate's own unit, as `year` and `party[T.R]:year` do."""
    return not all(part.endswith("]") for part in re.sub(r"\[.*?\]", "[]", term).split(":"))


def scan(table: pd.DataFrame, n: int = 15, *, ax: Axes | None = None) -> Axes:
    """Every scanned word's difference against its frequency, with the first `n` named.

    Filled dots pass at a false discovery rate of 5%.
    """
    check_count("n", n, minimum=0, maximum=MAX_NAMED)
    table = table_of(table, ["word", "estimate", "q_value", "n_uses"], "scan")
    table = table.dropna(subset="estimate")
    found, key = table["q_value"] <= 0.05, {}
    kinds: list[tuple[pd.Series, str, Look]] = [
        (~found, "q > 0.05", {"color": "#a8a8a8", **HOLLOW}),
        (found, "q ≤ 0.05", {}),
    ]
    with canvas(ax, (WIDTH + 40, 330)) as ax:
        for chosen, name, look in kinds:
            style: Look = {"color": COLORS[-1], "markersize": 2.8, "markeredgewidth": 0.5, **look}
            [dots] = ax.plot(table["n_uses"][chosen], table["estimate"][chosen], "o", **style)
            key[f"{name} ({chosen.sum():,} of {len(table):,} words)"] = dots
        for chosen, _, look in kinds:
            named = table[:n][chosen[:n]]
            ax.plot(named["n_uses"], named["estimate"], "o", ms=3.6, **{**look, "color": INK})
        ax.axhline(0, **RULE)
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        if table["n_uses"].max() >= 10 * table["n_uses"].min():
            ax.xaxis.set_minor_formatter(NullFormatter())
        else:
            ax.set_xscale("linear")
        ax.margins(0.1)
        name_points(ax, table[["n_uses", "estimate"]], table["word"][:n])
        describe(ax, "Uses", "Squared distance ÷ the word's squared length", key)
    return ax


def _yardstick_style(place: int) -> dict[str, Any]:
    return {**point_style(place), **HOLLOW, "color": GREY, "markersize": 4}
