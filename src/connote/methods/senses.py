"""Senses: clusters among the single uses of a word."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count
from connote.model.clusters import Cluster
from connote.model.uses import Uses, check_uses

_MAX_FITTED = 50_000


@dataclass(frozen=True)
class Senses:
    """Uses sorted into senses, numbered from 1 by falling size.

    Attributes:
        uses: The uses, with their `sense` in the metadata.
    """

    uses: Uses
    k: int

    def neighbors(self, n: int = 10, **options: Any) -> pd.DataFrame:
        """Each sense's `n` nearest words; `options` are those of `Meanings.neighbors`."""
        return self.uses.by("sense").neighbors(n, **options)

    def passages(self, n: int = 5, **options: Any) -> pd.DataFrame:
        """The `n` uses nearest to each sense; `options` are those of `Meanings.passages`."""
        return self.uses.by("sense", cluster=False).passages(n, **options)

    def shares(
        self, *columns: str, cluster: Cluster = None, conf_level: float = 0.95
    ) -> pd.DataFrame:
        """Each sense's share of each group's uses, averaged over the group's clusters.

        Args:
            *columns: Those whose combinations make the groups.
            cluster: The column that groups dependent documents, if not the uses' own.
            conf_level: The level of the intervals.

        Returns:
            The groups, `sense`, `estimate`, its error and interval, `n_uses` and `n_clusters`.
        """
        senses, uses = np.arange(1, self.k + 1), self.uses
        indicators = (uses.meta["sense"].to_numpy()[:, None] == senses).astype(float)
        as_uses = Uses(indicators, uses.meta, None, uses.cluster, {}, uses._origin)
        groups = as_uses.by(*columns, cluster=cluster)
        return groups._products({"sense": senses}, None, conf_level, (0, 1)).frame()

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in np.bincount(self.uses.meta["sense"])[1:])
        return f"<Senses: {self.k} senses, of {sizes} uses>"


def find_senses(uses: Uses, k: int = 2, *, starts: int = 10, seed: int = 0) -> Senses:
    """Split uses into senses by k-means on their directions.

    Args:
        uses: From `alc.embed(corpus, target)`.
        k: The number of senses, from 2 to 100.
        starts: Keep the best of this many runs.
        seed: Fixes their starts.

    Example:
        >>> cn.find_senses(alc.embed(corpus, "interest"), k=2).neighbors(5)
    """
    from sklearn.cluster import KMeans

    check_uses(uses)
    check_count("k", k, minimum=2, maximum=100)
    check_count("starts", starts, maximum=10_000)
    check_count("seed", seed, minimum=0, maximum=2**32 - 1)
    if "sense" in uses.meta:
        raise ConnoteError("The metadata already has a column 'sense'. Rename it first.")
    directions = uses.matrix / np.linalg.norm(uses.matrix, axis=1, keepdims=True)
    sample = directions[np.random.default_rng(seed).permutation(len(uses))[:_MAX_FITTED]]
    if (distinct := len(np.unique(sample @ sample[0].astype(float)))) < k:
        raise ConnoteError(
            f"{k} senses need {k} different uses, but there are {distinct}. Lower k."
        )
    labels = KMeans(k, n_init=starts, random_state=seed).fit(sample).predict(directions)
    by_size = np.argsort(-np.bincount(labels, minlength=k), kind="stable")
    return Senses(uses.assign(sense=np.argsort(by_size)[labels] + 1), k)
