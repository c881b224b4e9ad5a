"""A word's own difference: its estimates, less their part along the whole language's."""

from collections.abc import Sequence

import numpy as np

from connote.runtime.jit import kernel
from connote.stats import ways
from connote.stats.estimates import Estimate, Scored, WeightedSum
from connote.stats.norms import joint_squares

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
        slope: The multiple of `rest` that b holds.
    """

    def __init__(self, b: np.ndarray, d: np.ndarray, leak: float) -> None:
        square = np.vdot(b, b)
        held = np.vdot(b, d) / square if square > 0 else 0.0
        most = min(_ECHO_SLACK * leak, _MAX_ECHO)
        self.echo = float(np.interp(held, [0, most, _ECHO_SLACK * most], [0, most, 0]))
        self.rest = d - self.echo * b
        length = np.vdot(self.rest, self.rest)
        self.background_differs = bool(length > 1e-10 * square)
        self.slope = float(np.vdot(b, self.rest) / length) if self.background_differs else 0.0


class Own(Scored):
    """One part of a word's own difference."""

    def __init__(
        self, value: np.ndarray, codes: np.ndarray, scores: np.ndarray, target: Scored
    ) -> None:
        self.value, self.clusters, self.scores = value, codes, scores
        self.n_replicates = target.n_replicates
        places = codes.searchsorted(target.clusters)
        self.variances = np.zeros(len(codes))
        self.overlap = np.zeros((len(codes), target.overlap.shape[1]))
        self.variances[places], self.overlap[places] = target.variances, target.overlap


def own_parts(
    targets: Sequence[Scored], backgrounds: Sequence[Scored], leak: float
) -> tuple[list[Own], Following]:
    """b - slope * d for the parts end to end, with the scores P(s - slope * t); P projects d out.

    The targets have the same clusters as each other, and so do the backgrounds.
    """
    b, d = (np.array([part.value for part in parts]) for parts in (targets, backgrounds))
    following = Following(b, d, leak)
    mine, theirs = targets[0].clusters, backgrounds[0].clusters
    rows, scales, is_shared = _background_rows(mine, theirs, joint_squares(backgrounds))
    codes = np.sort(np.concatenate([mine, theirs[rows[~is_shared]]]), kind="stable")
    my_places, their_places = codes.searchsorted(mine), codes.searchsorted(theirs[rows])

    scores = np.zeros((len(b), len(codes), b.shape[1]))
    my_rows, my_factors = (
        np.arange(len(mine)),
        np.full(len(mine), 1 + following.slope * following.echo),
    )
    for own, target, background in zip(scores, targets, backgrounds, strict=True):
        _add_rows(own, my_places, my_factors, target.scores, my_rows)
        _add_rows(own, their_places, -following.slope * scales, background.scores, rows)
    if following.background_differs:
        _project_out(scores, following.rest / np.linalg.norm(following.rest))
    values = b - following.slope * following.rest
    return list(map(Own, values, [codes] * len(b), scores, targets)), following


@kernel(fastmath={"contract"})
def _add_rows(
    total: np.ndarray, places: np.ndarray, factors: np.ndarray, matrix: np.ndarray, rows: np.ndarray
) -> None:
    for i in range(len(rows)):
        into, row, factor = total[places[i]], matrix[rows[i]], factors[i]
        for d in range(len(row)):
            into[d] += factor * row[d]


@kernel(fastmath={"contract", "reassoc"})
def _project_out(scores: np.ndarray, direction: np.ndarray) -> None:
    """From each cluster's scores for all parts, end to end."""
    n_parts, n_clusters, dim = scores.shape
    for g in range(n_clusters):
        along = 0.0
        for part in range(n_parts):
            for d in range(dim):
                along += scores[part, g, d] * direction[part, d]
        for part in range(n_parts):
            for d in range(dim):
                scores[part, g, d] -= along * direction[part, d]


def _background_rows(
    mine: np.ndarray, theirs: np.ndarray, squares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The background's rows for the word's clusters and an even sample of the others, with the
    factors that give that sample the others' whole noise, and which are the word's."""
    is_shared = np.zeros(len(theirs), bool)
    places = np.minimum(theirs.searchsorted(mine), len(theirs) - 1)
    is_shared[places[theirs[places] == mine]] = True
    scales = np.zeros(len(theirs))
    for rows in ways.way_rows(theirs)[: len(ways.way_rows(mine))]:
        others = rows.start + np.flatnonzero(~is_shared[rows])
        sample = others[:: 1 + len(others) // (_MAX_OTHER_CLUSTERS + 1)]
        sampled = squares[sample].sum()
        scales[sample] = np.sqrt(squares[others].sum() / sampled) if sampled > 0 else 0
    scales[is_shared] = 1
    kept = np.flatnonzero(scales)
    return kept, scales[kept], is_shared[kept]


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
