"""Data frames, matrices, and quanteda's corpora and tokens, from R's .rds and .rda files.

rdata parses the file. Its own conversion pads every string to the longest one, which a column of
speeches cannot afford, and drops the attributes that give time zones and labels their meaning.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from dateutil.tz import tzlocal
from rdata.parser import CharFlags

from connote.errors import listing, warn
from connote.files.columns import PARENT, TEXT
from connote.files.labelled import with_labels
from connote.files.rows import ReadOptions, distinct_names
from connote.files.streams import codec, decoding

_NUMERIC = ("INT", "REAL", "LGL")
_QUANTEDA_COLUMNS = ["docname_", "docid_", "segid_", "doc_id"]


class RObject:
    """A parsed object, with its attributes by name. `file` and `native` serve to decode strings."""

    def __init__(self, node: Any, file: Path, native: tuple[str, str]) -> None:
        self._node, self._file, self._native = node, file, native
        self.kind = node.info.type.name
        self.attributes = self._tagged(node.attributes)
        self.classes = self.strings_of("class")

    @classmethod
    def all_in(cls, file: Path, content: bytes, encoding: str | None) -> dict[str, "RObject"]:
        """The objects that `save` wrote, by name, or the one that `saveRDS` did."""
        is_workspace = content.startswith(b"RD")
        parsed = rdata.parser.parse_data(content, extension=".rda" if is_workspace else ".rds")
        stated = (parsed.extra.encoding or "utf-8").replace("unknown", "utf-8")
        top = cls(parsed.object, file, codec(encoding or stated))
        return top._tagged(parsed.object) if is_workspace else {"": top}

    def _tagged(self, pair: Any) -> dict[str, "RObject"]:
        found = {}
        while pair is not None and pair.info.type.name == "LIST":
            symbol = pair.tag.referenced_object or pair.tag
            found[self._string(symbol.value)] = RObject(pair.value[0], self._file, self._native)
            pair = pair.value[1]
        return found

    def _string(self, node: Any) -> Any:
        if node.value is None:
            return None
        if node.info.gp & CharFlags.LATIN1 and self._native[1] == "strict":
            with suppress(UnicodeError):  # R reads its "latin1" as Windows-1252
                return node.value.decode("cp1252")
        name = "latin-1" if node.info.gp & CharFlags.LATIN1 else self._native[0]
        return node.value.decode(
            "utf-8" if node.info.gp & CharFlags.UTF8 else name, self._native[1]
        )

    def strings(self) -> list[Any]:
        with decoding(self._file, self._native[0]):
            return list(map(self._string, self._node.value)) if self.kind == "STR" else []

    def strings_of(self, attribute: str) -> list[Any]:
        return self.attributes[attribute].strings() if attribute in self.attributes else []

    def items(self) -> list["RObject"]:
        return [RObject(item, self._file, self._native) for item in self._node.value]

    def fields(self) -> dict[str, "RObject"]:
        return dict(zip(self.strings_of("names"), self.items(), strict=False))

    def numbers(self) -> np.ndarray:
        numbers = np.ma.filled(np.ma.asarray(self._node.value).astype(np.float64), np.nan)
        numbers[np.isnan(numbers)] = np.nan  # R's NA is a NaN that signals
        return numbers

    def values(self) -> pd.Series:
        """A vector's values, whatever its class."""
        if self.kind == "STR":
            return pd.Series(self.strings(), dtype=TEXT)
        if "integer64" in self.classes:
            whole = np.asarray(self._node.value, np.float64).view(np.int64)
            return pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))
        numbers = pd.Series(self.numbers())
        if self.kind == "LGL":
            return numbers.astype("boolean" if numbers.hasnans else bool)
        return numbers if self.kind == "REAL" or numbers.hasnans else numbers.astype(np.int64)

    def matrix(self) -> np.ndarray | None:
        if self.kind not in ("INT", "REAL") or "dim" not in self.attributes:
            return None
        shape = self.attributes["dim"].values().tolist()
        return self.numbers().reshape(shape, order="F") if len(shape) == 2 else None


def as_table(file: Path, item: RObject, options: ReadOptions) -> pd.DataFrame | None:
    """A data frame; or texts or tokens, in the column that is wanted, with their docvars."""
    text, ids = options.wanted or "text", item.strings_of("names")
    if "data.frame" in item.classes:
        names = distinct_names(file, [name or "" for name in ids])
        columns = {n: _column(x, options) for n, x in zip(names, item.items(), strict=True)}
        if odd := [name for name, column in columns.items() if column is None]:
            warn(f"Left out {listing(odd)} in {file}: lists and matrices are no covariates.")
        table = pd.DataFrame({name: columns[name] for name in names if name not in odd})
        ids = item.strings_of("row.names")
    elif "corpus" in item.classes and item.kind == "VEC":  # quanteda before version 2
        old = as_table(file, item.fields()["documents"], options)
        return None if old is None else old.rename(columns={"texts": text})
    elif "tokens" in item.classes and item.kind == "VEC":
        types = np.array([None, *item.strings_of("types")], object)  # 0 is a gap
        table = pd.DataFrame({text: [list(types[x.numbers().astype(int)]) for x in item.items()]})
    elif item.kind == "STR" and "dim" not in item.attributes:
        table = pd.DataFrame({text: item.values()})
    else:
        return None
    if "docvars" in item.attributes:
        docvars: Any = as_table(file, item.attributes["docvars"], options)
        table = table.join(docvars.drop(columns=[*_QUANTEDA_COLUMNS, text], errors="ignore"))
        if "docid_" in docvars and not docvars["docid_"].is_unique:
            table[PARENT] = docvars["docid_"].astype(TEXT)
    return table.assign(doc_id=ids) if ids and "doc_id" not in table else table


def _column(item: RObject, options: ReadOptions) -> pd.Series | None:
    """None for lists and matrices."""
    if "POSIXlt" in item.classes:
        return _clock_times(item.fields())
    shape = item.attributes["dim"].values().tolist() if "dim" in item.attributes else []
    if item.kind not in ("STR", *_NUMERIC) or np.prod(shape[1:]) > 1:
        return None
    values = item.values()
    if "factor" in item.classes:
        levels = pd.Series([None, *item.strings_of("levels")], dtype=object)
        kind = pd.CategoricalDtype(list(levels.dropna().unique()), "ordered" in item.classes)
        return levels.take(values.fillna(0).astype(int)).reset_index(drop=True).astype(kind)
    if "Date" in item.classes:
        return _since_1970(np.floor(values) * 86_400.0)
    if "POSIXct" in item.classes:
        return _in_zone(_since_1970(values), "".join(item.strings_of("tzone")[:1]))
    if "na_values" in item.attributes:
        values = values.mask(values.isin(item.attributes["na_values"].values()))
    if "na_range" in item.attributes:
        values = values.mask(values.between(*item.attributes["na_range"].values()))
    if (labels := item.attributes.get("labels")) and labels.strings_of("names"):
        known = dict(zip(labels.values(), labels.strings_of("names"), strict=True))
        return with_labels(values, known, options.markers)
    return values


def _since_1970(seconds: pd.Series) -> pd.Series:
    """R's dates can be infinite, which here is missing."""
    microseconds = (seconds.where(seconds.abs() < 2.5e11) * 1e6).round().to_numpy()
    return pd.Series(np.datetime64(0, "us") + microseconds.astype("timedelta64[us]"))


def _in_zone(utc: pd.Series, zone: str) -> pd.Series:
    """With no zone, R shows times in that of the computer, and so do we."""
    if zone:
        with suppress(KeyError, ValueError):  # R too takes a zone that it does not know for UTC
            return utc if zone in ("UTC", "GMT") else utc.dt.tz_localize("UTC").dt.tz_convert(zone)
        return utc
    return utc.dt.tz_localize("UTC").dt.tz_convert(tzlocal()).dt.tz_localize(None)


def _clock_times(fields: dict[str, RObject]) -> pd.Series:
    part = {name: fields[name].numbers() for name in ("year", "mon", "mday", "hour", "min", "sec")}
    months = (12 * (part["year"] - 70) + part["mon"]).astype("timedelta64[M]")
    seconds = ((24 * (part["mday"] - 1) + part["hour"]) * 60 + part["min"]) * 60 + part["sec"]
    first = (np.datetime64("1970-01") + months).astype("datetime64[us]")
    return pd.Series(first + (seconds * 1e6).round().astype("timedelta64[us]"))
