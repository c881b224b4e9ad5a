"""From a word list as written to the words of a pole: stems, wildcards and outliers."""

import os
import re
from bisect import bisect_left
from collections.abc import Container
from functools import cached_property

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, suggestion
from connote.text.corpus import Corpus
from connote.text.tokenizer import has_wildcard
from connote.vectors.poles import units
from connote.vectors.vectors import Vectors
from connote.words.dictionary import read_dictionary
from connote.words.lookup import Words, glob, report_unknown, spelling, unit_rows, word_list

_DICTIONARY = re.compile(r"(?P<file>.+\.dic)(:(?P<category>[^/\\]+))?", re.IGNORECASE)


def entries_of(words: Words, vocabulary: Container[str] = (), name: str = "words") -> list[str]:
    """A list, a file that lists words, or a category of a dictionary as `file.dic:category`."""
    match = isinstance(words, str | os.PathLike) and _DICTIONARY.fullmatch(os.fspath(words))
    if not match:
        return word_list(words, vocabulary, name)
    dictionary = read_dictionary(match["file"])
    wanted = (match["category"] or "").lower()
    found = [entries for key, entries in dictionary.items() if wanted in ("", key.lower())]
    if len(found) != 1:
        raise ConnoteError(
            f"Name one category of {match['file']}, as in '{match['file']}:name'. It has "
            f"{listing(dictionary, 40)}.{suggestion(wanted, dictionary)}"
        )
    return found[0]


class Lexicon:
    """Finds entries among the vectors' words, spelled as the corpus would spell them."""

    def __init__(self, corpus: Corpus, vectors: Vectors, as_written: bool = False) -> None:
        self.corpus, self.vectors, self.as_written = corpus, vectors, as_written

    def pole(self, words: Words, name: str, trim: float) -> pd.DataFrame:
        """`entry, word, estimate, kept`: each word's cosine with the pole's centre, best first."""
        entries = dict.fromkeys(entries_of(words, self.vectors, name))
        matches = {entry: [entry] if self.as_written else self._matches(entry) for entry in entries}
        unknown = [entry for entry, found in matches.items() if not found]
        report_unknown(unknown, len(entries), self.vectors.words, f"{name} words")
        table = pd.DataFrame(
            [(entry, word) for entry, found in matches.items() for word in found],
            columns=["entry", "word"],
        ).drop_duplicates("word")
        points = unit_rows(self.vectors, self.vectors.rows(table["word"]))
        table["estimate"] = points @ units(points.mean(axis=0))
        table = table.sort_values("estimate", ascending=False, kind="stable", ignore_index=True)
        return table.assign(kept=np.arange(len(table)) < len(table) - int(trim * len(table)))

    def _matches(self, entry: str) -> list[str]:
        typed = self.corpus.tokenizer.fold("_".join(entry.split()))
        if not has_wildcard(typed) or (entry in self.vectors and not typed.strip("*?")):
            return self._word(entry)
        if not typed.strip("*?"):
            raise ConnoteError(f"The entry {entry!r} would match words of any kind. Remove it.")
        typed = typed if self.vectors.cased else typed.lower()
        prefix = re.split(r"[*?]", typed)[0]
        start, stop = (bisect_left(self._sorted, end) for end in (prefix, prefix + "\U0010ffff"))
        found = list(filter(glob(typed).match, self._sorted[start:stop]))
        # A stem can be shorter than the prefix: emotion* must find "emot".
        return found + (self._word(prefix) if typed == prefix + "*" else [])

    def _word(self, entry: str) -> list[str]:
        """The entry as the corpus has it or, for a list that holds stems already, as written."""
        phrase = "_".join(self.corpus.normalize(part) for part in entry.split())
        forms = (spelling(self.vectors, form) for form in (phrase, entry))
        return [form for form in forms if form in self.vectors][:1]

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(
            self.vectors.words[row] for row in np.flatnonzero(self.vectors.norms).tolist()
        )
