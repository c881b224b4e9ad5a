"""Corpora from files."""

import os
from typing import Any, Unpack

from connote.errors import ConnoteError, listing
from connote.files.archive import is_archive
from connote.files.atomic import PathLike
from connote.files.rows import ReadOptions
from connote.files.tables import TableOptions, as_frame, read_table
from connote.text.corpus import Corpus, from_batches
from connote.text.labels import with_merged_labels
from connote.text.metadata import Cluster
from connote.text.saving import open_parts
from connote.text.sources import Source, keyed_by_file
from connote.text.tokenizer import Tokenizer, TokenOptions

_LAYOUT = {"sheet", "separator", "quoted"}


class CorpusOptions(TokenOptions, TableOptions, total=False):
    pass


def read_corpus(
    path: PathLike | list[PathLike],
    text: str = "text",
    cluster: Cluster = None,
    *,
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
        path: A table with one row a document (CSV, TSV, Excel, JSON Lines, Parquet, Stata or R),
            a text file with one document a line, or a folder, glob or list of tables or of text
            files, each of which is then one document. Files may be compressed.
        text: The column that holds the texts.
        cluster: The column that groups dependent documents, such as the speaker.
        meta: A frame or file of further columns.
        on: The key by which `meta` is joined: `doc_id`, or the file's name, unless given.
        file_column: The name of a column to add, saying which file each document came from.
        paragraphs: Whether blank lines, not line ends, part the documents of a single text file.
        merge_labels: Give labels that differ only by case or spacing one spelling.
        threads: How many cores tokenise. The result does not depend on it.
        client: A `distributed.Client` to tokenise on.
        **options: For words, `keep_case`, `stopwords`, `min_length`, `min_count`, `gaps`, `stem`,
            `split_apostrophes`, `tokenizer` and `parts_of_speech`. For a file that leaves
            something open, `encoding`, `separator`, `quoted`, `sheet`, `decimal`, `dayfirst` and
            `missing`.
    """
    for_words: Any = dict(options)
    for_files = {key: for_words.pop(key) for key in options if key in TableOptions.__annotations__}
    tokenizer, how = Tokenizer.from_options(for_words), ReadOptions(text, **for_files)
    if on is not None and meta is None:
        raise ConnoteError("on= names the key for joining a table. Give that table as meta=.")
    source = Source(path, how)
    plain, settled = False, []
    if is_archive(source.files[0]):
        saved = [Corpus(**open_parts(file)) for file in source.files]
        corpus = saved[0] if len(saved) == 1 else Corpus.concat(saved, merge_labels=merge_labels)
        _check_same_words(corpus, tokenizer)
        settled = list(corpus.meta.columns)
    else:
        plain = source.is_plain()
        batches = source.batches(plain=plain, paragraphs=paragraphs, file_column=file_column)
        # A misspelt cluster should fail before the work, unless it is still to be joined.
        expected = cluster if meta is None and source.is_one_file else None
        corpus = from_batches(batches, how, tokenizer, expected, threads=threads, client=client)
    if meta is not None:
        key = on if isinstance(on, str) else None
        spelling = {name: for_files[name] for name in for_files.keys() - _LAYOUT}
        is_file = isinstance(meta, str | os.PathLike)
        meta = read_table(meta, column=key, **spelling) if is_file else as_frame(meta)
        if plain and not source.is_one_file and key != "folder":
            meta, on = keyed_by_file(meta, key, corpus.meta["doc_id"]), None
    corpus = corpus.with_meta(meta, on=on or "doc_id", cluster=cluster, merge_labels=False)
    columns = [name for name in corpus.meta if merge_labels and name not in settled]
    return corpus._replace(meta=with_merged_labels(corpus.meta, columns))


def _check_same_words(corpus: Corpus, asked: Tokenizer) -> None:
    usual, saved = Tokenizer().settings, corpus.settings
    if differing := [k for k, value in asked.settings.items() if value not in (usual[k], saved[k])]:
        raise ConnoteError(
            f"This corpus was saved already tokenised, so {listing(differing)} cannot be changed. "
            "Read it again from its texts."
        )
