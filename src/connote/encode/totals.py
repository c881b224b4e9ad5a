"""The total of the word vectors in sets of documents, in one pass over the corpus."""

import numpy as np

from connote.encode.pooling import ContextVectors
from connote.model.embedder import Windows
from connote.runtime.parallel import run_jobs
from connote.stats.sums import group_sums
from connote.text.corpus import Corpus

_TOKENS_A_JOB = 2_000_000


def unit_totals(
    corpus: Corpus, context: ContextVectors, unit_of_document: np.ndarray, n_units: int
) -> np.ndarray:
    """One row a unit: the total of its known words' vectors, and last their number."""
    documents = np.flatnonzero(unit_of_document >= 0)
    documents = documents[np.argsort(unit_of_document[documents], kind="stable")]
    job = np.cumsum(np.diff(corpus.offsets)[documents]) // _TOKENS_A_JOB
    jobs = np.split(documents, np.flatnonzero(np.diff(job)) + 1)

    def add_up(own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units, slots = np.unique(unit_of_document[own], return_inverse=True)
        starts, stops = corpus.offsets[own], corpus.offsets[own + 1]
        pooled = context.pool(corpus.ids, Windows.whole(starts, stops), slots, len(units), "sum")
        return units, np.column_stack([pooled.totals, pooled.n_words])

    totals = np.zeros((n_units, context.dim + 1))
    for units, sums in run_jobs(add_up, jobs, threads=None if len(jobs) > 1 else 1):
        totals[units] += sums
    return totals


def merged_totals(totals: np.ndarray, unit_of_document: np.ndarray, n_units: int) -> np.ndarray:
    """The same, from a row of `totals` for each document."""
    kept = (unit_of_document >= 0).astype(float)
    return group_sums(kept, totals, np.maximum(unit_of_document, 0), n_units)
