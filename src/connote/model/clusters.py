"""Which uses are not independent of each other."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.files.columns import PARENT
from connote.stats.ways import Recoding
from connote.text.corpus import Corpus
from connote.text.metadata import Cluster as Cluster
from connote.text.metadata import Time, resolve_cluster, time_column

Grain = Literal["year", "month", "day"]

# Two or three levels are seldom speakers. A covariate with many may stand in for them.
_MIN_LEVELS = 4
_MIN_COVARIATE_LEVELS = 10
_MIN_DOCUMENTS_A_LEVEL = 1.2


@dataclass(frozen=True)
class Crossing:
    """A second way of clustering: periods of time, or a column that the user named.

    Attributes:
        codes: Each row's place in `labels`. Rows without a value share the place after the last.
        grain: What dates were cut to.
    """

    column: str
    codes: np.ndarray
    labels: pd.Index
    grain: Grain | None = None

    @classmethod
    def of(
        cls, column: str, codes: np.ndarray, labels: pd.Index, grain: Grain | None = None
    ) -> "Crossing":
        """From `level_codes`, which gives -1 to rows without a value."""
        return cls(column, np.where(codes < 0, len(labels), codes), labels, grain)

    def __str__(self) -> str:
        return self.column if self.grain is None else f"{self.grain} of {self.column}"


@dataclass(frozen=True)
class Clustering:
    """The column that groups uses (None if they are independent), and each use's cluster.

    Attributes:
        codes: A place in `labels`, or -1 for a use whose cluster is missing.
        crossing: The second way, if the user named one or some covariate varies by time.
        is_named_crossing: Whether the user did, so that it holds for every term.
        timed: The columns that vary by time, even if periods are too few for a crossing.
        persistent: Those of them that change slowly.
    """

    column: str | None
    codes: np.ndarray
    labels: pd.Index
    crossing: Crossing | None = None
    is_named_crossing: bool = False
    timed: frozenset[str] = frozenset()
    persistent: frozenset[str] = frozenset()

    def __str__(self) -> str:
        if self.column is None:
            return "uses treated as independent"
        second = f" and {self.crossing}" if self.is_named_crossing else ""
        return f"clustered by {self.column}{second}"

    @property
    def as_given(self) -> Cluster:
        """The `cluster=` that gives this."""
        if self.column is not None and self.crossing is not None and self.is_named_crossing:
            return [self.column, self.crossing.column]
        return self.column or False

    @property
    def columns(self) -> list[str]:
        both = (self.column, None if self.crossing is None else self.crossing.column)
        return [column for column in both if column is not None]

    @property
    def unit_codes(self) -> list[np.ndarray]:
        """What no unit may straddle."""
        return [self.codes] if self.crossing is None else [self.codes, self.crossing.codes]

    def is_two_way(self, columns: Collection[str]) -> bool:
        """Whether an estimate that depends on these columns is clustered by the crossing too."""
        is_timed = self.is_named_crossing or not self.timed.isdisjoint(columns)
        return self.crossing is not None and is_timed

    def recoding(self, other: "Clustering") -> Recoding:
        """From these clusters and periods to the other's. Those that it lacks get new numbers."""
        same_column = self.column is not None and self.column == other.column
        theirs = other.labels if same_column else other.labels[:0]
        clusters = _places(self.labels, theirs, len(other.labels))
        if self.crossing is None:
            return Recoding(clusters)
        theirs = self.crossing.labels if other.crossing is None else other.crossing.labels
        periods = _places(self.crossing.labels, theirs, len(theirs) + 1)
        return Recoding(clusters, np.append(periods, len(theirs)))


def _places(labels: pd.Index, among: pd.Index, first_new: int) -> np.ndarray:
    places = among.get_indexer(labels) if len(among) else np.full(len(labels), -1)
    places[places < 0] = first_new + np.arange(np.sum(places < 0))
    return places


def cluster_rows(cluster: Cluster, meta: pd.DataFrame) -> Clustering:
    named = resolve_cluster(cluster, meta)
    if not named:
        return Clustering(None, np.arange(len(meta)), meta.index)
    if isinstance(named, str):
        return Clustering(named, *level_codes(meta[named]))
    crossing = Crossing.of(named[1], *level_codes(meta[named[1]]))
    return Clustering(named[0], *level_codes(meta[named[0]]), crossing, is_named_crossing=True)


def level_codes(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each row's level, in sorted order so that results do not depend on the order of rows.

    Missing and infinite values get -1.
    """
    if pd.api.types.is_float_dtype(column):
        column = column.replace([np.inf, -np.inf], np.nan)
    try:
        return pd.factorize(column, sort=True)
    except (TypeError, NotImplementedError) as error:
        raise ConnoteError(
            f"The column {column.name!r} holds values that cannot be ordered, such as lists. "
            "Make it text or numbers."
        ) from error


def chosen_cluster(
    corpus: Corpus, cluster: Cluster = None, covariates: Collection[str] = ()
) -> Cluster:
    """The cluster named in a call, or else on the corpus, or else the default."""
    cluster = corpus.cluster if cluster is None else cluster
    return default_cluster(corpus.meta, corpus.time, covariates) if cluster is None else cluster


def default_cluster(documents: pd.DataFrame, time: Time, covariates: Collection[str]) -> str:
    """The document, unless some column could be the speaker: guessing among those goes wrong."""
    unit = "doc_id"
    if PARENT in documents and not documents[PARENT].hasnans:  # sentences, cut from documents
        unit, documents = PARENT, documents.drop_duplicates(PARENT)
    candidates = {}
    for name in documents.columns.drop(time_column(time, documents) or []):
        present = documents[name].dropna()
        levels = (present.map(str) if present.dtype == object else present).nunique()
        fewest = _MIN_COVARIATE_LEVELS if name in covariates else _MIN_LEVELS
        if levels >= fewest and len(present) >= _MIN_DOCUMENTS_A_LEVEL * levels:
            candidates[name] = levels
    if candidates:
        shown = ", ".join(f"{name} ({levels:,} levels)" for name, levels in candidates.items())
        raise ConnoteError(
            "Say which documents belong together. Those from one speaker are not independent, and "
            "treating them so makes chance differences look significant. These columns could "
            f'group them: {shown}. Add cluster="COLUMN" (--cluster COLUMN in the command) for the '
            f'one that identifies the speaker or source, or cluster="{unit}" if documents are '
            "independent."
        )
    return unit
