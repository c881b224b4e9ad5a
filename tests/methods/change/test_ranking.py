import pytest

import connote as cn
from benchmarks.change import dwug_scores
from tests.methods.change.history import BREAK

WORDS = ["island", "empire", "kremlin", "tariff"]


def test_the_changed_word_leads_and_is_described(history):
    table = cn.changed_words(history.corpus, history.alc, "year", describe=1)
    first = table.iloc[0]
    assert (first["word"], first["period"]) == ("empire", BREAK)
    assert first["words_before"].startswith("colony") and first["words_after"].startswith("soviet")
    assert set(table["words_after"][1:]) == {""}


def test_the_distance_is_the_trends(history):
    options = {"period": [1940, 1945, 1955]}
    with pytest.warns(cn.ConnoteWarning, match="Dropped"):
        corpus = history.corpus.with_meta(time=False)
        table = cn.changed_words(corpus, history.alc, "year", at=1950, words=WORDS, **options)
        drift = cn.trend(history.uses, "year", **options).drift(measure="squared")
    assert table["distance"][0] == pytest.approx(drift["estimate"][1], rel=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"at": 1936}, "one side"), ({"at": 2000}, "no period")],
)
def test_bad_input_names_its_cause(history, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.changed_words(history.corpus, history.alc, "year", **options)


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
def test_dwug_change_scores(data, glove):
    scores = dwug_scores(cn.read_alc(data / "vectors" / "6B.50d.bin", glove)).dropna()
    assert len(scores) == 46
    assert scores.corr("spearman").loc["change_graded", "debiased cosine distance"] >= 0.33
