"""Labels such as "R" and "r " are one group."""

import pandas as pd

from connote.errors import listing, warn
from connote.text.scanner import APOSTROPHES


def label_keys(labels: pd.Series) -> pd.Series:
    """What is left of labels without case, spacing, a final full stop and ways to type a sign."""
    keys = labels.str.replace(f"[{APOSTROPHES}]", "'", regex=True)
    keys = keys.str.normalize("NFKC").str.lower().str.replace(r"\s+", " ", regex=True)
    return keys.str.strip().str.replace(r"([^\d.])\.$", r"\1", regex=True)


def with_merged_labels(meta: pd.DataFrame, columns: list[str] | None = None) -> pd.DataFrame:
    """Give labels with the same key their commonest spelling, and say so in one note."""
    meta, examples = meta.copy(deep=False), {}
    for name in meta.columns if columns is None else columns:
        column = meta[name]
        if name == "doc_id" or (labels := _labels(column)) is None:
            continue
        keys = label_keys(labels)
        chosen = labels.str.strip().str.normalize("NFC").groupby(keys).transform("first")
        changed = (labels != chosen) | (chosen == "")
        if (merged := changed & keys.duplicated(keep=False) & (chosen != "")).any():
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
    """The distinct labels, commonest first. None for other values, and for titles or ids."""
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
