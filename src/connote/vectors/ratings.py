"""People's ratings of words, and their correlation with a model's scores."""

import os
import re
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from connote.errors import ConnoteError, check_choice, check_share, listing, warn
from connote.files.columns import find_column
from connote.files.tables import as_frame, read_table
from connote.vectors.frames import by_word
from connote.words.lookup import Vocabulary

Method = Literal["pearson", "spearman"]
_TOTAL = re.compile("total|sum", re.IGNORECASE)
_FEWEST_WORDS = 4
_RANK_VARIANCE = 1.06  # of Fisher's z for ranks (Fieller, Hartley and Pearson 1957)


def ratings_table(survey: Any, column: str | None, vocabulary: Vocabulary) -> pd.DataFrame:
    """A survey's numeric columns, indexed by its words as the vocabulary spells them."""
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
    ratings = _without_total(numbers.astype(float)).rename(index=vocabulary.spelling)
    if ratings.index.has_duplicates:
        raise ConnoteError(
            f"The survey rates {listing(ratings.index[ratings.index.duplicated()].unique())} more "
            "than once. Average the ratings of each word first."
        )
    return ratings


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
    """`rating, estimate, std_error, conf_low, conf_high, p_value, n`. The two are in step."""
    check_choice("method", method, Method)
    check_share("conf_level", conf_level)
    rated = np.isfinite(ratings)
    if not rated.all():
        warn(f"Left out {listing(ratings.index[~rated])}, with no rating in {ratings.name!r}.")
    x, y, n = scores[rated], ratings[rated], int(rated.sum())
    if n < _FEWEST_WORDS or x.nunique() < 2 or y.nunique() < 2:
        raise ConnoteError(
            f"A correlation needs {_FEWEST_WORDS} or more words whose ratings vary, but "
            f"{ratings.name!r} has {n} known words and {y.nunique()} different ratings."
        )
    widening = 1.0
    if method == "spearman":
        x, y, widening = x.rank(), y.rank(), np.sqrt(_RANK_VARIANCE)
    # Fisher's interval, written out since SciPy has none for ranks and scipy.stats loads slowly.
    r, error = np.corrcoef(x, y)[0, 1], widening / np.sqrt(n - 3)
    reach = np.tanh(special.ndtri((1 + conf_level) / 2) * error)
    return {
        "rating": ratings.name,
        "estimate": r,
        "std_error": (1 - r**2) * error,
        "conf_low": (r - reach) / (1 - r * reach),
        "conf_high": (r + reach) / (1 + r * reach),
        "p_value": special.betainc((n - 2) / 2, 0.5, 1 - r**2),
        "n": n,
    }
