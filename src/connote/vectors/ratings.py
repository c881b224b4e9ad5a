"""Check an axis against people's ratings of words."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from connote.errors import ConnoteError, check_choice, check_share, listing, warn
from connote.vectors.frames import by_word
from connote.words.lookup import spelling

if TYPE_CHECKING:
    import pandas as pd

    from connote.vectors.axes import Axis

Method = Literal["pearson", "spearman"]
_TOTAL = re.compile("total|sum", re.IGNORECASE)
_FEWEST_WORDS = 4
_RANK_VARIANCE = 1.06  # of Fisher's z for ranks (Fieller, Hartley and Pearson 1957)


def correlate(
    axis: Axis, survey: Any, column: str | None, method: Method, conf_level: float
) -> pd.DataFrame:
    import pandas as pd

    check_choice("method", method, Method)
    check_share("conf_level", conf_level)
    table = _ratings(survey, column)
    table = table.set_axis([spelling(axis.vectors, word) for word in table.index])
    if table.index.has_duplicates:
        raise ConnoteError(
            f"The survey rates {listing(table.index[table.index.duplicated()].unique())} more than "
            "once. Average the ratings of each word first."
        )
    scores = axis.project(list(table.index)).set_index("word")["estimate"]
    rated = table.loc[scores.index]
    rows = [correlation(scores, rated[name], method, conf_level) for name in rated.columns]
    return pd.DataFrame([{"axis": axis.name, **row} for row in rows])


def _ratings(survey: Any, column: str | None) -> pd.DataFrame:
    """Numeric columns, indexed by word."""
    import pandas as pd

    from connote.files.columns import find_column
    from connote.files.tables import as_frame, read_table

    if isinstance(survey, Mapping | pd.Series):
        table = pd.Series(survey).to_frame(getattr(survey, "name", None) or "rating")
    elif isinstance(survey, str | os.PathLike):
        table = read_table(survey, column=column)
    else:
        table = as_frame(survey)
    table = by_word(table)
    table = table[table.index.notna()]
    chosen = table if column is None else table[[find_column(column, table.columns)]]
    numbers = chosen.select_dtypes("number")
    if table.index.inferred_type != "string" or numbers.empty:
        raise ConnoteError(
            "The survey must have words first, or in a column 'word', and ratings that are all "
            f"numbers. Its other columns are {listing(table.columns) or 'none'}."
        )
    return _without_total(numbers.astype(float))


def _without_total(ratings: pd.DataFrame) -> pd.DataFrame:
    """A spreadsheet's last row, "Total", would pass for a word with a huge rating."""
    last, above = ratings.iloc[-1], ratings.iloc[:-1]
    if not _TOTAL.search(str(last.name)) or not np.isclose(last, above.sum(), rtol=0.01).any():
        return ratings
    warn(f"Left out the survey's last row, {last.name!r}, which is the sum of the others.")
    return above


def correlation(
    scores: pd.Series, ratings: pd.Series, method: Method, conf_level: float
) -> dict[str, Any]:
    from scipy.special import ndtri, stdtr

    rated = np.isfinite(ratings)
    if not rated.all():
        warn(f"Left out {listing(ratings.index[~rated])}, with no rating in {ratings.name!r}.")
    x, y, n = scores[rated], ratings[rated], int(rated.sum())
    if n < _FEWEST_WORDS or x.nunique() < 2 or y.nunique() < 2:
        raise ConnoteError(
            f"A correlation needs {_FEWEST_WORDS} or more words whose ratings vary, but "
            f"{ratings.name!r} has {n} known words and {y.nunique()} different ratings."
        )
    r = np.corrcoef(x, y)[0, 1] if method == "pearson" else np.corrcoef(x.rank(), y.rank())[0, 1]
    error = np.sqrt((1 if method == "pearson" else _RANK_VARIANCE) / (n - 3))
    margin = ndtri((1 + conf_level) / 2) * error
    with np.errstate(divide="ignore"):
        z, t = np.arctanh(r), r * np.sqrt((n - 2) / (1 - r**2))
    return {
        "rating": ratings.name,
        "estimate": r,
        "std_error": (1 - r**2) * error,
        "conf_low": np.tanh(z - margin),
        "conf_high": np.tanh(z + margin),
        "p_value": 2 * stdtr(n - 2, -abs(t)),
        "n": n,
    }
