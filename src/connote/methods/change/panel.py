"""Which uses fall in each period and group."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from connote.errors import ConnoteError
from connote.files.columns import find_column
from connote.model.clusters import Clustering, level_codes
from connote.model.groups import _labelled_cells, group_members
from connote.model.language import NoBackgroundError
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
    *("size", "own", "percentile", "n_words", "own_note"),
]


@dataclass(frozen=True)
class Panel:
    """Every period crossed with every group.

    Attributes:
        period: Each use's period, or -1.
        groups: One row a group.
        members: Each group's uses, in order of period.
        columns: The metadata that holds the time, and then that of the groups.
        is_in_order: Whether the time is just the order of the corpus's documents.
    """

    periods: Periods
    period: np.ndarray
    groups: pd.DataFrame
    members: list[np.ndarray]
    columns: list[str]
    is_in_order: bool

    @classmethod
    def of(
        cls,
        uses: UseTable,
        time: str | None,
        period: Period,
        dayfirst: bool | None,
        by: list[str],
        clustering: Clustering,
        controls: list[str],
    ) -> "Panel":
        periods = Periods.of(_times(uses, time), period, dayfirst)
        own = periods.codes[: len(uses)]
        periods.check_several()
        rows, _ = complete_rows(
            {
                str(clustering.column): clustering.codes,
                periods.name: np.where(periods.times[: len(uses)].isna(), -1, 0),
                **{column: level_codes(uses.meta[column])[0] for column in [*by, *controls]},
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
        column = "doc_id" if time is None else find_column(time, uses.meta.columns)
        return cls(periods, own, groups, ordered, [column, *by], time is None)

    def keeping(self, is_kept: np.ndarray) -> "Panel":
        return replace(self, members=[rows[is_kept[rows]] for rows in self.members])

    def use_cells(self) -> np.ndarray:
        """Each use's period times the number of groups, plus its group; or -1."""
        cells = np.full(len(self.period), -1)
        for group, rows in enumerate(self.members):
            cells[rows] = self.period[rows] * len(self.groups) + group
        return cells

    def document_cells(self, meta: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Likewise for documents, and a grid of periods by groups with the cell of each.

        Groups that differ only in what describes single uses share their cells.
        """
        time, *by = self.columns
        if time not in meta:
            raise NoBackgroundError(f"{time} describes single uses, and not their documents")
        places = pd.Series(meta.index + 1) if self.is_in_order else meta[time]
        period = self.periods.codes_of(places)
        key, keys = _labelled_cells(self.groups.set_axis(by, axis=1), meta.filter(by))
        distinct, line = np.unique(np.concatenate(keys), return_inverse=True)
        cell = period * len(distinct) + distinct.searchsorted(key)
        grid = np.arange(len(self.periods))[:, None] * len(distinct) + line
        return np.where((period >= 0) & (key >= 0), cell, -1), grid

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
