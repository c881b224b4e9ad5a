"""One design, fitted to each of many words."""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from connote.model.embedder import Embedder, UnitMeans, WordMeans
from connote.model.layout import UnitTable
from connote.runtime.parallel import run_jobs, worker_count
from connote.runtime.progress import progress
from connote.stats.influence import FittedEstimate
from connote.stats.least_squares import LeastSquares
from connote.stats.norms import debiased_square
from connote.stats.units import Outcomes, Weighting
from connote.text.corpus import Corpus

Result = TypeVar("Result")

# A word's statistics take about as long as pooling this many of its uses.
_USES_A_FIT = 6_000
# A batch is worth its pass over the corpus if it has one use for every so many tokens.
_TOKENS_A_USE = 8
_MAX_ROUNDS = 4
_MAX_USES_A_BATCH = 8_000_000
# A fit to fewer numbers than this is mostly Python. Two threads at such work only hand Python's
# lock back and forth, so they take turns, with many words each, while the others pool contexts.
_SMALL_FIT = 60_000
_MAX_WAITING = 6_000_000
_TURN = Lock()


class UntestableError(Exception):
    """Its text says why a word has no result."""


class WordFit:
    """A word's regression on the units that use it.

    Attributes:
        length: The debiased squared length of its mean, which puts words on one scale.
    """

    def __init__(
        self, word: UnitMeans, table: UnitTable, weights: Weighting, n_replicates: int = 1
    ) -> None:
        if len(word.units) < 2:
            raise UntestableError("used by one group only")
        outcomes = Outcomes.of_means(word.means, n_replicates)
        self.model = table.take(word.units).solve(
            outcomes, weights, sizes=word.sizes, is_one_of_many=True
        )
        self.length = mean_length(self.model)

    def parts(self, combinations: np.ndarray, two_way: bool) -> list[FittedEstimate]:
        """An estimate for each row of weights on the coefficients."""
        parts = self.model.combinations(combinations, two_way)
        if parts is None:
            raise UntestableError("too few units to tell the term from the controls")
        if any(part.rests_on_one_cluster for part in parts):
            raise UntestableError("a group rests on one cluster")
        if self.model.is_exact:
            raise UntestableError("too little variation")
        if not self.length > 0:
            raise UntestableError("too noisy")
        return parts


def mean_length(model: LeastSquares) -> float:
    return debiased_square([model.estimate(model.design.mean)])


def for_each_word(
    function: Callable[[int, UnitMeans, Any], Result],
    question: Any,
    embedder: Embedder,
    words: np.ndarray,
    unit_of_document: np.ndarray,
    *,
    label: str,
    threads: int | None = None,
    client: Any = None,
) -> list[Result]:
    """`function(word, its unit means, question)` for each of these word ids, in order."""
    shared = function, question, embedder.word_means(words, unit_of_document, client)
    if embedder.max_uses is not None:
        client = None  # so few uses are quicker to fit here than to send
    batches = _batches(words, embedder.corpus, worker_count(threads, client))
    results: dict[int, Result] = {}
    # Each word's matrices are small: threads do better on separate words than inside BLAS.
    with threadpool_limits(1), progress(label=label, total=len(words), unit="words") as bar:
        for batch in run_jobs(_run_batch, batches, *shared, threads=threads, client=client):
            results |= batch
            bar.update(len(batch))
    return [results[word] for word in words.tolist()]


def _batches(words: np.ndarray, corpus: Corpus, workers: int) -> list[np.ndarray]:
    """Even mixtures of common and rare words: one for each worker, or more where passes over the
    corpus are cheap beside the rest."""
    mixed = np.random.default_rng(0).permutation(words)
    costs = np.cumsum(corpus.counts[mixed] + _USES_A_FIT)
    total = costs.max(initial=1)
    rounds = np.clip(_TOKENS_A_USE * total // (len(corpus.ids) * workers), 1, _MAX_ROUNDS)
    size = min(total // (rounds * workers) + 1, _MAX_USES_A_BATCH)
    return np.split(mixed, np.flatnonzero(np.diff(costs // size)) + 1)


def _run_batch(
    words: np.ndarray,
    function: Callable[[int, UnitMeans, Any], Result],
    question: Any,
    means_of: WordMeans,
) -> dict[int, Result]:
    """Small fits wait for this thread's turn, and meanwhile it pools the next words."""
    results, waiting, n_numbers = {}, [], 0
    for count, (word, own) in enumerate(zip(words.tolist(), means_of(words), strict=True), 1):
        if own.means.size < _SMALL_FIT:
            waiting.append((word, own))
        else:
            results[word] = function(word, own, question)
        # Words that are pooled together share an array, which lasts while one of them waits.
        n_numbers = n_numbers + own.means.size if waiting else 0
        must_wait = count == len(words) or n_numbers > _MAX_WAITING
        if waiting and _TURN.acquire(blocking=must_wait):
            try:
                results |= {word: function(word, own, question) for word, own in waiting}
            finally:
                _TURN.release()
            waiting, n_numbers = [], 0
    return results
