"""A corpus's parts from tables of texts or from lists of tokens, a shard at a time."""

import re
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from connote.errors import ConnoteError, check_type, listing, warn
from connote.files.columns import find_column
from connote.files.rows import Batch, ReadOptions
from connote.files.tables import as_frame, stack_batches
from connote.runtime.parallel import run_jobs
from connote.runtime.progress import progress
from connote.text.metadata import Cluster, resolve_cluster, with_doc_ids
from connote.text.saving import Parts
from connote.text.segmenters import segment_texts
from connote.text.spellings import Spellings, as_list
from connote.text.splitting import Shard, number_tokens, scan_texts, utf8_buffer
from connote.text.storage import Spool, Texts, batches, offsets_of
from connote.text.tokenizer import AS_GIVEN, BUILT_IN, SEGMENTERS, Tokenizer
from connote.text.tokens import GAP, Tokens, TokenWriter, count_words
from connote.text.unspaced import segment_unspaced

SHARD_BYTES = 4 << 20
_SLOW_SHARD_BYTES = 128 << 10  # so that even a small corpus keeps every core's segmenter busy
_SHARD_TOKENS = 1 << 20
_HAN_OR_HIRAGANA = "\u3041-\u309f\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"


def from_tables(
    tables: Iterable[Batch],
    options: ReadOptions,
    tokenizer: Tokenizer,
    expected_cluster: Cluster,
    *,
    threads: int | None,
    client: Any,
) -> Parts:
    """Tokenise the column `options.wanted` as its rows arrive.

    `expected_cluster` is looked for in the first rows, so that a misspelling fails before the work.
    """
    column = _TextColumn(tables, options, expected_cluster)
    shard_bytes = _SLOW_SHARD_BYTES if tokenizer.tokenizer in SEGMENTERS else SHARD_BYTES
    tokens, words, texts = _tokenize(column.shards(shard_bytes), tokenizer, threads, client)
    if len(tokens.offsets) == 1:
        raise ConnoteError(f"Found no text in {options.wanted!r}, so there is no corpus to make.")
    if not words:
        raise ConnoteError(
            f"No words are left in the column {options.wanted!r}. Check that it holds the texts, "
            "and that stopwords, min_length and min_count do not remove everything."
        )
    meta, n_dropped = column.metadata()
    counts = count_words(tokens.ids, len(words))
    return Parts(*tokens, words, counts, meta, tokenizer, texts=texts, n_dropped=n_dropped)


def from_token_lists(lists: Iterable[Any], meta: Any) -> Parts:
    check_type("lists", lists, Iterable, "Give one list of tokens for each document.")
    tokens, words = _number_lists(lists)
    n_documents = len(tokens.offsets) - 1
    table = pd.DataFrame(index=range(n_documents)) if meta is None else as_frame(meta)
    if len(table) != n_documents:
        raise ConnoteError(
            f"There are {n_documents:,} documents, but meta has {len(table):,} rows."
        )
    if not words:
        raise ConnoteError("These lists hold no words, so there is no corpus to make.")
    counts = count_words(tokens.ids, len(words))
    return Parts(*tokens, words, counts, with_doc_ids(table), AS_GIVEN)


class _WordNumbering:
    """Numbers words in order of first appearance, so ids do not depend on how work was shared."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._spellings, self._word_ids = Spellings(1 << 15), array("i")
        self.index: dict[str, int] = {}

    def tokens_of(self, shard: Shard) -> Tokens:
        """A shard's tokens under the shared ids. Each spelling is normalised only once."""
        n_known, (data, bounds) = len(self._spellings), utf8_buffer(shard.spellings)
        spelling_ids = self._spellings.number(data, bounds[:-1], bounds[1:])
        words, index = self._tokenizer.words(as_list(self._spellings.array(n_known))), self.index
        self._word_ids.extend(
            [GAP if word is None else index.setdefault(word, len(index)) for word in words]
        )
        ids = np.frombuffer(self._word_ids, np.intc)[spelling_ids]
        return Tokens(shard.ids, shard.offsets, shard.sentence_starts).renumber(ids)


class _TextColumn:
    """The texts of a stream of rows. What else the rows hold is set aside as they pass."""

    def __init__(self, tables: Iterable[Batch], options: ReadOptions, cluster: Cluster) -> None:
        self._tables, self._options, self._cluster = tables, options, cluster
        self._others: list[Batch] = []
        self._has_text: list[np.ndarray] = []

    def shards(self, n_bytes: int) -> Iterator[pa.Array]:
        for batch in self._tables:
            column = find_column(self._options.wanted, batch.table.columns)
            others = batch.table.drop(columns=column)
            if not self._others:  # doc_id is added later if the table lacks it
                resolve_cluster(self._cluster, others.iloc[:0].assign(doc_id=0))
            texts = _as_texts(batch.table[column])
            blank = pc.or_(pc.equal(texts, ""), pc.utf8_is_space(texts))
            if batch.bare_na:
                blank = pc.or_(blank, pc.equal(texts, "NA"))
            has_text = ~np.asarray(blank.fill_null(True))
            self._has_text.append(has_text)
            # Types are judged without the textless rows, such as a "Total" below the table.
            self._others.append(replace(batch, table=others[has_text]))
            if not has_text.all():
                texts = texts.filter(has_text)
            offsets = offsets_of(np.asarray(pc.binary_length(texts)))
            for first, last in batches(offsets, n_bytes):
                # A copy, since a slice would take its whole parent to a Dask worker.
                yield pa.concat_arrays(texts[first:last].chunks)

    def metadata(self) -> tuple[pd.DataFrame, int]:
        """The other columns of the rows that had text, and the number of rows that had none."""
        has_text = np.concatenate(self._has_text)
        dropped = np.flatnonzero(~has_text) + 1
        if len(dropped):
            warn(
                f"Dropped {len(dropped):,} of {len(has_text):,} documents whose text is empty or "
                f"missing (counting from 1, number {listing(dropped, 5)})."
            )
        meta = stack_batches(self._others, self._options)
        self._others.clear()
        pa.default_memory_pool().release_unused()
        meta = with_doc_ids(meta, np.flatnonzero(has_text) + 1)
        pa.default_memory_pool().release_unused()
        return meta, len(dropped)


def _as_texts(column: pd.Series) -> pa.ChunkedArray:
    if column.dtype.kind != "O" and column.notna().any():
        raise ConnoteError(
            f"The column {column.name!r} holds {column.dtype} values, not text. "
            "Name the column of texts with text=."
        )
    try:
        if not isinstance(column.dtype, pd.StringDtype):
            column = column.astype(object).map(_as_text, na_action="ignore").astype(object)
        texts = pa.array(column, pa.large_string(), from_pandas=True)
    except (pa.ArrowException, UnicodeError) as error:
        raise ConnoteError(f"The column {column.name!r} holds broken text: {error}") from error
    return texts if isinstance(texts, pa.ChunkedArray) else pa.chunked_array([texts])


def _as_text(cell: object) -> str:
    if isinstance(cell, list | tuple | np.ndarray | dict):
        raise ConnoteError(
            "The text column holds lists, not strings. For lists of tokens, use Corpus.from_tokens."
        )
    return cell.decode() if isinstance(cell, bytes) else str(cell)


def _split(texts: pa.Array, tokenizer: Tokenizer) -> Shard:
    if tokenizer.tokenizer in SEGMENTERS:
        return segment_unspaced(texts, tokenizer.tokenizer)
    locate = tokenizer.locator
    if locate is None:
        return scan_texts(texts, tokenizer.word_rules)
    return segment_texts(texts, locate)


def _tokenize(
    shards: Iterable[pa.Array], tokenizer: Tokenizer, threads: int | None, client: Any
) -> tuple[Tokens, list[str], Texts]:
    numbering, writer = _WordNumbering(tokenizer), TokenWriter()
    data, lengths = Spool(np.uint8), Spool(np.int64)
    under_way: deque[pa.Array] = deque()

    def jobs() -> Iterator[pa.Array]:
        for texts in shards:
            under_way.append(texts)
            yield texts

    with progress(label="Tokenising", unit="words") as bar:
        for shard in run_jobs(_split, jobs(), tokenizer, threads=threads, client=client):
            text, bounds = utf8_buffer(under_way.popleft())
            data.append(text if shard.text is None else shard.text)
            lengths.append(np.diff(bounds if shard.text_bounds is None else shard.text_bounds))
            part = numbering.tokens_of(shard)
            writer.append(part if tokenizer.gaps else _close_gaps(part))
            bar.update(len(shard.ids))
    tokens, words = writer.finish(), list(numbering.index)
    if tokenizer.tokenizer == BUILT_IN:
        _check_spaces(tokens, words)
    if tokenizer.min_count > 1:
        tokens, words = _without_rare_words(tokens, words, tokenizer)
    return tokens, words, Texts.end_to_end(data.finish(), offsets_of(lengths.finish()))


def _close_gaps(part: Tokens) -> Tokens:
    return part.keep(part.ids != GAP) if part.ids.min(initial=0) == GAP else part


def _without_rare_words(
    tokens: Tokens, words: list[str], tokenizer: Tokenizer
) -> tuple[Tokens, list[str]]:
    common = count_words(tokens.ids, len(words)) >= tokenizer.min_count
    new_ids = np.where(common, np.cumsum(common) - 1, GAP)

    def remove(part: Tokens) -> Tokens:
        return part.renumber(new_ids) if tokenizer.gaps else _close_gaps(part.renumber(new_ids))

    return tokens.rewrite(remove), [words[i] for i in np.flatnonzero(common)]


def _check_spaces(tokens: Tokens, words: list[str]) -> None:
    """Refuse text in which whole clauses came out as words. Text already segmented passes."""
    unspaced = re.compile(f"[{_HAN_OR_HIRAGANA}{_SOUTHEAST_ASIAN}]")
    if not unspaced.search("".join(filterfalse(str.isascii, words))):
        return
    foreign = [i for i, word in enumerate(words) if not word.isascii() and unspaced.search(word)]
    clause = re.compile(f"(?:[{_HAN_OR_HIRAGANA}][\u30a0-\u30ff]*){{5}}|[{_SOUTHEAST_ASIAN}]{{15}}")
    clauses = [i for i in foreign if clause.search(words[i])]
    if not clauses:
        return
    letters = count_words(tokens.ids, len(words)) * np.fromiter(map(len, words), np.int64)
    longest = max((words[i] for i in clauses), key=len)
    message = (
        f"has no spaces between words, so {listing([longest])} would be one word. Add "
        'tokenizer="japanese" or tokenizer="chinese", or give your own segmenter as tokenizer=.'
    )
    if letters[clauses].sum() > max(letters[foreign].sum() / 2, letters.sum() / 50):
        raise ConnoteError(f"This text {message}")
    if len(longest) >= 20:
        warn(f"Some of this text {message}")


def _number_lists(lists: Iterable[Any]) -> tuple[Tokens, list[str]]:
    numbering, writer = _WordNumbering(AS_GIVEN), TokenWriter()
    pending: list[list[str | None]] = []
    size = 0
    for tokens in lists:
        if isinstance(tokens, str | bytes) or not isinstance(tokens, Iterable):
            raise ConnoteError(
                f"Each document must be a list of tokens, but one is {repr(tokens)[:60]}. "
                "For untokenised text, use Corpus.from_frame."
            )
        pending.append(list(tokens))
        size += len(pending[-1])
        if size >= _SHARD_TOKENS:
            writer.append(numbering.tokens_of(number_tokens(pending)))
            pending, size = [], 0
    writer.append(numbering.tokens_of(number_tokens(pending)))
    return writer.finish(), list(numbering.index)
