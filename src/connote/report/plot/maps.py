"""Words and single uses laid out by their likeness: maps, their components, and trees."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, MultipleLocator, StrMethodFormatter

from connote.errors import ConnoteError, check_count, check_type, listing
from connote.files.columns import find_column
from connote.methods.senses import Senses
from connote.model.uses import Uses, check_uses
from connote.report.plot.canvas import (
    WIDTH,
    canvas,
    extent,
    grid_shape,
    label_axes,
    panels,
    round_ticks,
)
from connote.report.plot.inputs import check_size, row_labels, table_of
from connote.report.plot.point_names import MAX_NAMED, name_points
from connote.report.plot.style import (
    COLORS,
    FAINT_RULE,
    GREY,
    INK,
    PALE,
    RULE,
    Look,
    fitted,
    font_size,
    point_style,
    width,
)
from connote.vectors.groups import WordTree
from connote.vectors.maps import WordComponents
from connote.words.lookup import Vocabulary, Words, word_list

_SHARE_STEPS = (0.01, 0.02, 0.05, 0.1, 0.2)

_MAX_LEAVES = 400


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
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.word_map(cn.word_pca(vectors, ["war", "peace", "army", "trade", "tariff"]))
    """
    two_queries = "query" in getattr(result, "columns", ())
    if isinstance(result, WordComponents):
        if len(result.variance) < 2:
            raise ConnoteError("A map needs two components. Call word_pca with n=2 or more.")
        table = result.scores.rename(columns={"PC1": "x", "PC2": "y"})
        titles = _component_titles(result.variance["share"][:2])
    elif two_queries:
        table, titles = _by_query(table_of(result, ["word", "estimate"], "similarity"))
    else:
        table = table_of(result, ["word", "x", "y"], "word_pca or word_tsne")
        titles = ["t-SNE 1", "t-SNE 2"]
    if words is not None:
        table = _only(table, words)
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
        label_axes(ax, titles[0], titles[1], key if 1 < len(key) <= 24 else None)
    return ax


def scree(result: WordComponents, *, ax: Axes | None = None) -> Axes:
    """The share of variance that each component holds, and the running total.

    Args:
        result: From `word_pca`.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    check_type("result", result, WordComponents, "Make one with word_pca(vectors, words, n=10).")
    variance, numbers = result.variance, np.arange(1, len(result.variance) + 1)
    with canvas(ax, (WIDTH, 250)) as ax:
        bars = ax.bar(numbers, variance["share"], 0.7, color=COLORS[0])
        marker = "o" if len(numbers) <= 30 else ""
        [total] = ax.plot(numbers, variance["cumulative"], color=INK, marker=marker, ms=3.5, lw=1.2)
        ax.xaxis.set_major_locator(MaxNLocator(min(12, int(extent(ax)[0] / 30)), integer=True))
        top = variance["cumulative"].max()
        step = next(step for step in _SHARE_STEPS if top / step <= 7)
        ax.yaxis.set_major_locator(MultipleLocator(step))
        ax.yaxis.set_major_formatter(StrMethodFormatter("{x:.0%}"))
        ax.set_xlim(0.4, len(numbers) + 0.6)
        ax.grid(axis="y", color=PALE, linewidth=0.5)
        label_axes(ax, "Component", "Share of variance", {"Each": bars[0], "Cumulative": total})
    return ax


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
        result: From `alc.embed` or `find_senses`.
        by: A column whose groups to tell apart; for `Senses`, the sense. Over three get a panel
            each. A large marker is the mean of a group's dots.
        n: With more uses than this, a random sample of this size is drawn.
        seed: Fixes that sample.
        ax: The Axes to draw on; by default, those of a new figure.

    Example:
        >>> cn.plot.uses(alc.embed(corpus, "energy"), "period")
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
    groups = row_labels(meta, columns)
    if by == "sense":
        groups = "Sense " + groups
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
                edge = INK if overlaid and place < 2 else "white"
                mean: Look = {**style, "markersize": 8, "mec": edge, "mew": 1.3, "zorder": 5}
                if not overlaid:
                    mean["color"] = INK
                [marker] = each.plot(*own.mean(axis=0), ls="none", **mean)
                key[f"{name} (mean)"] = marker
            each.update_datalim(whole)
            each.yaxis.set_major_locator(round_ticks(5 if overlaid else 3))
        x, y = _component_titles(shares)
        label_axes(ax, x, y, key if overlaid else None)
    return ax


def dendrogram(tree: WordTree, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Words in a tree.

    Args:
        tree: From `word_tree`, with up to 400 words.
        k: Draw a line where the tree falls into this many clusters, 2 or more.
        ax: The Axes to draw on; by default, those of a new figure.
    """
    from scipy.cluster import hierarchy

    check_type("tree", tree, WordTree, "Make one with word_tree(vectors, words).")
    count = len(tree.words)
    check_size(count, _MAX_LEAVES, "words")
    cut = 0.0
    if k is not None:
        check_count("k", k, minimum=2, maximum=count)
        heights = np.append(0, tree.linkage[:, 2])
        cut = heights[count - k : count - k + 2].mean()
    layout = hierarchy.dendrogram(tree.linkage, no_plot=True, color_threshold=cut)
    links = np.stack([layout["dcoord"], (np.array(layout["icoord"]) - 5) / 10], axis=2)
    # SciPy calls the links above the cut "C0", and those of each cluster "C1", "C2" and so on.
    colors = [COLORS[(int(c[1:]) - 1) % 2] if c != "C0" else GREY for c in layout["color_list"]]
    with canvas(ax, (WIDTH, 60 + 1.35 * font_size() * max(count, 6))) as ax:
        ax.add_collection(LineCollection(list(links), colors=colors if k else INK, linewidths=1.1))
        ax.set_yticks(range(count), [fitted(tree.words[leaf]) for leaf in layout["leaves"]])
        ax.set(xlim=(0, 1.03 * links[..., 0].max()), ylim=(count - 0.3, -0.7))
        ax.tick_params(axis="y", length=0)
        ax.spines["left"].set_visible(False)
        key = {}
        if k:
            ax.axvline(cut, **RULE)
            key[f"Cut into {k} clusters"] = Line2D([], [], **RULE)
        if tree.method == "ward":
            label_axes(ax, "Ward's distance", key=key)
        else:
            label_axes(ax, f"1 − cosine, {tree.method} linkage", key=key)
    return ax


def map_size(words: pd.Series) -> tuple[float, float]:
    """Large enough for the names, which crowd the middle, to have room."""
    length = sum(width(fitted(word)) + 6 for word in words[:MAX_NAMED])
    side = float(np.clip(8.5 * length**0.5, WIDTH, 950))
    return side, 0.85 * side


def _component_titles(shares: Iterable[float]) -> list[str]:
    return [f"Component {i} ({share:.0%} of variance)" for i, share in enumerate(shares, 1)]


def _only(table: pd.DataFrame, named: Words) -> pd.DataFrame:
    mapped = Vocabulary(table["word"].drop_duplicates())
    found = {entry: mapped.find(entry) for entry in word_list(named, mapped)}
    if absent := sorted(entry for entry, own in found.items() if not own):
        raise ConnoteError(f"The map has no {listing(absent)}. Make it with these words too.")
    words = [word for own in found.values() for word in own]
    return table_of(table[table["word"].isin(words)], [], "word_pca or word_tsne")


def _by_query(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    if len(queries := table["query"].unique()) != 2:
        raise ConnoteError(f"A map needs two queries, but the table has {listing(queries)}.")
    x, y = (table[table["query"] == query].set_index("word")["estimate"] for query in queries)
    points = pd.DataFrame({"x": x[~x.index.duplicated()], "y": y[~y.index.duplicated()]})
    return points.dropna().reset_index(), [f"Cosine with {query}" for query in queries]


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
