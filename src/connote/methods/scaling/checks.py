"""Does a scale agree with people's ratings of documents, and does it merely follow their length?"""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import as_text, find_column
from connote.files.tables import as_frame, read_table
from connote.stats.jackknife import Jackknifed
from connote.stats.sums import group_sums
from connote.stats.units import compacted
from connote.vectors.ratings import Method, correlation

_FEWEST_DOCUMENTS = 5
_OF_LENGTH = ["length", "length, against distance from the median"]


def document_ratings(ratings: Any, meta: pd.DataFrame, columns: Any) -> pd.DataFrame:
    """One row a document, in the metadata's order. Several raters' rows are averaged."""
    if ratings is None:
        return meta[[]]
    if isinstance(ratings, pd.Series):
        ratings = ratings.rename(ratings.name or "rating").rename_axis("doc_id").reset_index()
    if columns is None and _names_columns(ratings, meta):
        return _numeric(meta, ratings)
    table = read_table(ratings) if isinstance(ratings, str | os.PathLike) else as_frame(ratings)
    key = find_column("doc_id", table.columns)
    if columns is None:
        others = table.columns.difference([key, *meta.columns], sort=False)
        columns = list(table[others].select_dtypes(["number", "bool"])) or list(others)
    means = _numeric(table, columns).groupby(as_text(table[key])).mean()
    ids = as_text(meta["doc_id"])
    if len(unknown := means.index.difference(ids)) == len(means):
        raise ConnoteError(
            f"No doc_id matches: the ratings have {listing(unknown, 3)}, and the corpus has "
            f"{listing(ids, 3)}."
        )
    if len(unknown):
        warn(f"Left out the ratings of {listing(unknown, 5)}: the corpus has no such doc_id.")
    return means.reindex(ids).set_axis(meta.index)


def _names_columns(ratings: Any, meta: pd.DataFrame) -> bool:
    if isinstance(ratings, str):
        return ratings in meta or not Path(ratings).suffix
    return isinstance(ratings, list | tuple)


def _numeric(table: pd.DataFrame, columns: Any) -> pd.DataFrame:
    names = [columns] if isinstance(columns, str) else list(columns)
    if not names or not all(isinstance(name, str) for name in names):
        raise ConnoteError(
            "There is no column of ratings. Name one in the metadata, or give a table with doc_id "
            "and a column of numbers."
        )
    chosen = table[[find_column(name, table.columns) for name in names]].infer_objects()
    if text := [name for name in chosen if chosen[name].dtype.kind not in "biuf"]:
        raise ConnoteError(f"Ratings must be numbers, but {listing(text)} holds text. Recode it.")
    return chosen.astype(float)


def agreement(
    scores: np.ndarray,
    lengths: np.ndarray,
    ratings: pd.DataFrame,
    clusters: np.ndarray | None,
    method: Method,
    level: float,
) -> pd.DataFrame:
    """The table of `Scale.validate`. `clusters` holds each document's, or -1."""

    def correlated(first: pd.Series, second: pd.Series) -> dict[str, Any]:
        row = correlation(first, second, method, level)
        if clusters is None:
            return row
        both = pd.concat([first, second], axis=1)
        values = (both.rank() if method == "spearman" else both).to_numpy(float)
        return row | _by_clusters(values, clusters[both.index], level)

    known = pd.DataFrame({"score": scores, "length": np.log1p(lengths)}, ratings.index).dropna()
    rows = []
    for name, column in ratings.items():
        rated = known.assign(rating=column.replace([np.inf, -np.inf], np.nan)).dropna()
        if len(rated) < _FEWEST_DOCUMENTS or rated[["score", "rating"]].nunique().min() < 2:
            raise ConnoteError(
                f"A correlation needs {_FEWEST_DOCUMENTS} or more documents whose scores and "
                f"ratings vary, but {name!r} rates {len(rated):,} scored documents, with "
                f"{rated['rating'].nunique():,} different ratings."
            )
        row = correlated(rated["score"], rated["rating"].rename(name))
        rows.append(row | {"net_of_length": _partial(rated.corr(method))})
    distances = (known["score"] - known["score"].median()).abs()
    for name, values in zip(_OF_LENGTH, (known["score"], distances), strict=True):
        rows.append({"rating": name, "n": len(known)})
        if len(known) >= _FEWEST_DOCUMENTS and min(values.nunique(), known["length"].nunique()) > 1:
            rows[-1] = correlated(values, known["length"].rename(name))
    numbers = ["estimate", "std_error", "conf_low", "conf_high", "p_value", "n", "net_of_length"]
    table = pd.DataFrame(rows).reindex(columns=["rating", *numbers])
    return table.rename(columns={"rating": "against"})


def _by_clusters(values: np.ndarray, clusters: np.ndarray, level: float) -> dict[str, Any]:
    """The error, interval and test of two columns' correlation, by leaving out each cluster."""
    alone = clusters.max() + 1 + np.arange(len(clusters))  # for documents without a cluster
    codes, own = compacted(np.where(clusters < 0, alone, clusters))
    x, y = (values - values.mean(axis=0)).T
    moments = np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y])
    sums = group_sums(np.ones(len(x)), moments, own, len(codes))
    n, x, y, xx, yy, xy = np.vstack([sums.sum(axis=0), sums.sum(axis=0) - sums]).T
    with np.errstate(divide="ignore", invalid="ignore"):
        z = np.arctanh((n * xy - x * y) / np.sqrt((n * xx - x * x) * (n * yy - y * y)))
        fisher = Jackknifed(z[0], z[1:], codes, sums[:, 0])
        _, error, low, high = fisher.interval(level)
    limits = {"conf_low": np.tanh(low), "conf_high": np.tanh(high)}
    return {"std_error": error * (1 - np.tanh(z[0]) ** 2), **limits, "p_value": fisher.p_value()}


def _partial(correlations: pd.DataFrame) -> float:
    """Of score and rating, at equal length."""
    first, second = correlations["length"][["score", "rating"]].fillna(0)
    left = (1 - first**2) * (1 - second**2)
    shared = correlations["score"]["rating"] - first * second
    return shared / np.sqrt(left) if left > 1e-12 else np.nan
