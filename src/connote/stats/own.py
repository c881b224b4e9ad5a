"""A word's own difference: its estimates, less their part along the whole language's."""

from collections.abc import Sequence

import numpy as np

from connote.runtime.jit import kernel
from connote.stats import ways
from connote.stats.estimates import Estimate, Scored, WeightedSum
from connote.stats.influence import FittedEstimate
from connote.stats.norms import joint_squares
from connote.stats.sums import side_by_side

# The background's clusters that lack the word add a little noise. So many stand for all of them.
_MAX_OTHER_CLUSTERS = 128
# An echo is believed up to half again what the word's share of the text would give, but never to be
# more than half of the word's difference, since the commonest words do follow the background.
_ECHO_SLACK, _MAX_ECHO = 1.5, 0.5


class Following:
    """How a word's difference b follows the background's d.

    The word's own contexts are up to `leak` of the background, so d holds up to that much of b.
    Where such an echo could be most of what they have in common, it is taken out first, or the
    word would cancel itself.

    Attributes:
        echo: The multiple of b that was taken out of d.
        rest: What is left of d.
        direction: The same with length 1, or zeros if next to nothing is left.
        slope: The multiple of `rest` that b holds.
    """

    def __init__(self, b: np.ndarray, d: np.ndarray, leak: float) -> None:
        square = float(np.vdot(b, b))
        held = float(np.vdot(b, d)) / square if square > 0 else 0.0
        most = min(_ECHO_SLACK * leak, _MAX_ECHO)
        # All of it up to `most`; past that less, and none from `_ECHO_SLACK` times as much.
        self.echo = max(min(held, (_ECHO_SLACK * most - held) / (_ECHO_SLACK - 1)), 0.0)
        self.rest = d - self.echo * b
        length = float(np.vdot(self.rest, self.rest))
        self.background_differs = length > 1e-10 * square
        self.slope = float(np.vdot(b, self.rest)) / length if self.background_differs else 0.0
        self.direction = self.rest * (length**-0.5 if self.background_differs else 0.0)


class Own(Scored):
    """One part of a word's own difference.

    Each way's rows are the total's, and then some for clusters that only the background has.
    """

    def __init__(
        self, total: FittedEstimate, value: np.ndarray, scores: np.ndarray, way_rows: list[slice]
    ) -> None:
        self.total, self.value, self.scores, self.way_rows = total, value, scores, way_rows
        self.n_replicates = total.n_replicates


def own_parts(
    totals: Sequence[FittedEstimate],
    backgrounds: Sequence[Estimate],
    leak: float,
    recode: ways.Recoding | None = None,
) -> tuple[list[Own], Following]:
    """b - slope * d for the parts end to end, with the scores P(s - slope * t); P projects d out.

    The totals have the same clusters as each other, and so do the backgrounds. `recode` leads from
    the former to the latter, if they are numbered differently.
    """
    b, d = np.array([part.value for part in totals]), np.array([part.value for part in backgrounds])
    following = Following(b, d, leak)
    their_scores = [part.scores for part in backgrounds]
    mine = totals[0].clusters if recode is None else recode(totals[0].clusters)
    my_rows, their_rows, scales, way_rows = _paired_rows(mine, totals[0].way_rows, backgrounds)

    factor, scales = 1 + following.slope * following.echo, -following.slope * scales
    scores, along = np.empty((len(b), len(scales), b.shape[1])), np.zeros(len(scales))
    for own, total, shared, direction in zip(
        scores, totals, their_scores, following.direction, strict=True
    ):
        _mix(total.scores, my_rows, factor, shared, their_rows, scales, own)
        along += own @ direction
    values = b - following.slope * following.rest
    parts = list(map(Own, totals, values, scores, [way_rows] * len(b)))
    for part, direction in zip(parts, following.direction, strict=True):
        part.squares = _project_out(part.scores, along, direction)
    return parts, following


def _paired_rows(
    mine: np.ndarray, my_ways: list[slice], backgrounds: Sequence[Estimate]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[slice]]:
    """For each row of an own part: the total's row or -1, and the background's with its scale."""
    theirs, squares = backgrounds[0].clusters, joint_squares(backgrounds)
    places, their_ways = theirs.searchsorted(mine), backgrounds[0].way_rows
    paired, way_rows = [], [slice(0, 0)]
    for own, other in zip(my_ways, [*their_ways, slice(0, 0), slice(0, 0)], strict=False):
        edges = own.start, own.stop, other.start, other.stop
        paired.append(_pair_rows(mine, theirs, places, squares, *edges, _MAX_OTHER_CLUSTERS))
        way_rows.append(slice(way_rows[-1].stop, way_rows[-1].stop + len(paired[-1][0])))
    my_rows, their_rows, scales = map(side_by_side, zip(*paired, strict=True))
    return my_rows, their_rows, scales, way_rows[1:]


@kernel()
def _pair_rows(
    mine: np.ndarray,
    theirs: np.ndarray,
    places: np.ndarray,
    squares: np.ndarray,
    my_start: int,
    my_stop: int,
    their_start: int,
    their_stop: int,
    max_others: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In one way of clustering: the word's clusters, and then an even sample of the background's
    others, which is scaled to have the whole noise of those."""
    n_mine, n_others = my_stop - my_start, their_stop - their_start
    most = n_mine + max_others + 1
    my_rows, their_rows = np.empty(most, np.int64), np.zeros(most, np.int64)
    scales, is_shared = np.zeros(most), np.zeros(their_stop, np.bool_)
    for row in range(n_mine):
        my_rows[row], place = my_start + row, places[my_start + row]
        if place < their_stop and theirs[place] == mine[my_start + row]:
            their_rows[row], scales[row], is_shared[place] = place, 1.0, True
            n_others -= 1
    step, n_rows, to_skip = 1 + n_others // (max_others + 1), n_mine, 0
    whole = sampled = 0.0
    for place in range(their_start, their_stop):
        if not is_shared[place]:
            whole += squares[place]
            if to_skip == 0:
                my_rows[n_rows], their_rows[n_rows] = -1, place
                sampled, n_rows, to_skip = sampled + squares[place], n_rows + 1, step
            to_skip -= 1
    for row in range(n_mine, n_rows):
        scales[row] = np.sqrt(whole / sampled) if sampled > 0 else 0.0
    return my_rows[:n_rows], their_rows[:n_rows], scales[:n_rows]


@kernel(fastmath={"contract"})
def _mix(
    mine: np.ndarray,
    my_rows: np.ndarray,
    factor: float,
    theirs: np.ndarray,
    their_rows: np.ndarray,
    scales: np.ndarray,
    mixed: np.ndarray,
) -> None:
    for i in range(len(mixed)):
        row, weight = max(my_rows[i], 0), factor if my_rows[i] >= 0 else 0.0
        other, scale = their_rows[i], scales[i]
        for d in range(mixed.shape[1]):
            mixed[i, d] = weight * mine[row, d] + scale * theirs[other, d]


@kernel(fastmath={"contract", "reassoc"})
def _project_out(scores: np.ndarray, along: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Take `along` times the direction from each score, and give what is left of its square."""
    squares = np.empty(len(scores))
    for i in range(len(scores)):
        square, weight = 0.0, along[i]
        for d in range(len(direction)):
            scores[i, d] -= weight * direction[d]
            square += scores[i, d] ** 2
        squares[i] = square
    return squares


def less_shared(
    targets: Sequence[Estimate], backgrounds: Sequence[Estimate], sizes: np.ndarray, leak: float
) -> tuple[list[Estimate], np.ndarray]:
    """Each group's estimate less slope * (its background - their mean), and what each lost.

    One slope is fitted over all groups, which count by their `sizes`, and is then taken as known.
    """
    shares = sizes / sizes.sum()
    my_mean, their_mean = WeightedSum(shares, targets), WeightedSum(shares, backgrounds)
    b = np.array([part.value for part in targets]) - my_mean.value
    d = np.array([part.value for part in backgrounds]) - their_mean.value
    roots = np.sqrt(shares)[:, None]
    following = Following(b * roots, d * roots, leak)
    slope, echo = following.slope, following.slope * following.echo
    owns: list[Estimate] = [
        WeightedSum([1 + echo, -echo, -slope, slope], [target, my_mean, background, their_mean])
        for target, background in zip(targets, backgrounds, strict=True)
    ]
    return owns, slope * d - echo * b
