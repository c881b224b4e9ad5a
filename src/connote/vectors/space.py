"""Words and their matrix, and the geometry that everything built on them shares."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from connote.errors import ConnoteError, listing
from connote.words.lookup import Vocabulary, Words, strings, unknown_report, word_list

NO_LENGTH = 1e-9
ROUNDING = 1e-6  # float32's error, relative to a vector's length


class Space:
    """The part of `Vectors` that stores them and finds words' rows."""

    def __init__(
        self,
        words: Sequence[str],
        matrix: np.ndarray,
        *,
        info: Mapping[str, Any] | None = None,
        state: Mapping[str, np.ndarray] | None = None,
        copy: bool = True,
        norms: np.ndarray | None = None,
    ) -> None:
        """Make vectors from their parts.

        Args:
            words: One for each row, all different.
            matrix: Words by dimensions.
            info: Plain JSON data on where they came from.
            state: Further arrays, one row a word, that training can resume from.
            copy: False spares a copy of `matrix` and `state`, if you are done with them.
            norms: The length of each row, if it is known already.
        """
        self.words: list[str] = _FrozenList(strings(words, "words"))
        self.matrix = _checked_matrix(matrix, len(self.words), copy)
        self.norms = _checked_norms(self.matrix, self.words, norms)
        self.info = dict(info or {})
        self.state = {name: _frozen(array, copy) for name, array in (state or {}).items()}
        self._row_of = _checked_index(self.words)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and word in self._row_of

    def __getitem__(self, word: str | Iterable[str]) -> np.ndarray:
        """A word's vector, or a row for each of several words. The spelling must be exact."""
        if not isinstance(word, str):
            return self.matrix[required_rows(self, word_list(word))]
        row = self._row_of[word] if word in self._row_of else required_rows(self, [word])[0]
        return self.matrix[row]

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions: {listing(self.words[:5])}>"

    @property
    def dim(self) -> int:
        """The number of dimensions."""
        return self.matrix.shape[1]

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """The row of each of these `words`, spelled exactly, as int32; -1 where it has none."""
        return np.fromiter((self._row_of.get(word, -1) for word in words), np.int32)

    def known(self, words: Words, what: str = "words") -> list[str]:
        """The words that a word list comes to, once each.

        Entries that match nothing are left out with a warning. If all do, it is an error.

        Args:
            words: A word, a glob such as `"affluen*"`, a list of these, a table with a `word`
                column, a file, or a dictionary's category as `"file.dic:category"`.
            what: What messages call them.
        """
        return self._vocabulary.known(words, what)

    def matching(self, pattern: str | re.Pattern[str]) -> list[str]:
        """The words that fit a `pattern`: a glob, such as `"immigr*"`, or a compiled expression."""
        return self._vocabulary.matching(pattern)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        corpus = self.info.get("corpus")  # recorded by connote's training
        stem = corpus.get("stem") if isinstance(corpus, dict) else None
        zeros = {self.words[row] for row in np.flatnonzero(self.norms == 0)}
        return Vocabulary(self._row_of, stem=stem, unusable=zeros)


def vocabulary_of(space: Space) -> Vocabulary:
    return space._vocabulary


def rows_for_text(space: Space, words: Sequence[str]) -> np.ndarray:
    """The rows for a corpus's words, or -1. A word without one takes another spelling's."""
    rows = space.rows(words)
    unknown = np.flatnonzero(rows < 0)
    respell = vocabulary_of(space).nearest_spelling
    rows[unknown] = space.rows(respell(words[word]) for word in unknown.tolist())
    return rows


def required_rows(space: Space, words: list[str]) -> np.ndarray:
    """Each word's row. An unknown word is an error that gives close spellings."""
    rows = space.rows(words)
    if (rows < 0).any():
        unknown = (word for word in words if word not in space)
        raise ConnoteError(f"There is no vector for {unknown_report(unknown, space.words)}")
    return rows


def has_direction(space: Space, rows: np.ndarray) -> np.ndarray:
    """Which of the result of `space.rows` are words that are there, and are not all zeros."""
    return (rows >= 0) & (space.norms[rows] > 0)


def unit_rows(space: Space, rows: np.ndarray) -> np.ndarray:
    """These rows in float64, at length 1. A zero vector has no direction, so it is an error."""
    matrix = space.matrix.take(rows, axis=0).astype(np.float64)
    lengths = np.sqrt(np.vecdot(matrix, matrix))[:, None]
    if np.count_nonzero(lengths) < len(lengths):
        zero = (space.words[row] for row in rows[lengths[:, 0] == 0])
        raise ConnoteError(
            f"The vector of {listing(zero)} is all zeros and has no direction. Leave it out."
        )
    return matrix / lengths


def unit_vectors(space: Space, words: Iterable[str]) -> np.ndarray:
    """`unit_rows` for words that are known to be there."""
    return unit_rows(space, space.rows(words))


def unit_length(rows: np.ndarray) -> np.ndarray:
    """Rows at length 1; missing where they cancel to nothing."""
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    return rows / np.where(lengths < NO_LENGTH, np.nan, lengths)


def basis_of(directions: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the directions, so that their order and overlap do not matter."""
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    units = directions / np.where(lengths > 0, lengths, 1)
    _, sizes, basis = np.linalg.svd(units, full_matrices=False)
    return basis[sizes > ROUNDING * sizes[0]]


class _FrozenList(list[str]):
    """Compares, slices and indexes like a list, but cannot fall out of step with the matrix."""

    def _refuse(self, *args: Any, **options: Any) -> NoReturn:
        raise ConnoteError("The words of Vectors cannot change. Work on list(vectors.words).")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (list(self),)

    def __copy__(self) -> list[str]:
        return list(self)


def _frozen(array: np.ndarray, copy: bool) -> np.ndarray:
    view = np.array(array, copy=copy or None).view()
    view.flags.writeable = False
    return view


def _checked_matrix(values: Any, n_words: int, copy: bool) -> np.ndarray:
    try:
        with np.errstate(over="ignore"):
            matrix = np.array(values, np.float32, order="C", copy=copy or None)
    except (TypeError, ValueError) as error:
        raise ConnoteError(f"matrix must be a table of numbers, one row a word: {error}") from error
    if matrix.ndim != 2 or len(matrix) != n_words or not matrix.size:
        raise ConnoteError(
            f"There are {n_words:,} words and a matrix of shape {matrix.shape}. Vectors need one "
            "row for each word, and at least one word and one dimension."
        )
    return _frozen(matrix, copy=False)


def _checked_norms(matrix: np.ndarray, words: list[str], norms: np.ndarray | None) -> np.ndarray:
    norms = np.sqrt(np.einsum("ij,ij->i", matrix, matrix)) if norms is None else np.array(norms)
    if norms.shape != (len(words),):
        raise ConnoteError(f"There are {len(words):,} words, but norms of shape {norms.shape}.")
    if len(bad := np.flatnonzero(~np.isfinite(norms))):
        raise ConnoteError(
            f"The vectors of {listing(words[row] for row in bad)} hold missing, infinite or huge "
            "values. Leave these words out."
        )
    return _frozen(norms, copy=False)


def _checked_index(words: list[str]) -> dict[str, int]:
    row_of = dict(zip(words, range(len(words)), strict=True))
    if len(row_of) < len(words):
        repeated = (word for word, count in Counter(words).items() if count > 1)
        raise ConnoteError(f"A word can have one vector only, but {listing(repeated)} have more.")
    return row_of
