"""GloVe's AdaGrad update, with the conventions of Stanford's program.

A row of weights is a word's vector, its sums of squared steps, and one more cache line that holds
its bias and the bias's sum. So all that an update touches lies together, apart from other rows.
"""

import math
from typing import Any

import numpy as np

from connote.runtime.jit import kernel
from connote.runtime.lanes import LINE, Code, Matrix, Total, vector_code

BIAS, BIAS_SQUARES = -LINE, 1 - LINE
_AHEAD = 4  # pairs between fetching a row into the cache and using it


@vector_code
def _dot(code: Code, words: Matrix, i: Any, contexts: Matrix, j: Any, width: Any) -> Any:
    total = Total(code)
    for k in code.slices(width):
        total.add(words[i][k] * contexts[j][k])
    return code.sums([total.lanes])[0]


@vector_code
def _descend(
    code: Code, words: Matrix, contexts: Matrix, pair: Any, upcoming: Any, width: Any, scale: Any
) -> None:
    rows = (words[pair[0]], contexts[pair[1]])
    ahead = (words[upcoming[0]], contexts[upcoming[1]])
    for k in code.slices(width):
        vectors = [row[k] for row in rows]
        for row, vector, other in zip(rows, vectors, reversed(vectors), strict=True):
            step, squares = other * scale, (row + width)[k]
            row[k] = vector - step * squares.inverse_root()
            (row + width)[k] = squares + step * step
        for row in ahead:
            row.prefetch(k)
            (row + width).prefetch(k)
    for row in ahead:
        (row + width).prefetch(width)


@kernel(_nrt=False, no_cfunc_wrapper=True)
def fit_counts(
    words: np.ndarray,
    contexts: np.ndarray,
    pairs: np.ndarray,
    counts: np.ndarray,
    x_max: float,
    power: float,
    rate: float,
) -> float:
    """One step for each (word, context) pair. Gives the summed loss, each before its step."""
    loss, width, log_x_max = 0.0, (words.shape[1] - LINE) // 2, math.log(x_max)
    for at in range(len(pairs)):
        i, j, target = pairs[at, 0], pairs[at, 1], math.log(counts[at])
        weight = math.exp(np.float32(power * (target - log_x_max) if target < log_x_max else 0.0))
        error = _dot(words, i, contexts, j, width) + (words[i, BIAS] + contexts[j, BIAS] - target)
        step = weight * error
        loss += 0.5 * step * error
        later = np.uint64(at + _AHEAD if at + _AHEAD < len(pairs) else at)
        upcoming = (pairs[later, 0], pairs[later, 1])
        _descend(words, contexts, (i, j), upcoming, width, step * np.float32(rate))
        words[i, BIAS] -= step / math.sqrt(words[i, BIAS_SQUARES])
        contexts[j, BIAS] -= step / math.sqrt(contexts[j, BIAS_SQUARES])
        words[i, BIAS_SQUARES] += step * step
        contexts[j, BIAS_SQUARES] += step * step
    return loss
