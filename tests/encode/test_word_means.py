import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.encode import word_means
from tests.toy import WORDS

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.fixture(scope="module")
def corpus():
    """Sentences with unknown words, and empty documents first, last and between."""
    random = np.random.default_rng(0)
    tokens = [*WORDS[:12], "unknown", "unknown", "odd. The"]
    texts = [" ".join(random.choice(tokens, size)) for size in random.integers(0, 60, 40)]
    return cn.Corpus.from_frame({"text": ["", *texts, "unknown w1 unknown", "", "w3", ""]})


@pytest.mark.parametrize("at_once", [7, 30_000])
@pytest.mark.parametrize("words", [["w1"], ["w3", "unknown", "w0", "w1", "w9"]])
@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({}, {}),
        ({"pooling": "sum", "sentences": True}, {}),
        ({"window": 2}, {"full_windows": True}),
        ({"window": 70}, {"keep_target": True, "transform": False}),
    ],
)
def test_a_words_means_are_those_of_its_uses(
    toy, corpus, monkeypatch, at_once, words, settings, options
):
    monkeypatch.setattr(word_means, "_USES_AT_ONCE", at_once)
    alc = cn.ALC(toy.vectors, toy.alc.matrix, **settings)
    unit_of_document = np.random.default_rng(1).integers(-1, 9, len(corpus))
    ids = np.array([corpus.index[word] for word in words])
    embedder = alc.embed(corpus, "w1", **options)._origin.embedder
    means_of = embedder.word_means(ids, unit_of_document, None)
    for word, found in zip(words, means_of(ids), strict=True):
        uses = alc.embed(corpus, word, **options)
        unit = unit_of_document[uses._origin.documents]
        groups = pd.DataFrame(uses.matrix)[unit >= 0].groupby(unit[unit >= 0])
        assert found.units.tolist() == groups.size().index.tolist()
        assert found.sizes.tolist() == groups.size().tolist()
        np.testing.assert_allclose(found.means, groups.mean(), atol=2e-5)


def test_a_words_bits_do_not_depend_on_the_others_in_its_batch(toy):
    short = [["w1", "w2", "w3", "w4"]] * 50
    corpus = cn.Corpus.from_tokens([*short, WORDS[10:40]])
    ids = np.array([corpus.index["w2"], corpus.index["w20"]])
    embedder = toy.alc.embed(corpus, "w2", transform=False)._origin.embedder
    means_of = embedder.word_means(ids, np.zeros(len(corpus), int), None)
    np.testing.assert_array_equal(next(means_of(ids)).means, next(means_of(ids[:1])).means)


@pytest.mark.parametrize("dim", [1, 15, 16, 17, 100, 128, 129, 300])
def test_every_column_is_pooled_whatever_the_width(dim):
    random = np.random.default_rng(dim)
    vectors = cn.Vectors(WORDS, random.normal(size=(len(WORDS), dim)))
    lists = [random.choice(WORDS, size).tolist() for size in (1, 5, 64, 65, 500)]
    uses = cn.ALC(vectors, np.eye(dim)).embed(cn.Corpus.from_tokens(lists), ".")
    expected = [vectors[tokens].astype(float).mean(axis=0) for tokens in lists]
    np.testing.assert_allclose(uses.matrix, expected, atol=1e-6)
