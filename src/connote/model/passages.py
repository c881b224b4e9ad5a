"""The uses that best stand for a group."""

from typing import Literal

import numpy as np
import pandas as pd

from connote.errors import check_choice, check_count
from connote.model.groups import Groups
from connote.model.tables import beside, stacked
from connote.stats.sums import row_dots

PassageMeasure = Literal["nearest", "typical"]
Among = Literal["own", "all"]


def best_passages(
    groups: Groups, n: int, measure: PassageMeasure, among: Among, window: int | None
) -> pd.DataFrame:
    check_count("n", n)
    check_choice("measure", measure, PassageMeasure)
    check_choice("among", among, Among)
    matrix = groups.uses.matrix if groups.removed is None else groups.uses.matrix.copy()
    lengths = np.sqrt(row_dots(matrix, matrix))
    blocks = []
    for group, (point, own) in enumerate(zip(groups.matrix, groups.members, strict=True)):
        rows = own if among == "own" or np.isnan(point).any() else groups.all_members
        if groups.removed is not None:  # the uses lose what their group's vector lost
            matrix[rows] = groups.uses.matrix[rows] - groups.removed[group]
            lengths[rows] = np.sqrt(row_dots(matrix[rows], matrix[rows]))
        if measure == "nearest":
            scores = _products(matrix, rows, point / np.linalg.norm(point)) / lengths[rows]
        else:
            scores = _typicality(matrix, lengths, own, rows)
        top = np.argsort(-scores, kind="stable")[:n]
        blocks.append(
            {"rank": np.arange(1, len(top) + 1), "estimate": scores[top], "use": rows[top]}
        )
    table = stacked(groups.labels, blocks)
    text = groups.uses.passages(table["use"].to_numpy(), window=window)
    # A prediction's label is not the passage's own value, so that is kept, under a longer name.
    repeats = [name for name in groups.labels if _same(table, text, name)]
    return beside(table, text.drop(columns=repeats))


def _products(matrix: np.ndarray, rows: np.ndarray, direction: np.ndarray) -> np.ndarray:
    direction = direction.astype(matrix.dtype)
    few = len(rows) < len(matrix) / 4
    return (matrix[rows] @ direction if few else (matrix @ direction)[rows]).astype(float)


def _typicality(
    matrix: np.ndarray, lengths: np.ndarray, own: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """A use's mean cosine with the group's uses, in standard deviations of the group's own."""
    if len(own) < 2:
        return np.zeros(len(rows))
    center = (1 / lengths[own]) @ matrix[own] / len(own)
    usual = _products(matrix, own, center) / lengths[own]
    scores = _products(matrix, rows, center) / lengths[rows]
    return (scores - usual.mean()) / max(usual.std(ddof=1), 1e-6)


def _same(table: pd.DataFrame, text: pd.DataFrame, name: str) -> bool:
    return name in text and name in table and table[name].tolist() == text[name].tolist()
