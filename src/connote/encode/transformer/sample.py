"""Seeded samples of a corpus's words, which share as many passages as they can.

Sentences are cut into blocks, and each block has a priority between 0 and 1. Every sample takes
the lowest priorities first, so a small one lies inside a larger one. Priorities step by the golden
ratio, which spreads any sample evenly over the documents and needs nothing stored.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from connote.encode.word_contexts import sorted_positions
from connote.model.embedder import Windows
from connote.text.corpus import Corpus
from connote.text.storage import BLOCK, batches, offsets_of

_LONGEST_BLOCK = 201
_STEP_A_SENTENCE = (5**0.5 - 1) / 2
_STEP_A_BLOCK = 2**0.5 - 1


@dataclass(frozen=True)
class Sampler:
    """Draws positions of a corpus. A block is no longer than a whole `window`."""

    corpus: Corpus
    window: int
    seed: int

    def blocks(self, positions: np.ndarray) -> Windows:
        """Each of these words, with its block as its context."""
        low, high = self._edges(*self._locate(positions))
        return Windows(low, positions, positions + 1, high)

    def priorities(self, positions: np.ndarray) -> np.ndarray:
        return self._priorities(*self._locate(positions))

    def running_text(self, n_words: int) -> np.ndarray:
        """All the words of some blocks, about `n_words` in all."""
        share, found = n_words / max(self.corpus.n_tokens, 1), []
        for first, last in batches(self._sentences, BLOCK):
            sentence = np.arange(first, last)
            counts = self._n_blocks(sentence)
            sentence, part = np.repeat(sentence, counts), _ranks_within(counts)
            chosen = self._priorities(sentence, part) < share
            found.append(self.words_between(*self._edges(sentence[chosen], part[chosen])))
        return np.concatenate(found)

    def uses_of(
        self, words: np.ndarray, n: int, is_wanted: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> list[np.ndarray]:
        """For each word id, the positions of `n` of its wanted uses, or of all if no more."""
        counts, found = self.corpus.counts, []
        for first, last in batches(offsets_of(counts[words]), 4 * BLOCK):
            some = words[first:last]
            positions = sorted_positions(self.corpus.ids, counts, some)
            for own in np.split(positions, np.cumsum(counts[some])[:-1]):
                wanted = own if is_wanted is None else own[is_wanted(own)]
                found.append(wanted[self.first(wanted, n)])
        return found

    def first(self, positions: np.ndarray, n: int) -> np.ndarray:
        """Which `n` of these positions a sample takes, as their numbers in rising order."""
        if len(positions) <= n:
            return np.arange(len(positions))
        return np.sort(np.argsort(self.priorities(positions), kind="stable")[:n])

    def one_block_each(self, documents: np.ndarray) -> np.ndarray:
        """The words of a block from each of these documents, none of which is empty."""
        offsets = self.corpus.offsets
        shares = (self._start + documents * _STEP_A_SENTENCE) % 1
        lengths = offsets[documents + 1] - offsets[documents]
        blocks = self.blocks(offsets[documents] + (shares * lengths).astype(np.int64))
        return self.words_between(blocks.low, blocks.high)

    def words_between(self, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        positions = np.repeat(low, high - low) + _ranks_within(high - low)
        return positions[self.corpus.ids[positions] >= 0]

    @property
    def _sentences(self) -> np.ndarray:
        return self.corpus.boundaries(sentences=True)

    @property
    def _start(self) -> float:
        return np.random.default_rng(self.seed).random()

    def _lengths(self, sentence: np.ndarray) -> np.ndarray:
        return self._sentences[sentence + 1] - self._sentences[sentence]

    def _n_blocks(self, sentence: np.ndarray) -> np.ndarray:
        return -(-self._lengths(sentence) // min(2 * self.window + 1, _LONGEST_BLOCK))

    def _locate(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The number of each position's sentence, and of its block within that."""
        sentence = self._sentences.searchsorted(positions, "right") - 1
        within = positions - self._sentences[sentence]
        return sentence, within * self._n_blocks(sentence) // self._lengths(sentence)

    def _edges(self, sentence: np.ndarray, part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        start, length = self._sentences[sentence], self._lengths(sentence)
        n_blocks = self._n_blocks(sentence)
        return start - (-part * length // n_blocks), start - (-(part + 1) * length // n_blocks)

    def _priorities(self, sentence: np.ndarray, part: np.ndarray) -> np.ndarray:
        return (self._start + sentence * _STEP_A_SENTENCE + part * _STEP_A_BLOCK) % 1


def _ranks_within(lengths: np.ndarray) -> np.ndarray:
    """0, 1, 2... within each of several runs, laid end to end."""
    return np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
