"""A transformer at work on one corpus. All but the targets' own uses comes from seeded samples."""

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from connote.encode.transformer.centring import Centring
from connote.encode.transformer.model import Model
from connote.encode.transformer.passages import passages, reach
from connote.encode.transformer.sample import Sampler
from connote.encode.transformer.store import Store, halved
from connote.errors import ConnoteError, warn
from connote.files.archive import Archive
from connote.model.embedder import Embedded, Embedder, EmbedOptions, UnitMeans, Windows, WordMeans
from connote.runtime.progress import progress
from connote.text.corpus import Corpus
from connote.text.patterns import Spans
from connote.text.storage import batches, offsets_of
from connote.vectors.vectors import Vectors

_WORDS_FOR_CENTRING = 3_000
_USES_FOR_A_VECTOR = 3
_SAMPLED_WORDS_A_VECTOR = 25
# A marked use takes a pass of its own, where a pass otherwise serves about this many words.
_WORDS_A_PASS = 25
_DOCUMENTS_WORDS_AT_ONCE = 200_000
_MOST_UNKNOWN = 0.1
_ONE_AT_A_TIME = threading.RLock()  # a scan asks from several threads


class TransformerEmbedder(Embedder):
    """`home` is the embedder whose centring and word vectors this one shares, if not its own."""

    def __init__(
        self,
        corpus: Corpus,
        options: EmbedOptions,
        model: Model,
        home: "TransformerEmbedder | None" = None,
    ) -> None:
        super().__init__(corpus, options)
        self.model, self._home = model, home
        self._sampler = Sampler(corpus, options.window, model.seed)

    def on(self, corpus: Corpus) -> "TransformerEmbedder":
        other = TransformerEmbedder(corpus, self.options, self.model, self._home or self)
        other.identity = self.identity
        return other

    def parts(self) -> dict[str, Any]:
        """With the samples that have been encoded so far, which are most of the work."""
        stored = self._store.parts
        parts: dict[str, Any] = {
            "transformer.json": {"model": self.model.settings, "samples": len(stored)},
            "centring.npy": np.stack(self._centring),
        }
        for number, (positions, states) in enumerate(stored):
            parts[f"samples/{number}/positions.npy"] = positions
            parts[f"samples/{number}/states.npy"] = states
        return parts

    def restore(self, archive: Archive) -> None:
        """Take up the work that `parts` holds."""
        self.memo["centring"] = Centring(*archive.array("centring.npy"))
        for number in range(archive.json("transformer.json")["samples"]):
            names = (f"samples/{number}/{name}.npy" for name in ("positions", "states"))
            positions, states = map(archive.array, names)
            if states.shape != (len(positions), self.model.dim):
                raise ValueError("its arrays do not fit together")
            self._store.parts.append((positions, states))

    def embed(self, spans: Spans) -> Embedded:
        kept, dropped = np.arange(len(spans)), {}
        centring = self._centring  # first, as it warns of the wrong language
        if spans.whole_documents:
            windows = Windows(spans.start, spans.start, spans.stop, spans.stop)
            matrix = self._documents(spans)
        else:
            window, sentences = self.options.window, self.corpus.boundaries(sentences=True)
            windows = Windows.around(spans.start, spans.stop, sentences, window)
            if self.options.full_windows:
                full = windows.are_full(self.corpus.ids, window)
                windows, kept = windows[full], kept[full]
                dropped["a window that is not full"] = int(np.sum(~full))
            read = reach(self.corpus, windows.start, windows.stop, window)
            matrix = np.zeros((len(read), self.model.dim), np.float32)
            for rows, vectors in self._encoded(read, "Encoding uses"):
                matrix[rows] = vectors
        has_vector = np.asarray(matrix.any(axis=1))
        dropped["no word pieces, or too many"] = int(np.sum(~has_vector))
        if not has_vector.all():
            matrix, windows, kept = matrix[has_vector], windows[has_vector], kept[has_vector]
        return Embedded(centring.applied(matrix), windows, kept, dropped)

    def _documents(self, spans: Spans) -> np.ndarray:
        """The mean of each document's words."""
        if self.model.markers:
            raise ConnoteError(
                "This model reads one marked word at a time, so it cannot embed whole documents. "
                "Name a target, or use a model without markers."
            )
        matrix, sizes = np.zeros((len(spans), self.model.dim), np.float32), np.zeros(len(spans))
        offsets = offsets_of(spans.stop - spans.start)
        with progress(label="Encoding documents", total=self.corpus.n_tokens, unit="words") as bar:
            for first, last in batches(offsets, _DOCUMENTS_WORDS_AT_ONCE):
                words = self._sampler.words_between(spans.start[first:last], spans.stop[first:last])
                owner = spans.start.searchsorted(words, "right") - 1
                for rows, vectors in self.model.encode(self.corpus, self._sampler.blocks(words)):
                    np.add.at(matrix, owner[rows], vectors)
                    np.add.at(sizes, owner[rows], 1)
                    bar.update(len(rows))
        matrix /= np.maximum(sizes, 1)[:, None]
        return matrix

    @property
    def _centring(self) -> Centring:
        if self._home:
            return self._home._centring
        if "centring" not in self.memo:
            words = self._sampler.running_text(min(_WORDS_FOR_CENTRING, self.model.sample))
            self._check_language(words)
            centring = Centring.none(self.model.dim)
            if self._is_centred:
                self._encode(words, "Centring")
                states, found = self._store.sums(words, np.arange(len(words)), len(words))
                counts = self.corpus.counts[self.corpus.ids[words]]
                centring = Centring.fitted(states[found > 0].astype(np.float32), counts[found > 0])
            self.memo["centring"] = centring
        return self.memo["centring"]

    @property
    def _is_centred(self) -> bool:
        # A model with markers was tuned on the cosines of its vectors as they are.
        return self.options.transform and not self.model.markers

    def _check_language(self, words: np.ndarray) -> None:
        texts = [passage.text for passage in passages(self.corpus, self._sampler.blocks(words))]
        if texts and (share := self.model.splitter.unknown_share(texts)) > _MOST_UNKNOWN:
            warn(
                f"{self.model.network.source.name} does not know {share:.0%} of this text's word "
                'pieces. Use a model for its language, or "multilingual".'
            )

    @property
    def vectors(self) -> Vectors:
        if self._home:
            return self._home.vectors
        if "vectors" not in self.memo:
            self.memo["vectors"] = self._word_vectors()
        return self.memo["vectors"]

    @cached_property
    def vector_rows(self) -> np.ndarray:
        return self.vectors.rows(self.corpus.words)

    def _word_vectors(self) -> Vectors:
        """Each word's mean in the sample. A common word that is rare there gets more uses."""
        counts, sample = self.corpus.counts, self._sample()
        seen = np.bincount(self.corpus.ids[sample], minlength=len(counts))
        by_count = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        common = by_count[: self.model.sample // _SAMPLED_WORDS_A_VECTOR]
        rare = common[seen[common] < np.minimum(counts[common], _USES_FOR_A_VECTOR)]
        positions = np.unique(
            np.concatenate([sample, *self._sampler.uses_of(rare, _USES_FOR_A_VECTOR)])
        )
        words = by_count[np.isin(by_count, common) | (seen[by_count] >= _USES_FOR_A_VECTOR)]
        return self._vectors_of(words, positions)

    def vectors_with(self, words: np.ndarray) -> Vectors:
        """`vectors`, and then those of these word ids that it lacks."""
        known, words = self.vectors, words[self.vector_rows[words] < 0]
        if not len(words):
            return known
        more = self._vectors_of(words, np.concatenate(self._uses_of(words)))
        matrix = np.vstack([known.matrix, more.matrix])
        return Vectors([*known.words, *more.words], matrix, info=known.info, copy=False)

    def _vectors_of(self, words: np.ndarray, positions: np.ndarray) -> Vectors:
        row_of = np.full(len(self.corpus.words), -1)
        row_of[words] = np.arange(len(words))
        rows = row_of[self.corpus.ids[positions]]
        found = self._means(positions[rows >= 0], rows[rows >= 0], "Encoding words")
        source = self.model.network.source
        info = {
            "algorithm": "transformer",
            "model": source.name,
            "revision": source.revision,
            "layer": self.model.network.layer,
            "corpus": {"tokens": self.corpus.n_tokens, **self.corpus.settings},
        }
        spelled = [self.corpus.words[word] for word in words[found.units]]
        return Vectors(spelled, found.means.astype(np.float32), info=info, copy=False)

    @property
    def max_uses(self) -> int:
        return self.model.max_uses

    def sampled(self, positions: np.ndarray) -> np.ndarray:
        return self._sampler.first(positions, self.max_uses)

    def word_means(self, words: np.ndarray, unit_of_document: np.ndarray, client: Any) -> WordMeans:
        if len(words):
            uses = np.concatenate(self._uses_of(words, unit_of_document))
            self._encode(uses, "Encoding words", client)

        def means_of(batch: np.ndarray) -> Iterator[UnitMeans]:
            for own in self._uses_of(batch, unit_of_document):
                yield self._means(own, unit_of_document[self.corpus.documents_at(own)])

        return means_of

    def _uses_of(
        self, words: np.ndarray, unit_of_document: np.ndarray | None = None
    ) -> list[np.ndarray]:
        def is_wanted(positions: np.ndarray) -> np.ndarray:
            wanted = np.ones(len(positions), bool)
            if unit_of_document is not None:
                wanted &= unit_of_document[self.corpus.documents_at(positions)] >= 0
            if self.options.full_windows:
                sentences, window = self.corpus.boundaries(sentences=True), self.options.window
                windows = Windows.around(positions, positions + 1, sentences, window)
                wanted &= windows.are_full(self.corpus.ids, window)
            return wanted

        return self._sampler.uses_of(words, self.model.max_uses, is_wanted)

    def background(self, unit_of_document: np.ndarray) -> UnitMeans:
        corpus, sample = self.corpus, self._sample()
        lengths, n_units = np.diff(corpus.offsets), int(unit_of_document.max()) + 1
        # A unit that the sample missed gets a passage, unless they are more than it could hold.
        missed = ~np.isin(unit_of_document, [-1, *unit_of_document[corpus.documents_at(sample)]])
        documents = np.flatnonzero(missed & (lengths > 0))
        documents = np.random.default_rng(self.model.seed).permutation(documents)
        _, firsts = np.unique(unit_of_document[documents], return_index=True)
        documents = documents[np.sort(firsts)[: self.model.sample // _WORDS_A_PASS]]
        positions = np.append(sample, self._affordable(self._sampler.one_block_each(documents)))
        unit = unit_of_document[corpus.documents_at(positions)]
        units, means, _ = self._means(positions[unit >= 0], unit[unit >= 0], "Encoding background")
        inside = unit_of_document >= 0
        sizes = np.bincount(unit_of_document[inside], lengths[inside], n_units)
        return UnitMeans(units, means, sizes[units])

    def _sample(self) -> np.ndarray:
        """The positions of the running text that stands for the corpus."""
        if "sample" not in self.memo:
            self.memo["sample"] = self._affordable(self._sampler.running_text(self.model.sample))
        self._encode(self.memo["sample"], "Encoding a sample")
        return self.memo["sample"]

    def _affordable(self, positions: np.ndarray) -> np.ndarray:
        return positions[::_WORDS_A_PASS] if self.model.markers else positions

    def _means(self, positions: np.ndarray, groups: np.ndarray, label: str = "") -> UnitMeans:
        present, slots = np.unique(groups, return_inverse=True)
        centring = self._centring
        self._encode(positions, label)
        totals, sizes = self._store.sums(positions, slots, len(present))
        used = sizes > 0
        means = centring.applied(totals[used] / sizes[used, None])
        return UnitMeans(present[used], means, sizes[used])

    @property
    def _store(self) -> Store:
        return self.memo.setdefault("store", Store(self.model.dim))

    def _encode(self, positions: np.ndarray, label: str, client: Any = None) -> None:
        """Make sure that the store has these words. If this is interrupted, it gains none."""
        with _ONE_AT_A_TIME:
            if len(new := self._store.lacking(positions)):
                matrix = np.zeros((len(new), self.model.dim), np.float16)
                for rows, vectors in self._encoded(self._sampler.blocks(new), label, client):
                    matrix[rows] = halved(vectors)
                self._store.parts.append((new, matrix))

    def _encoded(
        self, windows: Windows, label: str, client: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        # Time follows the passages' words, so each use counts for its share of its passage.
        _, passage, sharing = np.unique(windows.low, return_inverse=True, return_counts=True)
        words = (windows.high - windows.low) / (1 if self.model.markers else sharing[passage])
        with progress(label=label, total=int(words.sum()), unit="words") as bar:
            for rows, vectors in self.model.encode(self.corpus, windows, client):
                yield rows, vectors
                bar.update(int(words[rows].sum()))

    def describe(self, target: str | None) -> list[str]:
        model, window = self.model, self.options.window
        source, layer = model.network.source, model.network.layer
        states = f"layer {layer} of {model.depth} of {source.name} (revision {source.revision})"
        if target is None:
            what = f"Each document was embedded as the mean of its words' states in {states}"
        elif model.markers:
            what = f"Each use of {target} was marked, and embedded as the mean state of its "
            what += f"passage in {states}"
        else:
            what = f"Each use of {target} was embedded as the mean state of its word pieces in "
            what += states
        sentences = [f"{what}."]
        if self._is_centred:
            sentences.append(
                "Each dimension was centred and scaled on a sample of the corpus's rarer words."
            )
        if target is not None:
            sentences.append(
                f"The model read the use's sentence or, if that had over {2 * window + 1:,} words, "
                f"{window:,} on each side."
            )
        if self.options.full_windows:
            sentences.append("Only uses with a full window on both sides were kept.")
        if model.network.bfloat16:
            sentences.append("It multiplied in bfloat16.")
        text = "all the text"
        if model.sample < self.corpus.n_tokens:
            text = f"a sample of about {model.sample:,} words"
        sentences.append(
            f"The background and the word vectors came from {text}, and words were compared with "
            f"each other on at most {model.max_uses:,} uses each (seed {model.seed})."
        )
        return sentences
