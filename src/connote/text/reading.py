"""Corpora from files."""

import os
from collections import Counter
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.archive import is_archive
from connote.files.atomic import PathLike
from connote.files.rows import Batch, ReadOptions
from connote.files.tables import TableOptions, as_frame, read_table, stack_batches
from connote.text.building import from_tables, from_token_lists
from connote.text.corpus import Corpus
from connote.text.metadata import Cluster, Time, with_merged_labels
from connote.text.saving import Parts, open_parts
from connote.text.sources import CorpusFiles, with_file_names_as_ids
from connote.text.tokenizer import BUILT_IN, Tokenizer, TokenOptions

# These describe one file. The other options describe how a user's files spell their values.
_LAYOUT_OPTIONS = {"sheet", "separator", "quoted"}


class CorpusOptions(TokenOptions, TableOptions, total=False):
    """The options of `read_corpus`, for words and for files."""


def read_corpus(
    path: PathLike | list[PathLike],
    text: str = "text",
    cluster: Cluster = None,
    *,
    time: Time = None,
    meta: Any = None,
    on: str | list[str] | None = None,
    file_column: str | None = None,
    paragraphs: bool | None = None,
    merge_labels: bool = True,
    threads: int | None = None,
    client: Any = None,
    **options: Unpack[CorpusOptions],
) -> Corpus:
    """Read and tokenise documents, or open a corpus that `Corpus.save` wrote.

    Args:
        path: A table with one row a document (CSV, TSV, Excel, JSON, Parquet, Feather, Stata, SPSS
            or R, with quanteda's corpora and tokens), a text file with one document a line, or a
            folder, glob or list of tables or of text, PDF and Word files, each of which is then
            one document. Files may be compressed, and "-" is standard input.
        text: The column that holds the texts.
        cluster: The column that groups dependent documents, such as the speaker, or `False` if
            every use of a word is independent.
        time: The column of years or dates, or `False` for none. By default it is the one
            called `date`, or else one of dates, or else the one called `year`.
        meta: A frame or file of further columns.
        on: The column, or columns, by which `meta` is joined. By default it is `doc_id`, or for
            a folder the column of file names.
        file_column: The name of a column to add, saying which file each document came from.
        paragraphs: Whether blank lines, not line ends, part the documents of a single text file.
            By default they do if the lines look wrapped.
        merge_labels: Give labels that differ only by case or spacing one spelling.
        threads: How many cores tokenise; by default all. The result does not depend on it.
        client: A `distributed.Client` to tokenise on.
        **options: Those below, for words. For a file that leaves something open, `encoding`,
            `separator`, `quoted`, `sheet`, `decimal`, `dayfirst` and `missing`, as in `read_table`.

    Other Parameters:
        keep_case (bool): Do not lower-case.
        stopwords (list or path): Words to remove. connote has no lists of its own.
        min_length (int): Remove words of fewer characters.
        min_count (int): Remove rarer words, counted after stemming.
        gaps (bool): Let a removed word keep its place in windows.
        stem (str): A Snowball language, such as "english".
        split_apostrophes (bool): Split at every apostrophe, even in "don't" and "O'Brien".
        tokenizer (str or function): "japanese", "chinese", a spaCy pipeline or its name, as in
            "spacy:en_core_web_sm", or your own function from a text to a list of strings.
        parts_of_speech (list): With a spaCy pipeline, the tags to keep, such as "NOUN".

    Example:
        >>> cn.read_corpus("speeches.csv", text="text", cluster="president_full")
    """
    for_words: Any = dict(options)
    for_files = {key: for_words.pop(key) for key in options if key in TableOptions.__annotations__}
    tokenizer, read_options = Tokenizer.from_options(for_words), ReadOptions(text, **for_files)
    if on is not None and meta is None:
        raise ConnoteError("on= names the key for joining a table. Give that table as meta=.")

    files = CorpusFiles(path, read_options, meta)
    if is_archive(files.paths[0]):
        corpus = _open_saved(files.paths, tokenizer, merge_labels)
        saved_columns, ids_are_file_names = list(corpus.meta.columns), False
    else:
        plain = files.is_plain()
        batches = files.batches(plain=plain, paragraphs=paragraphs, file_column=file_column)
        # Otherwise the cluster's column may be in a later file, or still to be joined.
        expected = cluster if meta is None and files.is_one_file else None
        first = next(batches, None)
        batches = chain([first] if first else [], batches)
        if first and first.tokenised:
            parts = _from_tokenised(list(batches), read_options, tokenizer)
        else:
            parts = from_tables(
                batches, read_options, tokenizer, expected, threads=threads, client=client
            )
        corpus = Corpus(**parts._asdict())
        saved_columns, ids_are_file_names = [], plain and not files.is_one_file

    if meta is not None:
        key = on if isinstance(on, str) else None
        meta = _meta_table(meta, key, for_files)
        if ids_are_file_names and key != "folder":
            meta, on = with_file_names_as_ids(meta, key, corpus.meta["doc_id"]), None
    corpus = corpus.with_meta(
        meta, on=on or "doc_id", cluster=cluster, time=time, merge_labels=False
    )
    if not merge_labels:
        return corpus
    new_columns = [name for name in corpus.meta if name not in saved_columns]
    return corpus._replace(meta=with_merged_labels(corpus.meta, new_columns))


def _from_tokenised(batches: list[Batch], options: ReadOptions, tokenizer: Tokenizer) -> Parts:
    """quanteda has split these texts, and left gaps in them. The other options for words apply."""
    if tokenizer.tokenizer != BUILT_IN or not all(batch.tokenised for batch in batches):
        raise ConnoteError(
            "quanteda tokens are split already, so they cannot be read with tokenizer= or together "
            "with texts. Read them alone."
        )
    tokenizer = replace(tokenizer, tokenizer="function:quanteda", gaps=True)
    lists = [tokens for batch in batches for tokens in batch.table.pop(options.wanted)]
    spellings = Counter(filter(None, chain.from_iterable(lists)))
    words = dict(zip(spellings, tokenizer.words(list(spellings)), strict=True))
    counts: Counter[str | None] = Counter()
    for spelling, count in spellings.items():
        counts[words[spelling]] += count
    kept = {key: word for key, word in words.items() if counts[word] >= tokenizer.min_count}
    meta = stack_batches(batches, options)
    parts = from_token_lists((map(kept.get, tokens) for tokens in lists), meta)
    return parts._replace(tokenizer=tokenizer)


def _open_saved(paths: list[Path], asked: Tokenizer, merge_labels: bool) -> Corpus:
    saved = [Corpus(**open_parts(path)._asdict()) for path in paths]
    corpus = saved[0] if len(saved) == 1 else Corpus.concat(saved, merge_labels=merge_labels)
    default, own = Tokenizer().settings, corpus.settings
    differing = [
        name for name, value in asked.settings.items() if value not in (default[name], own[name])
    ]
    if differing:
        raise ConnoteError(
            f"This corpus was saved already tokenised, so {listing(differing)} cannot be changed. "
            "Read it again from its texts."
        )
    return corpus


def _meta_table(meta: Any, key: str | None, options: dict[str, Any]) -> pd.DataFrame:
    if not isinstance(meta, str | os.PathLike):
        return as_frame(meta)
    spelling = {name: value for name, value in options.items() if name not in _LAYOUT_OPTIONS}
    return read_table(meta, column=key, **spelling)
