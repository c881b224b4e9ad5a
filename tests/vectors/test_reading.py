import bz2
import gzip
import lzma
import pickle
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import rdata
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.vectors.formats import text
from connote.vectors.formats.text_kernel import scan_lines

BODY = b"the 0.5 -1.25 2.0\ncat 1e-3 4.0 -0.0\nsat 3.5 0.125 7.5\n"
WORDS, VALUES = ["the", "cat", "sat"], [[0.5, -1.25, 2], [1e-3, 4, 0], [3.5, 0.125, 7.5]]


@pytest.fixture(params=["python", "kernel"])
def read(request, tmp_path, monkeypatch):
    """Read these bytes as a file, through the parser for small files or the one for large."""
    if request.param == "kernel":
        monkeypatch.setattr(text, "KERNEL_BYTES", 0)

    def run(content, name="vectors.txt", **options):
        (tmp_path / name).write_bytes(content)
        return cn.read_vectors(tmp_path / name, **options)

    return run


def binary(words, matrix, end=b""):
    rows = zip(words, np.asarray(matrix, "<f4"), strict=True)
    body = b"".join(word.encode() + b" " + row.tobytes() + end for word, row in rows)
    return b"%d %d\n" % np.shape(matrix) + body


@pytest.mark.parametrize("header", [b"", b"3 3\n"])
@pytest.mark.parametrize(
    "change",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"  \n"),
        lambda data: data.replace(b"\n", b"\n\n"),
        lambda data: b"\n" + data,
        lambda data: data.replace(b" ", b"\t"),
        lambda data: data.replace(b" 4.0", b"   +4."),
        lambda data: data.rstrip(),
        lambda data: re.sub(rb"([a-z]{3}) ", rb'"\1" ', data),
        gzip.compress,
        bz2.compress,
        lzma.compress,
    ],
)
def test_every_spelling_of_a_file_gives_the_same_vectors(read, header, change):
    vectors = read(change(header + BODY))
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.matrix, np.float32(VALUES))


@pytest.mark.parametrize(
    "word", ["NA", "nan", '"', '"a"', "#", ". . .", "new york", "route 66", "1990", "\xa0", "हु"]
)
@pytest.mark.parametrize("row", [0, 1])
def test_odd_words(read, word, row):
    vectors = read(BODY.replace(WORDS[row].encode(), word.encode()))
    assert vectors.words[row] == word
    np.testing.assert_array_equal(vectors.matrix, np.float32(VALUES))


def test_a_repeated_word_keeps_its_first_vector(read):
    with pytest.warns(cn.ConnoteWarning, match="repeats 'the'"):
        vectors = read(b"4 3\n" + BODY + b"the 9.0 9.0 9.0\n")
    np.testing.assert_array_equal(vectors.matrix, np.float32(VALUES))


def test_undecodable_words_stay_distinct(read):
    content = BODY.replace(b"cat", b"caf\xe9").replace(b"sat", b"caf\xe8")
    with pytest.warns(cn.ConnoteWarning, match="2 words .* line 2"):
        assert read(content).words == ["the", r"caf\xe9", r"caf\xe8"]
    assert read(content, encoding="cp1252").words == ["the", "café", "cafè"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BODY[:-8], "Line 3 .* cut short"),
        (b"3 3\n" + BODY[:-8], "Line 4 .* cut short"),
        (b"5 3\n" + BODY, "ends at line 4, after 3 of the 5"),
        (b"2 3\n" + BODY, "goes on at line 4"),
        (b"3 4\n" + BODY, "Line 2 .* 3 values"),
        (b"3 2\n" + BODY, "Line 2 .* 3 values"),
        (BODY.replace(b"4.0", b"4.0 5.5"), "Line 2 .* 4 values"),
        (BODY.replace(b"4.0", b"nan"), "Line 2 .* 'nan'"),
        (BODY.replace(b"4.0", b"1e60"), "Line 2 .* '1e60'"),
        (BODY.replace(b"4.0", b"4_0"), "Line 2 .* '4_0'"),
        (BODY.replace(b" ", b","), "from_frame"),
        (b"5000000000 300\n" + BODY, "line 1 .* 5,000,000,000 words"),
        (b"99999999 3\n" + BODY, "after 3 of the 99,999,999"),
        (b"3 99999999\n" + BODY, "99,999,999 dimensions"),
        (b"3 3\n", "after 0 of the 3"),
        (b"", "empty"),
        (b"<html>\nNot found\n", "does not hold word vectors"),
        (BODY.decode().encode("utf-16"), "UTF-16"),
        (pickle.dumps(WORDS), "pickle"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (gzip.compress(BODY)[:12], "cut short"),
        (gzip.compress(BODY)[:-8], "cut short: it ends at line 3"),
        (binary(WORDS, VALUES)[:-5], "cut short or damaged at word 3"),
        (binary(WORDS, np.full((3, 3), np.inf)), "'the', 'cat', 'sat' hold missing"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(cn.ConnoteError, match=message):
        read(content)


def test_line_numbers_and_values_hold_across_chunks(read):
    matrix = np.random.default_rng(0).normal(size=(9_000, 60)).astype(np.float32)
    lines = [f"w{row} " + " ".join(map(str, values)) for row, values in enumerate(matrix)]
    whole = "\n".join(lines).encode()
    np.testing.assert_array_equal(read(whole).matrix, matrix)
    with pytest.raises(cn.ConnoteError, match="Line 9,000 "):
        read(whole[:-100])
    cut = gzip.compress(whole, 1)[:-100_000]
    with pytest.raises(cn.ConnoteError, match=r"[Ll]ine 8,\d\d\d.* cut short|cut short.* line 8,"):
        read(cut)
    assert len(read(cut, n=5_000)) == 5_000


@given(
    st.lists(st.floats(-1e8, 1e8), min_size=1, max_size=8),
    st.sampled_from(["{!r}", "{:.5f}", "{:.8e}", "{:E}", "{:.20f}", "{:.0f}"]),
)
def test_the_kernel_reads_numbers_as_python_does(values, style):
    fields = [style.format(value) for value in values]
    matrix, spans, _ = scan_lines(f"word {' '.join(fields)}\n".encode(), len(fields))
    plain = spans[0, 3]
    assert plain or any(0 < abs(value) < 1e-40 for value in values)
    if plain:
        np.testing.assert_array_equal(matrix[0], np.float32([float(field) for field in fields]))


@given(st.lists(st.sampled_from(list(b"a10.-e \t\r\n")), max_size=60).map(bytes))
def test_the_kernel_accepts_only_what_the_plain_parser_accepts(noise):
    chunk = b"a 1 2\n" + noise + b"\n"
    matrix, spans, _ = scan_lines(chunk, 2)
    for vector, (start, end, line, plain) in zip(matrix, spans, strict=False):
        if plain:
            word, values = text.parse_line("file", chunk.split(b"\n")[line], line, 2)
            assert (word, np.float32(values).tolist()) == (chunk[start:end], vector.tolist())


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_records_that_span_chunks(tmp_path, end):
    words = [f"wörd{number}" for number in range(15_000)]
    matrix = np.random.default_rng(0).normal(size=(15_000, 100)).astype(np.float32)
    (tmp_path / "model").write_bytes(binary(words, matrix, end))
    vectors = cn.read_vectors(tmp_path / "model")
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.bin.gz", "v.connote"])
def test_only_the_first_or_the_listed_words(space, tmp_path, name):
    space.save(path := tmp_path / name)
    assert cn.read_vectors(path, n=3).words == space.words[:3]
    assert len(cn.read_vectors(path, n=9_999)) == len(space)
    with pytest.warns(cn.ConnoteWarning, match="'quean'. Did you mean 'queen'"):
        some = cn.read_vectors(path, words=["w7", "quean", "king"])
    assert some.words == ["king", "w7"]
    np.testing.assert_array_equal(some.matrix, space[["king", "w7"]])
    with pytest.raises(cn.ConnoteError, match="None of the words"):
        cn.read_vectors(path, words=["zzz"])


def test_a_zip_of_several_files_needs_a_member(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "glove.zip", "w") as zipped:
        zipped.writestr("3d.txt", BODY)
        zipped.writestr("1d.txt", "the 1.5\n")
    with pytest.raises(cn.ConnoteError, match=r"'3d\.txt', '1d\.txt'"):
        cn.read_vectors(path)
    assert cn.read_vectors(path, member="3d.txt").words == WORDS


@pytest.mark.parametrize("compression", ["gzip", "bzip2", "xz", None])
def test_r_data_frames(tmp_path, compression):
    frame = pd.DataFrame(VALUES, columns=["a", "b", "c"]).assign(word=np.array(WORDS, object))
    frame = frame.astype({"word": object})
    rdata.write_rds(tmp_path / "v.rds", frame, compression=compression)
    vectors = cn.read_vectors(tmp_path / "v.rds")
    assert vectors.words == WORDS
    np.testing.assert_array_equal(vectors.matrix, np.float32(VALUES))


def test_r_files_without_exactly_one_named_matrix(tmp_path):
    rdata.write_rda(tmp_path / "two.rda", {"a": np.eye(2), "b": np.eye(3)})
    rdata.write_rds(tmp_path / "bare.rds", np.eye(2))
    with pytest.raises(cn.ConnoteError, match="the matrices 'a', 'b'"):
        cn.read_vectors(tmp_path / "two.rda")
    with pytest.raises(cn.ConnoteError, match="no row names"):
        cn.read_vectors(tmp_path / "bare.rds")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("crime-and-punishment.vec", {}),
        ("lee_fasttext.vec", {}),
        ("word2vec_pre_kv_c", {}),
        ("test_glove.txt", {"no_header": True}),
        ("euclidean_vectors.bin", {"binary": True}),
        ("high_precision.kv.bin", {"binary": True}),
        ("pang_lee_polarity_fasttext.vec", {"unicode_errors": "backslashreplace"}),
    ],
)
@pytest.mark.filterwarnings("ignore:5 words")
def test_real_files_agree_with_gensim(data, name, options):
    path = data / "formats" / name
    vectors, keyed = cn.read_vectors(path), KeyedVectors.load_word2vec_format(path, **options)
    assert vectors.words == keyed.index_to_key
    np.testing.assert_array_equal(vectors.matrix, keyed.vectors)


def test_other_real_files(data):
    model = cn.read_vectors(data / "formats" / "demo_vectors.rda")
    assert model.matrix.shape == (999, 500)
    assert "his" in model.neighbors("he", 3)["word"].tolist()
    with pytest.raises(cn.ConnoteError, match=r"\.vec file"):
        cn.read_vectors(data / "formats" / "lee_fasttext.bin")
    path = data / "formats" / "local_transform.rds"
    with pytest.raises(cn.ConnoteError, match="read_alc"):
        cn.read_vectors(path)
    transform = rdata.read_rds(path)
    fitting = cn.Vectors(["a", "b"], np.eye(2, len(transform)))
    assert cn.read_alc(path, fitting).matrix.shape == transform.shape
