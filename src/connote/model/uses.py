"""Embedded uses of a target, and the analyses that start from them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_type
from connote.files.atomic import PathLike
from connote.files.tables import as_frame
from connote.model.clusters import Cluster
from connote.model.embedder import Embedder, Origin
from connote.model.fit import Fit
from connote.model.groups import group_by
from connote.model.meanings import Meanings
from connote.model.regression import Inference, IntervalKind
from connote.model.saving import save_uses
from connote.model.tables import beside
from connote.model.target import describe
from connote.model.use_table import UseTable
from connote.stats.least_squares import Vcov
from connote.stats.sums import row_dots
from connote.stats.units import Weighting
from connote.text.corpus import Corpus
from connote.text.metadata import Time, resolve_time
from connote.text.patterns import Pattern, find
from connote.vectors.vectors import Vectors, check_vectors


class Uses(UseTable):
    """Embedded uses of a target. `alc.embed` makes them; so does `Uses.from_array`.

    Attributes:
        matrix: One row a use.
        meta: One row a use: its document's metadata, the `match` and its `position`.
        cluster: The column that groups dependent documents, if one was named.
        time: The column of years or dates, as on a `Corpus`.
        dropped: How many uses were left out, by reason.

    Example:
        >>> uses = alc.embed(corpus, "energy")
        >>> uses.regress("period")
        >>> uses.by("period").neighbors(5)
    """

    @classmethod
    def from_array(
        cls,
        matrix: Any,
        meta: Any,
        *,
        vectors: Vectors | None = None,
        cluster: Cluster = None,
        time: Time = None,
    ) -> "Uses":
        """Take vectors from elsewhere.

        Args:
            matrix: An array with one row a use. Rows that are zero or missing are dropped.
            meta: A table with a row for each.
            vectors: Word vectors from the same model, which readings in words need.
            cluster: The column that groups dependent rows, or False if they are independent.
            time: The column of years or dates, as for `read_corpus`.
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
        dropped = {"a zero or missing vector": (~usable).sum()}
        return cls(matrix, meta, vectors, cluster, dropped, time=resolve_time(time, meta))

    def regress(
        self,
        formula: str,
        *,
        cluster: Cluster = None,
        background: Corpus | None = None,
        weights: Weighting = "cluster",
        vcov: Vcov = "CR2",
        interval: IntervalKind = "inverted",
        reps: int = 999,
        conf_level: float = 0.95,
        seed: int = 0,
    ) -> "Fit[Uses]":
        """Regress the uses on covariates.

        Args:
            formula: A right side, such as `"party + gender | year"`.
            cluster, background, weights, vcov, interval, reps, conf_level, seed: As for
                `connote.regress`.
        """
        inference = Inference(weights, vcov, interval, reps, conf_level, seed)
        return Fit(self._with_background(background), formula, cluster, inference)

    def by(self, *columns: str, cluster: Cluster = None, weights: Weighting = "unit") -> Meanings:
        """The mean use in each group.

        Args:
            *columns: Those whose combinations make the groups. With none, all uses are one group.
            cluster: The column that groups dependent documents, if not the uses' own.
            weights: What counts equally in a group: each "unit" (a cluster's uses in that group),
                each "use", or each whole "cluster", shared among the groups that it is in.
        """
        return Meanings(group_by(self, columns, cluster, weights))

    def save(self, path: PathLike) -> None:
        """Write one file, which `read_uses` opens, so that the uses need not be encoded again.

        Args:
            path: The file. It holds the vectors, the metadata and what the encoder has worked out
                so far, but not the corpus's text.
        """
        save_uses(self, path)


def embed_uses(embedder: Embedder, pattern: Pattern, cluster: Cluster) -> Uses:
    """Find a pattern in the embedder's corpus, and give each use its vector and metadata."""
    corpus = embedder.corpus
    if isinstance(pattern, Iterator):
        pattern = list(pattern)
    spans = find(corpus, pattern)
    if spans.whole_documents and embedder.options.full_windows:
        raise ConnoteError("full_windows has no meaning for whole documents. Leave it out.")
    matrix, windows, kept, dropped = embedder.embed(spans)

    documents = spans.doc[kept]
    place = {
        "match": spans.matches(corpus)[kept],
        "position": spans.start[kept] - corpus.offsets[documents],
    }
    meta = beside(corpus.meta.take(documents), pd.DataFrame(place))
    origin = Origin(embedder, windows, "." if spans.whole_documents else describe(pattern))
    cluster = corpus.cluster if cluster is None else cluster
    uses = Uses(matrix, meta, None, cluster, dropped, origin)
    uses._n_replicates = embedder.n_replicates
    if cluster is not None:
        uses._clustering()  # a misspelt column is refused now, not at the first analysis
    return uses


def columns_of_uses(corpus: Corpus) -> list[str]:
    return list(dict.fromkeys([*corpus.meta.columns, "match", "position"]))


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
