"""Negative sampling: the update that skip-gram and CBOW share, and each one's loop."""

from typing import Any

import numpy as np

from connote.runtime.jit import kernel
from connote.train.lanes import Code, Lanes, Matrix, Row, Total, vector_code

SHARED = 3  # pairs that share their negatives; more is faster, but less steady between seeds
BATCH = 5  # negatives held in registers at once
GOLDEN = 0x9E3779B9  # 2**32 over the golden ratio: steps of it cover a table evenly
_LARGEST_SCORE = 30.0


def _dot_products(code: Code, width: Any, pairs: list[tuple[Row, Row]]) -> list[Lanes]:
    totals = [Total(code) for _ in pairs]
    for k in code.slices(width):
        for total, (left, right) in zip(totals, pairs, strict=True):
            total.add(left[k] * right[k])
    return [total.lanes for total in totals]


def _steps_and_loss(
    code: Code, products: list[Lanes], cells: list[tuple[Any, ...]], limits: list[Any], rate: Any
) -> tuple[list[Lanes], Any]:
    """The step for each score, and the logistic loss of all of them.

    A cell is (pair, slot, centre, output), where slot 0 is the centre and the rest are negatives.
    Cells outside `limits` take no part, nor does a negative that is the pair's own centre.
    """
    builder, steps, loss = code.builder, [], code.spread(0.0)
    pairs, first_slot, last_slot = (code.pack([n] * code.lanes, code.integers) for n in limits)
    for start in range(0, len(cells), code.lanes):
        part = cells[start : start + code.lanes]
        signs = [-1.0 if cell[1] else 1.0 for cell in part]
        sign = Lanes(code, code.pack(signs, code.floats))
        pair, slot, centre, output = (code.pack(c, code.integers) for c in zip(*part, strict=True))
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
        steps += [code.spread(step[lane]) for lane in range(len(part))]
        loss = loss + (odds.log() - margin).where(live)
    return steps, code.sums([loss])[0]


@vector_code
def _update(
    code: Code,
    inputs: Matrix,
    changed: Matrix,
    outputs: Matrix,
    rows: list[list[Any]],
    limits: list[Any],
    rate: Any,
    upcoming: list[list[Any]],
) -> Any:
    """One gradient step on some pairs and their shared negatives; gives the loss before it.

    `rows` is (contexts, centres, negatives), and the contexts' steps are added to `changed`.
    `limits` is (pairs, first slot, last slot). The `upcoming` rows are fetched into the cache.
    """
    contexts, centres, negatives = rows
    cells = [
        (pair, slot, centre, output)
        for pair, centre in enumerate(centres)
        for slot, output in enumerate([centre, *negatives])
    ]
    factors = [(inputs[contexts[pair]], outputs[output]) for pair, _, _, output in cells]
    products = _dot_products(code, inputs.width, factors)
    steps, loss = _steps_and_loss(code, products, cells, limits, rate)

    for k in code.slices(inputs.width):
        for matrix, ahead in zip((inputs, outputs, outputs), upcoming, strict=True):
            for row in ahead:
                matrix[row].prefetch(k)
        moves: dict[tuple[Matrix, Any], Lanes] = {}
        for (pair, _, _, output), (left, right), step in zip(cells, factors, steps, strict=True):
            for key, other in (((changed, contexts[pair]), right), ((outputs, output), left)):
                moves[key] = moves[key] + other[k] * step if key in moves else other[k] * step
        # Each row is read again as it is written, since a word can stand in several places.
        for (matrix, row), move in moves.items():
            matrix[row][k] = matrix[row][k] + move
    return loss


@vector_code
def _add_row(code: Code, target: Matrix, to: Any, source: Matrix, row: Any, scale: Any) -> None:
    for k in code.slices(target.width):
        target[to][k] = target[to][k] + source[row][k] * scale


@vector_code
def _clear(code: Code, matrix: Matrix, row: Any) -> None:
    for k in code.slices(matrix.width):
        matrix[row][k] = code.spread(0.0)


@vector_code
def _prefetch(code: Code, matrix: Matrix, row: Any) -> None:
    for k in code.slices(matrix.width):
        matrix[row].prefetch(k)


@kernel(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True)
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
    """Skip-gram over (context, centre) rows, `SHARED` at a time. Gives the summed loss."""
    loss, last = 0.0, len(pairs) - 1
    contexts = centres = (np.int32(0), np.int32(0), np.int32(0))
    negatives = _negatives(noise, draw)
    # Each turn looks up the next pairs, so that their rows load while the present ones train.
    for first in range(-SHARED, len(pairs), SHARED):
        a = np.uint64(first + 3 if first + 3 < last else last)
        b = np.uint64(first + 4 if first + 4 < last else last)
        c = np.uint64(first + 5 if first + 5 < last else last)
        next_contexts = (pairs[a, 0], pairs[b, 0], pairs[c, 0])
        next_centres = (pairs[a, 1], pairs[b, 1], pairs[c, 1])
        done = 0
        while first >= 0 and done < negative:
            draw += BATCH * GOLDEN
            next_negatives = _negatives(noise, draw)
            loss += _update(
                inputs,
                inputs,
                outputs,
                (contexts, centres, negatives),
                (len(pairs) - first, done > 0, negative - done),
                rate,
                (next_contexts, next_centres, next_negatives),
            )
            negatives = next_negatives
            done += BATCH
        contexts, centres = next_contexts, next_centres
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
    scratch: np.ndarray,
) -> tuple[float, int]:
    """CBOW over (word, reach back, reach on) rows. Gives the summed loss and the windows used.

    As in the original word2vec, each context word gets the whole step of the mean.
    """
    loss, used = 0.0, 0
    mean, step = scratch[:1], scratch[1:]
    negatives = _negatives(noise, draw)
    for at in range(len(windows)):
        start, stop, size = at - windows[at, 1], at + windows[at, 2] + 1, 0
        for other in range(start, stop):
            size += other != at and windows[other, 0] >= 0
        if size == 0:
            continue
        ahead = windows[at + 6 if at + 6 < len(windows) else at, 0]
        if ahead >= 0:
            _prefetch(inputs, ahead)
            _prefetch(outputs, ahead)
        _clear(mean, 0)
        _clear(step, 0)
        for other in range(start, stop):
            if other != at and windows[other, 0] >= 0:
                _add_row(mean, 0, inputs, windows[other, 0], 1 / size)
        for done in range(0, negative, BATCH):
            draw += BATCH * GOLDEN
            next_negatives = _negatives(noise, draw)
            rows = ((0,), (windows[at, 0],), negatives)
            limits = (1, done > 0, negative - done)
            loss += _update(mean, step, outputs, rows, limits, rate, ((), (), next_negatives))
            negatives = next_negatives
        for other in range(start, stop):
            if other != at and windows[other, 0] >= 0:
                _add_row(inputs, windows[other, 0], step, 0, 1.0)
        used += 1
    return loss, used
