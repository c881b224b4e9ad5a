"""An immutable float32 matrix and its words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from connote.errors import ConnoteError, check_type, listing
from connote.vectors import algebra, frames, gensim_vectors, queries, search, similarity
from connote.words import lookup

if TYPE_CHECKING:
    import re

    import pandas as pd

    from connote.files.atomic import PathLike
    from connote.vectors.saving import Format
    from connote.vectors.similarity import Measure
    from connote.words.lookup import Words


class Vectors:
    """Word vectors. They never change: each operation returns new ones.

    `matrix` and `state` are copied. `copy=False` spares that memory, if you are done with them.
    `norms` are worked out unless given.

    Attributes:
        words: The words, by row.
        matrix: Read-only float32, words by dimensions.
        norms: The length of each row.
        info: Plain JSON data on where they came from, such as training settings.
        state: Further arrays, one row a word, that training can resume from.
    """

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
        self.words: list[str] = _FrozenList(lookup.strings(words, "words"))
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
        """A word's vector, or a row for each of several words."""
        if not isinstance(word, str):
            return self.matrix[self.require(word)]
        return self.matrix[self._row_of[word] if word in self else self.require([word])[0]]

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions: {listing(self.words[:5])}>"

    @property
    def dim(self) -> int:
        return self.matrix.shape[1]

    @cached_property
    def cased(self) -> bool:
        """Whether any word is capitalised. If none is, queries and word lists ignore case."""
        return any(word[:1].isupper() and not word.isupper() for word in self.words)

    @cached_property
    def n_zero(self) -> int:
        """How many vectors are all zeros, and so have no direction."""
        return len(self) - int(np.count_nonzero(self.norms))

    def rows(self, words: Iterable[str]) -> np.ndarray:
        """Each word's row as int32, or -1 where it has none."""
        return np.fromiter((self._row_of.get(word, -1) for word in words), np.int32)

    def require(self, words: Words) -> np.ndarray:
        """Each word's row as int32. An unknown word is an error that gives close spellings."""
        return lookup.require(self, words)

    def known(self, words: Words, what: str = "words") -> list[str]:
        """The words that have vectors, once each. Warns of the rest; none at all is an error."""
        return lookup.known(self, words, what)

    def matching(self, pattern: str | re.Pattern[str]) -> list[str]:
        """The words that fit wildcards, such as `"immigr*"`, or a compiled regular expression."""
        return lookup.matching(self, pattern)

    def neighbors(
        self,
        query: Any,
        n: int = 10,
        *,
        candidates: Words | None = None,
        keep_query: bool = False,
        normalize: bool = True,
    ) -> pd.DataFrame:
        """The nearest words by cosine: `query, rank, word, estimate`.

        Args:
            query: A word, arithmetic such as `"king - man + woman"`, a vector or an axis; or
                several of these, as a list, a matrix, or a dict that names them.
            n: How many words for each query.
            candidates: Search among these words only.
            keep_query: Let the query's own words be neighbours.
            normalize: Scale each word's vector to length 1 before any arithmetic.
        """
        points = queries.resolve(self, query, normalize)
        return search.neighbor_table(self, points, n, candidates, keep_query)

    def analogy(
        self, a: str, b: str, c: str, n: int = 10, *, candidates: Words | None = None
    ) -> pd.DataFrame:
        """`a` is to `b` as `c` is to what? The neighbours of `b - a + c`."""
        return similarity.analogy(self, [a, b, c], n, candidates)

    def similarity(
        self, query: Any, words: Any = None, *, measure: Measure = "cosine"
    ) -> pd.DataFrame:
        """Each query against each of `words`: `query, word, estimate`.

        Args:
            query: Anything that `neighbors` takes.
            words: The same; by default, the queries themselves.
            measure: "cosine", or the "euclidean" distance between vectors as stored.
        """
        return similarity.table(self, query, words, measure)

    def vector(self, query: str, *, normalize: bool = True) -> np.ndarray:
        """The vector that arithmetic on words comes to."""
        return queries.resolve(self, [query], normalize).matrix[0]

    def mean(self, words: Words, *, normalize: bool = True) -> np.ndarray:
        """The mean of the words' vectors, each first scaled to length 1 if `normalize`."""
        return similarity.mean(self, words, normalize)

    def expand(
        self, seeds: Words, n: int = 20, *, rounds: int = 1, candidates: Words | None = None
    ) -> pd.DataFrame:
        """Grow a word list: `round, word, estimate`, the cosine with the mean of the seeds.

        Args:
            seeds: The words to start from. They are round 0.
            n: How many words to add in all.
            rounds: Add them in this many steps, each nearest the mean of the list so far.
            candidates: Add only words from this list.
        """
        return similarity.expand(self, seeds, n, rounds, candidates)

    def subset(self, words: Words | None = None, *, n: int | None = None) -> Vectors:
        """The vectors of these words, in this order, or of the first `n`."""
        return algebra.subset(self, words, n)

    def normalize(self) -> Vectors:
        """Scale every vector to length 1."""
        return algebra.normalize(self)

    def project(self, directions: Any) -> Vectors:
        """Keep only each vector's part along a direction, or in the span of several."""
        return algebra.project(self, directions)

    def reject(self, directions: Any) -> Vectors:
        """Remove each vector's part along a direction, or in the span of several."""
        return algebra.stretch(self, directions, 0)

    def stretch(self, directions: Any, factor: float) -> Vectors:
        """Multiply each vector's part along a direction, or in the span of several."""
        return algebra.stretch(self, directions, factor)

    def remove_components(self, n: int | None = None) -> Vectors:
        """Subtract the mean and the top principal components: by default, 1 in 100."""
        return algebra.remove_components(self, n)

    def save(self, path: PathLike, *, format: Format | None = None) -> None:
        """Write a file that `read_vectors` reads back exactly.

        By default .txt and .vec are "word2vec" text, .bin is word2vec "binary", and other names
        are "connote", which alone keeps `info` and `state`. "glove" is text with no header.
        Add .gz, .bz2, .xz or .zip to compress the other tools' formats.
        """
        from connote.vectors.writing import write_vectors

        write_vectors(self, path, format)

    def to_frame(self) -> pd.DataFrame:
        """A copy as a table: `word, V1, V2, ...`"""
        return frames.to_frame(self)

    @classmethod
    def from_frame(cls, frame: Any) -> Vectors:
        """A copy of a pandas or polars table with words in one column, or in its index."""
        return cls(*frames.frame_rows(frame))

    def to_gensim(self) -> Any:
        """A copy as gensim's KeyedVectors."""
        return gensim_vectors.to_gensim(self)

    @classmethod
    def from_gensim(cls, model: Any) -> Vectors:
        """A copy of gensim's KeyedVectors, or of a trained gensim model's word vectors."""
        return cls(*gensim_vectors.gensim_rows(model), info={"source": "gensim"}, copy=False)


def check_vectors(vectors: object) -> None:
    """Refuse an argument that should have been `Vectors`."""
    check_type("vectors", vectors, Vectors, "Get them from read_vectors or train_word2vec.")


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
