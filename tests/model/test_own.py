"""The word's own difference and its percentile, against brute force and known truths."""

import pickle

import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.encode import alc_embedder
from connote.model import background
from connote.stats import own as own_statistics
from tests.shifted import make_shifted
from tests.toy import cr2_scores

OWN = ["own", "own_low", "own_high", "own_p_value"]


@pytest.fixture(scope="module")
def text():
    return make_shifted()


def fitted(text, formula="tax ~ party", corpus=None, **options):
    return cn.regress(formula, corpus or text.corpus, text.alc, **options)


def speakers_scores(meta, vectors, sizes, columns):
    """The party coefficient and each speaker's score, with whole speakers weighing equally."""
    share = sizes / pd.Series(sizes).groupby(meta["speaker"].to_numpy()).transform("sum")
    root = np.sqrt(share.to_numpy())[:, None]
    design = pd.get_dummies(meta[columns], drop_first=True, dtype=float).assign(one=1.0)
    contrast = (design.columns == "party_R").astype(float)
    speakers = meta["speaker"].to_numpy()
    value, scores = cr2_scores(design.to_numpy() * root, vectors * root, speakers, contrast)
    return value, pd.DataFrame(scores, np.unique(speakers))


def brute_force(text, word, columns):
    uses = text.alc.embed(text.corpus, word)
    b, mine = speakers_scores(uses.meta, uses.matrix, np.ones(len(uses)), columns)
    means = np.array([text.vectors[tokens].mean(axis=0) for tokens in text.lists])
    sizes = np.array(list(map(len, text.lists)))
    d, theirs = speakers_scores(text.corpus.meta, means @ text.alc.matrix.T, sizes, columns)
    slope, away = b @ d / (d @ d), np.eye(len(d)) - np.outer(d, d) / (d @ d)
    scores = mine.sub(slope * theirs, fill_value=0).to_numpy() @ away
    return np.sum((b - slope * d) ** 2) - np.sum(scores**2)


@pytest.mark.parametrize(
    ("right", "columns"),
    [
        ("party", ["party"]),
        ("party + age", ["party", "age"]),
        ("party | venue", ["party", "venue"]),
    ],
)
def test_own_follows_its_definition(text, right, columns):
    found = fitted(text, f"road ~ {right}").tidy()["own"][0]
    assert found == pytest.approx(brute_force(text, "road", columns), rel=1e-4)


def test_a_shift_of_the_whole_language_is_not_the_words_own(text):
    road, tax = (fitted(text, f"{word} ~ party") for word in ("road", "tax"))
    assert road.tidy()["p_value"][0] < 0.01 < 0.05 < road.tidy()["own_p_value"][0]
    assert road.tidy()["own_low"][0] < 0 < tax.tidy()["own_low"][0]
    assert tax.yardstick()["percentile"][0] == 100 > road.yardstick()["percentile"][0]
    assert "is unusual" in str(tax) and "cannot be told from zero" in " ".join(str(road).split())


def test_a_word_is_not_cancelled_by_its_own_contexts():
    """With no shared shift, the little that the background differs is this word's doing."""
    row = fitted(make_shifted(shared=0, n_speakers=200, length=150)).tidy().iloc[0]
    assert row["own"] == pytest.approx(row["estimate"], rel=0.05)


def test_with_a_background_that_does_not_differ_all_is_own(text):
    meta = {"speaker": ["a", "b", "c", "d"], "party": ["D", "D", "R", "R"]}
    alike = cn.Corpus.from_tokens(text.lists[:2] * 2, meta)
    fit = fitted(text, background=alike)
    assert fit.tidy()["own"][0] == pytest.approx(fit.tidy()["estimate"][0])
    assert "does not differ at all" in fit.notes[-1]


def test_the_percentile_ranks_the_size_among_other_words_own_regressions(text):
    fit = fitted(text, "w70 ~ party")
    words, row = fit.reference_words().set_index("word")["size"], fit.yardstick().iloc[0]
    assert "w70" not in words and row["n_words"] == len(words) == 121
    assert row["percentile"] == pytest.approx(100 * np.mean(words < row["size"]))
    for word in ("w3", "tax"):
        alone = fitted(text, f"{word} ~ party").yardstick()["size"][0]
        assert words[word] == pytest.approx(alone, rel=1e-3)


def test_a_scan_gives_each_words_yardstick_and_puts_the_particular_word_first(text):
    table = cn.scan("party", text.corpus, text.alc).set_index("word")
    assert table.index[0] == "tax"
    for word in ("road", "w70"):
        row = fitted(text, f"{word} ~ party").yardstick().iloc[0]
        assert table.loc[word, "own"] == pytest.approx(row["size"], rel=1e-3)
        assert table.loc[word, "percentile"] == pytest.approx(row["percentile"])
    listed = cn.scan("party", text.corpus, text.alc, words=["road"])
    assert listed["percentile"][0] == table.loc["road", "percentile"]


def test_groups_and_predictions_lose_the_same_shift_as_the_coefficient(text):
    fit = fitted(text, "road ~ party")
    groups, predicted = fit.uses.by("party"), fit.predict({"party": ["D", "R"]})
    b, own = (np.diff(each.matrix, axis=0)[0] for each in (groups, groups.own()))
    np.testing.assert_allclose(np.diff(predicted.own().matrix, axis=0)[0], own, atol=1e-9)
    assert own @ (b - own) == pytest.approx(0, abs=1e-9) and own @ own < b @ b / 3
    distance = groups.own().distances(measure="squared")["estimate"][0]
    noise = own @ own - fit.tidy()["own"][0]
    assert own @ own - distance == pytest.approx(1.5 * noise, rel=0.34)  # with that along the shift
    np.testing.assert_array_equal(groups.own().own().matrix, groups.own().matrix)


def test_own_readings_name_what_is_particular_to_the_word(text):
    parties = text.alc.embed(text.corpus, "tax").by("party").own()
    words = [f"w{number}" for number in range(120)]
    table = parties.contrast("R", "D", words=words)
    assert set(table["word"][:5]) <= set(words[100:110]) and table["p_adjusted"][0] < 0.05
    assert "less the shift" in repr(parties) and len(parties.passages(2)) == 4


def test_cutting_documents_up_changes_no_background(text):
    halves = [part for tokens in text.lists for part in (tokens[:310], tokens[310:])]
    meta = text.corpus.meta.drop(columns="doc_id").loc[np.repeat(range(len(text.lists)), 2)]
    split = cn.Corpus.from_tokens(halves, meta, cluster="speaker")
    pd.testing.assert_frame_equal(fitted(text, corpus=split).tidy(), fitted(text).tidy())


def test_streaming_by_unit_and_sampling_units_serve_large_corpora(text, monkeypatch):
    expected = fitted(text, "road ~ party").tidy()
    monkeypatch.setattr(alc_embedder, "_MAX_KEPT_TOTALS", 0)
    pd.testing.assert_frame_equal(fitted(make_shifted(), "road ~ party").tidy(), expected)
    monkeypatch.setattr(background, "MAX_UNITS", 20)
    sampled = fitted(make_shifted(), "road ~ party")
    assert len(sampled._own._background.model.rows.codes) == 20
    assert sampled.tidy()["own_p_value"][0] > 0.05


def test_a_sample_of_the_clusters_that_lack_the_word_stands_for_them_all(text, monkeypatch):
    has_it = text.corpus.meta["speaker"] < "s12"
    lists = [
        t if has else [w for w in t if w != "road"]
        for t, has in zip(text.lists, has_it, strict=True)
    ]
    corpus = cn.Corpus.from_tokens(lists, text.corpus.meta, cluster="speaker")
    whole = fitted(text, "road ~ party", corpus).tidy().iloc[0]
    monkeypatch.setattr(own_statistics, "_MAX_OTHER_CLUSTERS", 5)
    sampled = fitted(text, "road ~ party", corpus).tidy().iloc[0]
    assert 0 < abs(sampled["own"] - whole["own"]) < 0.02 * (whole["raw"] - whole["estimate"])


def test_the_background_is_shared_by_later_calls_but_follows_the_metadata(monkeypatch):
    text = make_shifted()
    first = fitted(text).tidy()
    monkeypatch.setattr(alc_embedder, "unit_totals", None)
    older = np.where(text.corpus.meta["age"] > 50, "R", "D")
    relabelled = fitted(text, corpus=text.corpus.with_meta(party=older)).tidy()
    pd.testing.assert_frame_equal(fitted(text).tidy(), first)
    monkeypatch.undo()
    fresh = make_shifted()
    expected = fitted(fresh, corpus=fresh.corpus.with_meta(party=older)).tidy()
    pd.testing.assert_frame_equal(relabelled, expected)


def test_a_column_assigned_to_the_uses_reaches_their_speakers_documents(text):
    speaking = text.corpus.subset(text.corpus.meta["speaker"] != "s00")
    uses = text.alc.embed(text.corpus, "road")
    assigned = uses.assign(right=uses.meta["party"] == "R").regress("right").tidy()
    expected = fitted(text, "road ~ party", speaking).tidy()
    assert assigned["own"][0] == pytest.approx(expected["own"][0])


def test_a_subset_of_uses_has_the_background_of_that_subset(text):
    subset = text.alc.embed(text.corpus, "w70").subset(venue=["floor", "radio"])
    expected = fitted(text, "w70 ~ party", text.corpus.subset(venue=["floor", "radio"]))
    assert subset.regress("party").tidy()["own"][0] == pytest.approx(
        expected.tidy()["own"][0], rel=1e-4
    )


def test_terms_of_single_uses_have_no_own_value_but_others_do(text):
    fit = text.alc.embed(text.corpus, ["road", "tax"]).regress("match * party")
    assert fit.tidy()["own"].notna().tolist() == [False, True, False]
    assert "No own difference for 'match: tax vs " in fit.notes[-1]


def searched(text):
    """The passages around "tax", as a search would give them."""
    places = [(n, i) for n, own in enumerate(text.lists) for i, w in enumerate(own) if w == "tax"]
    meta = text.corpus.meta.drop(columns="doc_id").take([number for number, _ in places])
    lists = [text.lists[number][place - 15 : place + 15] for number, place in places]
    return cn.Corpus.from_tokens(lists, meta, cluster="speaker")


def test_a_searched_corpus_takes_another_as_its_background(text):
    fit = fitted(text, corpus=searched(text), background=text.corpus)
    assert fit.tidy()["own"][0] == pytest.approx(fitted(text).tidy()["own"][0], rel=0.1)
    assert fit.yardstick()["percentile"][0] == 100
    assert len(fit.uses.by("party").own().neighbors(3)) == 6
    assert "background too" in fitted(text, background=searched(text)).notes[-1]
    lacking = cn.Corpus.from_tokens(text.lists)
    assert "has no column party" in fitted(text, background=lacking).notes[-1]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda t: t.alc.embed(searched(t), "tax"), "collected by searching"),
        (lambda t: t.alc.embed(t.corpus, "."), "whole documents"),
        (
            lambda t: cn.Uses.from_array(t.vectors.matrix[:90], t.corpus.meta, cluster="speaker"),
            "come from an array",
        ),
    ],
)
def test_without_a_background_the_total_stands_with_the_reason(text, make, reason):
    fit = make(text).regress("party")
    assert fit.tidy()["estimate"].notna().all() and fit.tidy()[OWN].isna().all(axis=None)
    assert reason in fit.notes[-1] and reason in fit.yardstick()["note"][0]
    for call in (fit.uses.by("party").own, fit.predict({"party": "R"}).own, fit.reference_words):
        with pytest.raises(cn.ConnoteError, match=reason):
            call()
    if "search" not in reason:
        with pytest.raises(cn.ConnoteError, match="Leave it out"):
            fit.uses.regress("party", background=text.corpus)


def test_too_few_reference_words_give_no_percentile_and_say_so(text):
    few = {f"w{number}": f"w{number % 10 * 12}" for number in range(120)}
    lists = [[few.get(word, word) for word in tokens] for tokens in text.lists]
    fit = fitted(text, corpus=cn.Corpus.from_tokens(lists, text.corpus.meta, cluster="speaker"))
    row = fit.yardstick().iloc[0]
    assert np.isfinite(row["own"]) and np.isnan(row["percentile"]) and row["n_words"] == 11
    assert "fewer than 20 words" in row["note"] and "fewer than 20 words" in " ".join(
        str(fit).split()
    )


def test_a_fit_and_its_groups_can_be_sent_to_another_process(text):
    fit = fitted(text)
    table, groups = fit.yardstick(), fit.uses.by("party").own()
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(fit)).yardstick(), table)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(groups)).matrix, groups.matrix)
