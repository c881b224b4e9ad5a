import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("king - man + woman", lambda u: u("king") - u("man") + u("woman")),
        ('"king"-"man"', lambda u: u("king") - u("man")),
        ("“King” – ‘man’", lambda u: u("king") - u("man")),
        ("king - (man + woman)", lambda u: u("king") - u("man") - u("woman")),
        ("-king + 0.5 * man / 4", lambda u: u("man") / 8 - u("king")),
        ("king * -2", lambda u: -2 * u("king")),
        ("[king, queen] - man", lambda u: (u("king") + u("queen")) / 2 - u("man")),
        ("sqrt(king ^ 2)", lambda u: abs(u("king"))),
        ("log(king * king) + log", lambda u: np.log(u("king") ** 2) + u("log")),
        ("anti-war - don’t", lambda u: u("anti-war") - u("don't")),
        ("1990 - 2 * man", lambda u: u("1990") - 2 * u("man")),
        ('"New York" + cafe\u0301', lambda u: u("new_york") + u("café")),
        ("new york", lambda u: u("new_york")),
        ("project(king, man)", lambda u: u("king") @ u("man") * u("man")),
    ],
)
def test_queries_come_to_what_numpy_gives(space, unit, query, expected):
    np.testing.assert_allclose(space.vector(query), expected(unit), atol=1e-12)


def test_raw_vectors(space):
    expected = space["king"] - space["man"]
    np.testing.assert_allclose(space.vector("king - man", normalize=False), expected, atol=1e-6)


def test_rejection_removes_a_subspace_in_any_order(space, unit):
    others = np.array([unit("man"), unit("woman")]).T
    residual = unit("king") - others @ np.linalg.lstsq(others, unit("king"))[0]
    for query in ("reject(king, man, woman)", "reject(king, woman, man, man + woman)"):
        np.testing.assert_allclose(space.vector(query), residual, atol=1e-12)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("king -", "it ends where a word"),
        ("(king", r"where \) was needed"),
        ("king man", r"where \+ or -"),
        ("king-man", "spaces around the minus"),
        ("king - king", "no direction"),
        ("king / 0", "no direction"),
        ("reject(king, king)", "no direction"),
        ("reject(king)", "one or more others"),
        ("reject(king, man / 0)", "one or more others"),
        ("2 * 3", "holds no word"),
        ("", "where a word"),
        ("(" * 999 + "king", "50 deep"),
        ("king * 9 ^ 9 ^ 9 ^ 9", "no direction"),
        ("__import__('os').getcwd()", "no vector for '__import__'"),
    ],
)
def test_bad_arithmetic(space, query, message):
    with pytest.raises(cn.ConnoteError, match=message):
        space.vector(query)


PIECES = ["king", "man", "2", "log", "reject(", "project(", *" +-*/^()[],\"'"]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_gives_a_direction_or_a_message(space, query):
    with contextlib.suppress(cn.ConnoteError):
        point = space.vector(query)
        assert point.shape == (space.dim,)
        assert 0 < np.linalg.norm(point) < np.inf
