"""Which terms are clustered by time unasked, what the summary says, and when connote asks."""

import numpy as np
import pandas as pd
import pytest

import connote as cn

pytestmark = pytest.mark.filterwarnings("ignore:Few")


def uses_of(n_days=900, **options):
    """600 documents by 20 speakers, on up to 60 days of a span."""
    random = np.random.default_rng(0)
    days = np.sort(random.choice(n_days, min(60, n_days), replace=False))
    day, speaker = random.integers(len(days), size=600), random.integers(20, size=600)
    dates = pd.Series(pd.Timestamp("2001-01-01") + pd.to_timedelta(days[day], "D"))
    meta = pd.DataFrame({"speaker": speaker, "date": dates, "party": speaker % 2 == 0})
    meta["tone"] = random.normal(size=600)
    meta["rainy"] = random.permutation(len(days))[day] % 2 == 0
    meta["summer"] = dates.dt.month.between(5, 9)
    meta["odd_year"] = dates.dt.year % 2 == 1
    meta["late"] = dates > dates.median()
    meta["mood"] = meta["tone"] + random.normal(size=len(days))[day]
    matrix = random.normal(1, 1, size=(600, 4))
    return cn.Uses.from_array(matrix, meta, **{"cluster": "speaker", **options})


def notes(uses, formula, **options):
    return " ".join(uses.regress(formula, reps=9, **options).notes)


@pytest.mark.parametrize(
    ("formula", "n_days", "periods"),
    [
        ("rainy", 900, "day of date"),
        ("summer", 900, "month of date"),
        ("odd_year", 900, "month of date"),
        ("odd_year", 4_000, "year of date"),
        ("rainy + summer", 900, "month of date"),
        ("mood", 100, "day of date"),
    ],
)
def test_the_coarsest_periods_that_are_enough_are_taken(formula, n_days, periods):
    assert f"Clustered by speaker and by {periods}" in notes(uses_of(n_days), formula)


def test_years_are_shared_even_if_no_day_is():
    meta = uses_of().meta
    dates = pd.Series(pd.date_range("2001-01-01", periods=600, freq="7D"))
    meta = meta.assign(date=dates, odd_year=dates.dt.year % 2 == 1)
    uses = cn.Uses.from_array(uses_of().matrix, meta, cluster="speaker")
    assert "Clustered by speaker and by year of date (12" in notes(uses, "odd_year")
    assert "Clustered by" not in notes(uses, "party + tone + rainy")


def test_only_terms_that_vary_by_time_are_clustered_by_it():
    text = notes(uses_of(), "party * rainy + tone")
    assert "of them): rainy, party:rainy." in text and "speaker alone: party, tone." in text
    timed, plain = (uses_of(time=t).regress("party + rainy").tidy() for t in (None, False))
    assert timed["estimate"][0] == pytest.approx(plain["estimate"][0])
    assert timed["raw"].tolist() == pytest.approx(plain["raw"].tolist())
    assert timed["estimate"][1] != pytest.approx(plain["estimate"][1])


@pytest.mark.parametrize("weights", ["unit", "use", "cluster"])
def test_periods_change_no_coefficient_and_no_count(weights):
    timed, plain = (uses_of(time=t).regress("rainy", weights=weights) for t in (None, False))
    np.testing.assert_allclose(timed.coef(), plain.coef())
    assert timed.n_units == plain.n_units == 40


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d %B %Y", "%d.%m.%Y"])
def test_dates_as_text_serve_as_well(spelling):
    uses = uses_of()
    typed = uses.assign(date=uses.meta["date"].dt.strftime(spelling))
    pd.testing.assert_frame_equal(typed.regress("summer").tidy(), uses.regress("summer").tidy())


def test_pythons_own_dates_are_dates():
    uses = uses_of()
    meta = uses.meta.drop(columns="date").assign(day=uses.meta["date"].dt.date)
    plain = cn.Uses.from_array(uses.matrix, meta, cluster="speaker")
    assert plain.regress("day").tidy()["estimate"][0] == uses.regress("date").tidy()["estimate"][0]


def test_uses_without_a_time_are_kept():
    uses = uses_of()
    fit = uses.assign(date=uses.meta["date"].mask(uses.meta.index < 9)).regress("rainy")
    assert fit.n_uses == 600 and "by day of date" in " ".join(fit.notes)


def test_the_summary_says_what_a_timed_term_can_show():
    uses = uses_of()
    assert "steady drift alone" in notes(uses, "late")
    assert "steady drift" not in notes(uses, "rainy")
    assert "describes these particular periods" in notes(uses_of(3), "rainy")
    assert "describes these particular periods" in notes(uses_of(8), "C(date)")
    assert "Clustered by" not in notes(uses, "rainy", cluster=False)


def test_readings_and_predictions_are_clustered_by_time_too():
    def errors(uses):
        meanings = uses.by("rainy"), uses.regress("rainy + tone").predict({"rainy": [False, True]})
        return [each.distances(measure="squared")["std_error"][0] for each in meanings]

    assert "speaker and day of date" in repr(uses_of().by("rainy"))
    assert not np.isclose(errors(uses_of()), errors(uses_of(time=False))).any()


def test_a_noise_control_leaves_the_weights_alone(toy):
    corpus = toy.corpus.with_meta(noise=np.random.default_rng(0).normal(size=len(toy.corpus)))
    plain, controlled = (cn.regress(f, corpus, toy.alc) for f in ("tax~party", "tax~party+noise"))
    weights = (
        np.bincount(f._layout.units.clusters, f._model.design.weights) for f in (plain, controlled)
    )
    np.testing.assert_allclose(*weights)
    assert controlled.tidy()["estimate"][0] == pytest.approx(plain.tidy()["estimate"][0], rel=0.05)


@pytest.mark.parametrize(("n_speakers", "asks"), [(3, False), (4, True), (9, True)])
def test_a_column_that_could_be_the_speaker_is_asked_about(toy, n_speakers, asks):
    number = np.arange(len(toy.corpus))
    meta = {"who": [f"p{n}" for n in number % n_speakers], "bloc": list("abcde" * 29)[:-1]}
    meta["year"] = 2000 + number % 12
    uses = toy.alc.embed(cn.Corpus.from_tokens(toy.lists, meta), "tax")
    if asks:
        with pytest.raises(cn.ConnoteError, match=rf"group them: who \({n_speakers} levels\)\. "):
            uses.regress("bloc")
    else:
        assert "clustered by doc_id" in str(uses.regress("bloc"))
