"""Plots of the tables that `Meanings` gives."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from connote.errors import ConnoteError
from connote.files.columns import find_column
from connote.report.plot.charts import dot_chart, line_chart, panels_and_series
from connote.report.plot.inputs import (
    grouping_columns,
    is_continuous,
    measured,
    row_labels,
    table_of,
)
from connote.report.plot.style import GREY, HOLLOW, point_style
from connote.report.verdicts import LEVEL
from connote.report.wording import level_text

_MUTED = {**point_style(0), **HOLLOW, "color": GREY}


def neighbors(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each group's nearest words with their cosines, one panel a group.

    Among several groups, a filled dot marks a word that no other group's list has.

    Args:
        table: From `neighbors` of `Meanings`, `Senses` or `Vectors`.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.neighbors(alc.embed(corpus, "energy").by("period").neighbors(8))
    """
    table = table_of(table, ["word", "estimate"], "neighbors")
    columns = grouping_columns(table, "word", "rank")
    groups = _named_groups(table, columns)
    layout: dict[str, Any] = {}
    if groups.nunique() > 1:
        shared = table["word"].duplicated(keep=False)
        layout["series"] = np.where(shared, "Also in another list", "Only in this list")
        layout["styles"] = {
            "Only in this list": point_style(0),
            "Also in another list": _MUTED,
        }
    rows = table["word"].fillna("")
    return dot_chart(ax, table, rows=rows, panel=groups, title="Cosine similarity", **layout)


def contrast(table: pd.DataFrame, a: Any = None, b: Any = None, *, ax: Axes | None = None) -> Axes:
    """How much nearer each word lies to one group than to the other.

    A word is marked as leaning one way if its `p_adjusted` is at most 0.05. Intervals are for one
    word at a time, so an unmarked word's can exclude zero.

    Args:
        table: From `Meanings.contrast`. Further grouping columns give a panel each.
        a, b: Other names for the two groups, in the order that `contrast` took them.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> periods = alc.embed(corpus, "energy").by("period")
        >>> cn.plot.contrast(periods.contrast("since 1945", "before 1945", n=6))
    """
    table = table_of(table, ["word", "estimate", "p_adjusted", "a", "b", "measure"], "contrast")
    if table["measure"].nunique() > 1:
        raise ConnoteError("The table holds both differences and ratios. Plot each by itself.")
    sign, null = ("÷", 1) if table["measure"][0] == "ratio" else ("−", 0)
    a = _side_name(table["a"], "the first group") if a is None else level_text(a)
    b = _side_name(table["b"], "the second group") if b is None else level_text(b)
    kinds = [f"Nearer to {a}", f"Nearer to {b}", "Could be chance"]
    # Other plots colour groups in sorted order, and a group should keep its colour.
    first, second = (0, 1) if a <= b else (1, 0)
    styles = [point_style(first), point_style(second), _MUTED]
    is_clear = table["p_adjusted"] <= LEVEL
    clear = [is_clear & (table["estimate"] > null), is_clear & (table["estimate"] < null)]
    panel = _named_groups(table, grouping_columns(table, "word"))
    return dot_chart(
        ax,
        table,
        rows=table["word"].fillna(""),
        panel=panel,
        series=np.select(clear, kinds[:2], kinds[2]),
        styles=dict(zip(kinds, styles, strict=True)),
        title=f"Cosine with {a} {sign} cosine with {b}",
        null=null,
    )


def similarity(table: pd.DataFrame, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Estimates along a covariate: lines with bands, or dots where the groups have no order.

    Args:
        table: From `similarity`, `project`, `sentiment` or `distances` of `Meanings`, or from
            `Senses.shares`.
        x: The grouping column to lay out; by default a number or date, if there is one.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> fit = cn.regress("energy ~ year", corpus, alc)
        >>> cn.plot.similarity(fit.predict({"year": [1900, 1950, 2000]}).similarity(["oil"]))
    """
    table = table_of(table, ["estimate"], "similarity, project, sentiment, distances or shares")
    columns, items, title = measured(table)
    if x is None:
        ordered = [name for name in columns if is_continuous(table[name])]
        along = max(ordered, key=lambda name: table[name].nunique(), default=None)
    else:
        along = find_column(x, columns)
    if not columns:
        return dot_chart(ax, table, rows=items, title=title)

    as_lines = along is not None and is_continuous(table[along])
    along = columns[0] if along is None else along
    others = row_labels(table, [name for name in columns if name != along])
    panel, series = panels_and_series(items, others)
    if as_lines:
        titles = str(along), title
        return line_chart(ax, table, x=table[along], titles=titles, panel=panel, series=series)
    rows = row_labels(table, [along])
    return dot_chart(ax, table, rows=rows, panel=panel, series=series, title=title)


def _side_name(side: pd.Series, otherwise: str) -> str:
    """Tables that were joined may compare different groups."""
    return level_text(side[0]) if side.nunique() == 1 else otherwise


def _named_groups(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    """A bare `1` or `True` says little as a heading, so it gets its column's name."""
    labels = row_labels(table, columns)
    bare = len(columns) == 1 and pd.api.types.is_numeric_dtype(table[columns[0]])
    return f"{columns[0]} " + labels if bare else labels
