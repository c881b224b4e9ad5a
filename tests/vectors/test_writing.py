import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import connote as cn


def assert_same(vectors, words, matrix):
    assert vectors.words == words
    np.testing.assert_array_equal(vectors.matrix, matrix)


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz", ".zip"])
@pytest.mark.parametrize("format", ["word2vec", "glove", "binary"])
def test_round_trip_is_exact(space, tmp_path, format, compression):
    space.save(path := tmp_path / f"vectors{compression}", format=format)
    assert_same(cn.read_vectors(path), space.words, space.matrix)


@pytest.mark.parametrize(
    ("name", "format", "options"),
    [
        ("v.txt", None, {}),
        ("v.vec.gz", None, {}),
        ("v.bin", None, {"binary": True}),
        ("v.txt", "glove", {"no_header": True}),
    ],
)
def test_gensim_reads_ours_and_we_read_gensims(space, tmp_path, name, format, options):
    space.save(path := tmp_path / name, format=format)
    keyed = KeyedVectors.load_word2vec_format(path, **options)
    assert_same(space, keyed.index_to_key, keyed.vectors)
    path.unlink()
    keyed.save_word2vec_format(str(path), binary="binary" in options, write_header=format is None)
    assert_same(cn.read_vectors(path), space.words, space.matrix)


def test_conversion_to_and_from_gensim(space):
    keyed = space.to_gensim()
    assert_same(cn.Vectors.from_gensim(keyed), space.words, space.matrix)
    keyed.unit_normalize_all()
    assert not np.allclose(space.norms, 1)
    model = Word2Vec([["a", "b", "c"]] * 5, vector_size=4, workers=1)
    assert_same(cn.Vectors.from_gensim(model), model.wv.index_to_key, model.wv.vectors)
    with pytest.raises(cn.ConnoteError, match="read_vectors"):
        cn.Vectors.from_gensim("model.bin")


@given(
    st.lists(
        st.text(max_size=4) | st.from_regex(r'"?\d"?', fullmatch=True),
        min_size=3,
        max_size=3,
        unique=True,
    ),
    arrays(np.float32, (3, 2), elements=st.floats(-(2.0**50), 2.0**50, width=32)),
    st.sampled_from(["word2vec", "glove", "binary", "connote"]),
)
def test_whatever_is_written_reads_back(tmp_path_factory, words, matrix, format):
    path = tmp_path_factory.mktemp("any") / "vectors"
    try:
        cn.Vectors(words, matrix).save(path, format=format)
    except cn.ConnoteError:
        assert format != "connote"
        assert not list(path.parent.iterdir())
    else:
        assert_same(cn.read_vectors(path), words, matrix)


@pytest.mark.parametrize(
    ("word", "name", "message"),
    [
        ("new york", "v.txt", "'new york'"),
        ("", "v.bin", "empty"),
        ("fine", "v.csv", "to_frame"),
        ("fine", "v.connote.gz", "cannot be compressed"),
    ],
)
def test_a_refusal_leaves_the_earlier_file(tmp_path, word, name, message):
    (path := tmp_path / name).write_text("earlier")
    with pytest.raises(cn.ConnoteError, match=message):
        cn.Vectors([word, "other"], np.eye(2)).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_own_format_is_mapped_and_keeps_everything(space, tmp_path, mapping):
    full = cn.Vectors(space.words, space.matrix, info={"seed": 3}, state={"count": np.arange(500)})
    full.save(path := tmp_path / "v.connote")
    back = cn.read_vectors(path)
    assert_same(back, space.words, space.matrix)
    np.testing.assert_array_equal(back.norms, space.norms)
    assert (back.info, back.state["count"].tolist()) == ({"seed": 3}, list(range(500)))
    owner = back.matrix
    while isinstance(owner, np.ndarray) and not isinstance(owner, np.memmap):
        owner = owner.base
    assert isinstance(owner, np.memmap)


def test_saving_over_the_file_that_is_mapped(space, tmp_path, mapping):
    space.save(path := tmp_path / "v.connote")
    opened = cn.read_vectors(path)
    opened.subset(n=5).save(path)
    assert len(cn.read_vectors(path)) == 5
    assert_same(opened, space.words, space.matrix)


@pytest.mark.parametrize("damage", ["cut", "flip"])
def test_a_damaged_saved_file_is_refused(space, tmp_path, damage):
    space.save(path := tmp_path / "v.connote")
    content = bytearray(path.read_bytes())
    middle = content.index(space.matrix[250].tobytes())
    content[middle] ^= 1
    path.write_bytes(content[:middle] if damage == "cut" else content)
    with pytest.raises(cn.ConnoteError, match="damaged"):
        cn.read_vectors(path)
