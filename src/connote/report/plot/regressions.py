"""Plots of regressions: one fit's coefficients, and a scan of the vocabulary."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from connote.errors import check_count
from connote.methods.yardstick import beside_yardstick
from connote.model.fit import Fit
from connote.report.plot.canvas import WIDTH, canvas, label_axes
from connote.report.plot.charts import dot_chart
from connote.report.plot.inputs import table_of
from connote.report.plot.point_names import MAX_NAMED, name_points
from connote.report.plot.style import COLORS, GREY, HOLLOW, INK, RULE, Look, point_style
from connote.report.verdicts import LEVEL, discoveries
from connote.report.wording import check_term_labels, compared_levels, slope_names, term_names

_SIZE_TITLE = "Squared distance in meaning, less noise"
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
    An interval so wide that it would squeeze the rest is cut, and ends in an arrowhead.

    Args:
        result: A fit, or the table from `regress_many`, which holds its own yardstick. A fit's
            terms are put into words; a table's are shown as it has them.
        yardstick: For a fit, the function words to run the same regression on, in the
            documents that hold the target: those of `regress_many`, your own, or False for none.
        labels: New names for terms, such as `{"party[T.R]": "Republican"}`.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.coefficients(cn.regress("energy ~ party + period", corpus, alc))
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
    check_term_labels(labels or {}, terms)
    names, heading = _names_and_heading(terms, fit)
    names.update(labels or {})
    table = table.assign(**{c: "target" for c in ("target", "role") if c not in table})
    term, word, is_target = table["term"].map(names), table["target"], table["role"] == "target"

    # The levels of factors share a unit, and so a scale. A bare table does not say which they are.
    one_unit = fit is not None and not set(terms) & set(slope_names(fit))
    own_scales = len(terms) <= (2 if one_unit else MAX_SEPARATE) and needs_own_scales(table)
    several_targets = word[is_target].nunique() > 1
    words_as_rows = own_scales or several_targets or (len(terms) <= 2 and word.nunique() > 1)
    styles: dict[str, Any]
    if words_as_rows:
        styles = {"Target": point_style(0), "Function word": _yardstick_style(1)}
        series = is_target.map({True: "Target", False: "Function word"})
        layout = {"rows": word, "panel": term, "series": series, "own_scales": own_scales}
    else:
        series = word.where(is_target, word + " (function word)")
        styles = {name: _yardstick_style(i) for i, name in enumerate(series.unique())}
        styles |= {name: {**point_style(0), "markersize": 5.5} for name in series[is_target]}
        layout = {"rows": term, "series": series, "panel": heading}
    return dot_chart(ax, table, title=_SIZE_TITLE, styles=styles, null=0, **layout)


def _names_and_heading(terms: list[str], fit: Fit | None) -> tuple[dict[str, str], str]:
    """If the terms are all levels of one factor, the heading names its base, once for all."""
    if fit is None:
        return {term: term for term in terms}, ""
    compared = {term: sides for term, sides in compared_levels(fit).items() if term in terms}
    bases = {(sides.column, sides.base) for sides in compared.values()}
    if len(terms) > 2 and len(compared) == len(terms) and len(bases) == 1:
        column, base = bases.pop()
        levels = {term: sides.level for term, sides in compared.items()}
        return levels, f"{column}, compared with {base}"
    return term_names(fit), ""


def needs_own_scales(table: pd.DataFrame) -> bool:
    """A slope per year can be a thousandth of a gap between groups, and would look like 0."""
    reach = table.filter(["estimate", "conf_high"]).abs().max(axis=1).groupby(table["term"]).max()
    return bool(reach.max() > 10 * reach.min())


def scan(table: pd.DataFrame, n: int = 15, *, ax: Axes | None = None) -> Axes:
    """Every scanned word's difference against its frequency.

    Filled dots pass at a false discovery rate of 5%.

    Args:
        table: From `connote.scan`.
        n: Name this many of its first words, from 0 to 500.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.scan(cn.scan("period", corpus, alc, n_words=500))
    """
    check_count("n", n, minimum=0, maximum=MAX_NAMED)
    table = table_of(table, ["word", "estimate", "q_value", "n_uses"], "scan")
    table = table.dropna(subset="estimate")
    found, key = discoveries(table), {}
    kinds: list[tuple[pd.Series, str, Look]] = [
        (~found, f"q > {LEVEL}", {"color": "#a8a8a8", **HOLLOW}),
        (found, f"q ≤ {LEVEL}", {}),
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
        label_axes(ax, "Uses", "Squared distance ÷ the word's squared length", key)
    return ax


def _yardstick_style(place: int) -> dict[str, Any]:
    return {**point_style(place), **HOLLOW, "color": GREY, "markersize": 4}
