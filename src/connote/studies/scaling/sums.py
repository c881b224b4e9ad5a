"""Each document's weighted sum of word vectors, a few documents at a time."""

from collections.abc import Iterator

import numpy as np

from connote.runtime.jit import kernel
from connote.runtime.parallel import run_jobs
from connote.runtime.progress import progress
from connote.text.corpus import Corpus

_TOKENS_A_JOB = 1 << 20
_VALUES_A_JOB = 1 << 18


def document_cosines(
    corpus: Corpus,
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    directions: np.ndarray,
    threads: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """Each document's cosine with each unit direction, and how many of its tokens counted.

    `rows` and `weights` are by word id; a word with row -1 does not count. A document with no
    direction gets NaN.
    """
    cosines = np.empty((len(corpus), len(directions)))
    counts = np.empty(len(corpus), np.int64)
    spans = list(_spans(corpus.offsets, max(1, _VALUES_A_JOB // matrix.shape[1])))
    shared = (corpus.ids, corpus.offsets, matrix, rows, weights, directions)
    results = run_jobs(_cosines, spans, *shared, threads=threads)
    with progress(label="Scaling", total=len(corpus), unit="documents") as bar:
        for span, result in zip(spans, results, strict=True):
            cosines[span], counts[span] = result
            bar.update(span.stop - span.start)
    return cosines, counts


def _spans(offsets: np.ndarray, most_documents: int) -> Iterator[slice]:
    start = 0
    while start < len(offsets) - 1:
        fitting = int(np.searchsorted(offsets, offsets[start] + _TOKENS_A_JOB, "right")) - 1
        stop = min(max(fitting, start + 1), start + most_documents)
        yield slice(start, stop)
        start = stop


def _cosines(
    span: slice,
    ids: np.ndarray,
    offsets: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    directions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    sums = np.zeros((span.stop - span.start, matrix.shape[1]))
    counts = np.zeros(len(sums), np.int64)
    tally, distinct = np.zeros(len(rows), np.int64), np.empty(len(rows) + 1, np.int32)
    bounds = offsets[span.start : span.stop + 1]
    _add_up(ids, bounds, matrix, rows, weights, tally, distinct, sums, counts)
    lengths = np.sqrt(np.einsum("ij,ij->i", sums, sums))
    # einsum, unlike BLAS, starts no threads and gives the same bits wherever a document stands.
    products = np.einsum("ij,kj->ik", sums, directions)
    return products / np.where(lengths > 0, lengths, np.nan)[:, None], counts


@kernel()
def _add_up(
    ids: np.ndarray,
    bounds: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    tally: np.ndarray,
    distinct: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count a document's words first, so that each vector is added once however often it occurs."""
    for document in range(len(sums)):
        n_distinct = 0
        for word in ids[bounds[document] : bounds[document + 1]]:
            if word >= 0:
                distinct[n_distinct] = word
                n_distinct += tally[word] == 0
                tally[word] += 1
        total = sums[document]
        for word in distinct[:n_distinct]:
            if rows[word] >= 0:
                weight, vector = tally[word] * weights[word], matrix[rows[word]]
                for column in range(len(total)):
                    total[column] += weight * vector[column]
                counts[document] += tally[word]
            tally[word] = 0
