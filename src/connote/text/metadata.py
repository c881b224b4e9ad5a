"""A corpus's table of documents: ids, selection and joins."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, suggestion, warn
from connote.files.columns import as_text, find_column, plain_name
from connote.files.tables import stack_tables
from connote.text.labels import label_keys

Cluster = str | Literal[False] | None


def resolve_cluster(cluster: object, meta: pd.DataFrame) -> Cluster:
    if cluster is None or cluster is False:
        return cluster
    if not isinstance(cluster, str):
        raise ConnoteError(f"cluster is {cluster!r}, but must be one column's name, or False.")
    return find_column(cluster, meta.columns)


def with_doc_ids(meta: pd.DataFrame, row_numbers: np.ndarray | None = None) -> pd.DataFrame:
    """Make sure of a `doc_id` that tells documents apart; the row number from 1 if need be."""
    meta = meta.reset_index(drop=True)
    if "doc_id" not in meta:
        alike = [name for name in meta if plain_name(name) == "doc_id"]
        meta = meta.rename(columns=dict.fromkeys(alike[:1], "doc_id"))
    if "doc_id" in meta and (meta["doc_id"].isna().any() or not meta["doc_id"].is_unique):
        kept = "source_doc_id"
        while kept in meta:
            kept += "_"
        warn(
            "Some values of doc_id are repeated or missing, so doc_id is now the row number. "
            f"Your values are in the column {kept!r}."
        )
        meta = meta.rename(columns={"doc_id": kept})
    if "doc_id" not in meta:
        meta.insert(
            0, "doc_id", np.arange(1, len(meta) + 1) if row_numbers is None else row_numbers
        )
    return meta[["doc_id", *meta.columns.drop("doc_id")]]


def select_rows(
    meta: pd.DataFrame, mask: Any, conditions: Mapping[str, Any], noun: str = "document"
) -> np.ndarray:
    chosen = np.ones(len(meta), bool) if mask is None else _as_mask(mask, meta, noun)
    for name, wanted in conditions.items():
        column = meta[find_column(name, meta.columns)]
        several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        values = list(wanted) if several else [wanted]
        if column.dtype.kind == "M":
            values = list(pd.to_datetime(values, errors="coerce", format="ISO8601").dropna())
        levels = column.dropna().unique()
        absent = [] if isinstance(wanted, range) else pd.Index(values).dropna().difference(levels)
        matching = column.isin(values).to_numpy(bool)
        if not matching.any() or len(absent):
            message = (
                f"No {noun} has {column.name} = {listing(absent) or repr(wanted)}. The values "
                f"are {listing(levels)}."
                + "".join(suggestion(str(a), map(str, levels)) for a in absent[:1])
            )
            if not matching.any():
                raise ConnoteError(message)
            warn(message)
        chosen = chosen & matching
    if not chosen.any():
        raise ConnoteError(f"No {noun} meets all of these conditions, so the subset is empty.")
    return np.flatnonzero(chosen)


def _as_mask(mask: Any, meta: pd.DataFrame, noun: str) -> np.ndarray:
    values = pd.Series(np.ravel(mask) if not isinstance(mask, pd.Series) else mask)
    if len(values) != len(meta) or pd.api.types.infer_dtype(values) != "boolean":
        raise ConnoteError(
            f"subset needs True or False for each of the {len(meta):,} {noun}s, as in "
            'meta["year"] > 1945, or keywords, as in party="R". For a corpus by row, use take.'
        )
    return values.astype("boolean").fillna(False).to_numpy(bool)


def stack(metas: list[pd.DataFrame]) -> pd.DataFrame:
    """The tables one below another. If ids collide, each gets its corpus's number in front."""
    meta = stack_tables(metas)
    if not meta["doc_id"].is_unique or len({part["doc_id"].dtype.kind for part in metas}) > 1:
        numbers = pd.Series(np.repeat(np.arange(len(metas)) + 1, [len(part) for part in metas]))
        meta["doc_id"] = numbers.astype(str) + ":" + meta["doc_id"].astype(str)
    return meta


def join(meta: pd.DataFrame, table: pd.DataFrame, on: str | list[str]) -> pd.DataFrame:
    """Add `table`'s columns to the documents whose keys match, however they are spelt."""
    names = [on] if isinstance(on, str) else list(on)
    own, other = ([find_column(name, side.columns) for name in names] for side in (meta, table))
    table = table.dropna(subset=other)
    added = table.drop(columns=other)
    if shared := [name for name in added if name in meta]:
        raise ConnoteError(
            f"Both tables have {listing(shared)}. Add it to on=, or drop or rename it in one."
        )
    wanted, offered = _keys(meta[own], fold=False), _keys(table[other], fold=False)
    if (folded := _keys(table[other], fold=True)).nunique() == offered.nunique():
        wanted, offered = _keys(meta[own], fold=True), folded
    if not offered.is_unique:
        raise ConnoteError(
            f"The table has several rows for {listing(offered[offered.duplicated()].unique(), 5)}, "
            f"but needs one for each {listing(names)}. Remove the repeats, or add columns to on=."
        )
    rows = pd.Index(offered).get_indexer(wanted)
    if (rows < 0).all():
        raise ConnoteError(
            f"No {listing(names)} matches: the corpus has {listing(wanted.unique(), 3)}, "
            f"and the table has {listing(offered, 3)}."
        )
    if (rows < 0).any():
        warn(
            f"{(rows < 0).sum():,} of {len(meta):,} documents have no row in the table "
            f"({listing(wanted[rows < 0].unique(), 5)}), so their new columns are missing."
        )
    added = added.reset_index(drop=True).reindex(rows).reset_index(drop=True)
    return pd.concat([meta, added], axis=1)


def _keys(columns: pd.DataFrame, fold: bool) -> pd.Series:
    first, *rest = (as_text(columns[name]) for name in columns)
    keys = first.str.cat(rest, sep=" | ") if rest else first
    return label_keys(keys) if fold else keys
