"""Words laid out in two dimensions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, MultipleLocator, StrMethodFormatter

from connote.errors import ConnoteError, check_type, listing
from connote.report.plot.canvas import WIDTH, canvas, describe, extent
from connote.report.plot.inputs import table_of
from connote.report.plot.labels import MAX_NAMED, name_points
from connote.report.plot.lettering import fitted, width
from connote.report.plot.style import COLORS, FAINT_RULE, INK, PALE, point_style
from connote.vectors.maps import WordComponents
from connote.words.lookup import Words, word_list

_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2)


def word_map(
    result: WordComponents | pd.DataFrame,
    *,
    words: Words | None = None,
    clusters: pd.DataFrame | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Words on a map, the first 500 of them named.

    Args:
        result: From `word_pca` or `word_tsne`; or from `Vectors.similarity` with two queries,
            which become the axes, with a line where a word is as near to one as to the other.
        words: Show only these, in the places that the whole map gives them.
        clusters: From `word_clusters` or a tree's `cut`, to mark each word by its cluster.
    """
    two_queries = "query" in getattr(result, "columns", ())
    if isinstance(result, WordComponents):
        if len(result.variance) < 2:
            raise ConnoteError("A map needs two components. Call word_pca with n=2 or more.")
        table = result.scores.rename(columns={"PC1": "x", "PC2": "y"})
        titles = component_titles(result.variance["share"][:2])
    elif two_queries:
        table, titles = _by_query(table_of(result, ["word", "estimate"], "similarity"))
    else:
        table = table_of(result, ["word", "x", "y"], "word_pca or word_tsne")
        titles = ["t-SNE 1", "t-SNE 2"]
    if words is not None:
        table = _only(table, word_list(words, set(table["word"])))
    groups = pd.Series(0, table.index)
    if clusters is not None:
        clusters = table_of(clusters, ["cluster", "word"], "word_clusters").drop_duplicates("word")
        groups = table["word"].map(clusters.set_index("word")["cluster"]).fillna(0)
    with canvas(ax, map_size(table["word"])) as ax:
        key = {}
        for place, (cluster, own) in enumerate(table.groupby(groups)):
            [dots] = ax.plot(own["x"], own["y"], ls="none", markersize=3.6, **point_style(place))
            key[f"Cluster {cluster:.0f}" if cluster else "No cluster"] = dots
        ax.margins(0.08)
        if two_queries:
            middle = table[["x", "y"]].mean(axis=None)
            ax.axline((middle, middle), slope=1, **FAINT_RULE)
        elif not isinstance(result, WordComponents):
            ax.set(xticks=[], yticks=[])  # t-SNE's coordinates mean nothing
        name_points(ax, table[["x", "y"]], table["word"], 0.9 if len(table) < 120 else 0.75)
        describe(ax, titles[0], titles[1], key if 1 < len(key) <= 24 else None)
    return ax


def component_titles(shares: Iterable[float]) -> list[str]:
    return [f"Component {i} ({share:.0%} of variance)" for i, share in enumerate(shares, 1)]


def map_size(words: pd.Series) -> tuple[float, float]:
    """Large enough for the names, which crowd the middle, to have room."""
    length = sum(width(fitted(word)) + 6 for word in words[:MAX_NAMED])
    side = float(np.clip(8.5 * length**0.5, WIDTH, 950))
    return side, 0.85 * side


def scree(result: WordComponents, *, ax: Axes | None = None) -> Axes:
    """The share of variance that each component from `word_pca` holds, and the running total."""
    check_type("result", result, WordComponents, "Make one with word_pca(vectors, words, n=10).")
    variance, numbers = result.variance, np.arange(1, len(result.variance) + 1)
    with canvas(ax, (WIDTH, 250)) as ax:
        bars = ax.bar(numbers, variance["share"], 0.7, color=COLORS[0])
        marker = "o" if len(numbers) <= 30 else ""
        [total] = ax.plot(numbers, variance["cumulative"], color=INK, marker=marker, ms=3.5, lw=1.2)
        ax.xaxis.set_major_locator(MaxNLocator(min(12, int(extent(ax)[0] / 30)), integer=True))
        top = variance["cumulative"].max()
        ax.yaxis.set_major_locator(MultipleLocator(next(s for s in _STEPS if top / s <= 7)))
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:.0%}"))
        ax.set_xlim(0.4, len(numbers) + 0.6)
        ax.grid(axis="y", color=PALE, linewidth=0.5)
        describe(ax, "Component", "Share of variance", {"Each": bars[0], "Cumulative": total})
    return ax


def _only(table: pd.DataFrame, words: list[str]) -> pd.DataFrame:
    if absent := sorted(set(words) - set(table["word"])):
        raise ConnoteError(f"The map has no {listing(absent)}. Make it with these words too.")
    return table_of(table[table["word"].isin(words)], [], "word_pca or word_tsne")


def _by_query(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    if len(queries := table["query"].unique()) != 2:
        raise ConnoteError(f"A map needs two queries, but the table has {listing(queries)}.")
    x, y = (table[table["query"] == query].set_index("word")["estimate"] for query in queries)
    points = pd.DataFrame({"x": x[~x.index.duplicated()], "y": y[~y.index.duplicated()]})
    return points.dropna().reset_index(), [f"Cosine with {query}" for query in queries]
