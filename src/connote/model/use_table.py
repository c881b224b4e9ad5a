"""One vector for each use of a word, with its metadata: the data that analyses start from."""

import copy
from collections.abc import Collection, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, warn
from connote.model.clusters import Cluster, Clustering, cluster_rows, default_cluster
from connote.model.embedder import Origin
from connote.model.printing import counted
from connote.model.tables import beside
from connote.runtime.jit import read_only
from connote.stats.sums import row_dots
from connote.text.corpus import Corpus
from connote.text.metadata import Time, select_rows, time_column
from connote.vectors.axes import Axis, checked_direction, pole_difference
from connote.vectors.vectors import Vectors
from connote.words.lookup import Words


class UseTable:
    """All of `Uses` but its analyses, which are built on this."""

    _n_replicates = 1  # each row of the matrix is so many encoders' vectors end to end

    def __init__(
        self,
        matrix: np.ndarray,
        meta: pd.DataFrame,
        vectors: Vectors | None,
        cluster: Cluster,
        dropped: dict[str, int],
        origin: Origin | None = None,
        time: Time = None,
    ) -> None:
        """With an `origin`, the word vectors and the time are its own."""
        self.matrix = read_only(matrix)
        self.meta, self._vectors, self.cluster, self._origin = meta, vectors, cluster, origin
        self.time = time if origin is None else origin.corpus.time
        self.dropped = report_drops(dropped, len(matrix))

    @property
    def vectors(self) -> Vectors | None:
        """The word vectors in the same space, if any. A transformer makes them on first use."""
        return self._origin.embedder.vectors if self._origin else self._vectors

    @property
    def coverage(self) -> float | None:
        """The share of the corpus's tokens that have a word vector; None if none can lack one."""
        return self._origin.embedder.coverage if self._origin else None

    def __len__(self) -> int:
        return len(self.matrix)

    def __repr__(self) -> str:
        target = f" of {self._origin.target}" if self._origin else ""
        documents = self.meta["doc_id"].nunique()
        shape = f"in {documents:,} documents, {self.matrix.shape[1]} dimensions"
        covered = "" if self.coverage is None else f"; vectors cover {self.coverage:.1%} of tokens"
        return f"<Uses{target}: {len(self):,} {shape}{covered}>"

    def subset(self, mask: Any = None, /, **conditions: Any) -> Self:
        """Some of the uses, chosen as `Corpus.subset` chooses documents.

        Args:
            mask: True or False for each use, such as `uses.meta["year"] > 1945`.
            **conditions: For a column, the value that it must have, or a list of them.

        Example:
            >>> alc.embed(corpus, "tax*").subset(party="Republican")
        """
        rows = select_rows(self.meta, mask, conditions, "use")
        subset = copy.copy(self)
        subset.matrix = read_only(self.matrix[rows])
        subset.meta = self.meta.iloc[rows].reset_index(drop=True)
        if self._origin:
            subset._origin = self._origin.subset(rows)
        return subset

    def assign(self, **columns: Any) -> Self:
        """The same uses with further metadata, which formulas and groups can then name.

        Args:
            **columns: One value, a value for each use, or a function of the metadata, as for
                pandas' `assign`.
        """
        assigned = copy.copy(self)
        try:
            assigned.meta = self.meta.assign(**columns)
        except ValueError as error:
            raise ConnoteError(f"A new column needs one value for each use: {error}.") from error
        return assigned

    def passages(self, rows: Any = None, *, window: int | None = None) -> pd.DataFrame:
        """Uses as written.

        Args:
            rows: Their positions, counting from 0; by default, all.
            window: Words to show on each side; by default, those that were embedded.

        Returns:
            One row a use: `before`, `match`, `after`, and its metadata.
        """
        try:
            rows = np.atleast_1d(np.arange(len(self))[slice(None) if rows is None else rows])
        except IndexError as error:
            raise ConnoteError(f"rows must be positions from 0 to {len(self) - 1:,}.") from error
        meta = self.meta.iloc[rows]
        if self._origin is None:
            text = pd.DataFrame("", range(len(rows)), ["before", "match", "after"])
        else:
            window = self._origin.embedder.options.window if window is None else window
            check_count("window", window, minimum=0)
            windows = self._origin.windows[rows]
            text = self._origin.corpus.passages(windows.start, windows.stop, window)
            if "match" not in self._documents:  # as written, in place of as tokenised
                meta = meta.drop(columns="match", errors="ignore")
        return beside(text, meta).set_axis(rows)

    def project(self, axis: Axis) -> pd.DataFrame:
        """Each use's position on an axis.

        Args:
            axis: From `connote.axis`, built on `uses.vectors`.

        Returns:
            The metadata with `estimate`, the use's cosine with the axis.
        """
        return self._scored(self._direction(axis))

    def sentiment(self, positive: Words, negative: Words | None = None) -> pd.DataFrame:
        """Each use's sentiment, for `regress_scores`.

        Args:
            positive, negative: Word lists, as `Vectors.known` takes; see `valence_poles`.

        Returns:
            The metadata with `estimate`: the use's mean cosine with the positive words, less that
            with the negative ones.

        Example:
            >>> alc.embed(corpus, "immigr*").sentiment(["good", "great"], ["bad", "evil"])
        """
        return self._scored(pole_difference(self._word_vectors, positive, negative))

    def _scored(self, direction: np.ndarray) -> pd.DataFrame:
        products = self.matrix @ direction.astype(self.matrix.dtype)
        scores = products / np.sqrt(row_dots(self.matrix, self.matrix))
        return beside(self.meta, pd.DataFrame({"estimate": scores.astype(float)}), keep="right")

    def _clustering(self, cluster: Cluster = None, covariates: Collection[str] = ()) -> Clustering:
        """The clusters named here, or else when the uses were made."""
        cluster = self.cluster if cluster is None else cluster
        if cluster is None:
            cluster = default_cluster(self._documents, self.time, covariates)
        return cluster_rows(cluster, self.meta)

    @property
    def _time(self) -> str | None:
        return time_column(self.time, self.meta)

    def _with_background(self, background: Corpus | None) -> Self:
        if background is None:
            return self
        if self._origin is None or self._origin.is_whole_documents:
            raise ConnoteError(
                "background= needs the uses of a word in a corpus, but these are whole documents "
                "or come from an array. Leave it out."
            )
        changed = copy.copy(self)
        changed._origin = self._origin.with_background(background)
        return changed

    @property
    def _documents(self) -> pd.DataFrame:
        """The metadata of every document, including those without a use."""
        return self._origin.corpus.meta if self._origin else self.meta.drop_duplicates("doc_id")

    def _has_documents_own(self, columns: list[str]) -> bool:
        """Whether these columns still hold the values that the corpus has."""
        if self._origin is None or not set(columns) <= set(self._documents.columns):
            return False
        documents = self._origin.documents
        return all(
            self._documents[name].array.take(documents).equals(self.meta[name].array)
            for name in columns
        )

    @property
    def _word_vectors(self) -> Vectors:
        if self.vectors is None:
            raise ConnoteError(
                "These uses have no word vectors in their space, so they cannot be read in words. "
                "Pass vectors= to Uses.from_array."
            )
        return self.vectors

    def _direction(self, axis: Axis) -> np.ndarray:
        space = self.matrix.shape[1] if self.vectors is None else self.vectors
        return checked_direction(axis, space, "these uses")


def complete_rows(
    codes: Mapping[str, np.ndarray], noun: str = "use"
) -> tuple[np.ndarray, dict[str, int]]:
    """The rows with a level in every column, and how many were lost to each column in turn."""
    keep = np.ones(len(next(iter(codes.values()))), bool)
    dropped = {}
    for name, column in codes.items():
        dropped[f"missing {name}"] = int(np.sum(keep & (column < 0)))
        keep &= column >= 0
    return np.flatnonzero(keep), report_drops(dropped, int(keep.sum()), noun)


def report_drops(dropped: Mapping[str, int], n_kept: int, noun: str = "use") -> dict[str, int]:
    """Warn of the counts that are not zero, and return them. Keeping nothing is an error."""
    counts = {reason: int(count) for reason, count in dropped.items() if count}
    sentences = drop_sentences(counts, noun)
    if n_kept == 0:
        raise ConnoteError(" ".join([f"No {noun} is left.", *sentences]))
    for sentence in sentences:
        warn(sentence)
    return counts


def drop_sentences(dropped: Mapping[str, int], noun: str = "use") -> list[str]:
    return [f"Dropped {counted(count, noun)} with {reason}." for reason, count in dropped.items()]
