"""Japanese and Chinese: a library puts spaces between the words, and a kernel finds them again."""

import re
from itertools import pairwise

import numpy as np
import pyarrow as pa

from connote.errors import import_extra
from connote.runtime.jit import kernel
from connote.text.markup import clean_texts
from connote.text.mecab import spaced_japanese
from connote.text.segmenters import HAS_WORD, Located, locate_with, with_marks
from connote.text.spellings import as_list, number_spans
from connote.text.splitting import Shard, sentence_bytes, utf8_buffer

_SPACE = ord(" ")
_LINK = re.compile(rb"https?://[!-~]+")


def _spaced(language: str, texts: list[str]) -> bytes:
    """The texts in UTF-8, with white space around every word and sign."""
    if language == "japanese":
        return spaced_japanese("\n".join(texts))
    cut = import_extra("rjieba", "chinese").cut
    return " ".join(" ".join(cut(text)) for text in texts).encode()


def locate_segments(language: str, text: str) -> list[Located]:
    words = _spaced(language, [text]).decode().split()
    return locate_with(lambda _: filter(HAS_WORD, words), text)


def segment_unspaced(texts: pa.Array, language: str) -> Shard:
    """The shard's text is without its markup, and has marks around its words."""
    data, bounds = clean_texts(*utf8_buffer(texts))
    # The marks are control characters, so the text may keep none but its line ends.
    data = np.where((data < _SPACE) & ~np.isin(data, list(b"\t\n\r")), np.uint8(_SPACE), data)
    documents = [data[start:stop].tobytes() for start, stop in pairwise(bounds.tolist())]
    documents = [_LINK.sub(lambda link: b" " * len(link[0]), document) for document in documents]
    spaced = _spaced(language, [document.decode() for document in documents])
    starts, stops = _places(b"".join(documents), spaced)
    ids, spellings = number_spans(data, starts, stops)
    is_word = np.array(
        [HAS_WORD(spelling) is not None for spelling in as_list(spellings)], np.bool_
    )
    kept = is_word[ids]
    ids, starts, stops = ids[kept], starts[kept], stops[kept]
    offsets = np.searchsorted(starts, bounds)
    return Shard(
        (np.cumsum(is_word, dtype=np.int32) - 1)[ids],
        spellings.filter(is_word),
        offsets,
        np.searchsorted(stops, sentence_bytes(data, bounds), "right"),
        with_marks(data, starts, stops),
        bounds + 2 * offsets,
    )


def _places(text: bytes, spaced: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of `text` at which each piece of `spaced` starts and stops."""
    starts, stops = np.empty((2, len(spaced) // 2 + 1), np.int64)
    n = _find_pieces(np.frombuffer(text, np.uint8), np.frombuffer(spaced, np.uint8), starts, stops)
    return starts[:n], stops[:n]


@kernel(_nrt=False)
def _find_pieces(
    text: np.ndarray, spaced: np.ndarray, starts: np.ndarray, stops: np.ndarray
) -> int:
    n = at = first = 0
    for last in range(len(spaced) + 1):
        if last < len(spaced) and spaced[last] > _SPACE:
            continue
        length, matched = last - first, 0
        while matched < length and at + length <= len(text):
            if text[at + matched] == spaced[first + matched]:
                matched += 1
            else:  # the segmenter left this out
                at, matched = at + 1, 0
        if matched:
            starts[n], stops[n] = at, at + length
            n, at = n + 1, at + length
        first = last + 1
    return n
