import numpy as np
import pytest

import connote as cn

NAMED = ["king", "man", "woman", "queen", "new_york", "anti-war", "don't", "café", "1990", "log"]


@pytest.fixture(scope="session")
def space():
    """Seeded vectors of very different lengths, so that a missed normalisation shows."""
    random = np.random.default_rng(1)
    words = NAMED + [f"w{number}" for number in range(490)]
    return cn.Vectors(words, random.normal(0.2, 1, (500, 12)) * random.uniform(0.2, 5, (500, 1)))


@pytest.fixture(scope="session")
def unit(space):
    return lambda word: space[word].astype(float) / np.linalg.norm(space[word].astype(float))
