"""Passages as word pieces, and those in batches of like length."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from connote.encode.transformer.network import Batch
from connote.encode.transformer.passages import Passage

_PIECES_A_BATCH = 1_024


class Row(NamedTuple):
    """What the model reads at once. The vector of `uses[i]` pools `ids[first[i]:stop[i]]`."""

    ids: list[int]
    uses: np.ndarray
    first: np.ndarray
    stop: np.ndarray


class Splitter:
    """A model's tokenizer. With `markers`, a use is marked and its whole passage is pooled."""

    def __init__(self, tokenizer: Any, max_pieces: int, markers: tuple[str, str] | None) -> None:
        self._tokenizer = tokenizer
        probe = tokenizer("a", return_special_tokens_mask=True)
        ids, own = probe["input_ids"], np.flatnonzero(np.equal(probe["special_tokens_mask"], 0))
        self._opening, self._closing = ids[: own[0]], ids[own[-1] + 1 :]
        self._room = max_pieces - len(self._opening) - len(self._closing)
        self._markers = markers and tokenizer(list(markers), add_special_tokens=False)["input_ids"]

    def rows(self, passages: list[Passage]) -> Iterator[Row]:
        """A use is left out if it has no pieces, or more than the model can read."""
        return self._marked(passages) if self._markers else self._in_place(passages)

    def batches(self, rows: list[Row]) -> Iterator[tuple[np.ndarray, Batch]]:
        """Each batch, after the numbers of its uses. The longest come first, to fail early."""
        rows, done = sorted(rows, key=lambda row: -len(row.ids)), 0
        while done < len(rows):
            width = len(rows[done].ids)
            taken = rows[done : done + max(1, _PIECES_A_BATCH // width)]
            done += len(taken)
            ids = np.full((len(taken), width), self._tokenizer.pad_token_id or 0, np.int64)
            for number, row in enumerate(taken):
                ids[number, : len(row.ids)] = row.ids
            uses = np.concatenate([row.uses for row in taken])
            shifts = np.repeat(np.arange(len(taken)) * width, [len(row.uses) for row in taken])
            first = np.concatenate([row.first for row in taken]) + shifts
            stop = np.concatenate([row.stop for row in taken]) + shifts
            yield uses, Batch(ids, np.array([len(row.ids) for row in taken]), first, stop)

    def unknown_share(self, texts: list[str]) -> float:
        """How many of these texts' pieces the model has no symbol for."""
        ids = [piece for own in self._split(texts)["input_ids"] for piece in own]
        return ids.count(self._tokenizer.unk_token_id) / max(len(ids), 1)

    def _split(self, texts: list[str]) -> Any:
        return self._tokenizer(
            texts,
            add_special_tokens=False,
            split_special_tokens=True,  # "[SEP]" in a document is text
            return_offsets_mapping=True,
            verbose=False,
        )

    def _in_place(self, passages: list[Passage]) -> Iterator[Row]:
        split = self._split([passage.text for passage in passages])
        for passage, ids, offsets in zip(
            passages, split["input_ids"], split["offset_mapping"], strict=True
        ):
            starts, stops = np.array(offsets, np.int64).reshape(-1, 2).T
            first = stops.searchsorted(passage.starts, "right")
            stop = starts.searchsorted(passage.stops, "left")
            usable = (passage.starts < passage.stops) & (first < stop)
            usable &= stop - first <= self._room
            uses, first, stop = passage.rows[usable], first[usable], stop[usable]
            if len(ids) > self._room:
                for use, begin, end in zip(uses[:, None], first, stop, strict=True):
                    yield self._cropped(ids, use, begin, end)
            elif len(uses):
                shift = len(self._opening)
                yield Row(self._opening + ids + self._closing, uses, first + shift, stop + shift)

    def _marked(self, passages: list[Passage]) -> Iterator[Row]:
        assert self._markers
        opening, closing = self._markers
        for text, uses, starts, stops in passages:
            for use, start, stop in zip(uses[:, None], starts, stops, strict=True):
                split = self._split([text[:start], text[start:stop], text[stop:]])
                before, own, after = split["input_ids"]
                marked = opening + own + closing
                if own and len(marked) <= self._room:
                    end = len(before) + len(marked)
                    row = self._cropped(before + marked + after, use, len(before), end)
                    yield row._replace(first=np.array([0]), stop=np.array([len(row.ids)]))

    def _cropped(self, ids: list[int], use: np.ndarray, first: int, stop: int) -> Row:
        """As many pieces as the model can read, with `ids[first:stop]` in their middle."""
        low = max(0, min(first - (self._room - (stop - first)) // 2, len(ids) - self._room))
        kept = self._opening + ids[low : low + self._room] + self._closing
        shift = len(self._opening) - low
        return Row(kept, use, np.array([first + shift]), np.array([stop + shift]))
