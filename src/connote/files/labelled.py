"""Stata and SPSS files, and the labelled codes that R's haven also keeps."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from connote.files.columns import TEXT, as_text
from connote.files.rows import Batch, Number, ReadOptions, as_cell
from connote.files.streams import codec, decoding, detect_encoding, format_of, parsing, read_content

# Stata counts these periods from 1960, and pyreadstat leaves them as numbers.
_MONTHS_IN = {"%tm": 1, "%tq": 3, "%th": 6}


def with_labels(codes: pd.Series, labels: Mapping[Any, str], markers: list[str]) -> pd.Series:
    """A factor, in the order of the codes. If some codes have no label, cells still to be typed."""
    codes = codes.mask(as_text(codes).isin(markers))
    names = {code: labels.get(code) or as_cell(code) for code in sorted(set(codes.dropna()))}
    if not names.keys() & labels.keys():
        return codes
    counts = Counter(names.values())
    for code, name in names.items():
        if counts[name] > 1:
            names[code] = f"{name} ({as_cell(code)})"
    cells = pd.Series([names.get(code) for code in codes], dtype=object)
    if names.keys() <= labels.keys():
        return cells.astype(pd.CategoricalDtype(list(names.values())))
    return cells


def partly_labelled(table: pd.DataFrame) -> list[str]:
    """Such as ages with 99 for "refused", which are numbers if that label is listed as missing."""
    cells = table.loc[:, table.dtypes == np.dtype(object)]
    return [name for name in cells if any(isinstance(cell, Number) for cell in cells[name])]


def read_stata_or_spss(file: Path, options: ReadOptions) -> Iterator[Batch]:
    import pyreadstat

    is_stata, content = format_of(file) == ".dta", read_content(file)
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    with parsing(file, "a Stata" if is_stata else "an SPSS"):
        # Before version 14, Stata did not say how its text is encoded. Latin-1 keeps every byte.
        is_old = is_stata and not re.match(rb".{28}1(1[89]|2)", content.read(32), re.DOTALL)
        content.seek(0)
        as_bytes = is_old or (options.encoding and not is_stata)
        table, about = read(content, encoding="ISO-8859-1" if as_bytes else None)
    labels = about.variable_value_labels
    if as_bytes:
        table, labels = _decoded(file, table, labels, options.encoding)
    for name, column in table.items():
        kind = infer_dtype(column)
        if months := _MONTHS_IN.get(str(about.original_variable_types[name])[:3]):
            table[name] = _start_of_month(column * months)
        elif kind in ("date", "datetime"):
            table[name] = np.array(column.where(column.notna(), None), "datetime64[us]")
        elif kind == "string":
            table[name] = column.mask(column == "").astype(TEXT)  # their missing string
        elif kind in ("integer", "empty"):
            table[name] = pd.to_numeric(column)
        if name in labels:
            table[name] = with_labels(table[name], labels[name], options.markers)
    yield Batch(table, partly_labelled(table))


def _start_of_month(since_1960: pd.Series) -> np.ndarray:
    months = since_1960.to_numpy(float, na_value=np.nan).astype("timedelta64[M]")
    return (np.datetime64("1960-01") + months).astype("datetime64[us]")


def _decoded(
    file: Path, table: pd.DataFrame, labels: dict[str, Any], encoding: str | None
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Texts and labels that were read as Latin-1, in their real encoding."""
    texts = [name for name in table if infer_dtype(table[name]) == "string"]
    cells = chain(*(table[name].dropna() for name in texts), *(x.values() for x in labels.values()))
    if encoding is None:
        sample = "\n".join(islice((cell for cell in cells if not cell.isascii()), 1000))
        encoding = detect_encoding(sample.encode("latin-1"), lambda: f"The text of {file}")
    name, errors = codec(encoding)

    def decode(cell: Any) -> Any:
        return cell.encode("latin-1").decode(name, errors) if isinstance(cell, str) else cell

    with decoding(file, name):
        table = table.assign(**{column: table[column].map(decode) for column in texts})
        return table.rename(columns=decode), {
            decode(column): {decode(code): decode(label) for code, label in known.items()}
            for column, known in labels.items()
        }
