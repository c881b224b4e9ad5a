"""The cues on which models and people are compared, and each side's top words for them."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from connote.errors import ConnoteError, check_count, listing, warn
from connote.files.atomic import as_path
from connote.files.formats import READERS
from connote.files.streams import format_of
from connote.validate.associations import Lists, ranked_lists
from connote.validate.word_tables import as_shown, is_path
from connote.vectors.reading import read_vectors
from connote.vectors.search import nearest
from connote.vectors.space import has_direction, vocabulary_of
from connote.vectors.vectors import Vectors
from connote.words.lookup import Vocabulary, Words, word_list
from connote.words.spelling import has_wildcard

Cues = Words | int
"""Words, or how many to draw at random."""

_FEWEST_SHARED = 3
_SPARE = 20  # neighbours that differ only in case count once
_R_DATA = (".rds", ".rda", ".rdata")


@dataclass(frozen=True)
class Associates:
    """What one side puts with each cue: a model's neighbours, or people's ranked lists."""

    name: str
    words: Vectors | Lists

    def has(self, cue: str) -> bool:
        if isinstance(self.words, Vectors):
            return typed_rows(self.words, [cue])[0] >= 0
        return as_shown(cue) in self.words

    def top(self, cues: Sequence[str], n: int) -> list[list[str]]:
        """Each cue's first `n` words, as raters see them."""
        if not isinstance(self.words, Vectors):
            return [self.words[as_shown(cue)][:n] for cue in cues]
        vectors, tops = self.words, []
        queries = vectors.matrix[typed_rows(vectors, cues)]
        for cue, rows in zip(cues, nearest(vectors, queries, n + _SPARE)[0], strict=True):
            words = dict.fromkeys(as_shown(vectors.words[row]) for row in rows.tolist())
            tops.append([word for word in words if word not in ("", as_shown(cue))][:n])
        return tops


def read_associates(source: Any) -> Associates:
    """From Vectors, associations, or a file of either; `FILE:NAME` picks a table's source."""
    if isinstance(source, Vectors):
        return Associates("model", source)
    if isinstance(source, Mapping) or hasattr(source, "columns"):
        return Associates("human", ranked_lists(source))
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
        return Associates(label or file.stem, ranked_lists(file, label))
    return Associates(file.stem, read_vectors(file))


def human_lists(associations: Any) -> Lists:
    if isinstance(words := read_associates(associations).words, Vectors):
        raise ConnoteError("associations must be people's word lists, but word vectors came.")
    return words


def common_cues(sources: Sequence[Associates], cues: Cues | None, n: int, seed: int) -> list[str]:
    """The cues that every source has: by default the word lists' own, or else 100 at random."""
    check_count("n", n)
    lists = [source.words for source in sources if not isinstance(source.words, Vectors)]
    models = [source.words for source in sources if isinstance(source.words, Vectors)]
    if not lists:
        words, stem = shared_words(models)[0], vocabulary_of(models[0]).stem
        return choose_cues(100 if cues is None else cues, words, seed, stem)
    given = [cue for own in lists for cue in own]
    if cues is not None and not isinstance(cues, numbers.Number):
        listed, given = Vocabulary(given), []
        for entry in word_list(cues, listed, "cues"):
            matches = listed.find(entry) if has_wildcard(entry) else []
            given += matches or [entry]
    wanted = list({as_shown(cue): cue for cue in given}.values())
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


def shared_words(models: Sequence[Vectors]) -> tuple[list[str], list[np.ndarray]]:
    """The words with a direction in every model, in the first one's order, and their rows."""
    words = models[0].words
    rows = [np.arange(len(words)) if m.words == words else m.rows(words) for m in models]
    usable = np.all(list(map(has_direction, models, rows)), axis=0)
    if usable.sum() < _FEWEST_SHARED:
        starts = "; ".join(listing(model.words[:4]) for model in models[:3])
        raise ConnoteError(
            f"The models share {usable.sum() or 'no'} words, too few to compare them. They start: "
            f"{starts}. Check that they have the same language, case and stemming."
        )
    return [words[at] for at in np.flatnonzero(usable).tolist()], [at[usable] for at in rows]


def choose_cues(cues: Any, words: Sequence[str], seed: int, stem: str | None = None) -> list[str]:
    """The cues that are among `words`, as spelled there, or a draw that avoids numbers."""
    if not isinstance(cues, numbers.Number):
        return Vocabulary(words, stem=stem, any_case=True).known(cues, "cues")
    check_count("cues (if not words)", cues)
    check_count("seed", seed, minimum=0)
    pool = sorted([word for word in words if word[:1].isalpha()] or words)
    return [pool[at] for at in np.random.default_rng(seed).permutation(len(pool))[:cues]]


def typed_rows(vectors: Vectors, words: Iterable[str]) -> np.ndarray:
    """The rows of words as people typed them; -1 for one with no direction in this model."""
    rows = vectors.rows(map(vocabulary_of(vectors).ignoring_case().spelling, words))
    return np.where(has_direction(vectors, rows), rows, -1)
