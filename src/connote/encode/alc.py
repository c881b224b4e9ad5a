"""Word vectors together with the transform that belongs to them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from connote.encode import embedding, induction
from connote.encode.pooling import MAX_WINDOW, ContextVectors, Pooling
from connote.encode.transform_check import check_belongs
from connote.errors import ConnoteError, check_choice, check_count, check_type, warn
from connote.files.archive import save_archive
from connote.files.atomic import PathLike
from connote.text.corpus import Corpus, check_corpus
from connote.text.patterns import Pattern
from connote.vectors.saving import vector_parts
from connote.vectors.vectors import Vectors, check_vectors

if TYPE_CHECKING:
    from connote.model.clusters import Cluster
    from connote.model.uses import Uses

_LOW_COVERAGE = 0.25


class ALC:
    """An à la carte embedding: a context `u` becomes `matrix @ u`, in the space of `vectors`.

    Attributes:
        window, pooling, sentences: How contexts are taken, unless a call says otherwise.
        info: How it was fitted, or which file it came from.
    """

    def __init__(
        self,
        vectors: Vectors,
        matrix: Any,
        *,
        window: int = 6,
        pooling: Pooling = "mean",
        sentences: bool = False,
        info: Mapping[str, Any] | None = None,
    ) -> None:
        check_vectors(vectors)
        check_count("window", window, maximum=MAX_WINDOW)
        check_choice("pooling", pooling, Pooling)
        self.vectors, self.matrix = vectors, _checked_matrix(matrix, vectors.dim)
        self.window, self.pooling, self.sentences = int(window), pooling, bool(sentences)
        self.info = dict(info or {})
        self._matched: WeakKeyDictionary[Corpus, ContextVectors] = WeakKeyDictionary()

    @property
    def recovery(self) -> dict[str, float] | None:
        """Mean cosines between words' vectors and those induced from their contexts.

        `held_out` leaves each word out of the fit; `in_sample` does not; `untransformed` is plain
        averaging. None for a transform that was fitted elsewhere.
        """
        return self.info.get("recovery")

    def __repr__(self) -> str:
        text = f"<ALC: {self.vectors.dim} dimensions, window {self.window}"
        if self.recovery:
            text += (
                f"; recovers {self.info['n_words']:,} held-out words with mean cosine "
                f"{self.recovery['held_out']:.2f} ({self.recovery['untransformed']:.2f} without it)"
            )
        return text + ">"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_matched"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _matched=WeakKeyDictionary())

    def embed(
        self,
        corpus: Corpus,
        pattern: Pattern,
        window: int | None = None,
        *,
        cluster: Cluster = None,
        full_windows: bool = False,
        keep_target: bool = False,
        transform: bool = True,
    ) -> Uses:
        """One vector for each use of a word, phrase, glob, regex or list; "." embeds documents.

        Args:
            cluster: The column that groups dependent documents, if not the corpus's own.
            full_windows: Keep only uses with `window` words on both sides.
            keep_target: Count the use itself as part of its context.
            transform: False gives plain averages of the context's vectors.
        """
        return embedding.embed(
            self, corpus, pattern, window, cluster, full_windows, keep_target, transform
        )

    def induce(
        self, corpus: Corpus, targets: Iterable[str] | None = None, *, min_count: int = 1
    ) -> Vectors:
        """A vector for each word or phrase from all its contexts; by default, for every word.

        They lie in the space of `vectors`, whether or not it has these words.
        """
        return induction.induce(self, corpus, targets, min_count)

    def embed_ngrams(self, corpus: Corpus, n: int = 2, *, source: Corpus | None = None) -> Uses:
        """Khodak's document vectors: one block of dimensions for each length of n-gram up to `n`.

        N-grams' vectors are induced from `source`, or else from the corpus itself.
        """
        from connote.encode.ngrams import embed_ngrams

        return embed_ngrams(self, corpus, n, corpus if source is None else source)

    def save(self, path: PathLike) -> None:
        """Write one file that holds the vectors too. `read_alc` opens it."""
        settings = {"window": self.window, "pooling": self.pooling, "sentences": self.sentences}
        parts = {"alc.json": {**settings, "info": self.info}, "alc.npy": self.matrix}
        save_archive(path, "ALC", {**parts, **vector_parts(self.vectors)})

    def context_vectors(self, corpus: Corpus) -> ContextVectors:
        """The vectors matched to a corpus's words. The first call checks that all three fit."""
        check_corpus(corpus)
        if corpus not in self._matched:
            context = ContextVectors.matching(corpus, self.vectors)
            coverage = corpus.counts[context.rows >= 0].sum() / max(corpus.n_tokens, 1)
            advice = "Check that the vectors match the corpus's language, case and stemming."
            if coverage == 0:
                raise ConnoteError(f"No word of the corpus has a vector. {advice}")
            if coverage < _LOW_COVERAGE:
                warn(f"Only {coverage:.0%} of the corpus's tokens have a vector. {advice}")
            if not self.recovery:
                check_belongs(self.matrix, corpus, context, self.window)
            self._matched[corpus] = context
        return self._matched[corpus]

    def checked_window(self, window: int | None) -> int:
        if window is not None:
            check_count("window", window, maximum=MAX_WINDOW)
        return self.window if window is None else window


def check_alc(alc: object) -> None:
    check_type("alc", alc, ALC, "Make one with fit_alc(corpus, vectors) or read_alc.")


def _checked_matrix(values: Any, dim: int) -> np.ndarray:
    try:
        matrix = np.array(values, float, order="C")
    except (TypeError, ValueError) as error:
        raise ConnoteError(f"A transform must be a matrix of numbers: {error}") from error
    if matrix.shape != (dim, dim):
        raise ConnoteError(
            f"The transform is {' x '.join(map(str, matrix.shape))}, but vectors of {dim} "
            f"dimensions need one of {dim} x {dim}. Use the transform that was made for these "
            "vectors, or fit one with fit_alc."
        )
    if not np.isfinite(matrix).all() or not matrix.any():
        raise ConnoteError("The transform is all zeros or has missing values. Save it again.")
    matrix.flags.writeable = False
    return matrix
