"""À la carte embedding of one corpus: pool each context's vectors, then transform them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from connote.encode.pooling import ContextVectors, Pooling, pool_each
from connote.encode.totals import merged_totals, unit_totals
from connote.encode.word_means import ALCWordMeans
from connote.model.embedder import Embedded, Embedder, EmbedOptions, UnitMeans, Windows, WordMeans
from connote.model.printing import counted, coverage_sentence
from connote.text.corpus import Corpus
from connote.text.patterns import Spans
from connote.vectors.vectors import Vectors, vector_parts

_ROWS_A_PRODUCT = 8_192
# Up to this many numbers, each document's total is kept, and serves every later question.
_MAX_KEPT_TOTALS = 20_000_000
_ALGORITHMS = {
    "skipgram": ("skip-gram word2vec", "Mikolov et al. 2013"),
    "cbow": ("CBOW word2vec", "Mikolov et al. 2013"),
    "glove": ("GloVe", "Pennington et al. 2014"),
}
# By the first word of a step in `Vectors.info["changes"]`; the rest of the step fills the gap.
_CHANGES = {
    "normalize": "scaled to length 1",
    "reject": "stripped of their part along {}",
    "project": "projected onto {}",
    "stretch": "stretched along {}",
}
_TRAINING = {"window": "window", "epochs": "epochs", "min_count": "minimum count", "seed": "seed"}


@dataclass(frozen=True)
class Transform:
    """The parts of an `ALC`, which explains them."""

    vectors: Vectors
    matrix: np.ndarray
    window: int
    pooling: Pooling
    sentences: bool
    info: dict[str, Any]

    def parts(self) -> dict[str, Any]:
        """For `save_archive`."""
        settings = {"window": self.window, "pooling": self.pooling, "sentences": self.sentences}
        own = {"alc.json": {**settings, "info": self.info}, "alc.npy": self.matrix}
        return own | vector_parts(self.vectors)


class ALCEmbedder(Embedder):
    """An ALC at work on one corpus. `context` matches the corpus's words to the vectors."""

    def __init__(
        self, corpus: Corpus, options: EmbedOptions, transform: Transform, context: ContextVectors
    ) -> None:
        super().__init__(corpus, options)
        self.transform, self.context = transform, context

    @property
    def vectors(self) -> Vectors:
        return self.transform.vectors

    @property
    def vector_rows(self) -> np.ndarray:
        return self.context.rows

    @property
    def coverage(self) -> float:
        return self.context.coverage(self.corpus)

    def on(self, corpus: Corpus) -> "ALCEmbedder":
        same_words = corpus.words is self.corpus.words
        context = self.context if same_words else ContextVectors.matching(corpus, self.vectors)
        return ALCEmbedder(corpus, self.options, self.transform, context)

    def parts(self) -> dict[str, Any]:
        return self.transform.parts()

    def around(self, start: np.ndarray, stop: np.ndarray) -> Windows:
        bounds = self.corpus.boundaries(self.transform.sentences)
        return Windows.around(start, stop, bounds, self.options.window)

    def embed(self, spans: Spans) -> Embedded:
        kept, dropped = np.arange(len(spans)), {}
        if spans.whole_documents:
            windows = Windows(spans.start, spans.start, spans.stop, spans.stop)
        else:
            windows = self.around(spans.start, spans.stop)
        if self.options.full_windows:
            full = windows.are_full(self.corpus.ids, self.options.window)
            windows, kept = windows[full], kept[full]
            dropped["a window that is not full"] = int(np.sum(~full))

        with_target = self.options.keep_target or spans.whole_documents
        pooled = windows.with_target() if with_target else windows
        matrix, known = pool_each(self.context, self.corpus.ids, pooled, self.transform.pooling)
        dropped["no known context word"] = int(np.sum(~known))
        if self.options.transform:
            right = self.transform.matrix.T.astype(np.float32)
            for start in range(0, len(matrix), _ROWS_A_PRODUCT):
                rows = matrix[start : start + _ROWS_A_PRODUCT]
                rows[:] = rows @ right
        return Embedded(matrix, windows[known], kept[known], dropped)

    def word_means(self, words: np.ndarray, unit_of_document: np.ndarray, client: Any) -> WordMeans:
        corpus, context = self.corpus, self.context
        matrix = self.transform.matrix if self.options.transform else None
        # The transform is linear, so it goes to the vectors or the means, whichever are fewer.
        n_means = np.minimum(corpus.counts[words], unit_of_document.max() + 1).sum()
        if matrix is not None and n_means > np.count_nonzero(context.rows >= 0):
            context, matrix = context.transformed(matrix), None
        bounds = corpus.boundaries(self.transform.sentences)
        unit = unit_of_document.take(corpus.documents_at(bounds[:-1]), mode="clip")
        stretches = np.argsort(unit, kind="stable")[np.count_nonzero(unit < 0) :]
        text = corpus.ids, corpus.counts, bounds, unit, stretches
        return ALCWordMeans(*text, context, self.transform.pooling, self.options, matrix)

    def background(self, unit_of_document: np.ndarray) -> UnitMeans:
        corpus, n_units = self.corpus, int(unit_of_document.max()) + 1
        if len(corpus) * self.vectors.dim > _MAX_KEPT_TOTALS:
            totals = unit_totals(corpus, self.context, unit_of_document, n_units)
        else:
            if "totals" not in self.memo:
                each = np.arange(len(corpus))
                self.memo["totals"] = unit_totals(corpus, self.context, each, len(corpus))
            totals = merged_totals(self.memo["totals"], unit_of_document, n_units)
        units = np.flatnonzero(totals[:, -1])
        sums, sizes = totals[units, :-1], totals[units, -1]
        n_summed = 2 * self.options.window if self.transform.pooling == "sum" else 1
        means = sums * (n_summed / sizes[:, None])
        if self.options.transform:
            means = means @ self.transform.matrix.T
        return UnitMeans(units, means, sizes)

    def describe(self, target: str | None) -> list[str]:
        transform, options = self.transform, self.options
        if target is None:
            what = f"Each document was embedded as the {transform.pooling} of its words' vectors"
        else:
            what = (
                f"Each use of {target} was embedded as the {transform.pooling} of the vectors of "
                f"the {counted(options.window, 'word')} on each side"
            )
            if transform.sentences:
                what += " within its sentence"
            if options.keep_target:
                what += ", and of itself"
        if options.transform:
            what += ", multiplied by an à la carte transform (Khodak et al. 2018)."
        else:
            what += ", with no transform."
        sentences = [*_describe_vectors(self.vectors), coverage_sentence(self.coverage), what]
        if options.full_windows:
            sentences.append("Only uses with a full window on both sides were kept.")
        if options.transform:
            sentences.append(_describe_transform(transform, options.window))
        return sentences


def _describe_transform(transform: Transform, window: int) -> str:
    if "n_words" not in transform.info:
        return "The transform was fitted elsewhere."
    recovery = transform.info.get("recovery")
    if not recovery:
        return "The transform was fitted with another window or pooling."
    fitted = f"The transform was fitted on {transform.info['n_words']:,} words"
    if window != transform.window:  # its recovery says nothing of the window that was used
        return f"{fitted}, with {counted(transform.window, 'word')} on each side."
    if "found" not in recovery:  # saved by 0.1.0
        return f"{fitted}."
    return (
        f"{fitted}. It finds {recovery['found']:.0%} of the commonest words from their contexts, "
        f"on which two halves of the text agree at r = {recovery['split_half']:.2f}."
    )


def _describe_vectors(vectors: Vectors) -> list[str]:
    info = vectors.info
    size = f"{len(vectors):,} words, {vectors.dim} dimensions"
    sentences = [f"The word vectors ({size}) {_describe_source(info)}."]
    if info.get("changes"):
        steps = ", then ".join(map(_describe_change, info["changes"]))
        sentences.append(f"They were {steps}.")
    if "fit" in info:  # `align` records it
        sentences.append("They were rotated to align with another model.")
    return sentences


def _describe_source(info: dict[str, Any]) -> str:
    if "averaged_models" in info:
        return f"combined {info['averaged_models']} models, so that their cosines are averaged"
    if info.get("algorithm") == "alc":
        return "were induced from their contexts, à la carte"
    if info.get("algorithm") not in _ALGORITHMS:
        source = f" ({info['source']})" if "source" in info else ""
        return f"were made elsewhere{source}"
    settings = info.get("settings", {})
    used = ", ".join(
        f"{name} {settings[key]}" for key, name in _TRAINING.items() if key in settings
    )
    tokens = info.get("corpus", {}).get("tokens", 0)
    algorithm, citation = _ALGORITHMS[info["algorithm"]]
    trained = f"were trained on {tokens:,} tokens with {algorithm} ({citation}; {used})"
    return f"{trained}, starting from earlier vectors" if info.get("start") else trained


def _describe_change(step: str) -> str:
    verb, _, rest = step.partition(" ")
    if verb == "remove":
        count = int(rest.split()[0])
        if count == 0:
            return "centred"
        return f"centred and stripped of their top {counted(count, 'principal component')}"
    return _CHANGES[verb].format(rest) if verb in _CHANGES else f"changed ({step})"
