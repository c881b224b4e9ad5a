"""Plots that judge a model: its training, and how it fares against people and other settings."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from connote.errors import ConnoteError, listing
from connote.report.plot.charts import dot_chart, line_chart, panels_and_series
from connote.report.plot.inputs import row_labels, table_of
from connote.report.plot.regressions import needs_own_scales
from connote.report.plot.style import INK, point_style
from connote.validate.word_tables import ALL
from connote.vectors.vectors import Vectors, check_vectors


def loss(vectors: Vectors | Mapping[str, Vectors], *, ax: Axes | None = None) -> Axes:
    """The training loss in each epoch. It can be compared only between models of one algorithm.

    Args:
        vectors: Vectors that connote trained, or a dict that names several.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    rows = []
    for name, each in (vectors if isinstance(vectors, Mapping) else {"": vectors}).items():
        check_vectors(each)
        if not each.info.get("loss"):
            raise ConnoteError(
                "These vectors have no record of their training. Only those that connote trained "
                "have one, and only its own file format keeps it."
            )
        rows += [(name, epoch, value) for epoch, value in enumerate(each.info["loss"], 1)]
    table = table_of(pd.DataFrame(rows, columns=["name", "epoch", "estimate"]), [], "training")
    panel, series = panels_and_series(row_labels(table, ["name"]))
    titles = "Epoch", "Mean training loss"
    return line_chart(ax, table, x=table["epoch"], titles=titles, panel=panel, series=series)


def turing(result: Any, *, ax: Axes | None = None) -> Axes:
    """A candidate's performance on each cue and over all, relative to the baseline's.

    Args:
        result: From `score_turing`, or several results' `tidy()` tables joined by `pd.concat`.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    table = table_of(result, ["candidate", "baseline", "cue", "estimate"], "score_turing")
    overall = table["cue"] == ALL
    # The best cues come first, then those without an estimate, then the mean.
    order = table.groupby("cue")["estimate"].transform("mean").rank(ascending=False, method="dense")
    order = order.fillna(len(table)).mask(overall, len(table) + 1)
    table = table.loc[order.argsort(kind="stable")]
    pairs = row_labels(table, ["candidate"]) + " vs " + row_labels(table, ["baseline"])
    rows = table["cue"].mask(overall, "All cues")
    layout: dict[str, Any]
    if pairs.nunique() == 1:
        first = table.iloc[0]
        ends = [f"For {first['baseline']}"], [f"For {first['candidate']}"]
        mean = {"color": INK, "marker": "D", "markersize": 5.5}
        styles = {"One cue": point_style(0), "Mean over cues": mean}
        series = overall.map({False: "One cue", True: "Mean over cues"})
        layout = {"series": series, "styles": styles, "ends": ends}
    else:
        panel, series = panels_and_series(pairs)
        layout = {"panel": panel, "series": series}
    title = "Relative performance (1 is parity)"
    return dot_chart(ax, table, rows=rows, title=title, null=1, **layout)


def model_grid(table: pd.DataFrame, measure: str = "stability", *, ax: Axes | None = None) -> Axes:
    """One measure by dimensions: a panel an algorithm, a line a window.

    Bands reach one standard error to each side.

    Args:
        table: From `compare_models`.
        measure: One of those in the table's `measure` column.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    columns = ["algorithm", "window", "dim", "measure", "estimate", "std_error"]
    table = table_of(table, columns, "compare_models")
    measures = list(table["measure"].unique())
    if measure not in measures:
        raise ConnoteError(f"measure is {measure!r}, but the table has {listing(measures)}.")
    table = table[table["measure"] == measure]
    estimate, error = table["estimate"], table["std_error"]
    table = table.assign(conf_low=estimate - error, conf_high=estimate + error)
    title = measure.replace("_", " ").capitalize()
    if error.notna().any():
        title += " ± 1 standard error"
    algorithms = row_labels(table, ["algorithm"])
    windows = "window " + row_labels(table, ["window"])
    if table["dim"].nunique() == 1:
        panel, series = panels_and_series(algorithms)
        return dot_chart(ax, table, rows=windows, panel=panel, series=series, title=title)
    panel, series = panels_and_series(algorithms, windows)
    titles = "Dimensions", title
    return line_chart(ax, table, x=table["dim"], titles=titles, panel=panel, series=series)


def sensitivity(result: Any, *, ax: Axes | None = None) -> Axes:
    """Each term's size under every model that was tried, on a scale that they share.

    Args:
        result: From `connote.sensitivity`, or its `tidy()` table.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    sizes = {"relative": "estimate", "relative_low": "conf_low", "relative_high": "conf_high"}
    table = table_of(result, ["algorithm", "window", "dim", "term", *sizes], "sensitivity")
    rows = table["algorithm"] + ", window " + row_labels(table, ["window"])
    relative = table[["term", *sizes]].rename(columns=sizes)
    return dot_chart(
        ax,
        relative,
        rows=rows + ", " + row_labels(table, ["dim"]) + "-d",
        panel=table["term"],
        title="Squared distance ÷ the variance of the uses",
        null=0,
        own_scales=needs_own_scales(relative),
    )
