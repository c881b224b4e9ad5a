"""Word lists as users give them, checked against the vectors' words."""

from __future__ import annotations

import fnmatch
import os
import re
import unicodedata
from collections.abc import Container, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import ConnoteError, listing, suggestion, warn

if TYPE_CHECKING:
    from connote.vectors.vectors import Vectors

Words = str | os.PathLike[str] | Iterable[str]
"""A list of words, one word, or the path of a file that lists them."""

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".dic", ".xlsx", ".parquet")
_SUGGESTED = 5


def strings(items: Any, name: str) -> list[str]:
    """The items as a list of plain strings, or an error that names one that is not."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise ConnoteError(f"{name} must be a list of words, not {type(items).__name__}.")
    words = list(items)
    if set(map(type, words)) <= {str}:
        return words
    for word in words:
        if not isinstance(word, str):
            raise ConnoteError(f"{name} must hold only words, as text, but holds {word!r:.60}.")
    return [str(word) for word in words]


def names_file(words: object, vocabulary: Container[str] = ()) -> bool:
    """Whether this is a path. A string is one if it is no known word and is spelled like one."""
    if not isinstance(words, str):
        return isinstance(words, os.PathLike)
    if words in vocabulary:
        return False
    # Unlike Path.is_file, this does not raise on a query too long to be a file's name.
    exists = os.path.isfile(words)  # noqa: PTH113
    return words.lower().endswith(_LIST_SUFFIXES) or (exists and not words.isalnum())


def word_list(words: Any, vocabulary: Container[str] = (), name: str = "words") -> list[str]:
    """The words of a list, a file, a table with a `word` column, or a single word."""
    if names_file(words, vocabulary):
        from connote.files.wordlists import read_words

        return read_words(words)
    if hasattr(words, "columns"):
        if "word" not in words.columns:
            raise ConnoteError(f"{name} is a table with no column 'word'. Give one of its columns.")
        words = words["word"]
    return [words] if isinstance(words, str) else strings(words, name)


def spelling(vectors: Vectors, word: str) -> str:
    """The word as these vectors spell it, if it differs only as tokenising would change it."""
    if word in vectors:
        return word
    plain = unicodedata.normalize("NFC", word.strip()).replace("’", "'")
    for form in (plain, "_".join(plain.split())):
        if form in vectors:
            return form
        if form.lower() in vectors and not vectors.cased:
            return form.lower()
    stem = _stem(vectors, plain)
    return stem if stem in vectors else word


def _stem(vectors: Vectors, phrase: str) -> str:
    """Vectors that connote trained record how their corpus was stemmed."""
    corpus = vectors.info.get("corpus")
    if not isinstance(corpus, dict) or not corpus.get("stem"):
        return phrase
    import Stemmer

    words = (phrase if vectors.cased else phrase.lower()).split()
    return "_".join(Stemmer.Stemmer(corpus["stem"], 0).stemWords(words))


def glob(pattern: str) -> re.Pattern[str]:
    """Only `*` and `?` are wildcards: brackets are part of some words."""
    return re.compile(r"\A" + fnmatch.translate(pattern.replace("[", "[[]")))


def matching(vectors: Vectors, pattern: str | re.Pattern[str]) -> list[str]:
    if isinstance(pattern, str):
        pattern = glob(pattern if vectors.cased else pattern.lower())
    if not isinstance(getattr(pattern, "pattern", None), str):
        raise ConnoteError(
            f'pattern is {pattern!r:.60}, but must be like "g*" or re.compile("^g").'
        )
    return list(filter(pattern.search, vectors.words))


def unknown_report(unknown: Iterable[str], vocabulary: Iterable[str]) -> str:
    """Name unknown words, with close spellings for the first few."""
    words = list(dict.fromkeys(unknown))
    if len(words) == 1:
        return f"{listing(words)}.{suggestion(words[0], vocabulary)}"
    hints = ((word, suggestion(word, vocabulary)) for word in words[:_SUGGESTED])
    return f"{listing(words)}." + "".join(
        f"\n  {word!r:.60}:{hint}" for word, hint in hints if hint
    )


def require(vectors: Vectors, words: Words) -> np.ndarray:
    listed = word_list(words, vectors)
    rows = vectors.rows(listed)
    if (rows < 0).any():
        unknown = (word for word in listed if word not in vectors)
        raise ConnoteError(f"There is no vector for {unknown_report(unknown, vectors.words)}")
    return rows


def known(vectors: Vectors, words: Words, what: str) -> list[str]:
    given = word_list(words, vectors, f"The list of {what}")
    listed = list(dict.fromkeys(spelling(vectors, word) for word in given))
    unknown = [word for word in listed if word not in vectors]
    report_unknown(unknown, len(listed), vectors.words, what)
    return [word for word in listed if word in vectors]


def report_unknown(unknown: list[str], total: int, vocabulary: Iterable[str], what: str) -> None:
    """Warn that some of `total` words are left out, or refuse if all are."""
    if not total:
        raise ConnoteError(f"The list of {what} is empty. Give at least one word.")
    if unknown:
        report = unknown_report(unknown, vocabulary)
        if len(unknown) == total:
            raise ConnoteError(f"None of the {what} has a vector: {report}")
        warn(f"Left out {len(unknown):,} of the {total:,} {what}, for want of a vector: {report}")


def unit_rows(vectors: Vectors, rows: np.ndarray) -> np.ndarray:
    """These rows in float64, at length 1. A zero vector has no direction, so it is an error."""
    matrix = vectors.matrix[rows].astype(np.float64)
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    if not lengths.all():
        zero = (vectors.words[row] for row in rows[lengths[:, 0] == 0])
        raise ConnoteError(
            f"The vector of {listing(zero)} is all zeros and has no direction. Leave it out."
        )
    return matrix / lengths
