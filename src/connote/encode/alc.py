"""Word vectors together with the transform that belongs to them."""

from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from connote.encode import induction
from connote.encode.alc_embedder import ALCEmbedder, Transform
from connote.encode.encoder import Encoder
from connote.encode.pooling import ContextVectors, Pooling
from connote.encode.transform_check import check_belongs
from connote.errors import ConnoteError, check_choice, check_count, warn
from connote.files.archive import save_archive
from connote.files.atomic import PathLike
from connote.model.embedder import MAX_WINDOW, EmbedOptions
from connote.model.uses import Uses
from connote.text.corpus import Corpus, check_corpus
from connote.vectors.vectors import Vectors, check_vectors

_LOW_COVERAGE = 0.25


class ALC(Encoder):
    """An à la carte embedding: a context `u` becomes `matrix @ u`, in the space of `vectors`.

    `fit_alc` and `read_alc` make one. The arguments are kept as attributes.

    Args:
        vectors: The word vectors.
        matrix: The transform, as wide and high as the vectors have dimensions.
        window: Positions on each side that count as context, unless a call says otherwise.
        pooling: Whether a context is the "mean" of its vectors, or their "sum".
        sentences: Stop windows at the ends of sentences.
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
        self._last_match: tuple[object, ContextVectors] | None = None

    @property
    def recovery(self) -> dict[str, float] | None:
        """How well the fit went. None for a transform fitted elsewhere, or with other settings.

        Read two figures, which are near 0 where the transform is useless. `found` is the share of
        the 500 commonest words whose own vector, among theirs, is nearest to the one induced from
        their contexts. `split_half` is how far two halves of the text agree on those contexts.
        Files from connote 0.1.0 lack both.

        The rest are mean cosines between own and induced vectors, which can be high for noise:
        `held_out` leaves each word out of the fit, `in_sample` does not, and `untransformed` is
        plain averaging.
        """
        return self.info.get("recovery")

    def __repr__(self) -> str:
        text = f"<ALC: {self.vectors.dim} dimensions, window {self.window}"
        if self.info.get("center"):
            text += ", centred"
        if self.recovery and "found" in self.recovery:
            text += (
                f"; finds {self.recovery['found']:.0%} of common words from their contexts, on "
                f"which halves of the text agree at {self.recovery['split_half']:.2f}"
            )
        return text + ">"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_matched": None, "_last_match": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _matched=WeakKeyDictionary())

    def induce(
        self, corpus: Corpus, targets: Iterable[str] | None = None, *, min_count: int = 1
    ) -> Vectors:
        """A vector for each word or phrase from all its contexts; by default, for every word.

        They lie in the space of `vectors`, whether or not it has these words.

        Args:
            corpus: The text that holds the contexts.
            targets: Words, phrases or globs.
            min_count: Leave out those with fewer uses.
        """
        return induction.induce(self._on(corpus), targets, min_count)

    def embed_ngrams(self, corpus: Corpus, n: int = 2, *, source: Corpus | None = None) -> Uses:
        """Khodak's document vectors, with one block of dimensions for each length of n-gram.

        Args:
            corpus: The documents.
            n: The longest n-gram, from 1 to 5.
            source: The text that n-grams' vectors are induced from; by default, `corpus`.
        """
        from connote.encode.ngrams import embed_ngrams

        return embed_ngrams(self._on(corpus), n, self._on(corpus if source is None else source))

    def save(self, path: PathLike) -> None:
        """Write one file at `path` that holds the vectors too. `read_alc` opens it."""
        save_archive(path, "ALC", self._transform.parts())

    @property
    def _transform(self) -> Transform:
        return Transform(
            self.vectors, self.matrix, self.window, self.pooling, self.sentences, self.info
        )

    def _on(self, corpus: Corpus) -> ALCEmbedder:
        check_corpus(corpus)
        return self._bind(corpus, EmbedOptions(self.window))

    def _bind(self, corpus: Corpus, options: EmbedOptions) -> ALCEmbedder:
        return ALCEmbedder(corpus, options, self._transform, self._context_vectors(corpus))

    def _context_vectors(self, corpus: Corpus) -> ContextVectors:
        """The vectors matched to a corpus's words. The first call checks that all three fit."""
        if corpus not in self._matched:
            # Subsets, and a corpus with new metadata, share their words with the last one.
            if self._last_match is None or self._last_match[0] is not corpus.words:
                self._last_match = corpus.words, ContextVectors.matching(corpus, self.vectors)
            context = self._last_match[1]
            coverage = context.coverage(corpus)
            advice = "Check that the vectors match the corpus's language, case and stemming."
            if coverage == 0:
                raise ConnoteError(f"No word of the corpus has a vector. {advice}")
            if coverage < _LOW_COVERAGE:
                warn(f"Only {coverage:.0%} of the corpus's tokens have a vector. {advice}")
            if "n_words" not in self.info:  # it was not fitted here
                check_belongs(self.matrix, corpus, context, self.window)
            self._matched[corpus] = context
        return self._matched[corpus]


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
