"""Readings as records, and as frames in which our columns join the user's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

Columns = dict[str, Any]


@dataclass(frozen=True)
class Reading:
    """What was read from labelled vectors. It becomes a frame only when it goes to the user.

    Attributes:
        keys: One row a group, or a stratum in which groups are compared.
        blocks: The result's columns for each row of `keys`.
        measure: What the estimates are, such as "cosine" or "ratio".
        sides: The two groups of a contrast, first less second.
        notes: For each row of `keys`, why values are missing; empty if none are.
    """

    keys: pd.DataFrame
    blocks: list[Columns]
    measure: str
    sides: tuple[Any, Any] | None = None
    notes: Sequence[str] = ()

    def frame(self) -> pd.DataFrame:
        """The keys, then the blocks' columns. A contrast also names its sides and its measure."""
        table = stacked(self.keys, self.blocks)
        if self.sides is None:
            return table
        named = {"a": self.sides[0], "b": self.sides[1], "measure": self.measure}
        return beside(table, pd.DataFrame(named, table.index), keep="right")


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
    other = other.rename(columns=names)
    sides = (kept, other) if keep == "left" else (other, kept)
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
