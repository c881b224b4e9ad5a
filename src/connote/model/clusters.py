"""Which uses are not independent of each other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.files.columns import find_column
from connote.text.corpus import Corpus
from connote.text.metadata import Cluster as Cluster

_MIN_LEVELS = 10
_MIN_DOCUMENTS_A_LEVEL = 1.2


@dataclass(frozen=True)
class Clustering:
    """The column that groups uses (None if they are independent), and each use's cluster.

    A use whose cluster is missing has the code -1.
    """

    column: str | None
    codes: np.ndarray
    labels: pd.Index

    def __str__(self) -> str:
        if self.column is None:
            return "uses treated as independent"
        return f"clustered by {self.column}"


def cluster_rows(cluster: Cluster, meta: pd.DataFrame) -> Clustering:
    if cluster is False:
        return Clustering(None, np.arange(len(meta)), meta.index)
    if not isinstance(cluster, str):
        raise ConnoteError(f"cluster is {cluster!r}, but must be one column's name, or False.")
    column = find_column(cluster, meta.columns)
    return Clustering(column, *level_codes(meta[column]))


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


def chosen_cluster(corpus: Corpus, cluster: Cluster = None) -> Cluster:
    """The cluster named in a call, or else on the corpus, or else the default."""
    cluster = corpus.cluster if cluster is None else cluster
    return default_cluster(corpus.meta) if cluster is None else cluster


def default_cluster(documents: pd.DataFrame) -> str:
    """The document, unless some column could group documents: guessing among those goes wrong."""
    candidates = {}
    for name, column in documents.items():
        present = column.dropna()
        levels = (present.astype(str) if present.dtype == object else present).nunique()
        if levels >= _MIN_LEVELS and len(present) >= _MIN_DOCUMENTS_A_LEVEL * levels:
            candidates[name] = levels
    if candidates:
        shown = ", ".join(f"{name} ({levels:,} levels)" for name, levels in candidates.items())
        raise ConnoteError(
            "Say which documents belong together. Those from one speaker are not independent, and "
            "treating them so makes chance differences look significant. These columns could "
            f'group them: {shown}. Add cluster="COLUMN" (--cluster COLUMN in the command) for the '
            'one that identifies the speaker or source, or cluster="doc_id" if documents are '
            "independent."
        )
    return "doc_id"
