"""Negative sampling: the update that skip-gram and CBOW share, and each one's loop."""

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from connote.runtime.jit import kernel
from connote.runtime.lanes import Code, Lanes, Matrix, Total, vector_code

SHARED = 3  # examples that share their negatives; more would not fit in the registers
BATCH = 5  # negatives held in registers at once
GOLDEN = 0x9E3779B9  # 2**32 over the golden ratio: steps of it cover a table evenly
_LARGEST_SCORE = 30.0
_AHEAD = 6  # positions between fetching a word's rows into the cache and centring on it

_inlined = kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)


class _Score(NamedTuple):
    """One dot product: a pair's context against its centre (slot 0) or against a negative."""

    pair: int
    slot: int
    context: Any
    centre: Any
    output: Any


def _dot_products(code: Code, inputs: Matrix, outputs: Matrix, scores: list[_Score]) -> list[Lanes]:
    totals = [Total(code) for _ in scores]
    for k in code.slices(inputs.width):
        for total, score in zip(totals, scores, strict=True):
            total.add(inputs[score.context][k] * outputs[score.output][k])
    return [total.lanes for total in totals]


def _steps_and_loss(
    code: Code, products: list[Lanes], scores: list[_Score], limits: list[Any], rate: Any
) -> tuple[Iterator[Any], Any]:
    """The step for each score, and the logistic loss of all of them.

    Scores outside `limits` take no part, nor does a negative that is the pair's own centre.
    """
    builder, steps, loss = code.builder, [], code.spread(0.0)
    pairs, first_slot, last_slot = (code.pack([n] * code.lanes, code.integers) for n in limits)
    for start in range(0, len(scores), code.lanes):
        part = scores[start : start + code.lanes]
        signs = [-1.0 if score.slot else 1.0 for score in part]
        sign = Lanes(code, code.pack(signs, code.floats))
        pair, slot, _, centre, output = (
            code.pack(c, code.integers) for c in zip(*part, strict=True)
        )
        live = builder.icmp_signed(
            "<", code.integers(list(range(code.lanes))), code.integers(len(part))
        )
        for test in (("<", pair, pairs), (">=", slot, first_slot), ("<=", slot, last_slot)):
            live = builder.and_(live, builder.icmp_signed(*test))
        is_centre = builder.icmp_signed("==", slot, code.integers(0))
        live = builder.and_(live, builder.or_(is_centre, builder.icmp_signed("!=", centre, output)))

        margin = code.sums(products[start : start + code.lanes]).clip(_LARGEST_SCORE) * sign
        odds = margin.exp() + 1.0
        step = (sign * rate / odds).where(live)
        steps += [(step, lane) for lane in range(len(part))]
        loss = loss + (odds.log() - margin).where(live)
    return (step[lane] for step, lane in steps), code.sums([loss])[0]


@vector_code
def _update(
    code: Code,
    inputs: Matrix,
    changed: Matrix,
    outputs: Matrix,
    groups: list[list[list[Any]]],
    limits: list[Any],
    rate: Any,
    upcoming: list[list[list[Any]]],
) -> Any:
    """One gradient step on each group of pairs; gives the loss before them.

    A group is (contexts, centres, shared negatives), and the contexts' steps are added to
    `changed`. All groups are scored before any is changed, so that their sigmoids, which are slow
    to finish, overlap. `limits` is (pairs, first slot, last slot). The `upcoming` groups' rows are
    fetched into the cache.
    """
    scores = [
        [
            _Score(number * SHARED + pair, slot, contexts[pair], centre, output)
            for pair, centre in enumerate(centres)
            for slot, output in enumerate([centre, *negatives])
        ]
        for number, (contexts, centres, negatives) in enumerate(groups)
    ]
    products = [total for own in scores for total in _dot_products(code, inputs, outputs, own)]
    steps, loss = _steps_and_loss(code, products, list(chain(*scores)), limits, rate)

    for own, ahead in zip(scores, upcoming, strict=True):
        scales = [code.spread(next(steps)) for _ in own]
        for k in code.slices(inputs.width):
            for matrix, rows in zip((inputs, outputs, outputs), ahead, strict=True):
                for row in rows:
                    matrix[row].prefetch(k)
            moves: dict[tuple[Matrix, Any], Lanes] = {}
            for score, scale in zip(own, scales, strict=True):
                for key, other in (
                    ((changed, score.context), outputs[score.output]),
                    ((outputs, score.output), inputs[score.context]),
                ):
                    moves[key] = moves[key] + other[k] * scale if key in moves else other[k] * scale
            # Each row is read again as it is written, since a word can stand in several places.
            for (matrix, row), move in moves.items():
                matrix[row][k] = matrix[row][k] + move
    return loss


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


@_inlined
def _negatives(noise: np.ndarray, draw: int) -> tuple[int, ...]:
    """The next `BATCH` words of an evenly spread walk through the noise table."""
    size, low = noise.size, 0xFFFFFFFF
    return (
        noise[np.uint64((draw & low) * size >> 32)],
        noise[np.uint64((draw + GOLDEN & low) * size >> 32)],
        noise[np.uint64((draw + 2 * GOLDEN & low) * size >> 32)],
        noise[np.uint64((draw + 3 * GOLDEN & low) * size >> 32)],
        noise[np.uint64((draw + 4 * GOLDEN & low) * size >> 32)],
    )


@_inlined
def _column(pairs: np.ndarray, first: int, side: int) -> tuple[int, ...]:
    """One side of the next `SHARED` pairs. The last pair stands in for any beyond it."""
    last = len(pairs) - 1
    return (
        pairs[np.uint64(first if first < last else last), side],
        pairs[np.uint64(first + 1 if first + 1 < last else last), side],
        pairs[np.uint64(first + 2 if first + 2 < last else last), side],
    )


@_inlined
def _two_groups(pairs: np.ndarray, first: int, noise: np.ndarray, draw: int) -> tuple[Any, ...]:
    second, later = first + SHARED, draw + BATCH * GOLDEN
    return (
        (_column(pairs, first, 0), _column(pairs, first, 1), _negatives(noise, draw)),
        (_column(pairs, second, 0), _column(pairs, second, 1), _negatives(noise, later)),
    )


@_inlined
def _reach(windows: np.ndarray, at: int) -> int:
    return max(windows[at, 1], windows[at, 2]) if at < len(windows) else 0


@_inlined
def _either_side(windows: np.ndarray, at: int, distance: int) -> tuple[Any, Any]:
    """The two words at this distance, and whether each counts. The centre stands in if not."""
    left = windows[np.uint64(at - distance if distance <= windows[at, 1] else at), 0]
    right = windows[np.uint64(at + distance if distance <= windows[at, 2] else at), 0]
    has_left = (distance <= windows[at, 1]) & (left >= 0)
    has_right = (distance <= windows[at, 2]) & (right >= 0)
    rows = (left if has_left else windows[at, 0], right if has_right else windows[at, 0])
    return rows, (np.float32(has_left), np.float32(has_right))


@kernel(_nrt=False, no_cfunc_wrapper=True)
def train_pairs(
    inputs: np.ndarray,
    outputs: np.ndarray,
    pairs: np.ndarray,
    noise: np.ndarray,
    negative: int,
    rate: float,
    draw: int,
) -> float:
    """Skip-gram over (context, centre) rows, two groups at a time. Gives the summed loss."""
    loss = 0.0
    groups = _two_groups(pairs, 0, noise, draw)
    for first in range(0, len(pairs), 2 * SHARED):
        done = 0
        while done < negative:
            limits = (len(pairs) - first, done > 0, negative - done)
            done, draw = done + BATCH, draw + 2 * BATCH * GOLDEN
            upcoming = _two_groups(pairs, first + 2 * SHARED * (done >= negative), noise, draw)
            loss += _update(inputs, inputs, outputs, groups, limits, rate, upcoming)
            groups = upcoming
    return loss


@kernel(_nrt=False, no_cfunc_wrapper=True)
def train_windows(
    inputs: np.ndarray,
    outputs: np.ndarray,
    windows: np.ndarray,
    noise: np.ndarray,
    negative: int,
    rate: float,
    draw: int,
    scratch: tuple[np.ndarray, ...],
) -> tuple[float, int]:
    """CBOW over (word, reach back, reach on) rows, `SHARED` at a time.

    As in the original word2vec, each context word gets the whole step of the mean. Gives the
    summed loss and the windows used.
    """
    means, steps, group = scratch  # a row of `group` is a window's position and its centre
    loss, used, waiting = 0.0, 0, 0
    negatives = _negatives(noise, draw)
    # Neighbouring windows are alike, and sharing negatives among them would make seeds disagree.
    # So each member of a group comes from its own part of the batch.
    part = -(-len(windows) // SHARED)
    for turn in range(part * SHARED):
        at = turn % SHARED * part + turn // SHARED
        ahead = windows[min(at + _AHEAD, len(windows) - 1), 0]
        if ahead >= 0:
            _prefetch(inputs, ahead)
            _prefetch(outputs, ahead)
        size = np.float32(0)
        for distance in range(1, _reach(windows, at) + 1):
            rows, (left, right) = _either_side(windows, at, distance)
            if left + right:
                share = np.float32(1) / (size + left + right)
                _blend(means, waiting, size * share, inputs, rows, (left * share, right * share))
                size += left + right
        if size:
            _clear(steps, waiting)
            group[waiting, 0], group[waiting, 1] = at, windows[at, 0]
            waiting += 1
        if waiting < SHARED and (turn < part * SHARED - 1 or not waiting):
            continue

        for done in range(0, negative, BATCH):
            draw += BATCH * GOLDEN
            next_negatives = _negatives(noise, draw)
            examples = ((0, 1, 2), _column(group[:waiting], 0, 1), negatives)
            limits = (waiting, done > 0, negative - done)
            upcoming = ((), (), next_negatives)
            loss += _update(means, steps, outputs, (examples,), limits, rate, (upcoming,))
            negatives = next_negatives
        for member in range(waiting):
            place = group[member, 0]
            for distance in range(1, _reach(windows, place) + 1):
                rows, shares = _either_side(windows, place, distance)
                _add_step(inputs, rows, shares, steps, member)
        used, waiting = used + waiting, 0
    return loss, used
