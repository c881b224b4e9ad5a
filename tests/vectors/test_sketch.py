import numpy as np
import pytest

import connote as cn
from connote.vectors import search, single_query


@pytest.mark.parametrize(("n_words", "dim"), [(5, 1), (700, 3), (20_000, 37)])
def test_a_sketch_changes_no_answer(monkeypatch, n_words, dim):
    random = np.random.default_rng(0)
    # Nearly parallel, so that many neighbours differ by less than the rounding.
    matrix = random.normal(3, 1, (n_words, dim)) * random.lognormal(0, 3, (n_words, 1))
    matrix[::7] = 0
    vectors = cn.Vectors([f"w{row}" for row in range(n_words)], matrix)
    queries = [*matrix[1:5], *-matrix[1:5]]
    before = [search.nearest(vectors, query, 10) for query in queries]
    monkeypatch.setattr(single_query, "_SEARCHES_BEFORE_SKETCH", 0)
    monkeypatch.setattr(single_query, "_VALUES_BEFORE_SKETCH", 0)
    np.testing.assert_array_equal([search.nearest(vectors, query, 10) for query in queries], before)
    assert single_query._rough_cosines[vectors].sketch is not None
    units = vectors.normalize().matrix[vectors.norms > 0]
    for query, (_, [cosines]) in zip(queries, before, strict=True):
        expected = np.sort(units @ query / np.linalg.norm(query))[::-1][:10]
        np.testing.assert_allclose(cosines, expected, atol=1e-6)
