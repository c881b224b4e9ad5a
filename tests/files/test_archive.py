"""Saving never costs the earlier file, and opening refuses what it cannot trust."""

import contextlib
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import connote as cn
from connote.files.archive import FORMAT_VERSION

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
OPEN = {"corpus": cn.read_corpus, "vectors": cn.read_vectors, "alc": cn.read_alc}


@pytest.fixture(params=OPEN)
def saved(request, toy, tmp_path):
    getattr(toy, request.param).save(tmp_path / "saved.connote")
    return tmp_path / "saved.connote", OPEN[request.param]


def test_a_file_cut_short_is_refused(saved):
    file, read = saved
    content = file.read_bytes()
    for size in (60, len(content) // 2, len(content) - 10):
        file.write_bytes(content[:size])
        with pytest.raises(cn.ConnoteError, match="damaged"):
            read(file)


@pytest.mark.parametrize("mapped", [False, True])
def test_a_changed_byte_in_any_part_is_refused(saved, mapped, request):
    if mapped:
        request.getfixturevalue("mapping")
    file, read = saved
    content = file.read_bytes()
    with zipfile.ZipFile(file) as archive:
        ends = [entry.header_offset for entry in archive.infolist()[1:]] + [archive.start_dir]
    for end in ends:
        file.write_bytes(content[: end - 1] + bytes([content[end - 1] ^ 1]) + content[end:])
        with pytest.raises(cn.ConnoteError, match="damaged"):
            read(file)


def test_a_newer_format_asks_for_an_upgrade(saved):
    file, read = saved
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("connote.json", json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(cn.ConnoteError, match="Upgrade connote"):
        read(file)


def test_the_wrong_kind_of_file_is_named(toy, tmp_path):
    toy.corpus.save(tmp_path / "saved")
    with pytest.raises(cn.ConnoteError, match="holds a saved Corpus, but a saved ALC"):
        cn.read_alc(tmp_path / "saved")


def test_numpy_alone_reads_the_arrays(toy, tmp_path):
    toy.alc.save(tmp_path / "saved")
    with np.load(tmp_path / "saved", allow_pickle=False) as parts:
        np.testing.assert_array_equal(parts["alc"], toy.alc.matrix)


@posix
def test_saving_over_a_mapped_file_leaves_its_reader_whole(toy, tmp_path, mapping):
    toy.vectors.save(tmp_path / "saved")
    mapped = cn.read_vectors(tmp_path / "saved")
    toy.vectors.subset(n=2).save(tmp_path / "saved")
    np.testing.assert_array_equal(mapped.matrix, toy.vectors.matrix)


@pytest.fixture
def windows(monkeypatch):
    """As on Windows, a file that this process has mapped cannot be replaced."""
    replace = os.replace

    def unless_mapped(source, target):
        if str(target) in Path("/proc/self/maps").read_text():
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    if sys.platform != "linux":
        pytest.skip("the simulation reads Linux's list of mapped files")
    monkeypatch.setattr(os, "replace", unless_mapped)


def test_an_opened_file_can_be_saved_over_on_windows(saved, windows):
    file, read = saved
    opened, earlier = read(file), file.stat().st_ino
    opened.save(file)
    assert file.stat().st_ino != earlier


def test_a_large_opened_file_cannot_be_and_stays_whole(saved, windows, mapping):
    file, read = saved
    content, opened = file.read_bytes(), read(file)
    with pytest.raises(cn.ConnoteError, match=r"it is open.*use another name"):
        opened.save(file)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (content, [file])


def test_overwriting_an_opened_file_in_place_does_not_reach_its_reader(toy, tmp_path):
    toy.corpus.save(tmp_path / "saved")
    opened = cn.read_corpus(tmp_path / "saved")
    with (tmp_path / "saved").open("r+b") as file:
        file.write(bytes((tmp_path / "saved").stat().st_size))
    np.testing.assert_array_equal(opened.ids, toy.corpus.ids)


@contextlib.contextmanager
def room_for(size):
    """As on a full disk, writing fails part of the way through."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix
def test_a_full_disk_leaves_the_earlier_file_and_no_draft(saved):
    file, read = saved
    content, opened = file.read_bytes(), read(file)
    with pytest.raises(cn.ConnoteError, match="earlier file is unchanged"), room_for(1_000):
        opened.save(file)
    assert file.read_bytes() == content
    assert list(file.parent.iterdir()) == [file]


KILLED_SAVE = """
import os, signal, sys, numpy
from connote.files.archive import save_archive
class Fatal:
    def __array__(self, *_, **__): os.kill(os.getpid(), signal.SIGKILL)
save_archive(sys.argv[1], "Vectors", {"first.npy": numpy.ones(99_999), "second.npy": Fatal()})
"""


@posix
def test_a_killed_save_leaves_the_earlier_file(toy, tmp_path):
    toy.vectors.save(tmp_path / "saved")
    assert subprocess.run([sys.executable, "-c", KILLED_SAVE, tmp_path / "saved"]).returncode == -9
    np.testing.assert_array_equal(cn.read_vectors(tmp_path / "saved").matrix, toy.vectors.matrix)
