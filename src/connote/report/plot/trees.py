"""Words in a tree."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from connote.errors import check_count, check_type
from connote.report.plot.canvas import WIDTH, canvas, describe
from connote.report.plot.inputs import check_size
from connote.report.plot.lettering import fitted, font_size
from connote.report.plot.style import COLORS, GREY, INK, RULE
from connote.vectors.groups import WordTree

_MAX_LEAVES = 400


def dendrogram(tree: WordTree, k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """The tree from `word_tree`, with a line where it falls into `k` clusters."""
    from scipy.cluster import hierarchy

    check_type("tree", tree, WordTree, "Make one with word_tree(vectors, words).")
    check_size(count := len(tree.words), _MAX_LEAVES, "words")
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
        if k:
            ax.axvline(cut, **RULE)
        distance = (
            "Ward's distance" if tree.method == "ward" else f"1 − cosine, {tree.method} linkage"
        )
        describe(
            ax, distance, key={f"Cut into {k} clusters": Line2D([], [], **RULE)} if k else None
        )
    return ax
