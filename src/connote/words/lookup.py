"""From what a user names to words: first to a list's entries, then to a vocabulary's words."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from connote.errors import ConnoteError, listing, suggestion, warn
from connote.words.dictionary import category_entries, names_category
from connote.words.regexes import search_words
from connote.words.spelling import fold, glob, has_wildcard, stems

Words = str | os.PathLike[str] | Iterable[str]
"""A word, a glob, a list of these, a table with a `word` column, a file, or "file.dic:category"."""

_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx", ".parquet")
_SUGGESTED = 5
_LAST_CHARACTER = "\U0010ffff"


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
    if words.lower().endswith(_LIST_SUFFIXES) or names_category(words):
        return True
    # Unlike Path.is_file, this does not raise on a query too long to be a file's name.
    return os.path.isfile(words) and not words.isalnum()  # noqa: PTH113


def word_list(words: Any, vocabulary: Container[str] = (), name: str = "words") -> list[str]:
    """The entries of any kind of `Words`, as they were written."""
    if names_file(words, vocabulary):
        if names_category(words):
            return category_entries(words)
        from connote.files.wordlists import read_words

        return read_words(words)
    if hasattr(words, "columns"):
        if "word" not in words.columns:
            raise ConnoteError(f"{name} is a table with no column 'word'. Give one of its columns.")
        words = words["word"]
    return [words] if isinstance(words, str) else strings(words, name)


class Vocabulary:
    """The words that there are, and which of them an entry in a list stands for.

    Args:
        words: The words in order, or a mapping from each to its place, which is not copied.
        stem: The Snowball language, if the words are stems.
        normalize: `Corpus.normalize`, if entries are to be read as that corpus's text was. Its
            spelling then comes first, even where the entry as written is also a word.
        any_case: Ignore case even if some words are capitalised, as for cues that people typed.
        unusable: Words that wildcards pass over.
    """

    def __init__(
        self,
        words: Iterable[str],
        *,
        stem: str | None = None,
        normalize: Callable[[str], str] | None = None,
        any_case: bool = False,
        unusable: Collection[str] = (),
    ) -> None:
        if not isinstance(words, Mapping):
            words = {word: place for place, word in enumerate(words)}
        self._place_of: Mapping[str, int] = words
        self.stem, self._normalize = stem, normalize
        self._any_case, self._unusable = any_case, unusable

    def __contains__(self, word: object) -> bool:
        return word in self._place_of

    def __iter__(self) -> Iterator[str]:
        return iter(self._place_of)

    def read_as(self, normalize: Callable[[str], str]) -> "Vocabulary":
        """The same words, with entries read as a corpus's text was."""
        return Vocabulary(
            self._place_of, stem=self.stem, normalize=normalize, unusable=self._unusable
        )

    def ignoring_case(self) -> "Vocabulary":
        """The same words, for entries that people typed in any case."""
        return Vocabulary(self._place_of, stem=self.stem, any_case=True, unusable=self._unusable)

    def spelling(self, word: str) -> str:
        """A word or phrase as the vocabulary spells it, or unchanged if it is not there."""
        for form in self._forms(word):
            if form in self._place_of:
                return form
        return word

    def find(self, entry: str) -> list[str]:
        """The words that a word, phrase or glob stands for, in the vocabulary's order."""
        if not self._is_glob(entry):
            word = self.spelling(entry)
            return [word] if word in self._place_of else []
        pattern = "_".join(fold(entry, keep_case=self._cased and not self._corpus_lowers).split())
        start = _before_wildcards(pattern)
        first = bisect_left(self._sorted, start)
        stop = bisect_left(self._sorted, start + _LAST_CHARACTER)
        found = set(filter(glob(pattern).match, self._sorted[first:stop]))
        if pattern == start + "*":
            # A stem can be shorter than the start: emotion* must find "emot".
            found.update(self.find(start))
        usable = (word for word in found if word not in self._unusable)
        return sorted(usable, key=self._place_of.__getitem__)

    def matches(
        self, words: Words, what: str = "words", lack: str = "a vector"
    ) -> dict[str, list[str]]:
        """Each entry's words. Entries with none are left out with a warning; all, with an error.

        Messages say that so many of the `what` are left out for want of `lack`.
        """
        entries = word_list(words, self, f"The list of {what}")
        found = {entry: self.find(entry) for entry in entries}
        if not found:
            raise ConnoteError(f"The list of {what} is empty. Give at least one word.")
        if unknown := [entry for entry, own in found.items() if not own]:
            report = unknown_report(unknown, self)
            if len(unknown) == len(found):
                raise ConnoteError(f"None of the {what} has {lack}: {report}")
            counts = f"{len(unknown):,} of the {len(found):,}"
            warn(f"Left out {counts} {what}, for want of {lack}: {report}")
        return {entry: own for entry, own in found.items() if own}

    def known(self, words: Words, what: str = "words", lack: str = "a vector") -> list[str]:
        """The words of all `matches`, once each."""
        entries = word_list(words, self, f"The list of {what}")
        as_written = self._normalize is None and all(map(self._place_of.__contains__, entries))
        if entries and as_written:  # spares a long list the search
            return list(dict.fromkeys(entries))
        found = self.matches(entries, what, lack).values()
        return list(dict.fromkeys(word for own in found for word in own))

    def matching(self, pattern: str | re.Pattern[str]) -> list[str]:
        """Every word that fits a glob, or in which a regular expression is found."""
        if isinstance(pattern, str):
            return list(filter(glob(pattern if self._cased else pattern.lower()).match, self))
        if not isinstance(getattr(pattern, "pattern", None), str):
            raise ConnoteError(
                f'pattern is {pattern!r:.60}, but must be like "g*" or re.compile("^g").'
            )
        words = list(self)
        return [words[place] for place in search_words(pattern, words)]

    def nearest_spelling(self, word: str) -> str:
        """For a text's word: itself, its lower case or the first that differs only in spelling."""
        if word in self._place_of:
            return word
        plain = fold(word)
        return plain if plain in self._place_of else self._by_plain_spelling.get(plain, word)

    def _forms(self, word: str) -> Iterator[str]:
        """The spellings to try, in order."""
        if self._normalize is not None:
            yield "_".join(map(self._normalize, word.split()))
        yield word
        plain = fold(word, keep_case=True).strip()
        yield from (plain, "_".join(plain.split()))
        if self._any_case or not self._cased:
            plain = fold(plain)
            yield from (plain, "_".join(plain.split()))
        joined = "_".join(stems(plain.split(), self.stem))
        yield joined
        if self._normalize is not None and self._corpus_lowers:
            yield self.nearest_spelling(self._normalize(word))
        if self._any_case:
            yield from (plain.replace("_", " "), joined.title(), joined.upper())

    def _is_glob(self, entry: str) -> bool:
        """Signs alone are none, so a "?" in a stop list is not every word of one letter."""
        if not has_wildcard(entry) or not entry.strip("*? "):
            return False
        return self._normalize is not None or entry not in self._place_of

    @property
    def _corpus_lowers(self) -> bool:
        return self._normalize is not None and self._normalize("A") == "a"

    @cached_property
    def _cased(self) -> bool:
        """Whether any word is capitalised. If none is, case is ignored."""
        return any(word[:1].isupper() and not word.isupper() for word in self)

    @cached_property
    def _by_plain_spelling(self) -> dict[str, str]:
        """Each word that folding changes, by what it becomes. Vectors list the commonest first."""
        odd = [word for word in self if not (word.isascii() and word.islower() and word.isalpha())]
        return {fold(word): word for word in reversed(odd) if word not in self._unusable}

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self)


def _before_wildcards(pattern: str) -> str:
    return re.split(r"[*?]", pattern)[0]


def screen(entries: Iterable[str]) -> Callable[[str], bool]:
    """A quick test that passes at least the words that these entries could stand for.

    It is for a stream of unstemmed words, whose `Vocabulary` is not yet known.
    """

    def key_of(word: str) -> str:
        return "_".join(fold(word).casefold().split())

    keys = set(map(key_of, entries))
    starts = {_before_wildcards(key) for key in keys if has_wildcard(key) and key.strip("*?")}
    lengths = {len(start) for start in starts}

    def passes(word: str) -> bool:
        key = key_of(word)
        if key in keys or not starts:
            return key in keys
        return any(key[:length] in starts for length in lengths)

    return passes


def unknown_report(unknown: Iterable[str], vocabulary: Iterable[str]) -> str:
    """Name unknown words, with close spellings for the first few."""
    words = list(dict.fromkeys(unknown))
    if len(words) == 1:
        return f"{listing(words)}.{suggestion(words[0], vocabulary)}"
    lines = [f"{listing(words)}."]
    for word in words[:_SUGGESTED]:
        if hint := suggestion(word, vocabulary):
            lines.append(f"  {word!r:.60}:{hint}")
    return "\n".join(lines)
