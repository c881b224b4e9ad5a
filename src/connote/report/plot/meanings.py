"""Plots of the tables that `Meanings` gives."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from connote.files.columns import find_column
from connote.report.plot.dots import HOLLOW, dot_chart
from connote.report.plot.inputs import is_continuous, leading_columns, table_of
from connote.report.plot.lettering import joined
from connote.report.plot.lines import line_chart, panels_and_series
from connote.report.plot.style import GREY, point_style
from connote.report.wording import level_text


def neighbors(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Each group's nearest words with their cosines, one panel a group.

    Among several groups, a filled dot marks a word that no other group's list has.

    Args:
        table: From `neighbors` of `Meanings`, `Senses` or `Vectors`.
    """
    table = table_of(table, ["word", "estimate"], "neighbors")
    columns = leading_columns(table, "word", "rank")
    groups = _named_groups(table, columns)
    layout: dict[str, Any] = {}
    if groups.nunique() > 1:
        shared = table["word"].duplicated(keep=False)
        layout["series"] = np.where(shared, "Also in another list", "Only in this list")
        layout["styles"] = {
            "Only in this list": point_style(0),
            "Also in another list": {**point_style(0), **HOLLOW, "color": GREY},
        }
    rows = table["word"].fillna("")
    return dot_chart(ax, table, rows=rows, panel=groups, title="Cosine similarity", **layout)


def contrast(table: pd.DataFrame, a: Any = None, b: Any = None, *, ax: Axes | None = None) -> Axes:
    """How much nearer each word lies to one group than to the other.

    Args:
        table: From `Meanings.contrast`. Further grouping columns give a panel each.
        a, b: Other names for the two groups, in the order that `contrast` took them.
    """
    table = table_of(table, ["word", "estimate", "a", "b", "measure"], "contrast")
    a = level_text(table["a"][0] if a is None else a)
    b = level_text(table["b"][0] if b is None else b)
    null = 1 if table["measure"][0] == "ratio" else 0
    kinds = [f"Nearer to {a}", f"Nearer to {b}", f"Interval includes {null}"]
    # Other plots colour groups in sorted order, and a group should keep its colour.
    styles = [point_style(a > b), point_style(a <= b), {**point_style(0), **HOLLOW, "color": GREY}]
    clear = [table["conf_low"] > null, table["conf_high"] < null]
    panel = _named_groups(table, leading_columns(table, "word"))
    return dot_chart(
        ax,
        table,
        rows=table["word"].fillna(""),
        panel=panel,
        series=np.select(clear, kinds[:2], kinds[2]),
        styles=dict(zip(kinds, styles, strict=True)),
        title=f"Cosine with {a} {'÷' if null else '−'} cosine with {b}",
        null=null,
    )


def similarity(table: pd.DataFrame, x: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Estimates along a covariate: lines with bands, or dots where the groups have no order.

    Args:
        table: From `similarity`, `project`, `sentiment` or `distances` of `Meanings`, or from
            `Senses.shares`.
        x: The grouping column to lay out; by default a number or date, if there is one.
    """
    table = table_of(table, ["estimate"], "similarity, project, sentiment, distances or shares")
    columns, items, title = _read(table)
    if x is None:
        ordered = [name for name in columns if is_continuous(table[name])]
        along = max(ordered, key=lambda name: table[name].nunique(), default=None)
    else:
        along = find_column(x, columns)
    if along is not None and is_continuous(table[along]):
        others = joined(table, [name for name in columns if name != along])
        panel, series = panels_and_series(items, others)
        titles = str(along), title
        return line_chart(ax, table, x=table[along], titles=titles, panel=panel, series=series)
    own = columns[:1] if along is None else [along]
    rows, others = joined(table, own), joined(table, [name for name in columns if name not in own])
    if not own:
        return dot_chart(ax, table, rows=items, title=title)
    panel, series = panels_and_series(items, others)
    return dot_chart(ax, table, rows=rows, panel=panel, series=series, title=title)


def _read(table: pd.DataFrame) -> tuple[list[str], pd.Series, str]:
    """The grouping columns, what each row measures, and the title of the scale."""
    columns = leading_columns(table, "estimate")
    if columns[-2:] == ["a", "b"]:
        pairs = joined(table, ["a"]) + " – " + joined(table, ["b"])
        return columns[:-2], pairs, "Distance" + f", {pairs[0]}" * (pairs.nunique() == 1)
    if columns[-1:] == ["sense"]:
        return columns[:-1], "Sense " + joined(table, ["sense"]), "Share of uses"
    words = joined(table_of(table, ["word"], "similarity"), ["word"])
    title = "Cosine similarity" + f" with “{words[0]}”" * (words.nunique() == 1)
    groups = [name for name in columns if name not in ("word", "rank")]
    return groups, words, "Sentiment" if set(words) == {"sentiment"} else title


def _named_groups(table: pd.DataFrame, columns: list[str]) -> pd.Series:
    """A bare `1` or `True` says little as a heading, so it gets its column's name."""
    labels = joined(table, columns)
    bare = len(columns) == 1 and pd.api.types.is_numeric_dtype(table[columns[0]])
    return f"{columns[0]} " + labels if bare else labels
