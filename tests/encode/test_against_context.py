"""conText 3.0.1's stored results, reached through ordinary options."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import connote as cn
from tests.manual import ROOT, examples

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.fixture(scope="module")
def folder(data):
    return data / "context"


@pytest.fixture(scope="module")
def expected(folder):
    entries = json.loads((folder / "expected.json").read_text())
    return {name: entry.get("value") for name, entry in entries.items()}


@pytest.fixture(scope="module")
def corpus(folder):
    table = pd.read_csv(folder / "tokens.csv")
    lists = [[None if t == "<pad>" else t for t in text.split()] for text in table.pop("tokens")]
    table["tercile"] = pd.cut(table["nominate_dim1"], [-9, -0.3, 0.4, 9], labels=["l", "m", "r"])
    return cn.Corpus.from_tokens(lists, table, cluster=False)


@pytest.fixture(scope="module")
def raw_corpus(folder):
    corpus = cn.read_corpus(folder / "corpus.csv", cluster=False)
    return corpus.with_meta(period=np.arange(len(corpus)) % 4 + 1)


@pytest.fixture(scope="module")
def alc(folder):
    return cn.read_alc(folder / "transform.csv", cn.read_vectors(folder / "glove.txt"))


@pytest.fixture(scope="module")
def parties(alc, corpus):
    return alc.embed(corpus, "immigr*").by("party")


@pytest.fixture(scope="module")
def recipe():
    """The functions that "Coming from R" defines."""
    names = {"cn": cn}
    exec(next(examples(ROOT / "docs" / "coming-from-r.md")).code, names)
    return names


def assert_close_in_norm(ours, theirs):
    theirs = np.array(list(theirs.values()) if isinstance(theirs, dict) else theirs)
    assert np.linalg.norm(ours - theirs) <= 1e-5 * np.linalg.norm(theirs)


def assert_same_values(table, keys, records, their_keys, column="estimate"):
    ours = table.set_index(keys)[column].to_dict()
    theirs = pd.DataFrame(records).set_index(their_keys)["value"].to_dict()
    assert ours == pytest.approx(theirs, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "pattern", "options"),
    [
        ("target", "immigr*", {}),
        ("word", "immigration", {}),
        ("phrase", "immigration reform", {}),
        ("multiple", ["immigration", "welfare", "economy"], {}),
        ("overlap_phrase", ["immigration", "immigration reform"], {}),
        ("hard_cut", "immigration", {"full_windows": True}),
        ("keep_keyword", "immigration", {"keep_target": True}),
        ("regex", re.compile("^immigrants?$"), {}),
        ("target", ["immigr*", "immigration"], {}),  # conText would count these spans twice
    ],
)
def test_contexts(alc, corpus, expected, name, pattern, options):
    uses, theirs = alc.embed(corpus, pattern, **options), expected[f"tokens_context_{name}"]
    assert len(uses) + uses.dropped.get("no known context word", 0) == theirs["n"]
    assert uses.meta["match"].value_counts().to_dict() == theirs["by_match"]
    assert uses.meta["doc_id"].nunique() == theirs["n_documents"]
    assert uses._origin.context_counts(np.arange(len(uses))).sum() == theirs["total_context_tokens"]


def test_embedded_rows(alc, corpus, expected, parties):
    uses = alc.embed(corpus, "immigr*")
    assert_close_in_norm(uses.matrix[:5], expected["dem"]["first_rows"])
    assert_close_in_norm(uses.by().matrix[0], expected["dem"]["column_means"])
    plain = alc.embed(corpus, "immigr*", transform=False)
    assert_close_in_norm(plain.matrix[:5], expected["dem_untransformed"]["first_rows"])
    assert_close_in_norm(parties.matrix, expected["dem_group"]["vectors"])


@pytest.mark.parametrize("weighting", ["log", 80])
def test_fitted_transforms(alc, corpus, folder, expected, weighting):
    fitted = cn.fit_alc(corpus, alc.vectors, weighting=weighting)
    theirs = expected[f"compute_transform_{weighting}"]
    assert fitted.info["n_words"] == theirs["n_words"]
    assert_close_in_norm(fitted.matrix, np.loadtxt(folder / theirs["file"], delimiter=","))


def test_r_files_hold_the_same_transform(alc, folder):
    ours = cn.read_alc(folder / "cr_transform.rda", cn.read_vectors(folder / "cr_glove_subset.rda"))
    assert_close_in_norm(ours.matrix, alc.matrix)


REGRESSIONS = {
    "regression_party_gender": ("immigration ~ party + gender", {}),
    "regression_nominate": ("immigration ~ nominate_dim1", {}),
    "regression_documents": (". ~ party", {}),
    "regression_short_documents": (". ~ party", {}),
    "regression_phrase": ('"immigration reform" ~ party + gender', {}),
    "regression_two_targets": ('c("immigrant", "immigrants") ~ party', {}),
    "regression_clustered": ("immigration ~ party + gender", {"cluster": "doc_id"}),
    "regression_three_levels": ("immigration ~ tercile", {}),
    "regression_interaction": ("immigration ~ party * gender", {}),
    "regression_untransformed": ("immigration ~ party", {"transform": False}),
    "regression_hard_cut": ("immigration ~ party", {"full_windows": True}),
    "jackknife_unclustered": ("immigrant ~ party + gender", {}),
    "jackknife_clustered": ("immigrants ~ party + gender", {"cluster": "doc_id"}),
}


@pytest.mark.parametrize("name", REGRESSIONS)
def test_regressions(alc, corpus, expected, name):
    formula, options = REGRESSIONS[name]
    if "short" in name:
        corpus = corpus.subset(np.diff(corpus.offsets) <= 100)
    fit = cn.regress(formula, corpus, alc, vcov="CR1", reps=1, **options)
    theirs = pd.DataFrame(expected[name]["table"])
    if "interaction" in name:
        theirs = theirs.iloc[[1, 2, 0]]
    assert fit.tidy()["raw"].tolist() == pytest.approx(theirs["normed.estimate.orig"], rel=1e-5)
    debiased = theirs["normed.estimate.deflated"].tolist()
    assert fit.tidy()["estimate"].tolist() == pytest.approx(debiased, rel=1e-5)
    assert (fit.n_clusters, fit.n_uses) == (theirs["n"].iloc[0], theirs["n_obs"].iloc[0])
    assert_close_in_norm(fit.coef().loc["Intercept"], expected[name]["coefficients"]["(Intercept)"])


@pytest.mark.parametrize("name", ["regression_party_gender", "regression_clustered"])
def test_the_manuals_recipe_undoes_the_defaults(alc, corpus, expected, recipe, name):
    formula, options = REGRESSIONS[name]
    year = 2000 + 10 * pd.factorize(corpus.meta["gender"])[0] + np.arange(len(corpus)) % 10
    dated = corpus.with_meta(year=year, cluster="doc_id")
    theirs = pd.DataFrame(expected[name]["table"])["normed.estimate.deflated"].tolist()
    ours = recipe["context_regress"](formula, dated, alc, **options).tidy()["estimate"]
    assert ours.tolist() == pytest.approx(theirs, rel=1e-5)
    by_time = cn.regress(formula, dated, alc, vcov="CR1", reps=1).tidy()["estimate"]
    assert by_time[1] != pytest.approx(theirs[1], rel=1e-5)

    nearest = recipe["context_neighbors"]("immigr*", "party", dated, alc)
    keys = ["party", "word", "rank"]
    assert_same_values(nearest, keys, expected["nns"], ["target", "feature", "rank"])


def test_every_stored_regression_is_checked(expected):
    assert {name for name in expected if name.startswith(("regr", "jack"))} == set(REGRESSIONS)


@pytest.mark.parametrize("name", ["jackknife_unclustered", "jackknife_clustered"])
def test_jackknife(alc, corpus, expected, name):
    formula, options = REGRESSIONS[name]
    fit = cn.regress(formula, corpus, alc, vcov="CR1", interval="jackknife", **options)
    left_out = np.array(expected[name]["leave_one_out_deflated"])
    np.testing.assert_allclose(fit.leave_one_out(), left_out, rtol=1e-5)
    theirs = pd.DataFrame(expected[name]["table"])
    rescale = np.sqrt((1 - 1 / fit.n_clusters) / (1 - 1 / fit.n_uses))
    np.testing.assert_allclose(fit.tidy()["std_error"], theirs["std.error"] * rescale, rtol=1e-5)
    if not options:
        np.testing.assert_allclose(fit.tidy()["conf_high"], theirs["upper.ci"], rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("nns", {}),
        ("get_nns", {}),
        ("nns_local", {"seen_only": True}),
        ("nns_stem", {"seen_only": True, "stem": "porter"}),
    ],
)
def test_neighbors(parties, expected, name, options):
    ours = parties.neighbors(debias=False, **options)
    assert_same_values(
        ours, ["party", "word", "rank"], expected[name], ["target", "feature", "rank"]
    )


def test_similarities(parties, expected):
    ours = parties.similarity(["reform", "enforcement"], debias=False)
    assert_same_values(ours, ["party", "word"], expected["cos_sim"], ["target", "feature"])
    stems = parties.similarity(["reform", "enforce", "immigration"], debias=False, stem="porter")
    assert_same_values(stems, ["party", "word"], expected["cos_sim_stem"], ["target", "feature"])


@pytest.mark.parametrize(
    ("name", "groups", "options"),
    [
        ("nns_ratio", "RD", {"seen_only": True}),
        ("nns_ratio_stem", "RD", {"seen_only": True, "stem": "porter"}),
        ("get_nns_ratio", "RD", {}),
        ("contrast_nns", "DR", {}),
    ],
)
def test_ratios(parties, expected, name, groups, options):
    ours = parties.contrast(*groups, measure="ratio", debias=False, **options)
    assert_same_values(ours, "word", expected[name], "feature")


def test_nearest_contexts(parties, expected):
    ours = parties.passages(among="all")
    ours["context"] = [f"text{use + 1}" for use in ours["use"]]
    assert_same_values(ours, ["party", "context"], expected["ncs"], ["target", "context_id"])


def test_prediction(alc, corpus, expected):
    fit = cn.regress("immigration ~ nominate_dim1", corpus, alc)
    ours = fit.predict(at={"nominate_dim1": [-0.5, 0, 0.5]}).neighbors(5, debias=False)
    theirs = [{**row, "target": float(row["target"])} for row in expected["predicted_nns"]]
    assert_same_values(ours, ["nominate_dim1", "word"], theirs, ["target", "feature"])


def test_feature_embeddings(alc, corpus, expected):
    words = list(expected["fem"]["rows"])
    everything = alc.induce(corpus)
    assert len(everything) == expected["fem"]["n"]
    assert_close_in_norm(everything[words], expected["fem"]["rows"])
    assert_close_in_norm(alc.induce(corpus, words).matrix, expected["fem"]["rows"])

    own = {party: alc.induce(corpus.subset(party=party)) for party in "DR"}
    for party, vectors in own.items():
        assert len(vectors) == expected["fem_by_group"][party]["n"]
        assert_close_in_norm(vectors[words], expected["fem_by_group"][party]["rows"])
    theirs = pd.DataFrame(expected["feature_sim"])
    left, right = (vectors[theirs["feature"]] for vectors in own.values())
    cosines = np.sum(left * right, 1) / np.linalg.norm(left, axis=1) / np.linalg.norm(right, axis=1)
    np.testing.assert_allclose(cosines, theirs["value"], atol=1e-5)


def test_readings_from_raw_text(alc, raw_corpus, expected, folder):
    uses = alc.embed(raw_corpus, "immigration")
    assert_close_in_norm(uses.by().matrix[0], expected["embed_target"]["vector"])
    nearest = uses.by().neighbors(debias=False)
    assert_same_values(nearest, "word", expected["bootstrap_nns_point"], "feature")

    typical, theirs = uses.by().passages(measure="typical"), expected["prototypical_context"]
    assert (typical["use"] + 1).tolist() == [row["doc_id"] for row in theirs]
    assert typical["estimate"].tolist() == pytest.approx(
        [r["typicality_score"] for r in theirs], 1e-5
    )

    series = uses.by("period").similarity(["reform"], debias=False)["estimate"].tolist()
    assert series == pytest.approx([row["reform"] for row in expected["get_seq_cos_sim"]], 1e-5)

    lists = json.loads((folder / "expected.json").read_text())["get_grouped_similarity"]["args"]
    # conText counts the spaces between words as tokens here, so its window of 6 holds 3 words.
    narrow = alc.embed(raw_corpus, "immigration", window=3)
    ours = narrow.by("party").sentiment(lists["first"], lists["second"], debias=False)["estimate"]
    assert ours.tolist() == pytest.approx(
        [r["val"] for r in expected["get_grouped_similarity"]], 1e-5
    )


def test_placebo_labels_drawn_per_speech_are_rejected_at_the_stated_rate(alc, corpus):
    uses, random = alc.embed(corpus, "immigration", cluster="doc_id"), np.random.default_rng(0)
    speech = pd.factorize(uses.meta["doc_id"])[0]
    labelled = (uses.assign(coin=random.integers(2, size=400)[speech]) for _ in range(200))
    p_values = np.array([each.regress("coin", reps=199).tidy()["p_value"][0] for each in labelled])
    assert 0.015 <= np.mean(p_values <= 0.05) <= 0.09
    assert 0.4 <= np.mean(p_values) <= 0.6
