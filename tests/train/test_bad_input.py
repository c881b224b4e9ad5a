import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.train import checks
from tests.train.texts import purity, topical, train

every_algorithm = pytest.mark.parametrize("algorithm", ["skipgram", "cbow", "glove"])


@pytest.fixture(scope="module")
def corpus():
    return topical()


@every_algorithm
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"min_count": 10_000}, "No word is used min_count=10,000 times"),
        ({"learning_rate": 50}, "diverged at learning_rate=50"),
        ({"learning_rate": float("nan")}, "learning_rate is nan"),
        ({"dim": 0}, "dim is 0"),
        ({"dim": 2.5}, "dim is 2.5"),
        ({"window": 10**9}, "window is 1000000000"),
        ({"window": "5"}, "window is '5'"),
        ({"epochs": -1}, "epochs is -1"),
        ({"seed": None}, "seed is None"),
        ({"threads": 0}, "threads is 0"),
        ({"sentences": "yes"}, "must be True or False"),
        ({"weights": "topics"}, "Did you mean 'topic'"),
        ({"weights": [1, 2]}, "each of the 300 documents"),
        ({"weights": ["many"] * 300}, "weights must be numbers"),
        ({"weights": [1] * 299 + [None]}, "1 weights are missing"),
        ({"weights": [-1] * 300}, "negative"),
        ({"weights": [0] * 300}, "has 0 tokens"),
        ({"weights": [1e15] * 300}, "rescale"),
        ({"start": "vectors.txt"}, "use read_vectors"),
        ({"start": cn.Vectors(["w1"], np.ones((1, 3)))}, "start has 3 dimensions"),
        ({"start": cn.Vectors(["W1"], np.ones((1, 16)))}, "none of the corpus's words"),
    ],
)
def test_bad_settings(algorithm, corpus, settings, message):
    with pytest.raises(cn.ConnoteError, match=message):
        train(algorithm, corpus, **settings)


@every_algorithm
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (["a list", "of texts"], "must be a Corpus"),
        (cn.Corpus.from_tokens([["a"], [], [None]]).take([1, 2]), "has no words"),
        (cn.Corpus.from_tokens([["a"] * 9]), "Only one word"),
        (cn.Corpus.from_tokens([["a"], ["b"]] * 9), "No two words"),
    ],
)
def test_nothing_to_learn_from(algorithm, text, message):
    with pytest.raises(cn.ConnoteError, match=message):
        train(algorithm, text)


@every_algorithm
def test_a_model_too_large_for_memory_is_refused(algorithm):
    corpus = cn.Corpus.from_tokens([[f"w{i}" for i in range(200_000)]])
    with pytest.raises(cn.ConnoteError, match="200,000 words in 1,000,000 dimensions would take"):
        train(algorithm, corpus, min_count=1, dim=1_000_000)


def test_counts_too_large_for_memory_are_refused(corpus, monkeypatch):
    monkeypatch.setattr(checks, "_USABLE_MEMORY", 1e-9)
    with pytest.raises(cn.ConnoteError, match="Raise min_count or lower window"):
        cn.count_cooccurrences(corpus)


@every_algorithm
def test_a_window_of_50(algorithm):
    settings = {"epochs": 25} if algorithm == "glove" else {"subsample": 0}
    assert purity(train(algorithm, topical(n_words=200), window=50, **settings)) > 0.9


@every_algorithm
@pytest.mark.parametrize("rate", [0.2, 0.5, 1, 3, 100])
def test_a_high_rate_gives_finite_vectors_or_an_error(algorithm, corpus, rate):
    try:
        vectors = train(algorithm, corpus, learning_rate=rate)
    except cn.ConnoteError as error:
        assert "diverged" in str(error)
    else:
        assert vectors.norms.max() < 100


@every_algorithm
def test_a_tiny_corpus_trains_with_the_defaults(algorithm):
    corpus = cn.Corpus.from_frame(pd.DataFrame({"text": ["the cat sat on the mat"] * 5}))
    trainer = {"epochs": 25 if algorithm == "glove" else None, "dim": None}
    assert train(algorithm, corpus, **trainer).matrix.shape == (5, 100)


@pytest.mark.parametrize("repeatable", [True, False])
@pytest.mark.parametrize("subsample", [0, 1e-3])
def test_cbow_at_its_default_rate_survives_wide_windows_over_few_words(subsample, repeatable):
    draws = np.random.default_rng(0).zipf(1.6, (300, 300)) % 12
    corpus = cn.Corpus.from_tokens([[f"w{word}" for word in row] for row in draws])
    options = {"subsample": subsample, "repeatable": repeatable, "threads": 1}
    vectors = cn.train_word2vec(corpus, algorithm="cbow", window=30, epochs=1, dim=50, **options)
    assert vectors.info["loss"][-1] < 6 * np.log(2)  # that of an untrained model
