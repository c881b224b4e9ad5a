"""Several encoders as one, so that intervals cover the chance in training too.

A use's vector is theirs end to end, over the root of their number, and so is a word's. Then a
squared size or a cosine is their mean, and the jackknife can leave each out as it does a cluster.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from connote.encode.encoder import Encoder, check_encoder
from connote.errors import ConnoteError, listing
from connote.model.embedder import Embedded, Embedder, EmbedOptions, UnitMeans, WordMeans
from connote.text.corpus import Corpus
from connote.text.patterns import Spans
from connote.vectors.vectors import Vectors

MAX_REPLICATES = 100


class ReplicateEncoders(Encoder):
    """Encoders that differ only by chance, such as their seed. It stands wherever one does.

    Each reading is then their mean, and its interval adds their disagreement to the sampling
    error. `train_encoders` makes a set, and a plain list of encoders serves as one too.

    Args:
        encoders: Two or more, with the same window and number of dimensions.

    Example:
        >>> recent = corpus.subset(period="since 1945")
        >>> models = cn.train_replicates(recent, reps=2, dim=20, epochs=2)
        >>> encoders = cn.ReplicateEncoders([cn.fit_alc(recent, each) for each in models])
        >>> encoders.embed(recent, "energy").by("party").neighbors(5)
    """

    def __init__(self, encoders: Iterable[Encoder]) -> None:
        self.encoders = list(encoders) if isinstance(encoders, Iterable) else [encoders]
        for encoder in self.encoders:
            check_encoder(encoder)
        if not 2 <= len(self.encoders) <= MAX_REPLICATES:
            raise ConnoteError(
                f"A set of replicates needs 2 to {MAX_REPLICATES} encoders, not "
                f"{len(self.encoders):,}. Make some with train_encoders(corpus)."
            )
        if any(isinstance(encoder, ReplicateEncoders) for encoder in self.encoders):
            raise ConnoteError("A set of replicates cannot hold another. List all their encoders.")
        self.window = _the_same("windows", [encoder.window for encoder in self.encoders])

    def __repr__(self) -> str:
        return f"<ReplicateEncoders: {len(self.encoders)}, the first {self.encoders[0]!r}>"

    def word_vectors(self, corpus: Corpus) -> Vectors:
        """The words that all have, in the space of the uses in `corpus`. Build axes on these."""
        return self._embedder(corpus).vectors

    def _bind(self, corpus: Corpus, options: EmbedOptions) -> "JoinedEmbedder":
        each = [encoder._embedder(corpus, **vars(options)) for encoder in self.encoders]
        return JoinedEmbedder(each)


def as_encoder(alc: Encoder | Sequence[Encoder]) -> Encoder:
    """What a user passed as `alc`: an encoder, or a list of replicates."""
    encoder: Any = ReplicateEncoders(alc) if isinstance(alc, list | tuple) else alc
    check_encoder(encoder)
    return encoder


class JoinedEmbedder(Embedder):
    """Replicates at work on one corpus. It keeps the uses, units and words that all of them do."""

    def __init__(self, each: Sequence[Embedder]) -> None:
        super().__init__(each[0].corpus, each[0].options)
        self.each, self.n_replicates = each, len(each)

    @property
    def vectors(self) -> Vectors:
        if "vectors" not in self.memo:
            self.memo["vectors"] = _joined_vectors([one.vectors for one in self.each])
        return self.memo["vectors"]

    @property
    def vector_rows(self) -> np.ndarray:
        first = self.each[0]
        return np.append(self.vectors.rows(first.vectors.words), -1)[first.vector_rows]

    @property
    def coverage(self) -> float | None:
        return self.each[0].coverage

    @property
    def max_uses(self) -> int | None:
        return self.each[0].max_uses

    def sampled(self, positions: np.ndarray) -> np.ndarray:
        return self.each[0].sampled(positions)

    def embed(self, spans: Spans) -> Embedded:
        each = [one.embed(spans) for one in self.each]
        kept, rows = _in_all([embedded.kept for embedded in each])
        matrix = _end_to_end([one.matrix[own] for one, own in zip(each, rows, strict=True)])
        lost = {"no vector from some replicate": len(each[0].kept) - len(kept)}
        return Embedded(matrix, each[0].windows[rows[0]], kept, each[0].dropped | lost)

    def word_means(self, words: np.ndarray, unit_of_document: np.ndarray, client: Any) -> WordMeans:
        each = [one.word_means(words, unit_of_document, client) for one in self.each]
        return partial(_joined_words, each)

    def background(self, unit_of_document: np.ndarray) -> UnitMeans:
        return _joined_means([one.background(unit_of_document) for one in self.each])

    def describe(self, target: str | None) -> list[str]:
        return [
            *self.each[0].describe(target),
            f"That is the first of {len(self.each)} replicate encoders. Estimates are their "
            "means, and intervals include the variance between them, by Rubin's rule.",
        ]

    def on(self, corpus: Corpus) -> "JoinedEmbedder":
        return JoinedEmbedder([one.on(corpus) for one in self.each])


def _the_same(what: str, values: list[int]) -> int:
    if len(set(values)) > 1:
        raise ConnoteError(
            f"Replicates must be alike but for chance, and these have the {what} "
            f"{listing(sorted(set(values)))}. To compare different settings, use robustness."
        )
    return values[0]


def _in_all(lists: list[np.ndarray]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The numbers that are in all of these sorted lists, and their places in each."""
    shared = reduce(np.intersect1d, lists)
    return shared, [own.searchsorted(shared) for own in lists]


def _end_to_end(matrices: list[np.ndarray]) -> np.ndarray:
    _the_same("dimensions", [matrix.shape[1] for matrix in matrices])
    joined = np.hstack(matrices)
    joined /= np.sqrt(len(matrices))
    return joined


def _joined_words(each: list[WordMeans], words: np.ndarray) -> Iterator[UnitMeans]:
    return map(_joined_means, zip(*(one(words) for one in each), strict=True))


def _joined_means(each: Sequence[UnitMeans]) -> UnitMeans:
    units, rows = _in_all([one.units for one in each])
    means = _end_to_end([one.means[own] for one, own in zip(each, rows, strict=True)])
    return UnitMeans(units, means, each[0].sizes[rows[0]])


def _joined_vectors(models: list[Vectors]) -> Vectors:
    """A word has its mean length in every block, so that each replicate counts equally for it."""
    words = [word for word in models[0].words if all(word in model for model in models[1:])]
    if not words:
        raise ConnoteError("These replicates have no word in common. Train them on one corpus.")
    rows = [model.rows(words) for model in models]
    lengths = np.array([model.norms[own] for model, own in zip(models, rows, strict=True)])
    scales = lengths.mean(axis=0) / np.where(lengths > 0, lengths, np.inf)
    blocks = [m.matrix[own] * s[:, None] for m, own, s in zip(models, rows, scales, strict=True)]
    info = {name: value for name, value in models[0].info.items() if name == "corpus"}
    return Vectors(words, _end_to_end(blocks), info=info | {"averaged_models": len(models)})
