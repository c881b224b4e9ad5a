"""Each row of a robustness appendix is the regression that it names."""

import numpy as np
import pandas as pd
import pytest

import connote as cn
from tests.shifted import make_shifted

NONE = {
    name: [] for name in ("windows", "weightings", "clusters", "samples", "definitions", "vectors")
}


@pytest.fixture(scope="module")
def text():
    text = make_shifted()
    text.corpus = text.corpus.with_meta(year=2000 + np.arange(len(text.corpus)) // 9)
    return text


@pytest.fixture(scope="module")
def result(text):
    return cn.robustness(["tax", ["road", "w7"]], "party", text.corpus, text.alc, yardstick=False)


def assert_is(row, fit):
    expected, scale = fit.tidy().iloc[0], fit.yardstick().iloc[0]
    length = scale["own"] / scale["size"]
    for name in ("estimate", "conf_low", "own", "own_high"):
        assert row[name] == pytest.approx(expected[name] / length)
    assert (row["p_value"], row["n_uses"]) == (expected["p_value"], fit.n_uses)


def test_by_default_every_kind_of_choice_is_varied_without_training(text, result):
    def regress(corpus=text.corpus, **options):
        return cn.regress("[road, w7] ~ party", corpus, text.alc, **options)

    most = regress().uses.meta["speaker"].value_counts().index[:2]
    expected = {
        "main": regress(),
        "window 3": regress(window=3),
        "window 12": regress(window=12),
        "units weigh equally": regress(weights="unit"),
        "uses weigh equally": regress(weights="use"),
        "clustered by speaker and year": regress(cluster=["speaker", "year"]),
        "without the top 5% of its users": regress(
            text.corpus.subset(~text.corpus.meta["speaker"].isin(most))
        ),
        "earlier half": regress(text.corpus.subset(year=range(2000, 2005))),
        "later half": regress(text.corpus.subset(year=range(2005, 2010))),
        "as w7": cn.regress("w7 ~ party", text.corpus, text.alc),
        "transform refitted": cn.regress(
            "[road, w7] ~ party", text.corpus, cn.fit_alc(text.corpus, text.vectors)
        ),
    }
    table = result.tidy().query("target == '[road, w7]'").set_index("specification")
    assert list(table.index) == list(expected)
    for name, fit in expected.items():
        assert_is(table.loc[name], fit)


def test_given_choices_replace_the_usual_ones_and_can_be_crossed(text):
    options = {"windows": [2], "definitions": {"tax": [["tax", "road"]]}}
    options["vectors"] = {"mine": text.vectors}
    table = cn.robustness(
        "tax", "party", text.corpus, text.alc, crossed=True, **NONE | options
    ).tidy()
    assert len(table) == table["specification"].nunique() == 8
    last = table.iloc[-1]
    assert last[["window", "definition", "vectors"]].tolist() == [
        "window 2",
        "as [tax, road]",
        "mine",
    ]
    refitted = cn.fit_alc(text.corpus, text.vectors)
    fit = cn.regress("[tax, road] ~ party", text.corpus, refitted, window=2)
    assert_is(last, fit)
    assert last["percentile"] == fit.yardstick()["percentile"][0] and table["unusual"][0]


def test_what_cannot_be_estimated_keeps_its_rows_with_the_reason(text):
    samples = {"R": {"party": "R"}, "no floor": {"venue": ["radio", "rally"]}}
    samples["nobody"] = np.zeros(len(text.corpus), bool)
    options = NONE | {"samples": samples, "definitions": {"tax": ["levy"]}, "yardstick": False}
    result = cn.robustness("tax", "party + venue", text.corpus, text.alc, **options)
    table = result.tidy().set_index(["specification", "term"])
    assert len(table) == 5 * 3
    assert "constant" in table.loc[("R", "party[T.R]"), "note"]
    assert "empty" in table.loc[("nobody", "party[T.R]"), "note"]
    assert "levy" in table.loc[("as levy", "party[T.R]"), "note"]
    # Without the floor, rallies would be set against the radio: another question.
    assert table.loc["no floor", "estimate"].notna().tolist() == [True, False, False]
    assert result.summary()["n_estimated"].tolist() == [2, 1, 1]
    assert "Not estimated for tax, R:" in str(result)


def test_the_curve_is_in_order_and_marks_what_changed(result):
    ax = cn.plot.specifications(result)
    points = np.vstack([line.get_xydata() for line in ax.child_axes[0].lines[:-1]])
    heights = points[np.argsort(points[:, 0]), 1]
    own = [rows["own"].sort_values() for _, rows in result.tidy().groupby("target", sort=False)]
    assert heights == pytest.approx(np.concatenate(own))
    assert len(ax.lines[0].get_xdata()) == len(heights) - 2
    with pytest.raises(cn.ConnoteError, match="term is 'age'"):
        cn.plot.specifications(result, "age")


def test_the_table_holds_all_that_was_tried(result, tmp_path):
    for name in ("appendix.md", "appendix.tex", "appendix.csv", "appendix.docx"):
        cn.write_robustness(result, tmp_path / name)
    assert len(pd.read_csv(tmp_path / "appendix.csv")) == len(result.tidy())
    assert (tmp_path / "appendix.md").read_text("utf-8").count("window 12") == 2
    assert r"top 5\% of its users" in (tmp_path / "appendix.tex").read_text("utf-8")


def test_the_command_gives_the_librarys_table(text, tmp_path, command):
    text.corpus.save(tmp_path / "corpus")
    text.alc.save(tmp_path / "alc")
    typed = ["--target", "tax", "--windows", "2", "--subsample", "venue=floor,rally"]
    typed += ["--definition", "tax=[tax, road]", "--transform", tmp_path / "alc"]
    typed += ["-o", tmp_path / "out.csv", "--save-figure", tmp_path / "curve.png"]
    assert command("robustness", "party", tmp_path / "corpus", *typed).status == 0
    options = {"windows": [2], "samples": {"venue=floor,rally": {"venue": ["floor", "rally"]}}}
    options["definitions"] = {"tax": [["tax", "road"]]}
    expected = cn.robustness("tax", "party", text.corpus, text.alc, **options).tidy()
    found = pd.read_csv(tmp_path / "out.csv")
    assert found["specification"].tolist() == expected["specification"].tolist()
    assert found["own"].tolist() == pytest.approx(expected["own"].tolist())
    assert (tmp_path / "curve.png").is_file()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"windows": [0]}, "Each of windows is 0"),
        ({"clusters": ["speakr"]}, "no column 'speakr'"),
        ({"samples": ["R"]}, "samples must be a dict"),
        ({"definitions": {"taxes": ["tax"]}}, "the targets are 'tax'"),
        ({"weights": ["use", "unit"]}, "weightings="),
        ({"epochs": 3}, "no option 'epochs'"),
        ({"windows": range(1, 300), "crossed": True}, "the limit is 2,000"),
    ],
)
def test_a_slip_is_refused(text, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.robustness("tax", "party", text.corpus, text.alc, **options)
