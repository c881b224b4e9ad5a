"""Texts to numbered tokens and sentences, one shard at a time."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from connote.errors import ConnoteError
from connote.text import scanner
from connote.text.markup import Cleaned, clean_texts
from connote.text.spellings import as_list, number_spans
from connote.text.storage import offsets_of
from connote.text.word_rules import WordRules

# What a name usually follows. "etc." is not listed, since it often does end a sentence.
_TITLES = frozenset(
    """mr mrs ms messrs dr prof hon rt rev sen rep gov gen col lt sgt capt maj adm pres st mt jr
    sr sra srta dra excmo ud uds mme mlle mm sig dott vs cf abg bzw vgl ggf sog mio mrd hr fr
    ул им проф""".split()  # noqa: SIM905
)
_BEFORE_NUMBERS = frozenset(
    """no nos nr núm art arts para pp vol fig ch sec ca approx abs
    jan feb mar apr aug sept oct nov dec""".split()  # noqa: SIM905
)
_STOP_TOKENS = frozenset("." + scanner.STOPS + scanner.UNSPACED_STOPS)


@dataclass
class Shard:
    """Consecutive documents, with ids of their own: id i is `spellings[i]`, and -1 is a gap."""

    ids: np.ndarray
    spellings: pa.Array
    offsets: np.ndarray
    sentence_starts: np.ndarray
    text: np.ndarray | None = None
    text_bounds: np.ndarray | None = None


def utf8_buffer(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of an Arrow `large_string` array and each text's bounds in them, not copied."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def scan_texts(texts: pa.Array, rules: WordRules) -> Shard:
    return _Scan(*clean_texts(*utf8_buffer(texts)), rules).shard()


def scan_text(text: str, rules: WordRules) -> tuple[Shard, np.ndarray, np.ndarray]:
    """One text's shard, and the characters at which each of its words starts and stops."""
    cleaned = Cleaned(text)
    data = np.frombuffer(cleaned.text.encode(errors="replace"), np.uint8)
    scan = _Scan(data, np.array([0, len(data)]), rules)
    shard = scan.shard()
    return shard, *cleaned.as_written(*scan.places(shard.ids))


def sentence_bytes(data: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """The bytes at which sentences start, in texts whose words another splitter finds."""
    starts, stops, breaks, _ = scanner.find_chunks(data, bounds)
    ids, chunks = number_spans(data, starts, stops)
    return starts[_sentence_starts(breaks, ids, chunks)]


class _Scan:
    """The chunks of some texts, and the words of each distinct chunk."""

    def __init__(self, data: np.ndarray, bounds: np.ndarray, rules: WordRules) -> None:
        self._data = data
        self._starts, stops, self._breaks, self._offsets = scanner.find_chunks(data, bounds)
        self._ids, self._chunks = number_spans(data, self._starts, stops)
        odd = scanner.odd_chunks(*utf8_buffer(self._chunks))
        splits = list(map(rules.words, as_list(self._chunks.take(odd))))
        self._parts = [word for words in splits for word in words]
        self._n_words = np.ones(len(self._chunks), np.int32)
        self._n_words[odd] = list(map(len, splits))
        # Word ids follow the chunks' ids. Each word is a whole chunk, or the next of the parts.
        self._chunk_of_word = np.repeat(np.arange(len(self._chunks)), self._n_words)
        self._is_part = np.isin(self._chunk_of_word, odd, kind="table")

    def shard(self) -> Shard:
        parts = pa.array([spelling for spelling, _, _ in self._parts], pa.large_string())
        sources = self._chunk_of_word.copy()
        sources[self._is_part] = len(self._chunks) + np.arange(len(parts))
        spellings = pa.concat_arrays([self._chunks, parts]).take(sources)
        ids, breaks, offsets = scanner.chunks_to_words(
            self._ids, self._breaks, self._offsets, offsets_of(self._n_words)
        )
        return Shard(ids, spellings, offsets, _sentence_starts(breaks, ids, spellings))

    def places(self, word_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The characters at which the shard's words start and stop."""
        stops = np.asarray(pc.utf8_length(self._chunks))[self._chunk_of_word]
        starts = np.zeros_like(stops)
        starts[self._is_part] = [start for _, start, _ in self._parts]
        stops[self._is_part] = [stop for _, _, stop in self._parts]
        continuation_bytes = np.flatnonzero(self._data & 0xC0 == 0x80)
        chunk_starts = self._starts - np.searchsorted(continuation_bytes, self._starts)
        chunk_starts = np.repeat(chunk_starts, self._n_words[self._ids])
        return chunk_starts + starts[word_ids], chunk_starts + stops[word_ids]


def _sentence_starts(breaks: np.ndarray, ids: np.ndarray, spellings: pa.Array) -> np.ndarray:
    """The words that follow a stop, unless it is the point of an abbreviation."""
    starts = np.flatnonzero(breaks != scanner.SAME_SENTENCE)
    last_ids, which = np.unique(ids[starts - 1], return_inverse=True)
    last_words = [word.lower() for word in as_list(spellings.take(last_ids))]
    abbreviated = np.array([_is_abbreviation(word) for word in last_words], bool)[which]
    needs_number = np.array([word in _BEFORE_NUMBERS for word in last_words], bool)[which]
    next_words = as_list(spellings.take(ids[starts[needs_number]]))
    abbreviated[needs_number] = [word[0].isdigit() for word in next_words]
    return starts[(breaks[starts] == scanner.NEW_SENTENCE) | ~abbreviated]


def _is_abbreviation(word: str) -> bool:
    """Listed words, initials (U.S., z. B.) and ordinals (3. Oktober)."""
    is_initial = len(word) == 1 and word != word.upper()
    return is_initial or (len(word) <= 2 and word.isdigit()) or word in _TITLES


def number_tokens(documents: list[list[str | None]]) -> Shard:
    """Number tokens that are already split. A sentence starts after a token that is a stop."""
    try:
        tokens = pa.array(
            [token for document in documents for token in document],
            pa.large_string(),
            from_pandas=True,
        )
    except (pa.ArrowException, UnicodeError) as error:
        raise ConnoteError(f"Each token must be a string, or None for a gap ({error}).") from error
    encoded = tokens.dictionary_encode()
    ids, spellings = encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary
    is_stop = np.array([*(word in _STOP_TOKENS for word in as_list(spellings)), False])
    offsets = offsets_of([len(document) for document in documents])
    return Shard(ids, spellings, offsets, np.flatnonzero(is_stop[ids]) + 1)
