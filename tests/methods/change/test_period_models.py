import copy

import numpy as np
import pandas as pd
import pytest
from scipy import spatial, stats

import connote as cn
from connote.train.placebos import shuffled_periods
from tests.methods.change.history import COLONIAL, SOVIET, TRADE

pytestmark = pytest.mark.filterwarnings("ignore:Two random words")
DESIGNS = ["naive", "overlapping", "chronological", "aligned"]
SMALL = {"period": 12, "dim": 8, "epochs": 10, "subsample": 0, "reps": 3}


@pytest.fixture(scope="module")
def train(history):
    american = history.corpus.subset(country="US")
    return lambda corpus=american, **options: cn.train_periods(corpus, "year", **SMALL | options)


@pytest.fixture(scope="module")
def models(train):
    return train(design="aligned", reps=5)


@pytest.mark.parametrize("design", DESIGNS)
def test_every_design_sees_the_change(train, design):
    table = train(design=design).similarity("empire", ["island", "kremlin"])
    estimate = table.set_index(["period", "word"])["estimate"]
    assert estimate[1936, "island"] > estimate[1936, "kremlin"] + 0.3
    assert estimate[1948, "kremlin"] > estimate[1948, "island"] + 0.3
    assert (table["n_models"] == 3).all() and (table["std_error"] > 0).all()


def test_glove_can_be_the_algorithm(history):
    options = {
        "period": 12,
        "algorithm": "glove",
        "design": "aligned",
        "dim": 8,
        "reps": 2,
        "epochs": 60,
    }
    models = cn.train_periods(history.corpus.subset(country="US"), "year", **options)
    early, late = models.similarity("empire", "kremlin")["estimate"]
    assert late > early + 0.3


def test_intervals_are_the_replicates_own_spread(models):
    row = models.similarity("Empire", "kremlin", conf_level=0.9).iloc[0]
    draws = [
        chain[0].similarity("empire", "kremlin")["estimate"][0] for chain in models._replicates
    ]
    expected = stats.t.interval(0.9, 4, np.mean(draws), np.std(draws, ddof=1))
    assert [row["conf_low"], row["conf_high"]] == pytest.approx(expected, abs=1e-5)
    assert row["n_uses"] == 144


def test_replicates_resample_whole_clusters(history, train):
    lengths = np.diff(history.corpus.offsets)
    corpus = history.corpus.take(
        [*range(288), *np.flatnonzero(history.corpus.meta["speaker"] == 0)]
    )
    models = train(corpus, design="naive", reps=6, epochs=1)
    sizes = {
        chain[0].info["corpus"]["weighted_tokens"] / lengths[0] for chain in models._replicates
    }
    assert len(sizes) > 1 and all(size % 12 == 0 for size in sizes)


def test_overlap_borrows_the_nearest_documents(history, train):
    backwards = history.corpus.take(range(287, -1, -1))
    marked = [
        [*map(backwards.words.__getitem__, backwards.ids[:20]), f"y{year}"]
        for year in backwards.meta["year"]
    ]
    corpus = cn.Corpus.from_tokens(marked, backwards.meta)
    models = train(corpus, design="overlapping", overlap=0.25, period=8, reps=0, epochs=1)
    years = [sorted(int(w[1:]) for w in models[start].words if w[0] == "y") for start in models]
    assert [(own[0], own[-1]) for own in years] == [(1936, 1945), (1942, 1953), (1950, 1959)]


def test_results_do_not_depend_on_threads_workers_or_keep(train, client):
    tables = [
        train(**options).similarity("empire", "kremlin")
        for options in (
            {"threads": 1},
            {"threads": 2, "keep": ["Empire", "kremlin"]},
            {"client": client},
            {"seed": 1},
        )
    ]
    assert [table.equals(tables[0]) for table in tables] == [True, True, True, False]


def test_drift_singles_out_the_changed_word(models):
    drift = models.drift(["empire", "tariff", "island"]).set_index(["period", "word"])["estimate"]
    assert (drift[1936] == 0).all()
    assert drift[1948, "empire"] > 0.4 > 0.2 > drift[1948, "tariff"]
    assert np.isnan(models.periods["fit"][0]) and models.periods["fit"][1] > 0.8


def test_drift_is_set_against_the_placebos(models):
    def distance(chain):
        return spatial.distance.cosine(chain[0]["empire"], chain[1]["empire"])

    noise, resampled = ([*map(distance, own)] for own in (models._placebos, models._replicates))
    error = np.sqrt(max(np.var(noise, ddof=1), np.var(resampled, ddof=1)) + stats.sem(noise) ** 2)
    expected = stats.t.interval(0.95, 4, distance(models._models) - np.mean(noise), error)
    row = models.drift("empire").iloc[1]
    assert [row["conf_low"], row["conf_high"]] == pytest.approx(expected, abs=1e-5)
    assert row["conf_low"] > 0 and row["raw"] - row["noise"] == row["estimate"]


@pytest.mark.parametrize("design", ["chronological", "aligned"])
def test_drift_is_near_zero_when_the_years_mean_nothing(history, train, design):
    corpus = history.corpus.subset(country="US")
    corpus = corpus.with_meta(year=np.random.default_rng(0).permutation(corpus.meta["year"]))
    models = train(corpus, design=design, reps=5)
    late = models.drift(models[1936].words).query("period == 1948")
    assert (late["raw"] > 0).all() and (late["conf_low"] > 0).mean() < 0.08
    assert abs(late["estimate"].mean()) < late["raw"].mean() / 2


def test_a_word_that_one_period_seldom_uses_is_allowed_more_noise(models):
    uneven = copy.copy(models)
    uneven._counts = [pd.Series({"empire": n, "other": 1_000 - n}) for n in (180, 20)]
    ratio = uneven.drift("empire")["noise"][1] / models.drift("empire")["noise"][1]
    assert ratio == pytest.approx(np.sqrt((1 / 180 + 1 / 20) / (2 / 100)), rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_placebos_move_whole_clusters_and_keep_each_periods_size(toy, seed):
    rows = [np.arange(24), np.arange(0), np.arange(24, 140)]
    dealt = shuffled_periods(toy.corpus, rows, "speaker", np.random.default_rng(seed))
    assert sorted(np.concatenate(dealt)) == [*range(140)] and not len(dealt[1])
    lengths = np.diff(toy.corpus.offsets)
    assert lengths[dealt[0]].sum() == pytest.approx(lengths[:24].sum(), rel=0.2)
    moved = dealt[0][dealt[0] >= 24]
    assert len(moved) and not set(moved % 24) & set(dealt[2][dealt[2] >= 24] % 24)


def test_axes_are_built_anew_in_each_model(train):
    models = train(design="naive", reps=0)
    poles = (
        {"pairs": list(zip(SOVIET, COLONIAL, strict=True))},
        {"positive": TRADE, "negative": COLONIAL},
    )
    axes = [[cn.axis(models[year], **each) for each in poles] for year in models]
    projected = [own.project("empire")["estimate"][0] for own, _ in axes]
    assert models.project(axes[0][0], "empire")["estimate"].tolist() == pytest.approx(projected)
    angles = [own.direction @ other.direction for own, other in axes]
    assert models.angles(*axes[1])["estimate"].tolist() == pytest.approx(angles)


def test_neighbors(models):
    table = models.neighbors("empire", 3)
    assert table["rank"].tolist() == [1, 2, 3] * 2
    assert table["word"][3:].tolist() == models[1950].neighbors("empire", 3)["word"].tolist()


def test_a_word_that_a_period_lacks_is_missing_and_not_carried_over(history, train):
    corpus = history.corpus.subset(~history.corpus.meta["year"].between(1944, 1951))
    late = np.repeat(corpus.meta["year"] > 1951, np.diff(corpus.offsets))
    ids = np.where(late & (corpus.ids == corpus.index["tariff"]), -1, corpus.ids)
    models = train(corpus._replace(ids=ids.astype(np.int32)), period=8)
    for read in (lambda: models.similarity("tariff", "trade0"), lambda: models.drift("tariff")):
        with pytest.warns(cn.ConnoteWarning, match="missing"):
            table = read()
        assert table["estimate"].isna().tolist() == [False, True, True]
        assert table["n_uses"].tolist() == [192, 0, 0]
    assert models.neighbors("tariff", 1)["word"].isna().tolist() == [False, True, True]
    axis = cn.axis(models[1936], [("tariff", "island"), ("trade0", "colony0")])
    with pytest.warns(cn.ConnoteWarning) as caught:
        assert models.project(axis, "trade1")["estimate"].isna().tolist() == [False, True, False]
    assert "lack 'tariff'" in str(caught[0].message)
    with pytest.raises(cn.ConnoteError, match="1944-1951 has no text"):
        models[1950]


def test_unequal_training_is_reported(sotu_corpus):
    with pytest.warns(cn.ConnoteWarning, match="Two random words .* in 1829-1831"):
        options = {"design": "naive", "reps": 0, "dim": 16, "epochs": 3}
        cn.train_periods(sotu_corpus, "year", period=[1829, 1832, 1900], **options)


def test_models_from_elsewhere(models):
    turned = cn.Vectors(models[1936].words, models[1936].matrix[:, ::-1])
    outside = cn.PeriodModels.from_vectors({1910: turned, 1900: models[1936]})
    assert outside.periods["label"].tolist() == ["1900-1909", "1910-1919"]
    with pytest.warns(cn.ConnoteWarning, match="include training noise"):
        assert outside.drift("empire")["estimate"].tolist() == pytest.approx([0, 0], abs=1e-6)
    assert outside.neighbors("empire", 2)["word"].nunique() == 2
    strangers = cn.Vectors([word.upper() for word in turned.words], turned.matrix)
    with pytest.raises(cn.ConnoteError, match=r"1910-1919.*share no words"):
        cn.PeriodModels.from_vectors({1900: turned, 1910: strangers})


@pytest.mark.parametrize("kind", ["years", "months", "categories"])
def test_saving(history, train, tmp_path, kind):
    late = history.corpus.meta["year"] >= 1948
    times = {
        "years": 2000 + late,
        "months": np.where(late, "2020-02", "2020-01"),
        "categories": pd.Categorical.from_codes(late.astype(int), ["war", "peace"], ordered=True),
    }
    corpus = history.corpus.with_meta(year=times[kind])
    models = train(corpus, period=None, epochs=1, keep=["empire"])
    models.save(tmp_path / "models.connote")
    loaded, last = cn.read_period_models(tmp_path / "models.connote"), list(models)[-1]
    for read in (
        lambda m: m.drift("empire", last),
        lambda m: m.neighbors("island"),
        lambda m: m.periods,
    ):
        pd.testing.assert_frame_equal(read(loaded), read(models))
    with pytest.raises(cn.ConnoteError, match="did not keep 'island'"):
        loaded.drift("island")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"design": "best"}, "must be one of"),
        ({"algorithm": "glove"}, "associations that have ended"),
        ({"keep": ["empyre"]}, "Did you mean 'empire'"),
        ({"reps": 1}, "2 or more"),
        ({"period": 100}, "only one period"),
        ({"windwo": 3}, "no setting 'windwo'"),
        ({"cluster": "country"}, "1936-1947: Resampling needs two"),
        ({"min_count": 10**6, "design": "naive"}, "1936-1947: No word"),
        ({"reps": 100_000, "dim": 100_000}, "keep="),
    ],
)
def test_bad_settings_name_their_cause(train, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        train(**options)


def test_unaligned_models_refuse_drift(train):
    with pytest.raises(cn.ConnoteError, match="do not share their coordinates"):
        train(design="naive", reps=0, epochs=1).drift("empire")


def test_an_estimate_needs_half_the_replicates(models):
    whole = models[1936]
    lacking = whole.subset([word for word in whole.words if word != "island"])
    replicates = [[whole, whole], [whole, lacking], [lacking, lacking], [lacking, lacking]]
    thinned = cn.PeriodModels(models._calendar, "naive", [whole, whole], replicates)
    with pytest.warns(cn.ConnoteWarning, match=r"missing for 'island \(1948\)'"):
        table = thinned.similarity("empire", "island")
    assert table["n_models"].tolist() == [2, 1]
    assert table["estimate"].isna().tolist() == [False, True]


def test_globs_and_categories_work_as_in_any_word_list(train, tmp_path):
    (tmp_path / "l.dic").write_text("%\n1\tsoviet\n2\tother\n%\nsoviet*\t1\nisland\t2\n")
    category = f"{tmp_path / 'l.dic'}:soviet"
    models = train(keep=["Empire", "soviet*"], epochs=1)
    for words in ("soviet*", category):
        assert set(models.similarity("empir*", words)["word"]) == set(SOVIET)
    with pytest.raises(cn.ConnoteError, match=r"must be one word, but 'soviet\*' fits"):
        models.neighbors("soviet*")
    with pytest.raises(cn.ConnoteError, match="did not keep 'island'"):
        models.similarity("island", "empire")
