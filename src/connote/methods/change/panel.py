"""Which uses fall in each period and group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.files.columns import find_column
from connote.model.clusters import Clustering, level_codes
from connote.model.groups import group_members
from connote.model.periods import Period, Periods
from connote.model.tables import beside
from connote.model.use_table import UseTable, complete_rows

_MAX_CELLS = 200_000
# A grouping column with one of these names gains an underscore, once, for all of a trend's tables.
_OUR_COLUMNS = [
    *("period", "side", "word", "a", "b", "source", "target", "kind", "rank", "note"),
    *("estimate", "std_error", "conf_low", "conf_high", "n_uses", "n_clusters"),
    *("p_value", "statistic", "before", "after", "autocorrelation", "n_periods", "dates"),
    *("is_event", "words_before", "words_after"),
]


@dataclass(frozen=True)
class Panel:
    """Every period crossed with every group.

    Attributes:
        period: Each use's period, or -1.
        groups: One row a group.
        members: Each group's uses, in order of period.
    """

    periods: Periods
    period: np.ndarray
    groups: pd.DataFrame
    members: list[np.ndarray]

    @classmethod
    def of(
        cls,
        uses: UseTable,
        time: str | None,
        period: Period,
        dayfirst: bool | None,
        by: list[str],
        clustering: Clustering,
    ) -> "Panel":
        periods = Periods.of(_times(uses, time), period, dayfirst)
        own = periods.codes[: len(uses)]
        periods.check_several()
        rows, _ = complete_rows(
            {
                str(clustering.column): clustering.codes,
                periods.name: np.where(periods.times[: len(uses)].isna(), -1, 0),
                **{column: level_codes(uses.meta[column])[0] for column in by},
                f"period ({periods.name} lies outside the edges)": own,
            }
        )
        groups, members = group_members(uses, by, rows)
        if len(groups) * len(periods) > _MAX_CELLS:
            raise ConnoteError(
                f"{len(periods):,} periods and {len(groups):,} groups make more than "
                f"{_MAX_CELLS:,} cells. Use longer periods or fewer groups."
            )
        groups = beside(groups, pd.DataFrame(columns=_OUR_COLUMNS), keep="right").iloc[:, : len(by)]
        ordered = [group[np.argsort(own[group], kind="stable")] for group in members]
        return cls(periods, own, groups, ordered)

    def spans(
        self, names: pd.DataFrame, first: np.ndarray, stop: np.ndarray
    ) -> tuple[pd.DataFrame, list[np.ndarray]]:
        """For each named run of periods and then each group: its labels and its uses."""
        cuts = [np.searchsorted(self.period[rows], [first, stop]).T for rows in self.members]
        span, group = np.divmod(np.arange(len(names) * len(self.groups)), len(self.groups))
        members = [self.members[g][slice(*cuts[g][s])] for s, g in zip(span, group, strict=True)]
        return beside(names.iloc[span], self.groups.iloc[group]), members


def _times(uses: UseTable, time: str | None) -> pd.Series:
    """Each use's time, followed by each document's, so that periods without a use are kept."""
    whole = uses._origin is not None and uses._origin.is_complete
    if time is None:
        order = pd.Index(uses._documents["doc_id"].unique())
        place = order.get_indexer(uses.meta["doc_id"])
        if whole:
            place = np.append(place, np.arange(len(order)))
        return pd.Series(place + 1, name="document")
    column = find_column(time, uses.meta.columns)
    if whole and uses._has_documents_own([column]):
        return pd.concat([uses.meta[column], uses._documents[column]], ignore_index=True)
    return uses.meta[column]
