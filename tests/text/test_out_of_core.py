import tempfile
import tracemalloc

import numpy as np
import pytest

import connote as cn
from connote.files import formats, rows
from connote.text import building, storage, tokens
from connote.text.patterns import find
from tests.text.reference import corpus_of, stretches


@pytest.fixture
def tiny_memory(monkeypatch):
    """Limits so low that a few megabytes stand in for a corpus larger than memory."""

    def lower():
        monkeypatch.setattr(storage, "SPILL_BYTES", 20_000)
        monkeypatch.setattr(building, "SHARD_BYTES", 20_000)
        for module in (storage, tokens):
            monkeypatch.setattr(module, "BLOCK", 5_000)
        for module in (rows, formats):
            monkeypatch.setattr(module, "BATCH_CHARACTERS", 50_000)

    return lower


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_spilling_to_disk_changes_nothing(speeches, tmp_path, tiny_memory, suffix):
    def work():
        corpus = cn.read_corpus(tmp_path / f"s{suffix}", min_count=2, stopwords=["the"])
        corpus = cn.detect_phrases(corpus.take([9, 3, 4]) + corpus)
        spans = find(corpus, ["nation*", "public debt"])
        return corpus, corpus.passages(spans.start, spans.stop)

    cn.write_table(speeches[:12], tmp_path / f"s{suffix}")
    in_memory, passages = work()
    tiny_memory()
    on_disk, same_passages = work()
    assert isinstance(on_disk.ids.base.base, np.memmap)
    assert stretches(on_disk, True) == stretches(in_memory, True)
    assert on_disk.meta.equals(in_memory.meta)
    assert same_passages.equals(passages)


def test_memory_does_not_grow_with_the_text(tmp_path, tiny_memory):
    def peak(n_documents):
        (tmp_path / "s.csv").write_text(
            "n,text\n" + f"1,{'Some more words. ' * 600}\n" * n_documents
        )
        tracemalloc.start()
        find(cn.read_corpus(tmp_path / "s.csv", threads=1), ".")
        _, size = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return size

    tiny_memory()
    peak(2)
    added_bytes = 600 * 10_200
    assert peak(800) - peak(200) < added_bytes / 3


def test_no_room_to_spill_names_the_remedy(tmp_path, tiny_memory, monkeypatch):
    tiny_memory()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    with pytest.raises(cn.ConnoteError, match="TMPDIR"):
        corpus_of("word " * 10_000)


def test_offsets_pass_32_bits():
    n = (1 << 32) + 3
    edges = np.array([0, n - 3, n])
    huge = tokens.Tokens(np.broadcast_to(np.int32(7), n), edges, np.insert(edges, 2, n - 1))
    assert [list(array) for array in huge.take(np.array([1]))] == [[7, 7, 7], [0, 3], [0, 2, 3]]


def test_a_cluster_gives_the_same_corpus(speeches, tmp_path, client, monkeypatch):
    monkeypatch.setattr(building, "SHARD_BYTES", 100_000)
    cn.write_table(speeches[:12], tmp_path / "s.csv")
    for options in ({"stem": "english"}, {"tokenizer": lambda text: text.split()}):
        local = cn.read_corpus(tmp_path / "s.csv", **options)
        remote = cn.read_corpus(tmp_path / "s.csv", client=client, **options)
        assert remote.words == local.words
        assert all(map(np.array_equal, remote._tokens, local._tokens))
        assert np.array_equal(remote._texts.data, local._texts.data)


def test_a_workers_error_arrives_as_itself(client):
    with pytest.raises(ZeroDivisionError):
        corpus_of("a b", tokenizer=lambda text: 1 / 0, client=client)
    with pytest.raises(cn.ConnoteError, match="list of strings"):
        corpus_of("a b", tokenizer=str.lower, client=client)


@pytest.mark.parametrize("n_parts", [0, 1, 3, 6, 12])
def test_a_spool_keeps_its_values_as_it_moves_to_more_room_and_to_disk(monkeypatch, n_parts):
    monkeypatch.setattr(storage, "_FIRST_ROOM", 4)
    monkeypatch.setattr(storage, "SPILL_BYTES", 100)
    parts = [np.arange(size) + 10 * size for size in range(n_parts)]
    found = storage.spooled(parts, np.int32)
    assert found.dtype == np.int32
    assert found.tolist() == [value for part in parts for value in part]
