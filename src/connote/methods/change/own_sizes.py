"""How much of a break or an event is the word's own, and its place among reference words."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from connote.methods.change.cells import Cells
from connote.methods.change.period_means import PeriodMeans
from connote.model import reference
from connote.model.embedder import UnitMeans
from connote.model.groups import Groups
from connote.model.language import NoBackgroundError, window_share
from connote.model.word_fits import for_each_word
from connote.stats.breaks import MIN_PERIODS, best_split, period_sizes, period_weights, varies
from connote.stats.steps import own_series, squared_length, step_size

COLUMNS = ["size", "own", "percentile", "n_words", "own_note"]
_MAX_KEPT_NUMBERS = 50_000_000
_TOO_MANY_CELLS = "there are too many periods and groups to trace reference words through"


class Move(NamedTuple):
    """What to measure in one line of a trend.

    Attributes:
        sides: For each period, -1 if it is before, 1 if after, and 0 if neither.
        is_searched: Whether the date was chosen as the best in those periods. Each reference word
            then has its own best date among them.
        is_of_own: Whether it was the own series that was tested, and not the total.
    """

    line: int
    sides: np.ndarray
    is_searched: bool
    is_of_own: bool


class _Word(NamedTuple):
    """A word's total and own vectors in those of the trend's `cells` that it has.

    `counts` holds its numbers of clusters and of uses in each.
    """

    cells: np.ndarray
    counts: np.ndarray
    totals: np.ndarray
    owns: np.ndarray


class _Question(NamedTuple):
    """`background` has a row for each of the trend's cells, and `grid` the documents' cell."""

    cells: Cells
    grid: np.ndarray
    background: np.ndarray
    n_tokens: int
    window: int


class OwnSizes:
    """Reference words are traced on first use, and kept for later tests."""

    def __init__(self, means: PeriodMeans) -> None:
        self._means, self._width = means, len(means.panel.groups)

    def measure(self, move: Move, ranked: bool) -> dict[str, Any]:
        """The move's `COLUMNS`. Those that cannot be had are left out."""
        groups = self._means.totals
        word, known = _of_groups(groups), move._replace(is_searched=False)
        found: dict[str, Any] = {"size": self._sizes(word, known)[0], "n_words": 0}
        try:
            leak = self._means.surroundings.language.leak(len(groups.uses))
            background = self._question.background
            found["own"], share = self._sizes(_with_own(*word[:3], background, leak), known)
            if ranked and self._means.sampled is not groups:
                # Like a reference word, on its uses and at the date that suits them best.
                few = _of_groups(self._means.sampled)
                share = self._sizes(_with_own(*few[:3], background, leak), move)[1]
            if not ranked or np.isnan(share):
                return found | {"own_note": "" if not ranked else "too little text to measure it"}
            others = np.array([self._sizes(each, move)[1] for each in self._reference_words])
        except NoBackgroundError as error:
            return found | {"own_note": error.reason}
        found["percentile"], found["n_words"] = reference.percentile(share, others)
        return found | {"own_note": reference.TOO_FEW_WORDS * bool(np.isnan(found["percentile"]))}

    def _sizes(self, word: _Word, move: Move) -> tuple[float, float]:
        """The word's own move, and that as a share of its squared length."""
        rows = np.flatnonzero(word.cells % self._width == move.line)
        totals, owns = word.totals[rows].astype(float), word.owns[rows].astype(float)
        tested, sides = (
            owns if move.is_of_own else totals,
            move.sides[word.cells[rows] // self._width],
        )
        if len(rows) < MIN_PERIODS or not varies(tested):
            return np.nan, np.nan
        weights = period_weights(tested, period_sizes(*word.counts[rows].T))
        if move.is_searched:
            if len(stretch := np.flatnonzero(sides)) < MIN_PERIODS // 2:
                return np.nan, np.nan
            position = best_split(tested[stretch], weights[stretch])[0]
            sides[stretch] = np.where(np.arange(len(stretch)) < position, -1, 1)
        own, length = step_size(owns, weights, sides), squared_length(totals, weights, sides)
        return own, own / length if length > 0 else np.nan

    @cached_property
    def _question(self) -> _Question:
        around = self._means.surroundings
        grid, window = around.grid.ravel(), around.language.embedder.options.window
        cells, _, values = _in_cells(around.means, around.cells, grid)
        background = np.full((len(grid), values.shape[1]), np.nan)
        background[cells] = values
        return _Question(around.cells, grid, background, around.language.n_tokens, window)

    @cached_property
    def _reference_words(self) -> list[_Word]:
        uses, around = self._means.uses, self._means.surroundings
        assert uses._origin is not None
        words = reference.reference_words(around.language, uses._origin, len(uses))
        if len(words) * min(around.grid.size, len(uses)) * uses.matrix.shape[1] > _MAX_KEPT_NUMBERS:
            raise NoBackgroundError(_TOO_MANY_CELLS)
        embedder, units = around.language.embedder, around.unit_of_document
        if len(words) < reference.MIN_WORDS:
            return []
        found = for_each_word(
            _traced, self._question, embedder, words, units, label="Reference words"
        )
        return [word for word in found if word is not None]


def _of_groups(groups: Groups) -> _Word:
    counts = groups.counts[["n_clusters", "n_uses"]].to_numpy(float)
    cells = np.flatnonzero(counts[:, 0])
    return _Word(cells, counts[cells], groups.matrix[cells], groups.matrix[cells])


def _traced(_: int, word: UnitMeans, question: _Question) -> _Word | None:
    if len(word.units) < MIN_PERIODS:
        return None
    leak = window_share(word.sizes.sum() / question.n_tokens, question.window)
    found = _with_own(*_in_cells(word, question.cells, question.grid), question.background, leak)
    return found._replace(totals=found.totals.astype("float32"), owns=found.owns.astype("float32"))


def _in_cells(
    word: UnitMeans, cells: Cells, grid: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Those of the trend's cells that a word has, with its counts and its vector in each."""
    cells = cells.take(word.units)
    (present, counts), values = cells.counts(word.sizes), cells.values(word.means, word.sizes)
    found = np.flatnonzero(np.isin(grid, present))
    rows = present.searchsorted(grid[found])
    return found, counts[rows], values[rows]


def _with_own(
    cells: np.ndarray, counts: np.ndarray, totals: np.ndarray, background: np.ndarray, leak: float
) -> _Word:
    known = np.isfinite(totals[:, 0] + background[cells, 0])
    cells, counts, totals = cells[known], counts[known], totals[known]
    owns = own_series(totals, background[cells], counts[:, 0], leak) if len(cells) else totals
    return _Word(cells, counts, totals, owns)
