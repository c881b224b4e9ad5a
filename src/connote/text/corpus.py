"""Documents as one flat array of word ids, with their metadata."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any, Unpack
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_type, listing
from connote.files.atomic import PathLike
from connote.files.rows import Batch, ReadOptions
from connote.files.tables import as_frame, read_table
from connote.runtime.jit import read_only
from connote.text import building, metadata, saving
from connote.text.metadata import Cluster, Time, with_merged_labels
from connote.text.passages import Tracer
from connote.text.saving import Parts
from connote.text.storage import Texts
from connote.text.tokenizer import AS_GIVEN, Tokenizer, TokenOptions
from connote.text.tokens import Tokens, TokenWriter, count_words, documents_at


class Corpus:
    """Tokenised documents. Make one with `read_corpus`, `from_frame` or `from_tokens`.

    Attributes:
        ids: Read-only int32, one for each position. -1 is a gap: it holds a place and is no word.
        offsets: Read-only int64; document d is `ids[offsets[d]:offsets[d + 1]]`.
        words: The vocabulary, by id.
        counts: How often each word occurs. A subset's vocabulary can hold words with count 0.
        meta: One row a document, always with `doc_id`.
        cluster: The column that groups dependent documents, `False` for none, or `None` if unsaid.
        time: The column of years or dates, `False` for none, or `None` if it is left to be found.
        n_dropped: The rows that were left out in reading, as their text was empty or missing.
        phrases: What `detect_phrases` joined, or `None`.

    Example:
        >>> modern = corpus.subset(period="since 1945")
        >>> len(modern), modern.n_tokens
        >>> modern.meta.head()
    """

    def __init__(
        self,
        ids: np.ndarray,
        offsets: np.ndarray,
        words: Sequence[str],
        meta: pd.DataFrame,
        cluster: Cluster = None,
        *,
        time: Time = None,
        sentences: np.ndarray | None = None,
        counts: np.ndarray | None = None,
        texts: Texts | None = None,
        tokenizer: Tokenizer = AS_GIVEN,
        n_dropped: int = 0,
        phrases: pd.DataFrame | None = None,
    ) -> None:
        self.ids, self.offsets, self.words = read_only(ids), read_only(offsets), words
        self.counts = count_words(ids, len(words)) if counts is None else np.array(counts)
        self.meta, self.cluster = meta, metadata.resolve_cluster(cluster, meta)
        self.time = metadata.resolve_time(time, meta)
        self.n_dropped, self.phrases = n_dropped, phrases
        self._sentences = read_only(np.unique(offsets) if sentences is None else sentences)
        self._texts, self._tokenizer = texts, tokenizer
        self._index = cache(partial(_ids_by_word, words))
        # What each encoder has worked out from these tokens, for as long as both live.
        self._memos: WeakKeyDictionary[object, dict[Any, Any]] = WeakKeyDictionary()

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        text: str = "text",
        cluster: Cluster = None,
        *,
        time: Time = None,
        merge_labels: bool = True,
        threads: int | None = None,
        client: Any = None,
        **options: Unpack[TokenOptions],
    ) -> "Corpus":
        """Tokenise a column of a table that is in memory.

        Args:
            frame: A pandas or polars frame, an Arrow table or a dict of columns, with one row a
                document. Rows without text are dropped, with a warning.
            text: The column that holds the texts. The others become `meta`.
            cluster: The column that groups dependent documents, such as the speaker, or `False`
                if every use of a word is independent.
            time: The column of years or dates, or `False` for none. By default it is the one
                called `date`, or else one of dates, or else the one called `year`.
            merge_labels: Give labels that differ only by case or spacing one spelling.
            threads: How many cores tokenise; by default all. The result does not depend on it.
            client: A `distributed.Client` to tokenise on.
            **options: What counts as a word: `keep_case`, `stopwords`, `min_length`, `min_count`,
                `gaps`, `stem`, `split_apostrophes`, `tokenizer` and `parts_of_speech`, as in
                `read_corpus`.

        Example:
            >>> cn.Corpus.from_frame(speeches, cluster="president_full", stem="english")
        """
        tokenizer = Tokenizer.from_options(options)
        batches = [Batch(as_frame(frame))]
        parts = building.from_tables(
            batches, ReadOptions(text), tokenizer, cluster, threads=threads, client=client
        )
        corpus = cls(**parts._replace(cluster=cluster, time=time)._asdict())
        return corpus._with_merged_labels() if merge_labels else corpus

    @classmethod
    def from_tokens(
        cls,
        lists: Iterable[Sequence[str | None]],
        meta: Any = None,
        cluster: Cluster = None,
        *,
        time: Time = None,
        merge_labels: bool = True,
    ) -> "Corpus":
        """Take each document's tokens as given.

        Args:
            lists: A list of strings for each document. `None` is a gap: it holds a position.
            meta: A frame or a dict of columns, with one row for each document, in the same order.
            cluster: The column that groups dependent documents, such as the speaker, or `False`
                if every use of a word is independent.
            time: The column of years or dates, or `False` for none. By default it is the one
                called `date`, or else one of dates, or else the one called `year`.
            merge_labels: Give labels that differ only by case or spacing one spelling.

        Example:
            >>> cn.Corpus.from_tokens([["we", "the", "people"], ["tax"]], {"party": ["D", "R"]})
        """
        parts = building.from_token_lists(lists, meta)
        corpus = cls(**parts._replace(cluster=cluster, time=time)._asdict())
        return corpus._with_merged_labels() if merge_labels else corpus

    @classmethod
    def concat(cls, corpora: Iterable["Corpus"], *, merge_labels: bool = True) -> "Corpus":
        """Join corpora, merging their vocabularies. `first + second` does the same.

        Args:
            corpora: One or more that were tokenised alike. If their `doc_id`s collide, each gets
                its corpus's number in front, as in "2:17".
            merge_labels: Give labels that differ only by case or spacing one spelling.
        """
        corpora = _joinable(corpora)
        index: dict[str, int] = {}
        writer = TokenWriter()
        for corpus in corpora:
            new_ids = np.array([index.setdefault(word, len(index)) for word in corpus.words])
            for run in corpus._tokens.runs():
                writer.append(run.renumber(new_ids))
        texts = [corpus._texts for corpus in corpora if corpus._texts is not None]
        joined = corpora[0]._replace(
            **writer.finish()._asdict(),
            words=list(index),
            meta=metadata.stack([corpus.meta for corpus in corpora]),
            cluster=_if_alike([corpus.cluster for corpus in corpora]),
            time=_if_alike([corpus.time for corpus in corpora]),
            texts=Texts.concat(texts) if texts else None,
            n_dropped=sum(corpus.n_dropped for corpus in corpora),
        )
        return joined._with_merged_labels() if merge_labels else joined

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
        if (time := metadata.time_column(self.time, self.meta)) is not None:
            lines.append(f"time: {time!r}")
        usual_tokenizer = AS_GIVEN if self._texts is None else Tokenizer()
        usual = {**usual_tokenizer.settings, "phrases": 0}
        for name, value in self.settings.items():
            if value != usual[name]:
                lines.append(f"{name}: {listing(value, 5) if isinstance(value, list) else value}")
        if self.n_dropped:
            lines.append(f"dropped for having no text: {self.n_dropped:,}")
        return "\n  ".join(lines)

    def __reduce__(self) -> tuple[Callable[..., "Corpus"], tuple[Any, ...]]:
        parts = self._parts()._replace(tokenizer=self._tokenizer.portable())
        return _from_parts, (parts._asdict(),)

    @property
    def n_tokens(self) -> int:
        """The number of words, gaps not counted."""
        return int(self.counts.sum())

    @property
    def settings(self) -> dict[str, Any]:
        """How the text became words, as plain JSON data."""
        n_phrases = 0 if self.phrases is None else len(self.phrases)
        return {**self._tokenizer.settings, "phrases": n_phrases}

    @property
    def index(self) -> dict[str, int]:
        """Each word's id."""
        return self._index()

    def boundaries(self, sentences: bool = False) -> np.ndarray:
        """Offsets in `ids` of the stretches that a window may not leave.

        Args:
            sentences: Whether those stretches are sentences, rather than documents.
        """
        return self._sentences if sentences else self.offsets

    def documents_at(self, positions: Any) -> np.ndarray:
        """The number of the document, counting from 0, that holds each of `positions` in `ids`."""
        return documents_at(self.offsets, positions)

    def normalize(self, word: str) -> str:
        """`word` with the case, apostrophes, accents and stem that it would have in this corpus.

        Example:
            >>> corpus.normalize("Nation’s")
        """
        check_type("word", word, str, "Give one word.")
        return self._tokenizer.normalize(word)

    def passages(self, start: Any, stop: Any, window: int = 6) -> pd.DataFrame:
        """The text as written around spans of positions.

        Args:
            start: Each span's first position in `ids`: a number, or a list of them.
            stop: The position after each span's last, in the same document.
            window: How many words to show on each side: 0 or more.

        Returns:
            One row a span, with the text `before` it, its own (`match`) and that `after` it.
        """
        return self._tracer.passages(start, stop, window)

    def subset(self, mask: Any = None, /, **conditions: Any) -> "Corpus":
        """The documents that meet every condition.

        Args:
            mask: True or False for each document.
            **conditions: For columns of `meta`, the value wanted, or a list or range of values.

        Example:
            >>> corpus.subset(party="Republican", year=range(1900, 1945))
            >>> corpus.subset(corpus.meta["year"] >= 1945)
        """
        return self.take(metadata.select_rows(self.meta, mask, conditions))

    def take(self, rows: Any) -> "Corpus":
        """Documents by position.

        Args:
            rows: Row numbers, counting from 0, or from the end if negative. A repeated document
                keeps its `doc_id`.
        """
        rows = np.atleast_1d(rows)
        are_whole_numbers = rows.ndim == 1 and rows.size > 0 and rows.dtype.kind in "iu"
        if not are_whole_numbers or rows.min() < -len(self) or rows.max() >= len(self):
            raise ConnoteError(
                f"take needs one or more row numbers from 0 to {len(self) - 1:,}. "
                "To select by True and False, use subset."
            )
        rows = rows.astype(np.int64) % len(self)
        meta = self.meta.iloc[rows].reset_index(drop=True)
        for name in meta.select_dtypes("category"):
            meta[name] = meta[name].cat.remove_unused_categories()
        texts = None if self._texts is None else self._texts.take(rows)
        return self._replace(**self._tokens.take(rows)._asdict(), meta=meta, texts=texts)

    def with_meta(
        self,
        table: Any = None,
        /,
        *,
        on: str | list[str] = "doc_id",
        cluster: Cluster = None,
        time: Any = None,
        merge_labels: bool = True,
        **columns: Any,
    ) -> "Corpus":
        """A corpus with more metadata, or another cluster.

        Args:
            table: A frame or file whose columns are joined to the documents.
            on: The column, or columns, that both tables have. `table` needs one row for each key.
            cluster: The column that groups dependent documents from now on, or `False` for none.
            time: The column of years or dates from now on, or `False` for none. A value for each
                document sets a column called `time`.
            merge_labels: Give the new columns' labels one spelling each.
            **columns: Columns to set: one value, or one for each document.

        Example:
            >>> corpus.with_meta(modern=corpus.meta["year"] >= 1945)
            >>> born = {"president_full": ["Ronald Reagan"], "born": [1911]}
            >>> corpus.with_meta(born, on="president_full")
        """
        meta = self.meta.copy(deep=False)
        if pd.api.types.is_list_like(time):
            columns["time"], time = time, None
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
            new = [name for name in meta if name in columns or name not in self.meta]
            meta = with_merged_labels(meta, new)
        cluster = self.cluster if cluster is None else cluster
        return self._replace(meta=meta, cluster=cluster, time=self.time if time is None else time)

    def save(self, path: PathLike) -> None:
        """Write one file, which `read_corpus` opens; memory-mapped, if it is large.

        Args:
            path: The file, such as "speeches.connote". It will hold the documents' full text.
        """
        saving.save_parts(self._parts(), path)

    @property
    def _tokens(self) -> Tokens:
        return Tokens(self.ids, self.offsets, self._sentences)

    @property
    def _tracer(self) -> Tracer:
        return Tracer(self._tokens, self.words, self._texts, self._tokenizer)

    def _parts(self) -> Parts:
        return Parts(
            **self._tokens._asdict(),
            words=self.words,
            meta=self.meta,
            cluster=self.cluster,
            time=self.time,
            counts=self.counts,
            texts=self._texts,
            tokenizer=self._tokenizer,
            n_dropped=self.n_dropped,
            phrases=self.phrases,
        )

    def _replace(self, **changes: Any) -> "Corpus":
        """A copy with some of the constructor's arguments changed."""
        if "ids" in changes:
            changes.setdefault("counts", None)
        changed = Corpus(**self._parts()._replace(**changes)._asdict())
        if "words" not in changes:
            changed._index = self._index
        if changes.keys() <= {"meta", "cluster", "time"}:
            changed._memos = self._memos
        return changed

    def _with_merged_labels(self) -> "Corpus":
        return self._replace(meta=with_merged_labels(self.meta))


def check_corpus(corpus: object, name: str = "corpus") -> None:
    check_type(name, corpus, Corpus, "Make one with read_corpus or Corpus.from_frame.")


def _ids_by_word(words: Sequence[str]) -> dict[str, int]:
    return dict(zip(words, range(len(words)), strict=True))


def _if_alike(values: list[Any]) -> Any:
    return values[0] if all(value == values[0] for value in values) else None


def _from_parts(parts: dict[str, Any]) -> Corpus:
    return Corpus(**parts)


def _joinable(corpora: Iterable[Corpus]) -> list[Corpus]:
    listed = list(corpora) if isinstance(corpora, Iterable) else []
    if not listed:
        raise ConnoteError("concat needs a list of one or more corpora.")
    for corpus in listed:
        check_corpus(corpus, "Each part")
        differing = _differing_settings(listed[0], corpus)
        if differing == ["rules"]:
            raise ConnoteError(
                "One of these corpora was made by connote 0.1.0, which split text otherwise, so "
                "the same text would not give the same words. Read that one again from its source."
            )
        if differing:
            raise ConnoteError(
                f"These corpora differ in {listing(differing)}, so the same text would not give "
                "the same words. Read them with the same options, and detect phrases after joining."
            )
    return listed


def _differing_settings(first: Corpus, other: Corpus) -> list[str]:
    settings = other.settings
    differing = [name for name, value in first.settings.items() if value != settings[name]]
    if not differing and other.phrases is not None and not other.phrases.equals(first.phrases):
        return ["phrases"]
    return differing
