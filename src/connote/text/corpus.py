"""Documents as one flat array of word ids, with their metadata."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_type, listing
from connote.files.atomic import PathLike
from connote.files.rows import Batch, ReadOptions
from connote.files.tables import as_frame, read_table
from connote.text import building, metadata, passages, saving
from connote.text.labels import with_merged_labels
from connote.text.metadata import Cluster
from connote.text.storage import Texts, read_only
from connote.text.tokenizer import GIVEN, Tokenizer, TokenOptions
from connote.text.tokens import GAP, Tokens, TokenWriter, count_words

__all__ = ["GAP", "Corpus", "check_corpus"]

_AS_GIVEN = Tokenizer(GIVEN, keep_case=True, min_length=0, gaps=True)


class Corpus:
    """Tokenised documents. Make one with `read_corpus`, `from_frame` or `from_tokens`.

    Attributes:
        ids: Read-only int32, one for each position; `GAP` holds a position and is no word.
        offsets: Read-only int64; document d is `ids[offsets[d]:offsets[d + 1]]`.
        words: The vocabulary, by id.
        counts: How often each word occurs. A subset's vocabulary can hold words with count 0.
        meta: One row a document, always with `doc_id`.
        cluster: The column that groups dependent documents, `False` for none, or `None` if unsaid.
        n_dropped: The rows that were left out in reading, as their text was empty or missing.
        phrases: What `detect_phrases` joined, or `None`.
    """

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        words: Sequence[str],
        meta: pd.DataFrame,
        cluster: Cluster = None,
        *,
        sentences: np.ndarray | None = None,
        counts: np.ndarray | None = None,
        texts: Texts | None = None,
        tokenizer: Tokenizer = _AS_GIVEN,
        n_dropped: int = 0,
        phrases: pd.DataFrame | None = None,
    ) -> None:
        self.ids, self.offsets, self.words = read_only(ids), read_only(offsets), words
        self.sentences = read_only(np.unique(offsets) if sentences is None else sentences)
        self.counts = count_words(ids, len(words)) if counts is None else np.array(counts)
        self.meta, self.cluster = meta, metadata.resolve_cluster(cluster, meta)
        self.texts, self.tokenizer = texts, tokenizer
        self.n_dropped, self.phrases = n_dropped, phrases

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        text: str = "text",
        cluster: Cluster = None,
        *,
        merge_labels: bool = True,
        threads: int | None = None,
        client: Any = None,
        **options: Unpack[TokenOptions],
    ) -> "Corpus":
        """Tokenise a column of a pandas or polars frame. The options are `read_corpus`'s."""
        tokenizer, batches = Tokenizer.from_options(options), [Batch(as_frame(frame))]
        how = ReadOptions(text)
        corpus = from_batches(batches, how, tokenizer, cluster, threads=threads, client=client)
        return corpus._replace(cluster=cluster)._merging_labels(merge_labels)

    @classmethod
    def from_tokens(
        cls,
        lists: Iterable[Sequence[str | None]],
        meta: Any = None,
        cluster: Cluster = None,
        *,
        merge_labels: bool = True,
    ) -> "Corpus":
        """Take each document's tokens as given.

        Args:
            lists: A list of strings for each document. `None` is a gap: it holds a position.
            meta: A frame with one row for each document, in the same order.
            cluster: The column that groups dependent documents, such as the speaker.
            merge_labels: Give labels that differ only by case or spacing one spelling.
        """
        check_type("lists", lists, Iterable, "Give one list of tokens for each document.")
        tokens, words = building.adopt_tokens(lists, _AS_GIVEN)
        n_documents = len(tokens.offsets) - 1
        table = pd.DataFrame(index=range(n_documents)) if meta is None else as_frame(meta)
        if len(table) != n_documents:
            raise ConnoteError(
                f"There are {n_documents:,} documents, but meta has {len(table):,} rows."
            )
        if not words:
            raise ConnoteError("These lists hold no words, so there is no corpus to make.")
        table = metadata.with_doc_ids(table)
        corpus = cls(tokens.ids, tokens.offsets, words, table, cluster, sentences=tokens.sentences)
        return corpus._merging_labels(merge_labels)

    @classmethod
    def concat(cls, corpora: Iterable["Corpus"], *, merge_labels: bool = True) -> "Corpus":
        """Join corpora that were tokenised alike, merging their vocabularies."""
        parts = _joinable(corpora)
        index: dict[str, int] = {}
        writer = TokenWriter()
        for corpus in parts:
            new_ids = np.array([index.setdefault(word, len(index)) for word in corpus.words])
            for run in corpus.tokens.parts():
                writer.append(run.renumber(new_ids))
        texts = [corpus.texts for corpus in parts if corpus.texts is not None]
        clusters = {corpus.cluster for corpus in parts}
        joined = parts[0]._replace(
            **writer.finish()._asdict(),
            words=list(index),
            meta=metadata.stack([corpus.meta for corpus in parts]),
            cluster=clusters.pop() if len(clusters) == 1 else None,
            texts=Texts.concat(texts) if texts else None,
            n_dropped=sum(corpus.n_dropped for corpus in parts),
        )
        return joined._merging_labels(merge_labels)

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus.concat([self, other])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        sizes = (
            f"Corpus of {len(self):,} documents, {self.n_tokens:,} tokens and "
            f"{np.count_nonzero(self.counts):,} distinct words"
        )
        lines = [sizes, f"columns: {listing(self.meta.columns)}"]
        if self.cluster is not None:
            lines.append(f"cluster: {self.cluster!r}")
        usual = (_AS_GIVEN if self.texts is None else Tokenizer()).settings
        for name, value in self.settings.items():
            if value != usual.get(name, 0):
                lines.append(f"{name}: {listing(value, 5) if isinstance(value, list) else value}")
        if self.n_dropped:
            lines.append(f"dropped for having no text: {self.n_dropped:,}")
        return "\n  ".join(lines)

    def __reduce__(self) -> tuple[Callable[..., "Corpus"], tuple[Any, ...]]:
        return _from_parts, ({**self._parts(), "tokenizer": self.tokenizer.portable()},)

    @property
    def n_tokens(self) -> int:
        """The number of words, gaps not counted."""
        return int(self.counts.sum())

    @property
    def settings(self) -> dict[str, Any]:
        """How the text became words, as plain JSON data."""
        n_phrases = 0 if self.phrases is None else len(self.phrases)
        return {**self.tokenizer.settings, "phrases": n_phrases}

    @cached_property
    def index(self) -> dict[str, int]:
        """Each word's id."""
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.ids, self.offsets, self.sentences)

    def boundaries(self, sentences: bool = False) -> np.ndarray:
        """Offsets of the stretches that a window may not leave: documents, or sentences."""
        return self.sentences if sentences else self.offsets

    def documents_at(self, positions: Any) -> np.ndarray:
        """The number of the document that holds each position."""
        return np.searchsorted(self.offsets, positions, "right") - 1

    def normalize(self, word: str) -> str:
        """A word with the case, apostrophes, accents and stem that it would have in this corpus."""
        check_type("word", word, str, "Give one word.")
        return self.tokenizer.stems([self.tokenizer.fold(word.strip())])[0]

    def passages(self, start: Any, stop: Any, window: int = 6) -> pd.DataFrame:
        """The text as written `before`, at (`match`) and `after` each span of positions."""
        return passages.passages(self, start, stop, window)

    def subset(self, mask: Any = None, /, **conditions: Any) -> "Corpus":
        """The documents where `mask` is true and each named column has the value, or one listed."""
        return self.take(metadata.select_rows(self.meta, mask, conditions))

    def take(self, rows: Any) -> "Corpus":
        """Documents by position, counting from 0. Repeats keep their `doc_id`."""
        rows = np.atleast_1d(rows)
        whole = rows.ndim == 1 and rows.size and rows.dtype.kind in "iu"
        if not whole or rows.min() < -len(self) or rows.max() >= len(self):
            raise ConnoteError(
                f"take needs one or more row numbers from 0 to {len(self) - 1:,}. "
                "To select by True and False, use subset."
            )
        rows = rows.astype(np.int64) % len(self)
        meta = self.meta.iloc[rows].reset_index(drop=True)
        for name in meta.select_dtypes("category"):
            meta[name] = meta[name].cat.remove_unused_categories()
        texts = self.texts and self.texts.take(rows)
        return self._replace(**self.tokens.take(rows)._asdict(), meta=meta, texts=texts)

    def with_meta(
        self,
        table: Any = None,
        /,
        *,
        on: str | list[str] = "doc_id",
        cluster: Cluster = None,
        merge_labels: bool = True,
        **columns: Any,
    ) -> "Corpus":
        """A corpus with more metadata, or another cluster.

        Args:
            table: A frame or file whose columns are joined to the documents.
            on: The column, or columns, that both tables have. `table` needs one row for each key.
            cluster: The column that groups dependent documents from now on.
            merge_labels: Give the new columns' labels one spelling each.
            **columns: Columns to set: one value, or one for each document.
        """
        meta = self.meta.copy(deep=False)
        if table is not None:
            if isinstance(table, str | os.PathLike):
                table = read_table(table, column=on if isinstance(on, str) else None)
            meta = metadata.join(meta, as_frame(table), on)
        for name, values in columns.items():
            if pd.api.types.is_list_like(values) and len(values) != len(self):
                raise ConnoteError(
                    f"{name} has {len(values):,} values, but there are {len(self):,} documents."
                )
            meta[name] = values.array if isinstance(values, pd.Series) else values
        if "doc_id" in columns:
            meta = metadata.with_doc_ids(meta)
        if merge_labels:
            meta = with_merged_labels(meta, [n for n in meta if n in columns or n not in self.meta])
        return self._replace(meta=meta, cluster=self.cluster if cluster is None else cluster)

    def save(self, path: PathLike) -> None:
        """Write one file, which `read_corpus` opens memory-mapped."""
        saving.save_corpus(self, path)

    def _replace(self, **changes: Any) -> "Corpus":
        """A copy with some of the constructor's arguments changed. For connote's own use."""
        stale = {"counts": None} if "ids" in changes else {}
        return Corpus(**{**self._parts(), **stale, **changes})

    def _merging_labels(self, merge: bool) -> "Corpus":
        return self._replace(meta=with_merged_labels(self.meta)) if merge else self

    def _parts(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "index"}


def check_corpus(corpus: object, name: str = "corpus") -> None:
    check_type(name, corpus, Corpus, "Make one with read_corpus or Corpus.from_frame.")


def _from_parts(parts: dict[str, Any]) -> Corpus:
    return Corpus(**parts)


def from_batches(
    batches: Iterable[Batch],
    how: ReadOptions,
    tokenizer: Tokenizer,
    cluster: Cluster,
    *,
    threads: int | None,
    client: Any,
) -> Corpus:
    """Tokenise the column `how.wanted` as its rows arrive. `cluster` is checked, and not set."""
    column = building.TextColumn(batches, how, cluster)
    tokens, words, texts = building.tokenize(column.shards(), tokenizer, threads, client)
    if len(tokens.offsets) == 1:
        raise ConnoteError(f"Found no text in {how.wanted!r}, so there is no corpus to make.")
    if not words:
        raise ConnoteError(
            f"No words are left in the column {how.wanted!r}. Check that it holds the texts, and "
            "that stopwords, min_length and min_count do not remove everything."
        )
    meta, n_dropped = column.metadata()
    return Corpus(
        **tokens._asdict(),
        words=words,
        meta=meta,
        texts=texts,
        tokenizer=tokenizer,
        n_dropped=n_dropped,
    )


def _joinable(corpora: Iterable[Corpus]) -> list[Corpus]:
    parts = list(corpora) if isinstance(corpora, Iterable) else []
    if not parts:
        raise ConnoteError("concat needs a list of one or more corpora.")
    for corpus in parts:
        check_corpus(corpus, "Each part")
        first, own = parts[0].settings, corpus.settings
        differing = [name for name in first if first[name] != own[name]]
        if corpus.phrases is not None and not corpus.phrases.equals(parts[0].phrases):
            differing = differing or ["phrases"]
        if differing:
            raise ConnoteError(
                f"These corpora differ in {listing(differing)}, so the same text would not give "
                "the same words. Read them with the same options, and detect phrases after joining."
            )
    return parts
