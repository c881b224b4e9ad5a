"""Positive and negative words from a table of valence ratings."""

from typing import Any

import pandas as pd

from connote.errors import ConnoteError
from connote.files.columns import find_column
from connote.files.tables import as_frame, read_table
from connote.words.lookup import names_file


def valence_poles(
    ratings: Any,
    *,
    word: str = "word",
    score: str = "valence",
    above: float = 7,
    below: float = 3,
    sd: str | None = None,
    max_sd: float = 2,
) -> tuple[list[str], list[str]]:
    """The words rated `above` and those rated `below`, for `Meanings.sentiment`.

    `ratings` is a frame or a file. The default limits suit a scale from 1 to 9. If `sd` names the
    column of raters' standard deviations, only words under `max_sd` are kept.
    """
    if above < below:
        raise ConnoteError(f"above ({above}) must not be less than below ({below}).")
    table = read_table(ratings) if isinstance(ratings, str) or names_file(ratings) else ratings
    table = as_frame(table)
    words, scores = table[find_column(word, table.columns)], _numbers(table, score)
    agreed = words.notna() & (True if sd is None else _numbers(table, sd) < max_sd)
    positive, negative = (
        words[agreed & side].astype(str).tolist() for side in (scores > above, scores < below)
    )
    if not positive or not negative:
        raise ConnoteError(
            f"{len(positive)} words are rated above {above} and {len(negative)} below {below}, but "
            f"both sides need some. {score} runs from {scores.min():g} to {scores.max():g}: set "
            "above= and below= to suit."
        )
    return positive, negative


def _numbers(table: pd.DataFrame, name: str) -> pd.Series:
    try:
        return pd.to_numeric(table[find_column(name, table.columns)])
    except (ValueError, TypeError) as error:
        raise ConnoteError(f"The column {name!r} must hold numbers: {error}.") from error
