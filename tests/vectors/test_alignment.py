import numpy as np
import pytest
from scipy import linalg, stats

import connote as cn

WORDS = [f"w{number}" for number in range(300)]
MATRIX = np.random.default_rng(0).normal(size=(300, 10))
BASE = cn.Vectors(WORDS, MATRIX)
TURN = stats.ortho_group.rvs(10, random_state=1)


def test_the_rotation_is_scipys():
    noisy = cn.Vectors(WORDS, MATRIX @ TURN + np.random.default_rng(1).normal(size=MATRIX.shape))
    expected, _ = linalg.orthogonal_procrustes(noisy.normalize().matrix, BASE.normalize().matrix)
    alignment = cn.align(noisy.subset(WORDS[::-1]), BASE)
    np.testing.assert_allclose(alignment.rotation, expected, atol=1e-5)
    np.testing.assert_allclose(alignment.vectors[WORDS], noisy.matrix @ expected, atol=1e-4)
    assert alignment.fit == pytest.approx(np.sqrt(0.5), abs=0.05)


def test_anchors_leave_a_moved_word_out_of_the_fit():
    moved = cn.Vectors([*WORDS, "new"], np.vstack([-MATRIX[:1], MATRIX[1:], MATRIX[:1]]) @ TURN)
    alignment = cn.align(moved, BASE, anchors=WORDS[1:50])
    drift = alignment.drift()
    assert (alignment.n_words, alignment.fit) == (49, pytest.approx(1))
    assert drift["word"][0] == "w0" and "new" in alignment.vectors
    assert drift["estimate"].tolist() == pytest.approx([2] + [0] * 299, abs=1e-6)


def test_unrelated_models_do_not_seem_to_fit():
    first, second = (
        cn.Vectors(WORDS, 3 + np.random.default_rng(s).normal(size=(300, 100))) for s in (1, 2)
    )
    assert abs(cn.align(first, second).fit) < 0.1


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (cn.Vectors([word.upper() for word in WORDS], MATRIX), "share no words"),
        (cn.Vectors(WORDS[:4], MATRIX[:4]), "only 4"),
        (cn.Vectors(WORDS, MATRIX[:, :5]), "5 and 10 dimensions"),
        (MATRIX, "must be a Vectors"),
    ],
)
def test_bad_models_name_their_cause(other, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.align(other, BASE)
