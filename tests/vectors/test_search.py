import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import connote as cn
from connote.vectors import search


def assert_like_gensim(table, expected):
    assert table["word"].tolist() == [word for word, _ in expected]
    np.testing.assert_allclose(table["estimate"], [cosine for _, cosine in expected], atol=1e-5)


def test_neighbors_and_analogies_agree_with_gensim(space):
    keyed, table = space.to_gensim(), space.neighbors(space.words[:50], 7)
    for word, found in table.groupby("query"):
        assert_like_gensim(found, keyed.most_similar(word, topn=7))
    expected = keyed.most_similar(["king", "woman"], ["man"])
    assert_like_gensim(space.neighbors('"king" - "man" + "woman"'), expected)
    assert_like_gensim(space.analogy("man", "king", "woman"), expected)
    assert_like_gensim(space.neighbors(space["king"]), keyed.similar_by_vector(space["king"]))


def test_real_analogies_agree_with_gensim(glove, data):
    lines = (data / "eval" / "similarity" / "questions-words.txt").read_text().lower().splitlines()
    sample = [line.split() for line in lines[1::200]]
    questions = [words for words in sample if len(words) == 4 and all(w in glove for w in words)]
    keyed = glove.to_gensim()
    assert len(questions) > 75
    for a, b, c, _ in questions:
        assert_like_gensim(glove.analogy(a, b, c, 3), keyed.most_similar([b, c], [a], topn=3))


@given(st.integers(0, 999), st.integers(1, 70), st.integers(1, 9), st.booleans())
def test_the_scan_in_blocks_equals_brute_force(seed, n, n_queries, restricted):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(60, 4)) * (random.random((60, 1)) < random.choice([0.3, 1]))
    vectors = cn.Vectors([f"w{number}" for number in range(60)], matrix)
    queries = random.normal(size=(n_queries, 4))
    pool = random.choice(60, 25) if restricted else None
    with pytest.MonkeyPatch.context() as patch:
        for name, size in (("_SCORES_AT_ONCE", 16), ("_FIRST_BLOCK", 4), ("_QUERIES_AT_ONCE", 6)):
            patch.setattr(search, name, size)
        patch.setattr(search, "_BLOCKS_A_CORE", 2)
        rows, cosines = search.nearest(vectors, queries, n, pool)
    allowed = np.intersect1d(np.flatnonzero(vectors.norms), range(60) if pool is None else pool)
    every = 1 - cdist(queries, vectors.matrix[allowed], "cosine")
    np.testing.assert_array_equal(rows, allowed[np.argsort(-every)[:, :n]])
    np.testing.assert_allclose(cosines, -np.sort(-every)[:, :n], atol=1e-6)


def test_ties_go_to_the_earlier_word():
    vectors = cn.Vectors(list("abcd"), [[1, 0], [0, 1], [2, 0], [4, 0]])
    assert vectors.neighbors("d", 9)["word"].tolist() == ["a", "c", "b"]
    assert vectors.neighbors("d", 2, keep_query=True)["word"].tolist() == ["a", "c"]


def test_queries_in_every_form(space, tmp_path):
    (tmp_path / "queries.txt").write_text("king\nqueen\n")
    expected = space.neighbors(["king", "queen"], 3)
    assert expected.columns.tolist() == ["query", "rank", "word", "estimate"]
    assert expected["rank"].tolist() == [1, 2, 3] * 2
    for query in (tmp_path / "queries.txt", {"king": "King", "queen": "1 * queen"}):
        assert space.neighbors(query, 3).equals(expected)
    from_matrix = space.neighbors(space[["king", "queen"]], 4).query("rank > 1")
    assert from_matrix["word"].tolist() == expected["word"].tolist()


def test_candidates(space):
    with pytest.warns(cn.ConnoteWarning, match="'womman'. Did you mean 'woman'"):
        table = space.neighbors("king", candidates=["king", "man", "queen", "womman"])
    assert set(table["word"]) == {"man", "queen"}


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("kingg", "Did you mean 'king'"),
        (["kingg", "man", "quean"], "'kingg', 'quean'"),
        ([], "empty"),
        ([1.0, 2.0], "12 numbers"),
        (np.zeros(12), "no direction"),
        (np.full(12, np.nan), "no direction"),
        (None, "must be a word"),
        ("é." * 200, "no vector"),
    ],
)
def test_bad_queries(space, query, message):
    with pytest.raises(cn.ConnoteError, match=message):
        space.neighbors(query)


@pytest.mark.parametrize("measure", ["cosine", "euclidean"])
def test_similarity_tables(space, measure):
    left, right = space.words[:3], space.words[2:7]
    table = space.similarity(left, right, measure=measure)
    distances = cdist(space[left], space[right], measure)
    wide = table.pivot(index="query", columns="word", values="estimate").loc[left, right]
    np.testing.assert_allclose(wide, 1 - distances if measure == "cosine" else distances, atol=1e-7)
    assert len(space.similarity(left, measure=measure)) == 9


def test_means(space, unit):
    np.testing.assert_allclose(space.mean(["man", "w1", "man"]), (unit("man") + unit("w1")) / 2)
    raw = space[["man", "w1"]].mean(axis=0)
    np.testing.assert_allclose(space.mean(["man", "w1"], normalize=False), raw, atol=1e-6)


def test_a_list_grows_toward_its_moving_mean(space):
    keyed, grown = space.to_gensim(), ["king", "queen"]
    for share in (3, 2, 2):
        grown += [word for word, _ in keyed.most_similar(grown, topn=share)]
    table = space.expand(["king", "queen"], 7, rounds=3)
    assert table["word"].tolist() == grown
    assert table["round"].tolist() == [0, 0, 1, 1, 1, 2, 2, 3, 3]


@given(st.integers(0, 999), st.integers(1, 70), st.sampled_from([0.002, 0.3, 1]))
def test_one_query_equals_brute_force(seed, n, share_filled):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(1_500, 5)) * (random.random((1_500, 1)) < share_filled)
    vectors = cn.Vectors([f"w{number}" for number in range(1_500)], matrix)
    query, allowed = random.normal(size=(1, 5)), np.flatnonzero(vectors.norms)
    rows, cosines = search.nearest(vectors, query, n)
    every = 1 - cdist(query, vectors.matrix[allowed], "cosine")
    np.testing.assert_array_equal(rows, allowed[np.argsort(-every)[:, :n]])
    np.testing.assert_allclose(cosines, -np.sort(-every)[:, :n], atol=1e-6)


def test_neighbors_are_an_ordinary_frame_of_their_own(space):
    table, untouched = space.neighbors("king", 3), space.neighbors("king", 3)
    pd.testing.assert_frame_equal(table, pd.DataFrame(table.to_dict("list")))
    table.loc[0, ["word", "rank", "estimate"]] = "changed", 9, 0.5
    table.columns.name = table.index.name = "named"
    table.insert(1, "added", 1)
    assert table.iloc[0].tolist() == ["king", 1, 9, "changed", 0.5]
    pd.testing.assert_frame_equal(space.neighbors("king", 3), untouched)
    assert untouched.columns.name is untouched.index.name is None
