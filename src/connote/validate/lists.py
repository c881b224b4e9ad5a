"""Each cue's top words, whether they come from people or from a model."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, listing, warn
from connote.files.atomic import as_path
from connote.files.formats import READERS
from connote.files.streams import format_of
from connote.validate.associations import tally_associations
from connote.validate.models import Cues, choose_cues, row_of, shared_words
from connote.validate.word_tables import is_path, shown
from connote.vectors.reading import read_vectors
from connote.vectors.search import nearest
from connote.vectors.vectors import Vectors
from connote.words.lookup import word_list

Lists = dict[str, list[str]]
_SPARE = 20  # neighbours that differ only in case count once
_R_DATA = (".rds", ".rda", ".rdata")


@dataclass(frozen=True)
class Source:
    """A model, or ranked word lists, with the name that it gets by default."""

    name: str
    words: Vectors | Lists

    @classmethod
    def of(cls, source: Any) -> "Source":
        """From Vectors, associations, or a file of either; `FILE:NAME` picks a table's source."""
        if isinstance(source, Vectors):
            return cls("model", source)
        if isinstance(source, Mapping) or hasattr(source, "columns"):
            return cls("human", as_lists(tally_associations(source, None)))
        if not is_path(source):
            raise ConnoteError(
                f"Vectors, a table or dict of each cue's words, or a file was needed, not "
                f"{type(source).__name__}. For several models as one, use average_models."
            )
        file, label = as_path(source), None
        if not file.exists() and ":" in file.name:
            name, _, label = file.name.rpartition(":")
            file = file.with_name(name)
        if label or (format_of(file) in READERS and format_of(file) not in _R_DATA):
            return cls(label or file.stem, as_lists(tally_associations(file, None, source=label)))
        return cls(file.stem, read_vectors(file))

    def has(self, cue: str) -> bool:
        if isinstance(self.words, Vectors):
            return row_of(self.words, cue) >= 0
        return shown(cue) in self.words

    def top(self, cues: Sequence[str], n: int) -> list[list[str]]:
        """Each cue's first `n` words, as raters see them."""
        if not isinstance(self.words, Vectors):
            return [self.words[shown(cue)][:n] for cue in cues]
        vectors, tops = self.words, []
        queries = vectors.matrix[np.array([row_of(vectors, cue) for cue in cues])]
        for cue, rows in zip(cues, nearest(vectors, queries, n + _SPARE)[0], strict=True):
            words = dict.fromkeys(shown(vectors.words[row]) for row in rows.tolist())
            tops.append([word for word in words if word not in ("", shown(cue))][:n])
        return tops


def human_lists(associations: Any) -> Lists:
    if isinstance(words := Source.of(associations).words, Vectors):
        raise ConnoteError("associations must be people's word lists, but word vectors came.")
    return words


def as_lists(ranked: pd.DataFrame) -> Lists:
    lists: Lists = {}
    for cue, word in zip(ranked["cue"].tolist(), ranked["word"].tolist(), strict=True):
        lists.setdefault(cue, []).append(word)
    return lists


def common_cues(sources: Sequence[Source], cues: Cues | None, n: int, seed: int) -> list[str]:
    """The cues that every source has: by default the word lists' own, or else 100 at random."""
    check_count("n", n)
    lists = [source.words for source in sources if not isinstance(source.words, Vectors)]
    models = [source.words for source in sources if isinstance(source.words, Vectors)]
    if not lists:
        return choose_cues(100 if cues is None else cues, shared_words(models)[0], seed)
    given = [cue for words in lists for cue in words]
    if cues is not None and not isinstance(cues, numbers.Number):
        given = word_list(cues, given, "cues")
    wanted = list({shown(cue): cue for cue in given}.values())
    found = [cue for cue in wanted if all(source.has(cue) for source in sources)]
    if not found:
        raise ConnoteError(
            f"None of the cues ({listing(wanted, 5) or 'none given'}) is in both "
            f"{sources[0].name!r} and {sources[1].name!r}. Check their language and stemming."
        )
    for source in sources:
        if lacking := [cue for cue in wanted if not source.has(cue)]:
            warn(f"Left out the cues {listing(lacking)}, which {source.name!r} lacks.")
    return choose_cues(cues, found, seed) if isinstance(cues, numbers.Number) else found
