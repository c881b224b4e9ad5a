import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.train.replicates import Replicates

CUES = ["tax", "w3", "w30"]
GRID = {"algorithms": ["skipgram", "cbow", "glove"], "windows": [2, 6], "dims": 8}
GRID["training"] = {"epochs": 8, "x_max": 20, "subsample": 0}
PAIRS = [(f"w{at}", f"w{at * 3 + 1}", at % 4) for at in range(12)]
PEOPLE = {"tax": ["w1", "w12", "unheard"], "w3": ["w4", "w5"]}
ANALOGIES = [(f"w{at}", f"w{at + 1}", "w20", "w21") for at in range(15)]


def compare(toy, **options):
    yardsticks = {"associations": PEOPLE, "similarity": PAIRS, "analogies": ANALOGIES}
    return cn.compare_models(
        toy.corpus, cues=CUES, reference=toy.vectors, **GRID, **yardsticks, **options
    )


def replicates(toy, window):
    return cn.train_replicates(
        toy.corpus, reps=2, algorithm="glove", window=window, dim=8, epochs=8, x_max=20
    )


@pytest.fixture(scope="module")
def compared(toy):
    return compare(toy, threads=1)


@pytest.fixture(scope="module")
def varied(toy):
    return cn.sensitivity("tax ~ party + score", toy.corpus, threads=1, **GRID)


def test_each_measure_is_what_its_own_function_gives(toy, compared):
    models = replicates(toy, 6)
    found = compared.query("algorithm == 'glove' and window == 6").set_index("measure")["estimate"]
    stable = cn.stability(models, CUES).query("cue == '(all)'")["estimate"]
    assert list(found[["stability", "neighbor_stability"]]) == pytest.approx(list(stable))
    measures = {
        "reference_correlation": lambda m: cn.query_correlation(m, toy.vectors, CUES),
        "log_rank_deviation": lambda m: cn.log_rank_deviation(m, PEOPLE),
        "human_overlap": lambda m: cn.neighbor_overlap(m, PEOPLE),
        "similarity": lambda m: cn.score_similarity(m, PAIRS)[:1],
        "analogies": lambda m: cn.score_analogies(m, ANALOGIES),
    }
    for name, measure in measures.items():
        assert found[name] == pytest.approx(np.mean([measure(m).estimate.iloc[-1] for m in models]))
    assert len(compared) == 6 * 9


def test_agreement_correlates_the_settings_mean_cosines(toy):
    table = cn.compare_models(
        toy.corpus, algorithms="glove", windows=[2, 6], dims=8, cues=CUES,
        training={"epochs": 8, "x_max": 20},
    )  # fmt: skip
    pair = [cn.average_models(replicates(toy, window)) for window in (2, 6)]
    expected = cn.query_correlation(*pair, CUES)["estimate"].iloc[-1]
    found = table.query("measure == 'agreement'")["estimate"]
    assert list(found) == pytest.approx([expected] * 2, abs=1e-5)


def test_a_planted_difference_survives_and_a_placebo_does_not(varied):
    summary = varied.summary().set_index("term")
    assert list(summary["n_models"]) == [6, 6]
    assert summary.loc["party[T.R]", "n_significant"] == 6
    assert summary.loc["score", "n_significant"] <= 1
    assert "party[T.R]" in str(varied)


def test_a_row_is_the_regression_under_that_model(toy, varied):
    alc = cn.fit_alc(toy.corpus, replicates(toy, 2)[0], window=2)
    expected = cn.regress("tax ~ party + score", toy.corpus, alc).tidy()
    rows = varied.tidy().query("algorithm == 'glove' and window == 2").reset_index(drop=True)
    pd.testing.assert_frame_equal(rows[expected.columns], expected)


def test_relative_size_does_not_depend_on_the_vectors_scale(toy):
    larger = cn.Vectors(toy.vectors.words, 10 * toy.vectors.matrix)
    result = cn.sensitivity(
        "tax ~ party", toy.corpus, algorithms="glove", windows=6, dims=4,
        pretrained={"small": toy.vectors, "large": larger},
    )  # fmt: skip
    table = result.tidy().set_index("algorithm")
    assert table["estimate"]["large"] == pytest.approx(100 * table["estimate"]["small"], rel=1e-4)
    assert table["relative"]["large"] == pytest.approx(table["relative"]["small"], rel=1e-4)


@pytest.mark.parametrize("where", ["threads", "cluster"])
def test_threads_and_a_cluster_give_the_same_tables(toy, compared, varied, request, where):
    how = {"threads": 3} if where == "threads" else {"client": request.getfixturevalue("client")}
    pd.testing.assert_frame_equal(compare(toy, **how), compared, check_exact=True)
    again = cn.sensitivity("tax ~ party + score", toy.corpus, **GRID, **how)
    pd.testing.assert_frame_equal(again.tidy(), varied.tidy(), check_exact=True)


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        (None, {"algorithms": "bert"}, "must be one of"),
        (None, {"windows": []}, "windows is empty"),
        (None, {"dims": [50, 0]}, "One of the dims is 0"),
        (None, {"seeds": 10**6}, "past the limit"),
        (None, {"training": {"dim": 3}}, "cannot set 'dim'"),
        (None, {"cues": ["zebra"]}, "None of the cues"),
        (None, {"reference": cn.Vectors(["a", "b"], np.eye(2))}, "share no words"),
        (None, {"associations": {"zebra": ["horse"]}}, "none of the cues"),
        (None, {"similarity": [("a", "b", 1)]}, "too few"),
        ("zebra ~ party", {}, "zebra"),
        ("tax ~ partie", {}, "partie"),
        ("tax ~ party", {"vcov": "HC9"}, "vcov"),
        ("tax ~ party", {"epochs": 3}, "go in training"),
        ("tax ~ party", {"pretrained": [1]}, "must name its vectors"),
    ],
)
def test_slips_show_before_any_training(toy, monkeypatch, formula, options, message):
    monkeypatch.setattr(Replicates, "train", lambda *_, **__: pytest.fail("trained first"))
    with pytest.raises(cn.ConnoteError, match=message):
        if formula:
            cn.sensitivity(formula, toy.corpus, **options)
        else:
            cn.compare_models(toy.corpus, **options)


def test_a_failing_model_is_named(toy):
    with pytest.raises(cn.ConnoteError, match="With glove, window 2 and 100 dimensions"):
        cn.sensitivity("tax ~ party", toy.corpus, algorithms="glove", windows=2, dims=100)
