"""Data frames and quanteda corpora from R's .rds and .rda files.

rdata parses the file. Its own conversion pads every string to the longest one, which a column of
speeches cannot afford, so the few types that a table needs are converted here.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RObjectType


def read_r_tables(content: bytes, suffix: str, text: str) -> dict[str, pd.DataFrame]:
    """The tables in a file, by name. A corpus's texts go in the column `text`."""
    top = rdata.parser.parse_data(content, extension=".rds" if suffix == ".rds" else ".rda").object
    objects = dict(_pairs(top)) if top.info.type == RObjectType.LIST else {"": top}
    tables = {name: _table(value, text) for name, value in objects.items()}
    return {name: table for name, table in tables.items() if table is not None}


def _pairs(node: Any) -> Iterator[tuple[str, Any]]:
    while node is not None and node.info.type == RObjectType.LIST:
        symbol = node.tag.referenced_object or node.tag
        yield _string(symbol.value) or "", node.value[0]
        node = node.value[1]


def _string(node: Any) -> str | None:
    return (
        None
        if node.value is None
        else str(rdata.conversion.convert_char(node, default_encoding="utf-8"))
    )


def _strings(node: Any) -> list[Any]:
    is_text = node is not None and node.info.type == RObjectType.STR
    return [_string(item) for item in node.value] if is_text else []


def _table(node: Any, text: str) -> pd.DataFrame | None:
    attributes = dict(_pairs(node.attributes))
    classes, names = _strings(attributes.get("class")), _strings(attributes.get("names"))
    if "data.frame" in classes:
        columns = {name: _column(item) for name, item in zip(names, node.value, strict=True)}
        ids = _strings(attributes.get("row.names"))
        table = pd.DataFrame(
            {name: column for name, column in columns.items() if column is not None}
        )
    elif node.info.type == RObjectType.STR and "dim" not in attributes:
        table, ids = pd.DataFrame({text: _strings(node)}), names
        if "docvars" in attributes and (docvars := _table(attributes["docvars"], text)) is not None:
            own = docvars.drop(
                columns=["docname_", "docid_", "segid_", "doc_id", text], errors="ignore"
            )
            table = pd.concat([table, own], axis=1)
    elif "corpus" in classes and "documents" in names:  # quanteda before version 2
        old = _table(node.value[names.index("documents")], text)
        return None if old is None else old.rename(columns={"texts": text})
    else:
        return None
    return table.assign(doc_id=ids) if ids and "doc_id" not in table else table


def _column(node: Any) -> Any:
    """None for lists and matrices, which are no covariates."""
    attributes = dict(_pairs(node.attributes))
    classes, kind = _strings(attributes.get("class")), node.info.type
    if kind == RObjectType.STR:
        return _strings(node)
    if kind not in (RObjectType.INT, RObjectType.REAL, RObjectType.LGL):
        return None
    if "dim" in attributes and np.prod(attributes["dim"].value[1:]) > 1:
        return None
    if "integer64" in classes:
        whole = np.asarray(node.value, np.float64).view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
    numbers = np.ma.filled(np.ma.asarray(node.value).astype(np.float64), np.nan)
    numbers[np.isnan(numbers)] = np.nan  # R's NA is a NaN that signals
    if "factor" in classes:
        levels = np.array([None, *_strings(attributes["levels"])], object)
        labels = levels[np.nan_to_num(numbers).astype(int)]
        return pd.Categorical(labels, pd.Series(levels).dropna(), "ordered" in classes)
    if "Date" in classes or "POSIXct" in classes:
        return pd.to_datetime(numbers, unit="D" if "Date" in classes else "s")
    if kind == RObjectType.REAL or np.isnan(numbers).any():
        return pd.array(numbers).astype("boolean") if kind == RObjectType.LGL else numbers
    return numbers.astype(bool if kind == RObjectType.LGL else np.int64)
