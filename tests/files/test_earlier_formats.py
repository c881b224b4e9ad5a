"""Files that each format version wrote still open, whole. Never regenerate them."""

from pathlib import Path

import numpy as np
import pytest

import connote as cn
from connote.text.patterns import find

TEXTS = ["Cut the Tax. Fund roads!", "The tax—café tax—funds schools."]
WORDS = ["cut", "the", "tax", "fund"]
MATRIX = np.arange(1.0, 9).reshape(4, 2) / 4


@pytest.fixture(params=["version_1"])
def folder(request):
    return Path(__file__).parent / request.param


def test_corpus(folder):
    corpus = cn.read_corpus(folder / "corpus.connote")
    words = [corpus.words[word] if word >= 0 else None for word in corpus.ids]
    assert words[:5] == ["cut", None, "tax", "fund", "roads"]
    assert corpus.boundaries(sentences=True).tolist() == [0, 3, 5, 11]
    assert corpus.meta["party"].tolist() == ["R", "D"]
    assert corpus.meta["date"].dt.year.tolist() == [1999, 2001]
    assert (corpus.cluster, corpus.settings["stopwords"]) == ("party", ["the"])
    passage = corpus.passages([7], [8], window=2).iloc[0]
    assert (passage["before"], passage["match"]) == ("The tax—", "café")


def test_alc_and_its_vectors(folder):
    alc = cn.read_alc(folder / "alc.connote")
    assert (alc.window, alc.pooling, alc.sentences) == (3, "sum", True)
    assert alc.matrix.tolist() == [[1, 2], [3, 4]]
    assert list(alc.vectors.words) == WORDS
    np.testing.assert_array_equal(alc.vectors.matrix, MATRIX)


def test_trained_vectors_can_be_trained_on(folder):
    vectors = cn.read_vectors(folder / "vectors.connote")
    assert vectors.info["settings"]["epochs"] == 2
    assert [array.shape for array in vectors.state.values()] == [vectors.matrix.shape]
    corpus = cn.Corpus.from_frame({"text": TEXTS * 50})
    assert cn.train_word2vec(corpus, start=vectors).info["start"]["untrained_words"] == 0


def test_period_models(folder):
    models = cn.read_period_models(folder / "periods.connote")
    series = models.similarity("tax", ["roads"])
    assert series["period"].tolist() == [1999, 2001]
    assert series["std_error"].notna().all()
    assert series["estimate"].tolist() == pytest.approx([0.425279, 0.362615], abs=1e-5)
    assert [len(chain) for chain in (models._models, *models._replicates)] == [2, 2, 2]
    with pytest.warns(cn.ConnoteWarning, match="include training noise"):
        drift = models.drift("tax")
    assert drift["estimate"][1] > 0 and drift["conf_low"].isna().all()


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_corpus_keeps_the_rules_that_made_its_words(folder, saved_again, tmp_path):
    corpus = cn.read_corpus(folder / "rough_text.connote")
    if saved_again:
        corpus.save(tmp_path / "again")
        corpus = cn.read_corpus(tmp_path / "again")
    positions = np.arange(len(corpus.ids))
    matches = corpus.passages(positions, positions + 1)["match"]
    assert " ".join(matches) == (
        "p L'immigration amp America's immi gration see https t co tax tax Bürger innen p "
        "نريد سَلام الآن צה ל und vote\ufe0f to day 1,200.50 end"
    )
    uses = {"l’immigration": 1, "America's": 1, "#tax": 2, "سَلام": 1, 'צה"ל': 1, "Bürger:innen": 1}
    assert {target: len(find(corpus, target)) for target in uses} == uses
    with pytest.raises(cn.ConnoteError, match="again from its source"):
        corpus + cn.Corpus.from_frame({"text": TEXTS}, stopwords=["the", "for"])
