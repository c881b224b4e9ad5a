import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage

import connote as cn


@pytest.fixture(scope="module")
def planted():
    """Groups a, b and c, of 200, 100 and 50 words, differ in direction. Lengths are noise."""
    random, groups = np.random.default_rng(0), np.repeat([2, 0, 1], [50, 200, 100])
    matrix = (np.eye(9)[groups] + random.normal(0, 0.08, (350, 9))) * random.uniform(
        0.1, 9, (350, 1)
    )
    return cn.Vectors([f"{'abc'[group]}{row}" for row, group in enumerate(groups)], matrix)


def letters(table):
    return table["word"].str[0].groupby(table["cluster"]).agg(set).to_dict()


def test_k_means_finds_planted_groups_among_all_words(planted):
    table = cn.word_clusters(planted, k=3)
    assert len(table) == len(planted)
    assert letters(table) == {1: {"a"}, 2: {"b"}, 3: {"c"}}
    last = table[table["cluster"] == 3]
    expected = planted.neighbors(planted.mean(last["word"]), 50)
    assert last["word"].tolist() == expected["word"].tolist()
    np.testing.assert_allclose(last["estimate"], expected["estimate"], atol=1e-6)


def test_the_seed_fixes_the_clusters(planted):
    first, again, other = (cn.word_clusters(planted, k=12, seed=seed) for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("method", ["average", "complete", "single", "ward"])
def test_trees_agree_with_scipy(planted, method):
    tree = cn.word_tree(planted, planted.words, method=method)
    points = planted.matrix.astype(float)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    expected = linkage(points, method, "euclidean" if method == "ward" else "cosine")
    np.testing.assert_allclose(tree.linkage, expected, atol=1e-9)
    assert letters(tree.cut(3)) == {1: {"a"}, 2: {"b"}, 3: {"c"}}


def test_cutting_at_a_height(planted):
    tree = cn.word_tree(planted, planted.words[::5])
    assert tree.cut(height=0.6).equals(tree.cut(3))
    assert tree.cut(height=2)["cluster"].max() == 1
    for options in ({}, {"k": 2, "height": 0.5}, {"height": -1}, {"k": 71}):
        with pytest.raises(cn.ConnoteError, match="k"):
            tree.cut(**options)


def test_more_clusters_than_distinct_directions():
    vectors = cn.Vectors(list("abc"), [[1, 0], [2, 0], [0, 1]])
    with pytest.raises(cn.ConnoteError, match="from 1 to 2"):
        cn.word_clusters(vectors, k=3)
    with pytest.raises(cn.ConnoteError, match="Two or more words"):
        cn.word_tree(vectors, ["a"])
