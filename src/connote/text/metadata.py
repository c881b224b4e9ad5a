"""A corpus's table of documents: ids, selection, joins, and one spelling for each label."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, suggestion, warn
from connote.files.columns import PARENT, as_text, find_column, holds_long_ids, plain_name
from connote.files.dates import parse_dates
from connote.files.tables import stack_tables
from connote.words.spelling import APOSTROPHES

Cluster = str | list[str] | Literal[False] | None
"""The column that groups dependent documents, two that do so crosswise, or False for none."""
Time = str | Literal[False] | None
"""The column of times, False for none, or None to find it."""
_NAMES_IDS = re.compile(
    r"(?i:^|[^a-z])(?i:u?u?ids?|hash|url)(?![a-z])|[a-z]I[dD]$|(?i:userid)"
).search


def resolve_cluster(cluster: object, meta: pd.DataFrame) -> Cluster:
    if cluster is None or cluster is False:
        return cluster
    names = list(cluster) if isinstance(cluster, list | tuple) else [cluster]
    if len(names) not in (1, 2) or not all(isinstance(name, str) for name in names):
        raise ConnoteError(
            f"cluster is {cluster!r}, but must be a column's name, a list of two, or False."
        )
    columns = list(dict.fromkeys(find_column(name, meta.columns) for name in names))
    return columns if len(columns) == 2 else columns[0]


def resolve_time(time: object, meta: pd.DataFrame) -> Time:
    if time is None or time is False:
        return time
    if not isinstance(time, str):
        raise ConnoteError(f"time is {time!r}, but must be one column's name, or False.")
    return find_column(time, meta.columns)


def time_column(time: Time, meta: pd.DataFrame) -> str | None:
    """The column named; by default the one called date, or of dates, or called year."""
    if time is not None:
        return time or None
    named = {plain_name(name): name for name in meta.columns[::-1]}
    dates = [name for name in meta if meta[name].dtype.kind == "M"]
    found = (name for name in (named.get("date"), *dates, named.get("year")) if name is not None)
    return next((name for name in found if meta[name].notna().any()), None)


def with_doc_ids(meta: pd.DataFrame, row_numbers: np.ndarray | None = None) -> pd.DataFrame:
    """Make sure of a `doc_id` that tells documents apart; the row number from 1 if need be."""
    meta = meta.reset_index(drop=True)
    if "doc_id" not in meta:
        alike = [name for name in meta if plain_name(name) == "doc_id"]
        if alike:
            meta = meta.rename(columns={alike[0]: "doc_id"})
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
        chosen = chosen & _has_value(meta[find_column(name, meta.columns)], wanted, noun)
    if not chosen.any():
        raise ConnoteError(f"No {noun} meets all of these conditions, so the subset is empty.")
    return np.flatnonzero(chosen)


def _has_value(column: pd.Series, wanted: Any, noun: str) -> np.ndarray:
    """Which rows hold the value, or one of those listed. A value that none holds is reported."""
    several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
    values = list(wanted) if several else [wanted]
    if column.dtype.kind == "M":
        column = parse_dates(column)
        values = [pd.to_datetime(value, errors="coerce", format="ISO8601") for value in values]
        values = [value.tz_localize(None) for value in values if pd.notna(value)]
    matching = column.isin(values).to_numpy(bool)
    levels = column.dropna().unique()
    # A range of years is not expected to be complete.
    absent = [] if isinstance(wanted, range) else pd.Index(values).dropna().difference(levels)
    if matching.any() and len(absent) == 0:
        return matching
    hint = suggestion(str(absent[0]), map(str, levels)) if len(absent) else ""
    message = (
        f"No {noun} has {column.name} = {listing(absent) or repr(wanted)}. "
        f"The values are {listing(levels)}.{hint}"
    )
    if not matching.any():
        raise ConnoteError(message)
    warn(message)
    return matching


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
        for name in meta.columns.intersection(["doc_id", PARENT]):
            ids = numbers.astype(str) + ":" + meta[name].astype(str)
            meta[name] = ids.where(meta[name].notna())
    return meta


def join(meta: pd.DataFrame, table: pd.DataFrame, on: str | list[str]) -> pd.DataFrame:
    """Add `table`'s columns to the documents whose keys match, however they are spelt."""
    names = [on] if isinstance(on, str) else list(on)
    own = [find_column(name, meta.columns) for name in names]
    other = [find_column(name, table.columns) for name in names]
    table = table.dropna(subset=other)
    added = table.drop(columns=other)
    if shared := [name for name in added if name in meta]:
        raise ConnoteError(
            f"Both tables have {listing(shared)}. Add it to on=, or drop or rename it in one."
        )
    wanted, offered = _keys(meta[own], fold=False), _keys(table[other], fold=False)
    folded = _keys(table[other], fold=True)
    are_ids = any(
        _are_ids(mine, as_text(pd.concat([meta[mine], table[theirs]]).drop_duplicates()).dropna())
        for mine, theirs in zip(own, other, strict=True)
        if meta[mine].dtype.kind == "O"
    )
    # Unless the table tells keys apart by their spelling.
    if folded.nunique() == offered.nunique() and not are_ids:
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
        long_ids = [name for name in added if holds_long_ids(added[name])]
        added = added.assign(**{name: added[name].convert_dtypes() for name in long_ids})
    added = added.reset_index(drop=True).reindex(rows).reset_index(drop=True)
    return pd.concat([meta, added], axis=1)


def _keys(columns: pd.DataFrame, fold: bool) -> pd.Series:
    first, *rest = (as_text(columns[name]) for name in columns)
    keys = first.str.cat(rest, sep=" | ") if rest else first
    return _label_keys(keys) if fold else keys


def _label_keys(labels: pd.Series) -> pd.Series:
    """What is left of labels without case, spacing, a final full stop and ways to type a sign."""
    keys = labels.str.replace(f"[{APOSTROPHES}]", "'", regex=True)
    keys = keys.str.normalize("NFKC").str.lower().str.replace(r"\s+", " ", regex=True)
    return keys.str.strip().str.replace(r"([^\d.])\.$", r"\1", regex=True)


def _are_ids(name: str, labels: pd.Series) -> bool:
    """Whether the column is named as ids are, or holds codes such as aB3x, in which case counts."""
    labels = labels.str.strip().drop_duplicates()
    as_words_are = labels.str.islower() | labels.str.isupper() | labels.str.istitle()
    is_cased = labels.str.lower() != labels.str.upper()
    is_odd = is_cased & (labels.str.contains("[0-9]") | ~as_words_are)
    codes = labels[is_odd & ~labels.str.contains(" ")]
    return bool(_NAMES_IDS(name)) or len(codes) > len(labels) / 2 or not codes.str.lower().is_unique


def with_merged_labels(meta: pd.DataFrame, columns: list[str] | None = None) -> pd.DataFrame:
    """Give labels with the same key their commonest spelling, and say so in one note."""
    meta, examples = meta.copy(deep=False), {}
    for name in meta.columns if columns is None else columns:
        column = meta[name]
        if name == "doc_id" or (labels := _labels(column)) is None:
            continue
        if _are_ids(name, labels):
            keys = chosen = labels.str.strip()
        else:
            keys = _label_keys(labels)
            chosen = labels.str.strip().str.normalize("NFC").groupby(keys).transform("first")
        changed = (labels != chosen) | (chosen == "")
        merged = changed & keys.duplicated(keep=False) & (chosen != "")
        if merged.any():
            examples[name] = f"{labels[merged].iloc[0]!r} to {chosen[merged].iloc[0]!r}"
        if changed.any():
            pairs = zip(labels[changed], chosen[changed], strict=True)
            meta[name] = _respelt(column, {old: new or None for old, new in pairs})
    if examples:
        warn(
            f"Merged spellings of the same label in {listing(examples, 4)} (such as "
            f"{min(examples.values(), key=len)}). merge_labels=False keeps them apart."
        )
    return meta


def _labels(column: pd.Series) -> pd.Series | None:
    """The distinct labels, commonest first. None for other values, and if they hardly repeat."""
    if column.dtype.kind != "O" or not pd.api.types.is_string_dtype(column.dropna()):
        return None
    counts = column.value_counts(sort=False)
    counts = counts[counts > 0].sort_values(ascending=False, kind="stable")
    if counts.empty or len(counts) > max(100, 0.9 * counts.sum()):
        return None
    return pd.Series(counts.index.astype(str))


def _respelt(column: pd.Series, spelling: dict[str, str | None]) -> pd.Series:
    labels = column.astype("category").array
    levels = pd.Series([spelling.get(label, label) for label in labels.categories], dtype=object)
    kept = pd.Categorical(levels, levels.dropna().unique(), labels.ordered)
    merged = pd.Series(kept.take(labels.codes, allow_fill=True), column.index)
    return merged if column.dtype == "category" else merged.astype(column.dtype)
