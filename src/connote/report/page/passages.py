"""The passages behind each word that the page shows."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from connote.model.embedder import Origin
from connote.model.groups import Groups
from connote.model.uses import Uses
from connote.report.wording import level_text
from connote.stats.sums import row_dots
from connote.vectors.space import unit_rows

# These two bound the page's size, whatever the corpus.
_MAX_PASSAGES = 4_000
_SIDE_BYTES = 220
_SOURCE_BYTES = 70
_WORDS_SHOWN = 22
_SHORTLIST = 60
_ESCAPED_BYTES = {"<": 6, ">": 6, "&": 6, "'": 6, '"': 2, "\\": 2}  # in the page's JSON
_ABSOLUTE_PATH = re.compile(r"(?:[A-Za-z]:|~|file:/*)?[/\\].*[/\\]")


@dataclass(frozen=True)
class LabelledUses:
    """Some uses, such as a group's, under a heading.

    Attributes:
        shared: The shift that the group's words all have, to be left out in choosing passages.
    """

    label: str
    rows: np.ndarray
    shared: np.ndarray | None = None

    @classmethod
    def of(cls, groups: Groups, place: int, label: str) -> "LabelledUses":
        shared = None if groups.removed is None else groups.removed[place]
        return cls(label, groups.members[place], shared)


@dataclass
class PassageIndex:
    """Collects what each word opens. `data` then gives it to the page, each passage once.

    Attributes:
        columns: The metadata that says where a passage is from. No other column reaches the page.
        each: The most passages for one word under one heading.
    """

    uses: Uses
    origin: Origin
    columns: list[str]
    each: int
    _entries: list[dict[str, Any]] = field(default_factory=list)

    def link(self, words: list[str], *groups: LabelledUses) -> dict[str, int | None]:
        """For each word, the number of an entry that holds its passages from every group."""
        if not self.each or not words:
            return dict.fromkeys(words)
        numbers: dict[str, int | None] = {}
        parts = [self._best(words, group) for group in groups]
        for word, *own in zip(words, *parts, strict=True):
            numbers[word] = len(self._entries)
            self._entries.append({"word": word, "parts": own})
        return numbers

    def link_nearest(self, title: str, points: np.ndarray, *pair: LabelledUses) -> int | None:
        """The number of an entry with the uses that lie nearest to each of two groups' vectors,
        and furthest from the other's."""
        if not self.each:
            return None
        directions, parts = points / np.linalg.norm(points, axis=1, keepdims=True), []
        for group, order in zip(pair, ([0, 1], [1, 0]), strict=True):
            near, far = self._cosines(group, directions[order]).T
            top = self._top(group.rows, 2 * near - far, np.zeros(len(near), bool))
            parts.append({"label": group.label, "uses": len(near), "holding": None, "rows": top})
        self._entries.append({"word": None, "title": title, "parts": parts})
        return len(self._entries) - 1

    def data(self) -> dict[str, Any]:
        parts = [part for entry in self._entries for part in entry["parts"]]
        for each in range(self.each, -1, -1):  # fewer for each word, until they fit
            rows = sorted({row for part in parts for row in part["rows"][:each]})
            if len(rows) <= _MAX_PASSAGES or each == 1:
                break
        numbers = {row: number for number, row in enumerate(rows)}
        for part in parts:
            part["rows"] = [numbers[row] for row in part["rows"][:each]]
        return {
            "entries": self._entries,
            "passages": self._texts(rows) if rows else [],
            "window": self.origin.embedder.options.window,
            "stemmed": bool(self.origin.corpus.settings["stem"]),
        }

    def _best(self, words: list[str], group: LabelledUses) -> list[dict[str, Any]]:
        """Uses with the word in their context come first; then those whose vectors are nearest."""
        vectors, rows = self.uses._word_vectors, group.rows
        wanted = vectors.rows(words)
        cosines = self._cosines(group, unit_rows(vectors, wanted))
        is_target = np.isin(wanted, self._vector_rows(self.origin.windows[rows].start))
        is_target |= self.origin.is_whole_documents
        holds = self._in_context(rows, wanted) & ~is_target
        parts = []
        for column, scores in enumerate((cosines + 2 * holds).T):  # no cosine makes up 2
            count = None if is_target[column] else int(holds[:, column].sum())
            top = self._top(rows, scores, holds[:, column])
            parts.append({"label": group.label, "uses": len(rows), "holding": count, "rows": top})
        return parts

    def _cosines(self, group: LabelledUses, directions: np.ndarray) -> np.ndarray:
        matrix = self.uses.matrix[group.rows]
        if group.shared is not None:
            matrix = matrix - group.shared.astype(matrix.dtype)
        products = matrix @ directions.T.astype(matrix.dtype)
        return products / np.sqrt(row_dots(matrix, matrix))[:, None]

    def _top(self, rows: np.ndarray, scores: np.ndarray, comes_first: np.ndarray) -> list[int]:
        top = np.argpartition(-scores, min(_SHORTLIST, len(rows) - 1))[:_SHORTLIST]
        top = top[np.argsort(-scores[top], kind="stable")]
        repeats = np.ones(len(top), bool)  # one document should not speak for a group
        repeats[np.unique(self.origin.documents[rows[top]], return_index=True)[1]] = False
        return rows[top[np.lexsort((repeats, ~comes_first[top]))][: self.each]].tolist()

    def _in_context(self, rows: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        windows, holds = self.origin.windows[rows], np.zeros((len(rows), len(wanted)), bool)
        for step in range(self.origin.embedder.options.window):
            for first, stop in ((windows.low, windows.start), (windows.stop, windows.high)):
                inside = np.flatnonzero(first + step < stop)
                holds[inside] |= self._vector_rows(first[inside] + step)[:, None] == wanted
        return holds

    def _vector_rows(self, positions: np.ndarray) -> np.ndarray:
        ids = self.origin.corpus.ids.take(positions, mode="clip")
        return np.where(ids >= 0, self.origin.embedder.vector_rows[ids], -1)

    def _texts(self, rows: list[int]) -> list[list[str]]:
        windows = self.origin.windows[np.array(rows)]
        whole = self.origin.is_whole_documents
        stop = np.minimum(windows.stop, windows.start + 3 * _WORDS_SHOWN)
        texts = self.origin.corpus._tracer.pieces(windows.start, stop, 0 if whole else _WORDS_SHOWN)
        sources = self.uses.meta[self.columns].iloc[rows].to_dict("records")
        passages = []
        for (before, match, after), source in zip(texts, sources, strict=True):
            if whole:
                pieces = ["", "", _clipped(match.strip(), 2 * _SIDE_BYTES)]
            else:
                left, right = _space_between(before, match), _space_between(match, after)
                before = _clipped(before.strip()[::-1], _SIDE_BYTES)[::-1]
                after = _clipped(after.strip(), _SIDE_BYTES)
                pieces = [before + left, _clipped(match.strip(), 80), right + after]
            known = (
                f"{_shortened(name, _SOURCE_BYTES // 2)}: {_shortened(_source_text(value))}"
                for name, value in source.items()
                if pd.notna(value)
            )
            passages.append([*pieces, " · ".join(known)])
        return passages


def _source_text(value: Any) -> str:
    """A document's id can be its file's path, which says too much about the author's computer."""
    text = level_text(value)
    folders = _ABSOLUTE_PATH.match(text)
    return text[folders.end() :] if folders else text


def _shortened(label: str, size: int = _SOURCE_BYTES) -> str:
    """Without its middle if it is long: a title or a file's name often ends in its year."""
    if _clipped(label, size) == level_text(label):
        return level_text(label)
    return f"{_clipped(label, size // 2)} … {_clipped(label[::-1], size // 2)[::-1]}"


def _space_between(left: str, right: str) -> str:
    is_spaced = left[-1:].isspace() or right[:1].isspace()
    return " " if is_spaced and left.strip() and right.strip() else ""


def _clipped(text: str, size: int) -> str:
    """At most about `size` bytes as the page stores them, cut between words if there are spaces."""
    text = level_text(text[: 4 * size])
    ends = np.cumsum([_ESCAPED_BYTES.get(mark) or len(mark.encode()) for mark in text])
    if not text or ends[-1] <= size:
        return text
    text = text[: np.searchsorted(ends, size, "right")]
    return text.rpartition(" ")[0] if " " in text[-20:] else text
