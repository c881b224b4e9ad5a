"""The loops of skip-gram and CBOW.

Examples that stand near each other are alike, and sharing negatives among them would make seeds
disagree. So both loops cut their examples into `SHARED` parts, and a group takes one from each.
"""

from typing import Any

import numpy as np

from connote.runtime.jit import kernel
from connote.runtime.lanes import Code, Matrix, aligned_zeros, prefetch, vector_code
from connote.train.word2vec_update import (
    BATCH,
    CENTRES,
    CONTEXTS,
    NEGATIVES,
    SHARED,
    update,
    workspace,
)

GOLDEN = 0x9E3779B9  # 2**32 over the golden ratio: steps of it cover a table evenly
RUN = 8  # windows in a row that read their words before any of them moves those
_AHEAD = 8  # positions between fetching a word's row into the cache and centring on it

_inlined = kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)


@_inlined
def _entry(noise: np.ndarray, draw: int) -> int:
    return (draw & 0xFFFFFFFF) * noise.size >> 32


@_inlined
def _deal(group: np.ndarray, pairs: np.ndarray, turn: int, noise: np.ndarray, draw: int) -> None:
    """Fill a group with each part's pair at this turn, and the next steps through the noise.

    The first pair stands in for any that are missing.
    """
    part = -(-len(pairs) // SHARED)
    for member in range(SHARED):
        at = np.uint64(member * part + turn if member * part + turn < len(pairs) else 0)
        group[CONTEXTS + member], group[CENTRES + member] = pairs[at, 0], pairs[at, 1]
        prefetch(pairs, 2 * (member * part + turn + _AHEAD))
    for step in range(BATCH):
        group[NEGATIVES + step] = noise[np.uint64(_entry(noise, draw + step * GOLDEN))]
        prefetch(noise, _entry(noise, draw + (step + BATCH) * GOLDEN))


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _train_turns(
    matrices: tuple[np.ndarray, ...], pairs: np.ndarray, first: int, stop: int, rule: Any
) -> float:
    """Step on the pairs of these turns, with `BATCH` negatives at a time. Gives their loss."""
    (noise, negative, rate, draw), groups = rule, matrices[-1]
    part, loss, current = -(-len(pairs) // SHARED), 0.0, 0
    draw += first * -(-negative // BATCH) * BATCH * GOLDEN
    _deal(groups[current], pairs, first, noise, draw)
    members = SHARED
    for turn in range(first, stop):
        while (members - 1) * part + turn >= len(pairs):
            members -= 1
        for done in range(0, negative, BATCH):
            draw += BATCH * GOLDEN
            _deal(groups[1 - current], pairs, turn + (done + BATCH >= negative), noise, draw)
            loss += update(matrices, current, (members, done > 0, negative - done), rate)
            current = 1 - current
    return loss


def train_pairs(inputs: np.ndarray, outputs: np.ndarray, pairs: np.ndarray, *rule: Any) -> float:
    """Skip-gram over (context, centre) rows. Gives the summed loss.

    `rule` is the noise table, the number of negatives, the rate and the first draw.
    """
    matrices = (inputs, inputs, outputs, *workspace(inputs.shape[1]))
    return _train_turns(matrices, pairs, 0, -(-len(pairs) // SHARED), rule)


def train_windows(
    inputs: np.ndarray, outputs: np.ndarray, windows: np.ndarray, run: int, *rule: Any
) -> tuple[float, int]:
    """CBOW over (word, reach back, reach on) rows. Gives the summed loss and the windows used.

    As in the original word2vec, each context word gets the whole step of the mean. `run` is `RUN`,
    or 1 to let each turn see the last one's steps.
    """
    pairs, places = (np.empty((len(windows), 2), np.int32) for _ in range(2))
    used = _find_examples(windows, np.empty(len(windows) + 1, np.int32), pairs, places)
    means, steps = (aligned_zeros(RUN * SHARED, inputs.shape[1]) for _ in range(2))
    matrices = (means, steps, outputs, *workspace(inputs.shape[1]))
    return _train_windows(inputs, matrices, windows, pairs[:used], places, run, rule), used


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _find_examples(
    windows: np.ndarray, words_before: np.ndarray, pairs: np.ndarray, places: np.ndarray
) -> int:
    """List the windows that hold a word, and give their number.

    `pairs` gets each one's row among the means and its centre; `places`, its position and size.
    """
    words_before[0] = used = 0
    for at in range(len(windows)):
        words_before[at + 1] = words_before[at] + (windows[at, 0] >= 0)
    for at in range(len(windows)):
        word, back, on = windows[at]
        size = words_before[np.uint64(at + on + 1)] - words_before[np.uint64(at - back)] - 1
        pairs[np.uint64(used), 1] = word
        places[np.uint64(used), 0], places[np.uint64(used), 1] = at, size
        used += size > 0
    part = -(-used // SHARED)
    for member in range(SHARED):
        for turn, at in enumerate(range(member * part, min((member + 1) * part, used))):
            pairs[at, 0] = member * RUN + turn % RUN
    return used


@kernel(_nrt=False, no_cfunc_wrapper=True)
def _train_windows(
    inputs: np.ndarray,
    matrices: tuple[np.ndarray, ...],
    windows: np.ndarray,
    pairs: np.ndarray,
    places: np.ndarray,
    run: int,
    rule: Any,
) -> float:
    """Takes `run` turns at once, since windows in a row find their words in the nearest cache."""
    means, steps = matrices[0], matrices[1]
    loss, part = 0.0, -(-len(pairs) // SHARED)
    for first in range(0, part, run):
        stop = min(first + run, part)
        for start in range(0, len(pairs), part):
            for example in range(start + first, min(start + stop, len(pairs))):
                _take_mean(means, pairs[example, 0], inputs, windows, places[example])
                _clear(steps, pairs[example, 0])
        loss += _train_turns(matrices, pairs, first, stop, rule)
        for start in range(0, len(pairs), part):
            for example in range(start + first, min(start + stop, len(pairs))):
                at = places[example, 0]
                for distance in range(1, max(windows[at, 1], windows[at, 2]) + 1):
                    rows, shares = _either_side(windows, at, distance, np.float32(1))
                    _add_step(inputs, rows, shares, steps, pairs[example, 0])
    return loss


@_inlined
def _take_mean(
    means: np.ndarray, row: int, inputs: np.ndarray, windows: np.ndarray, place: np.ndarray
) -> None:
    at, share = place[0], np.float32(1) / np.float32(place[1])
    _prefetch(inputs, max(windows[min(at + _AHEAD, len(windows) - 1), 0], 0))
    for distance in range(1, max(windows[at, 1], windows[at, 2]) + 1, 2):
        near = _either_side(windows, at, distance, share)
        far = _either_side(windows, at, distance + 1, share)
        _blend(means, row, np.float32(distance > 1), inputs, near[0] + far[0], near[1] + far[1])


@_inlined
def _either_side(windows: np.ndarray, at: int, distance: int, share: Any) -> tuple[Any, Any]:
    """The two words at this distance, and their shares. A missing word's stand-in has none."""
    back, on = windows[np.uint64(at), 1], windows[np.uint64(at), 2]
    left = windows[np.uint64(at - min(distance, back)), 0]
    right = windows[np.uint64(at + min(distance, on)), 0]
    has_left, has_right = (distance <= back) & (left >= 0), (distance <= on) & (right >= 0)
    shares = (share * np.float32(has_left), share * np.float32(has_right))
    return (max(left, 0), max(right, 0)), shares


@vector_code
def _blend(
    code: Code, means: Matrix, to: Any, kept: Any, inputs: Matrix, rows: Any, shares: Any
) -> None:
    for k in code.slices(means.width):
        mean = means[to][k] * kept
        for row, share in zip(rows, shares, strict=True):
            mean = mean + inputs[row][k] * share
        means[to][k] = mean


@vector_code
def _add_step(code: Code, inputs: Matrix, rows: Any, shares: Any, steps: Matrix, of: Any) -> None:
    for k in code.slices(inputs.width):
        step = steps[of][k]
        for row, share in zip(rows, shares, strict=True):
            inputs[row][k] = inputs[row][k] + step * share


@vector_code
def _clear(code: Code, matrix: Matrix, row: Any) -> None:
    for k in code.slices(matrix.width):
        matrix[row][k] = code.spread(0.0)


@vector_code
def _prefetch(code: Code, matrix: Matrix, row: Any) -> None:
    for k in code.slices(matrix.width):
        matrix[row].prefetch(k)


@kernel(_nrt=False, no_cfunc_wrapper=True)
def merge_changes(
    base: np.ndarray, first: np.ndarray, second: np.ndarray, weights: np.ndarray
) -> None:
    """Add both copies' changes to the first rows of `base`, a weight a row, and copy them back."""
    for row in range(len(weights)):
        _merge_row((base, first, second), row, weights[row])


@vector_code
def _merge_row(code: Code, matrices: list[Matrix], row: Any, weight: Any) -> None:
    base, first, second = rows = [matrix[row] for matrix in matrices]
    for k in code.slices(matrices[0].width):
        merged = base[k] + ((first[k] - base[k]) + (second[k] - base[k])) * weight
        for own in rows:
            own[k] = merged
