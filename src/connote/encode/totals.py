"""The total of the word vectors in sets of documents, in one pass over the corpus."""

import numpy as np

from connote.encode.pooling import ContextVectors
from connote.runtime.jit import kernel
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
        sums = np.zeros((len(units), context.matrix.shape[1] + 1))
        _add_documents(corpus.ids, corpus.offsets, own, slots, context.rows, context.matrix, sums)
        return units, sums

    totals = np.zeros((n_units, context.matrix.shape[1] + 1))
    for units, sums in run_jobs(add_up, jobs, threads=None if len(jobs) > 1 else 1):
        totals[units] += sums
    return totals


def merged_totals(totals: np.ndarray, unit_of_document: np.ndarray, n_units: int) -> np.ndarray:
    """The same, from a row of `totals` for each document."""
    kept = (unit_of_document >= 0).astype(float)
    return group_sums(kept, totals, np.maximum(unit_of_document, 0), n_units)


@kernel(fastmath={"contract"})
def _add_documents(
    ids: np.ndarray,
    offsets: np.ndarray,
    documents: np.ndarray,
    slots: np.ndarray,
    rows: np.ndarray,
    matrix: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Words are counted first, so that each vector is read once a unit and not once a use."""
    counts, seen, n_seen = np.zeros(len(rows)), np.empty(len(rows) + 1, np.int64), 0
    for i in range(len(documents)):
        for word in ids[offsets[documents[i]] : offsets[documents[i] + 1]]:
            if word >= 0:
                seen[n_seen] = word
                n_seen += counts[word] == 0
                counts[word] += 1
        if i + 1 < len(documents) and slots[i + 1] == slots[i]:
            continue
        total = sums[slots[i]]
        for word in seen[:n_seen]:
            if rows[word] >= 0:
                vector, count = matrix[rows[word]], counts[word]
                for k in range(len(vector)):
                    total[k] += count * vector[k]
                total[-1] += count
            counts[word] = 0
        n_seen = 0
