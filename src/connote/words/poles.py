"""Words set against each other: pairs of antonyms, two lists, or the ends of a rating scale."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing, warn
from connote.files.columns import find_column
from connote.files.tables import as_frame, read_table
from connote.files.wordlists import read_pairs
from connote.words.lookup import Vocabulary, names_file, strings, unknown_report
from connote.words.spelling import has_wildcard


def known_pairs(vocabulary: Vocabulary, pairs: Any) -> tuple[list[str], list[str]]:
    """The first and the second words of the pairs that have both in the vocabulary."""
    spelled = ((vocabulary.spelling(a), vocabulary.spelling(b)) for a, b in _pair_list(pairs))
    listed = list(dict.fromkeys(spelled))
    kept = [(a, b) for a, b in listed if a in vocabulary and b in vocabulary]
    if len(kept) < len(listed):
        unknown = [word for pair in listed for word in pair if word not in vocabulary]
        report = f"There is no vector for {unknown_report(unknown, vocabulary)}"
        if any(map(has_wildcard, unknown)):
            report += " A pair is two words: for wildcards, give positive= and negative=."
        if not kept:
            raise ConnoteError(f"No pair is left to build the axis from. {report}")
        warn(f"Left out {len(listed) - len(kept):,} of the {len(listed):,} pairs. {report}")
    return [a for a, _ in kept], [b for _, b in kept]


def _pair_list(pairs: Any) -> list[list[str]]:
    if isinstance(pairs, str | os.PathLike):
        pairs = read_pairs(pairs)
    elif isinstance(pairs, Mapping):
        pairs = pairs.items()
    elif hasattr(pairs, "columns"):
        pairs = pairs.to_numpy()
    listed = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    needed = 'pairs must be like [("rich", "poor"), ("richer", "poorer")], but'
    if not listed:
        raise ConnoteError(f"{needed} an empty list is not a pair of words.")
    for pair in listed:
        if isinstance(pair, str | set) or not hasattr(pair, "__len__") or len(pair) != 2:
            raise ConnoteError(f"{needed} {pair!r:.80} is not a pair of words.")
    return [strings(pair, "A pair") for pair in listed]


def check_apart(first: Iterable[str], second: Iterable[str], what: str = "poles") -> None:
    """Warn if two opposed lists share words, and refuse them if they are the same."""
    first, second = set(first), set(second)
    if first == second:
        raise ConnoteError(f"Both {what} hold the same words, so they cannot be told apart.")
    if shared := sorted(first & second):
        warn(f"Both {what} hold {listing(shared)}, which blurs the difference between them.")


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
    """The positive and the negative words of a table of ratings, for `Meanings.sentiment`.

    Args:
        ratings: A frame or a file, with one row a word.
        word: The column of words.
        score: The column of mean ratings.
        above: Words rated above this are positive. The defaults suit a scale from 1 to 9.
        below: Words rated below this are negative.
        sd: The column of raters' standard deviations, to keep only words that they agree on.
        max_sd: With `sd`, keep words under this.
    """
    if above < below:
        raise ConnoteError(f"above ({above}) must not be less than below ({below}).")
    is_file = isinstance(ratings, str) or names_file(ratings)
    table = as_frame(read_table(ratings) if is_file else ratings)
    words, scores = table[find_column(word, table.columns)], _numbers(table, score)
    usable = words.notna()
    if sd is not None:
        usable &= _numbers(table, sd) < max_sd
    positive = words[usable & (scores > above)].astype(str).tolist()
    negative = words[usable & (scores < below)].astype(str).tolist()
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
