"""One vector for each use of a word, with its metadata."""

from __future__ import annotations

import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, check_type
from connote.files.tables import as_frame
from connote.model.clusters import Cluster, Clustering, cluster_uses, default_cluster
from connote.model.contexts import Origin
from connote.model.drops import reported
from connote.model.grouping import group_by
from connote.model.meanings import Meanings
from connote.model.readings import axis_direction
from connote.model.tables import beside
from connote.stats.least_squares import Vcov
from connote.stats.sums import row_dots
from connote.stats.units import Weighting
from connote.text.storage import read_only
from connote.vectors.axes import Axis
from connote.vectors.vectors import Vectors, check_vectors

if TYPE_CHECKING:
    from connote.model.fit import Fit, IntervalKind


class Uses:
    """Embedded uses of a target. `alc.embed` makes them; so does `Uses.from_array`.

    Attributes:
        matrix: One row a use.
        meta: One row a use: its document's metadata. Columns that you add can be used in formulas.
        vectors: The word vectors in the same space, if there are any.
        dropped: How many uses were left out, by reason.
    """

    def __init__(
        self,
        matrix: np.ndarray,
        meta: pd.DataFrame,
        vectors: Vectors | None,
        cluster: Cluster,
        dropped: dict[str, int],
        origin: Origin | None = None,
    ) -> None:
        self.matrix = read_only(matrix)
        self.meta, self.vectors, self.cluster, self.origin = meta, vectors, cluster, origin
        self.dropped = reported(dropped, len(matrix))

    @classmethod
    def from_array(
        cls, matrix: Any, meta: Any, *, vectors: Vectors | None = None, cluster: Cluster = None
    ) -> Uses:
        """Take vectors from elsewhere, such as a transformer's, with a row of metadata each.

        Readings in words need `vectors`: word vectors from the same model.
        """
        matrix, meta = _float_matrix(matrix), as_frame(meta).reset_index(drop=True)
        if len(meta) != len(matrix):
            raise ConnoteError(
                f"The array has {len(matrix):,} rows and the metadata {len(meta):,}. "
                "Give one row of metadata for each vector."
            )
        if vectors is not None:
            check_vectors(vectors)
            if vectors.dim != matrix.shape[1]:
                raise ConnoteError(
                    f"The array has {matrix.shape[1]} dimensions and the word vectors "
                    f"{vectors.dim}. Both must come from the same model."
                )
        if "doc_id" not in meta:
            meta = meta.assign(doc_id=np.arange(1, len(meta) + 1))
        squares = row_dots(matrix, matrix)
        usable = np.isfinite(squares) & (squares > 0)
        if not usable.all():
            matrix, meta = matrix[usable], meta[usable].reset_index(drop=True)
        return cls(matrix, meta, vectors, cluster, {"a zero or missing vector": (~usable).sum()})

    def __len__(self) -> int:
        return len(self.matrix)

    def __repr__(self) -> str:
        target = f" of {self.origin.target}" if self.origin else ""
        documents = self.meta["doc_id"].nunique()
        shape = f"in {documents:,} documents, {self.matrix.shape[1]} dimensions"
        return f"<Uses{target}: {len(self):,} {shape}>"

    def regress(
        self,
        formula: str,
        *,
        cluster: Cluster = None,
        weights: Weighting = "unit",
        vcov: Vcov = "CR2",
        interval: IntervalKind = "inverted",
        reps: int = 999,
        conf_level: float = 0.95,
        seed: int = 0,
    ) -> Fit:
        """Regress the uses on a formula's right side, such as `"party + gender | year"`."""
        from connote.model.fit import Fit, Inference

        return Fit(
            self, formula, cluster, Inference(weights, vcov, interval, reps, conf_level, seed)
        )

    def by(self, *columns: str, cluster: Cluster = None, weights: Weighting = "unit") -> Meanings:
        """The mean use in each group. With no column, there is one group of all uses."""
        return group_by(self, columns, cluster, weights)

    def subset(self, keep: Any) -> Uses:
        """The uses for which a boolean mask, such as `uses.meta.year > 1945`, is true."""
        mask = np.asarray(keep)
        if mask.dtype != bool or mask.shape != (len(self),):
            raise ConnoteError(f"subset needs one True or False for each of {len(self):,} uses.")
        if not mask.any():
            raise ConnoteError("The subset holds no uses. Loosen the condition.")
        subset = copy.copy(self)
        subset.matrix = read_only(self.matrix[mask])
        subset.meta = self.meta[mask].reset_index(drop=True)
        if self.origin:
            subset.origin = replace(
                self.origin, windows=self.origin.windows[mask], is_complete=False
            )
        return subset

    def assign(self, **columns: Any) -> Uses:
        """The same uses with further metadata, given as to pandas' `assign`."""
        assigned = copy.copy(self)
        try:
            assigned.meta = self.meta.assign(**columns)
        except ValueError as error:
            raise ConnoteError(f"A new column needs one value for each use: {error}.") from error
        return assigned

    def passages(self, rows: Any = None, *, window: int | None = None) -> pd.DataFrame:
        """Uses as written (`before`, `match`, `after`) with their metadata; by default, all."""
        try:
            rows = np.atleast_1d(np.arange(len(self))[slice(None) if rows is None else rows])
        except IndexError as error:
            raise ConnoteError(f"rows must be positions from 0 to {len(self) - 1:,}.") from error
        if self.origin is None:
            text = pd.DataFrame("", range(len(rows)), ["before", "match", "after"])
        else:
            window = self.origin.window if window is None else window
            check_count("window", window, minimum=0)
            windows = self.origin.windows[rows]
            text = self.origin.corpus.passages(windows.start, windows.stop, window)
        # `match` as written replaces the metadata's `match` as tokenised.
        ours = ["match"] if self.origin and "match" not in self.documents else []
        meta = self.meta.iloc[rows].drop(columns=ours, errors="ignore")
        return beside(text, meta).set_axis(rows)

    def project(self, axis: Axis) -> pd.DataFrame:
        """The metadata with `estimate`, each use's cosine with the axis: an outcome to regress."""
        direction = axis_direction(axis, self).astype(self.matrix.dtype)
        cosines = self.matrix @ direction / np.sqrt(row_dots(self.matrix, self.matrix))
        return beside(self.meta, pd.DataFrame({"estimate": cosines.astype(float)}), keep="right")

    def clustering(self, cluster: Cluster = None) -> Clustering:
        """The clusters named here, or else when the uses were made."""
        cluster = self.cluster if cluster is None else cluster
        if cluster is None:
            cluster = default_cluster(self.documents)
        return cluster_uses(cluster, self.meta)

    @property
    def documents(self) -> pd.DataFrame:
        """The metadata of every document, including those without a use."""
        return self.origin.corpus.meta if self.origin else self.meta.drop_duplicates("doc_id")


def check_uses(uses: object) -> None:
    check_type("uses", uses, Uses, "Make them with alc.embed(corpus, target).")


def _float_matrix(values: Any) -> np.ndarray:
    try:
        matrix = np.asarray(values)
        matrix = np.ascontiguousarray(matrix, np.float32 if matrix.dtype == np.float32 else float)
    except (TypeError, ValueError) as error:
        raise ConnoteError(f"The vectors must be an array of numbers: {error}") from error
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise ConnoteError(f"The array has shape {matrix.shape}, but needs one row for each use.")
    return matrix
