import io
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.decomposition import PCA

import connote as cn


def test_vectors_cannot_change():
    matrix = np.eye(2, dtype=np.float32)
    vectors = cn.Vectors(["a", "b"], matrix)
    matrix[0, 0] = 9
    assert vectors["a"].tolist() == [1, 0]
    with pytest.raises(ValueError, match="read-only"):
        vectors["a"][0] = 9
    with pytest.raises(cn.ConnoteError, match="cannot change"):
        vectors.words.sort()
    assert pickle.loads(pickle.dumps(vectors)).words == ["a", "b"]


@pytest.mark.parametrize(
    ("words", "matrix", "message"),
    [
        (["a", "a"], np.eye(2), "'a' have more"),
        (["a"], np.eye(2), "one row for each word"),
        (["a", 2], np.eye(2), "only words"),
        (["a", "b"], [[1, 0], [np.nan, 1]], "'b' hold missing"),
        (["a", "b"], [[1, 0], [1]], "table of numbers"),
        ([], np.empty((0, 3)), "at least one word"),
    ],
)
def test_bad_parts(words, matrix, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.Vectors(words, matrix)


def test_case_is_ignored_only_where_the_vectors_have_none(space):
    assert space.known(["King", " QUEEN ", "king"]) == ["king", "queen"]
    cased = cn.Vectors(["Paris", "bill"], np.eye(2))
    with pytest.raises(cn.ConnoteError, match="Did you mean 'bill'"):
        cased.neighbors("Bill")


def test_words_are_stemmed_as_the_training_text_was():
    corpus = cn.Corpus.from_frame({"text": ["Immigrants fear taxes"] * 9}, stem="english")
    vectors = cn.train_word2vec(corpus, dim=4, epochs=1, subsample=0)
    assert vectors.known(["Immigration", "tax", "feared"]) == ["immigr", "tax", "fear"]


def test_matching(space):
    assert space.matching("*MAN") == ["man", "woman"]
    assert space.matching("w48?") == [f"w48{digit}" for digit in range(10)]
    assert space.matching("man") == ["man"]
    assert space.matching(re.compile("[-']")) == ["anti-war", "don't"]
    with pytest.raises(cn.ConnoteError, match="must be like"):
        space.matching(["g*"])


def test_subsets(space):
    some = space.subset(["queen", "king"])
    assert some.words == ["queen", "king"]
    np.testing.assert_array_equal(some.matrix, space.matrix[[3, 0]])
    assert space.subset(n=2).words == ["king", "man"]
    with pytest.raises(cn.ConnoteError, match="either"):
        space.subset()


def test_projection_rejection_and_stretching(space):
    directions, matrix = space[["man", "woman"]].T.astype(float), space.matrix.astype(float)
    inside = (directions @ np.linalg.lstsq(directions, matrix.T)[0]).T
    for changed, expected in [
        (space.project(["man", "woman"]), inside),
        (space.reject(["woman", "man", "man - woman"]), matrix - inside),
        (space.stretch(["man", "woman"], 3), matrix + 2 * inside),
    ]:
        np.testing.assert_allclose(changed.matrix, expected, atol=1e-5)


def test_a_word_that_is_wholly_rejected_has_no_direction(space):
    without = space.reject("man")
    assert "man" not in without.neighbors("king", 999)["word"].tolist()
    with pytest.raises(cn.ConnoteError, match="all zeros"):
        without.neighbors("man")
    np.testing.assert_allclose(without.normalize().norms, np.arange(500) != 1, atol=1e-6)
    assert without.normalize().info["changes"] == ["reject man", "normalize"]


def test_removing_components(space):
    matrix = space.matrix.astype(float)
    pca = PCA(3).fit(matrix)
    expected = matrix - pca.inverse_transform(pca.transform(matrix))
    np.testing.assert_allclose(space.remove_components(3).matrix, expected, atol=1e-5)


def test_tables(space):
    table = space.to_frame()
    with_row_numbers = pd.read_csv(io.StringIO(table.to_csv()))
    in_index, renamed = table.set_index("word"), table.rename(columns={"word": "token"})
    for frame in (table, in_index, renamed, with_row_numbers, pl.from_pandas(table)):
        back = cn.Vectors.from_frame(frame)
        assert back.words == space.words
        np.testing.assert_array_equal(back.matrix, space.matrix)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,a\nthe,1\nNA,2", "Row 2 .* keep_default_na"),
        ("word,a,tag\nthe,1,DET", "'tag' hold other things"),
        ("a,b\n1,2", "no words"),
    ],
)
def test_bad_tables(content, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.Vectors.from_frame(pd.read_csv(io.StringIO(content)))
