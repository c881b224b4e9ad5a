"""Each document's weighted sum of word vectors, a run of documents at a time."""

import numpy as np

from connote.runtime.jit import kernel
from connote.runtime.parallel import run_jobs
from connote.runtime.progress import progress
from connote.text.corpus import Corpus
from connote.text.storage import batches

_TOKENS_A_JOB = 1 << 20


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
    spans = [slice(*run) for run in batches(corpus.offsets, _TOKENS_A_JOB)]
    shared = (corpus.ids, corpus.offsets, matrix, rows, weights, directions)
    results = run_jobs(_cosines, spans, *shared, threads=threads)
    with progress(label="Scaling", total=len(corpus), unit="documents") as bar:
        for span, result in zip(spans, results, strict=True):
            cosines[span], counts[span] = result
            bar.update(span.stop - span.start)
    return cosines, counts


def _cosines(
    span: slice,
    ids: np.ndarray,
    offsets: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    directions: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    cosines = np.empty((span.stop - span.start, len(directions)))
    counts = np.zeros(len(cosines), np.int64)
    tally, distinct = np.zeros(len(rows), np.int64), np.empty(len(rows) + 1, np.int32)
    bounds = offsets[span.start : span.stop + 1]
    _add_up(ids, bounds, matrix, rows, weights, directions, tally, distinct, cosines, counts)
    return cosines, counts


@kernel(fastmath={"reassoc"})
def _dot(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for column in range(len(first)):
        total += first[column] * second[column]
    return total


@kernel()
def _add_up(
    ids: np.ndarray,
    bounds: np.ndarray,
    matrix: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    directions: np.ndarray,
    tally: np.ndarray,
    distinct: np.ndarray,
    cosines: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Count a document's words first, so that each vector is added once however often it occurs."""
    total = np.empty(matrix.shape[1])
    for document in range(len(cosines)):
        n_distinct = 0
        for word in ids[bounds[document] : bounds[document + 1]]:
            if word >= 0:
                distinct[n_distinct] = word
                n_distinct += tally[word] == 0
                tally[word] += 1
        total[:] = 0
        for word in distinct[:n_distinct]:
            if rows[word] >= 0:
                weight, vector = tally[word] * weights[word], matrix[rows[word]]
                for column in range(len(total)):
                    total[column] += weight * vector[column]
                counts[document] += tally[word]
            tally[word] = 0
        length = np.sqrt(_dot(total, total))
        for pole in range(len(directions)):
            cosines[document, pole] = _dot(total, directions[pole]) / length if length else np.nan
