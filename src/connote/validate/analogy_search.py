"""Answering many analogies at once.

A set of 20,000 questions uses about 900 words, so only their cosines with the vocabulary are
computed, and each question adds three of them. It is dropped once any word beats its answer.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from connote.runtime.jit import kernel
from connote.runtime.parallel import run_jobs
from connote.stats.sums import row_dots
from connote.vectors.vectors import Vectors

_QUESTIONS_AT_ONCE = 1 << 15
_BLOCK = 4_096
_RUN = 128  # so many words' cosines with every question word fit in a core's cache


def answered_rightly(
    vectors: Vectors, first: np.ndarray, questions: np.ndarray, threads: int | None
) -> np.ndarray:
    """Whether d is nearest to b - a + c, for each row (a, b, c, d) of `questions`.

    Only the first `len(first)` words compete. Rows with one value in `first` are one word.
    """
    starts = range(0, len(questions), _QUESTIONS_AT_ONCE)
    batches = (questions[start : start + _QUESTIONS_AT_ONCE] for start in starts)
    return np.concatenate([_answer(vectors, first, batch, threads) for batch in batches])


def _answer(
    vectors: Vectors, first: np.ndarray, questions: np.ndarray, threads: int | None
) -> np.ndarray:
    asked, places = np.unique(questions[:, :3], return_inverse=True)
    places = places.reshape(-1, 3)
    units = _units(vectors, asked)
    to_beat = _own_scores(vectors, first, questions[:, 3], units, places)
    unbeaten = (questions[:, :3] != questions[:, 3:]).all(axis=1)

    def search(start: int) -> None:
        rows = np.arange(start, min(start + _BLOCK, len(first)))
        cosines = units @ _units(vectors, rows).T
        _eliminate(cosines, first[rows], places, questions, to_beat, unbeaten)

    with threadpool_limits(1, "blas"):
        list(run_jobs(search, range(0, len(first), _BLOCK), threads=threads))
    return unbeaten


def _units(vectors: Vectors, rows: np.ndarray) -> np.ndarray:
    norms = vectors.norms[rows, None]
    return vectors.matrix[rows] / np.where(norms > 0, norms, 1)


def _own_scores(
    vectors: Vectors, first: np.ndarray, answers: np.ndarray, units: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """The score of each question's answer, in whichever of its spellings does best."""
    points = units[places[:, 1]] - units[places[:, 0]] + units[places[:, 2]]
    scores = row_dots(points, _units(vectors, answers))
    is_variant = np.isin(first, answers) & (first != np.arange(len(first)))
    for row in np.flatnonzero(is_variant):
        own = answers == first[row]
        scores[own] = np.maximum(scores[own], points[own] @ _units(vectors, np.array([row]))[0])
    return scores


@kernel()
def _eliminate(
    cosines: np.ndarray,
    words: np.ndarray,
    places: np.ndarray,
    questions: np.ndarray,
    to_beat: np.ndarray,
    unbeaten: np.ndarray,
) -> None:
    """Clear `unbeaten` where one of `words`, not in the question, scores above the answer."""
    for start in range(0, len(words), _RUN):
        run = np.ascontiguousarray(cosines[:, start : start + _RUN])
        for q in range(len(questions)):
            if not unbeaten[q]:
                continue
            a, b, c, bar = places[q, 0], places[q, 1], places[q, 2], to_beat[q]
            above = np.int32(0)
            for at in range(run.shape[1]):
                above |= np.int32(run[b, at] - run[a, at] + run[c, at] > bar)
            for at in range(run.shape[1] if above else 0):
                word = words[start + at]
                if run[b, at] - run[a, at] + run[c, at] > bar and word >= 0:
                    named = False
                    for own in questions[q]:
                        named |= own == word
                    if not named:
                        unbeaten[q] = False
                        break
