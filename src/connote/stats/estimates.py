"""An estimated vector with its noise, cluster by cluster, and sums of such estimates."""

from collections.abc import Sequence

import numpy as np

from connote.runtime.parallel import lazy
from connote.stats import ways
from connote.stats.sums import add_to_groups, row_dots


class Scored:
    """What sizes and tests need of an estimate.

    Attributes:
        value: The estimated vector.
        scores: One vector a cluster; the sum of their outer products estimates the variance V.
        squares: Each score's squared length.
        way_rows: The rows of `scores` for each way of clustering; see `ways`.
        rests_on_one_cluster: Whether some cluster is the only source of part of the estimate, so
            that its noise is unknown.
        n_replicates: The value is so many encoders' values end to end, each over the root of that.
    """

    value: np.ndarray
    scores: np.ndarray
    squares: np.ndarray
    way_rows: list[slice]
    rests_on_one_cluster: bool = False
    n_replicates: int = 1

    @property
    def is_two_way(self) -> bool:
        return len(self.way_rows) > 1

    @lazy
    def way_noises(self) -> np.ndarray:
        """tr V under each way of clustering."""
        return np.add.reduceat(self.squares, [rows.start for rows in self.way_rows])

    @property
    def noise(self) -> float:
        """tr V: how much noise adds to the squared length."""
        if self.rests_on_one_cluster:
            return np.nan
        return float(ways.unbiased_variance(self.way_noises))


class Estimate(Scored):
    """An estimate that is linear in the outcomes, so that the jackknife serves it too.

    Each of its arrays is worked out by `_array` when it is first needed.

    Attributes:
        clusters: The sorted code of each row of its arrays.
        variances: Each cluster's part of the variance, were units equally noisy and independent.
        shifts: What the value loses when each cluster is deleted.
        gains: What the sum of `variances` gains then.
    """

    variances: np.ndarray
    shifts: np.ndarray
    gains: np.ndarray

    def __init__(self, value: np.ndarray, clusters: np.ndarray, n_replicates: int) -> None:
        self.value, self.clusters, self.n_replicates = value, clusters, n_replicates
        self.way_rows = ways.way_rows(clusters)

    @lazy
    def shift_squares(self) -> np.ndarray:
        return row_dots(self.shifts, self.shifts)

    def _array(self, name: str) -> np.ndarray:
        raise NotImplementedError

    def __getattr__(self, name: str) -> np.ndarray:
        if name == "squares":  # most readings need only these, so they do not keep the scores
            scores = self.scores if "scores" in vars(self) else self._array("scores")
            return vars(self).setdefault(name, row_dots(scores, scores))
        if name not in ("scores", "variances", "shifts", "gains"):
            raise AttributeError(name)
        return vars(self).setdefault(name, self._array(name))


class Recoded(Estimate):
    """The same estimate, with its clusters numbered as another table numbers them."""

    def __init__(self, estimate: Estimate, recode: ways.Recoding) -> None:
        codes = recode(estimate.clusters)
        self._estimate, self._order = estimate, np.argsort(codes)
        super().__init__(estimate.value, codes[self._order], estimate.n_replicates)
        self.rests_on_one_cluster = estimate.rests_on_one_cluster

    def _array(self, name: str) -> np.ndarray:
        return getattr(self._estimate, name)[self._order]


class WeightedSum(Estimate):
    """A sum of estimates from different fits, whose clusters may be shared.

    The first is the main one: it alone can make the sum rest on one cluster.
    """

    def __init__(self, weights: Sequence[float] | np.ndarray, parts: Sequence[Estimate]) -> None:
        self._weights, self._parts = np.asarray(weights), parts
        value = self._weights @ np.array([part.value for part in parts])
        clusters = ways.union([part.clusters for part in parts])
        super().__init__(value, clusters, parts[0].n_replicates)
        self.rests_on_one_cluster = parts[0].rests_on_one_cluster

    def _array(self, name: str) -> np.ndarray:
        weights = self._weights
        if name in ("variances", "gains"):
            # The parts' units are not equally noisy. Each counts by its noise, beside the first's.
            noise = np.array([part.squares.sum() / part.variances.sum() for part in self._parts])
            weights = weights**2 * (noise / noise[0] if noise[0] > 0 else 1)
        total = np.zeros((len(self.clusters), *getattr(self._parts[0], name).shape[1:]))
        for weight, part in zip(weights, self._parts, strict=True):
            places, own = self.clusters.searchsorted(part.clusters), getattr(part, name)
            own, sums = own.reshape(len(own), -1), total.reshape(len(total), -1)
            add_to_groups(np.full(len(own), weight, float), own, places, sums)
        return total
