import numpy as np
import pytest
from scipy.spatial.distance import cdist

import connote as cn
from tests.toy import WORDS


@pytest.mark.parametrize("normalize", [True, False])
@pytest.mark.parametrize("standardize", [True, False])
def test_components_are_the_eigenvectors(toy, normalize, standardize):
    points = toy.vectors[WORDS[:20]].astype(float)
    points /= np.linalg.norm(points, axis=1, keepdims=True) if normalize else 1
    points = (points - points.mean(axis=0)) / (points.std(axis=0, ddof=1) if standardize else 1)
    values, directions = (part[..., ::-1] for part in np.linalg.eigh(np.cov(points.T)))
    pca = cn.word_pca(toy.vectors, WORDS[:20], n=3, normalize=normalize, standardize=standardize)
    loadings = pca.loadings.set_index("dimension").to_numpy()
    np.testing.assert_allclose(abs(loadings), abs(directions[:, :3]), atol=1e-9)
    np.testing.assert_allclose(pca.scores.set_index("word"), points @ loadings, atol=1e-9)
    np.testing.assert_allclose(pca.variance["variance"], values[:3])
    np.testing.assert_allclose(pca.variance["cumulative"], values.cumsum()[:3] / values.sum())


def test_t_sne_keeps_groups_together_and_repeats():
    groups = np.arange(30) % 3
    vectors = cn.Vectors(
        WORDS[:30], np.eye(8)[groups] + np.random.default_rng(0).normal(0, 0.1, (30, 8))
    )
    table = cn.word_tsne(vectors)
    closest = cdist(table[["x", "y"]], table[["x", "y"]]).argsort(axis=1)[:, 1]
    assert (groups[closest] == groups).all()
    assert table.equals(cn.word_tsne(vectors))


def test_unknown_words_are_reported(toy):
    with pytest.warns(cn.ConnoteWarning, match="Did you mean 'tax'"):
        assert cn.word_tsne(toy.vectors, ["w1", "taxx", "w2"])["word"].tolist() == ["w1", "w2"]


def test_bad_options(toy):
    with pytest.raises(cn.ConnoteError, match="from 1 to 8"):
        cn.word_pca(toy.vectors, n=9)
    with pytest.raises(cn.ConnoteError, match="below 5"):
        cn.word_tsne(toy.vectors, WORDS[:5], perplexity=30)
    with pytest.raises(cn.ConnoteError, match="read_vectors"):
        cn.word_pca(toy.vectors.matrix)
