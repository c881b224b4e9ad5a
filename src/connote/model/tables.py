"""Joining our columns to the user's, whose names can be anything."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd


def beside(
    left: pd.DataFrame, right: pd.DataFrame, keep: Literal["left", "right"] = "left"
) -> pd.DataFrame:
    """Two frames side by side. Where names clash, the side not kept gains an underscore."""
    kept, other = (left, right) if keep == "left" else (right, left)
    taken, names = {*kept.columns, *other.columns}, {}
    for name in other.columns.intersection(kept.columns):
        names[name] = f"{name}_"
        while names[name] in taken:
            names[name] += "_"
    sides = [kept, other.rename(columns=names)][:: 1 if keep == "left" else -1]
    return pd.concat([side.reset_index(drop=True) for side in sides], axis=1)


def stacked(labels: pd.DataFrame, blocks: Sequence[Mapping[str, Any]]) -> pd.DataFrame:
    """Each row of `labels` beside its block of results.

    A block's first column sets its length; single values in the others are repeated.
    """
    lengths = [np.size(next(iter(block.values()))) for block in blocks]
    columns = {
        name: np.concatenate(
            [
                np.broadcast_to(block[name], size)
                for block, size in zip(blocks, lengths, strict=True)
            ]
        )
        for name in blocks[0]
    }
    repeated = labels.iloc[np.repeat(np.arange(len(labels)), lengths)]
    return beside(repeated, pd.DataFrame(columns).infer_objects(), keep="right")
