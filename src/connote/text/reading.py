"""Corpora from files."""

from typing import Any, Unpack

from connote.files.archive import is_archive
from connote.files.atomic import PathLike, existing_file
from connote.files.tables import read_table
from connote.text.corpus import Corpus
from connote.text.metadata import Cluster
from connote.text.saving import open_parts
from connote.text.tokenizer import TokenOptions


def read_corpus(
    path: PathLike,
    text: str = "text",
    cluster: Cluster = None,
    *,
    threads: int | None = None,
    client: Any = None,
    **options: Unpack[TokenOptions],
) -> Corpus:
    if is_archive(existing_file(path)):
        return Corpus(**open_parts(path)).with_meta(cluster=cluster)
    table = read_table(path)
    return Corpus.from_frame(table, text, cluster, threads=threads, client=client, **options)
