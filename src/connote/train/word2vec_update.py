"""The step of negative sampling that skip-gram and CBOW share, in explicit vector instructions."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import add, mul
from typing import Any, NamedTuple

import numpy as np

from connote.runtime.lanes import LINE, Code, Lanes, Matrix, Row, Total, aligned_zeros, vector_code

SHARED = 8  # examples that share their negatives; more would diverge at lower learning rates
BATCH = 5  # negatives in one step
# A group is a row of words, and these are its first columns. Its outputs fit in one cache line.
CENTRES, NEGATIVES, CONTEXTS = 0, SHARED, LINE
_SLOTS = 1 + BATCH
LARGEST_SCORE = 20.0
# A pass along the rows takes as much of a group as fits in the registers.
_SCORED_AT_ONCE, _NEGATIVES_AT_ONCE, _PAIRS_AT_ONCE = 4, 3, 2
_MOVING_PASSES = -(-BATCH // _NEGATIVES_AT_ONCE) + SHARED // _PAIRS_AT_ONCE


class _Score(NamedTuple):
    """One dot product: a pair's context against its centre (slot 0) or against a negative."""

    pair: int
    slot: int
    output: int  # its column in a group


_SCORES = [
    _Score(pair, slot, NEGATIVES + slot - 1 if slot else CENTRES + pair)
    for pair in range(SHARED)
    for slot in range(_SLOTS)
]


def workspace(width: int) -> tuple[np.ndarray, np.ndarray]:
    """Room for a group's negatives and then its steps; and for two groups."""
    floats = aligned_zeros(BATCH + -(-len(_SCORES) // width), width)
    return floats, np.zeros((2, CONTEXTS + SHARED), np.int32)


@vector_code
def update(code: Code, matrices: list[Matrix], current: Any, limits: list[Any], rate: Any) -> Any:
    """One gradient step on the `current` group of pairs; gives the loss before it.

    `matrices` are the inputs, the one that takes their steps, the outputs and a `workspace`.
    `limits` is (pairs, first slot, last slot). All pairs are scored before any is moved, so that
    their sigmoids, which are slow to finish, overlap.
    """
    step = _Step(code, matrices, current)
    surprises = []
    for number, products in enumerate(step.dot_products()):
        scores = _runs(_SCORES, code.lanes)[number]
        sizes, surprise = _weigh(code, products, scores, step.group.line(), limits, rate)
        step.sizes[number * code.lanes] = sizes
        surprises.append(surprise)
    # One logarithm serves three vectors; a product of more could overflow.
    loss = reduce(add, (reduce(mul, run).log() for run in _runs(surprises, 3)))
    step.move_negatives()
    step.move_pairs()
    return code.sums([loss])[0]


class _Step:
    """The passes along a group's rows.

    Each pass looks its rows up afresh, which leaves it all the registers. A row is read just as it
    is written, since a word can stand in several places.
    """

    def __init__(self, code: Code, matrices: list[Matrix], current: Any) -> None:
        self.inputs, self.changed, self.outputs, space, groups = matrices
        self.code, self.group = code, groups[current]
        self.upcoming = groups[code.builder.xor(current, current.type(1))]
        *self.before, self.sizes = (space[row] for row in range(BATCH + 1))
        columns = [*range(NEGATIVES + BATCH), *range(CONTEXTS, CONTEXTS + SHARED)]
        self.to_fetch = [columns[number::_MOVING_PASSES] for number in range(_MOVING_PASSES)]

    def dot_products(self) -> list[Lanes]:
        """One lane for each of `_SCORES`."""
        lanes, summed = self.code.lanes, []
        products: list[Lanes] = []
        for scores in _runs(_SCORES, _SCORED_AT_ONCE * _SLOTS):
            contexts = {score.pair: self._context(score.pair) for score in scores}
            outputs = {score.output: self._output(score.output) for score in scores}
            totals = [Total(self.code) for _ in scores]
            for k in self.code.slices(self.inputs.width):
                for total, score in zip(totals, scores, strict=True):
                    total.add(contexts[score.pair][k] * outputs[score.output][k])
            products += [total.lanes for total in totals]
            while len(products) >= lanes:
                summed.append(self.code.sums(products[:lanes]))
                del products[:lanes]
        return summed

    def move_negatives(self) -> None:
        """Keeps them as they were for the contexts, which would otherwise diverge more easily."""
        for own in _runs(range(BATCH), _NEGATIVES_AT_ONCE):
            contexts = [self._context(pair) for pair in range(SHARED)]
            rows = {n: self._output(NEGATIVES + n) for n in own}
            sizes = {n: [self._size(pair, 1 + n) for pair in range(SHARED)] for n in own}
            for k in self._fetching_slices():
                vectors = [context[k] for context in contexts]
                moves = {n: reduce(add, map(mul, vectors, sizes[n])) for n in own}
                for n, row in rows.items():
                    self.before[n][k] = negative = row[k]
                    row[k] = negative + moves[n]

    def move_pairs(self) -> None:
        for own in _runs(range(SHARED), _PAIRS_AT_ONCE):
            changed = [self.changed[self.group.at(CONTEXTS + pair)] for pair in own]
            rows = [(self._context(pair), self._output(CENTRES + pair)) for pair in own]
            sizes = [[self._size(pair, slot) for slot in range(_SLOTS)] for pair in own]
            for k in self._fetching_slices():
                negatives = [negative[k] for negative in self.before]
                for (context, centre), moved, size in zip(rows, changed, sizes, strict=True):
                    vector, output = context[k], centre[k]
                    moved[k] = reduce(add, map(mul, [output, *negatives], size), moved[k])
                    centre[k] = output + vector * size[0]

    def _context(self, pair: int) -> Row:
        return self.inputs[self.group.at(CONTEXTS + pair)]

    def _output(self, column: int) -> Row:
        return self.outputs[self.group.at(column)]

    def _size(self, pair: int, slot: int) -> Lanes:
        return self.code.spread(self.sizes.at(pair * _SLOTS + slot))

    def _fetching_slices(self) -> Iterator[Any]:
        """`Code.slices`, which meanwhile fetches a few rows of the other group into the cache."""
        ahead = [
            (self.outputs if column < CONTEXTS else self.inputs)[self.upcoming.at(column)]
            for column in self.to_fetch.pop()
        ]
        for k in self.code.slices(self.inputs.width):
            for row in ahead:
                row.prefetch(k)
            yield k


def _weigh(
    code: Code, products: Lanes, scores: Sequence[_Score], words: Any, limits: list[Any], rate: Any
) -> tuple[Lanes, Lanes]:
    """The size of each score's step, and one over the chance that it gives the right answer.

    Scores outside `limits` take no part, nor does a negative that is the pair's own centre.
    """
    builder = code.builder
    pairs, first_slot, last_slot = (code.pack([n] * code.lanes, code.integers) for n in limits)
    pair, slot, column = (code.integers(list(field)) for field in zip(*scores, strict=True))
    centre, output = (builder.shuffle_vector(words, words, order) for order in (pair, column))
    is_centre = builder.icmp_signed("==", slot, code.integers(0))
    live = builder.or_(is_centre, builder.icmp_signed("!=", centre, output))
    for test in (("<", pair, pairs), (">=", slot, first_slot), ("<=", slot, last_slot)):
        live = builder.and_(live, builder.icmp_signed(*test))

    sign = code.spread(1.0).where(is_centre, -1.0)
    odds_against = (products.clip(LARGEST_SCORE) * (sign * -1.0)).exp().where(live)
    return sign * rate * odds_against / (odds_against + 1.0), odds_against + 1.0


def _runs(items: Sequence[Any], length: int) -> list[Sequence[Any]]:
    return [items[first : first + length] for first in range(0, len(items), length)]
