"""Mean cosine distances between single uses, from the means of the uses at length 1.

The mean cosine over all pairs is the inner product of two such means, so no pair is ever formed.
Debiasing takes out the pairs that lie in one cluster, a use and itself among them.
"""

from connote.stats.cosines import inner_product
from connote.stats.estimates import Estimate
from connote.stats.jackknife import Jackknifed, squared_length


def mean_distance(first: Estimate, second: Estimate, debias: bool) -> Jackknifed:
    """Between a use from one group and a use from another, or from the same group."""
    cosine = (
        squared_length(first, debias) if first is second else inner_product(first, second, debias)
    )
    return cosine.with_values(1 - cosine.full, 1 - cosine.left_out)
