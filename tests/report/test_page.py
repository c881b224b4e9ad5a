"""What the report says and holds, read from the file."""

import re

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import connote as cn
from connote.methods.yardstick import beside_yardstick
from connote.model.groups import Gap
from connote.report.page import passages
from connote.report.page.parts import PageContext
from connote.report.page.passages import PassageIndex
from connote.report.page.timeline import choose_period
from connote.report.verdicts import findings
from tests.report.looking import page_data, plain_text, words_in

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


@pytest.fixture(scope="module")
def uses(toy):
    return toy.alc.embed(toy.corpus, "tax")


@pytest.fixture(scope="module")
def page(uses, tmp_path_factory):
    return cn.write_report(uses.regress("party"), tmp_path_factory.mktemp("page") / "tax.html")


def judged(fit, yardstick):
    return findings(fit, beside_yardstick(fit, yardstick))


def test_a_real_difference_is_told_with_its_numbers(long_toy):
    fit = long_toy.alc.embed(long_toy.corpus, "tax").regress("party")
    [finding], row = judged(fit, ["the"]), fit.tidy().iloc[0]
    assert finding.verdict == "an unusual difference"
    assert (
        f"“R” and “D” is {row.estimate:#.3g} (95% interval {row.conf_low:#.3g} to" in finding.text
    )
    assert "p = 0.001, the least that 999 draws can give" in finding.text
    assert f"unusual: larger than that of 100% of {fit.yardstick()['n_words'][0]} " in finding.text
    assert "The same regression on “the” gives" in finding.text


def test_comparison_words_do_not_sway_the_verdict(long_toy):
    fit = long_toy.alc.embed(long_toy.corpus, "tax").regress("party")
    own = beside_yardstick(fit)
    other = own.assign(role="yardstick", target="budget", estimate=own["estimate"] * 9)
    assert findings(fit, pd.concat([own, other]))[0].verdict == "an unusual difference"


def test_without_a_percentile_nothing_is_called_unusual(long_toy):
    assert (
        judged(long_toy.alc.embed(long_toy.corpus, "tax").regress("party"), False)[0].verdict
        == "a difference"
    )


def test_a_negative_estimate_is_explained_and_absence_is_not_claimed(toy):
    fits = (cn.regress(f"w{number} ~ party", toy.corpus, toy.alc) for number in range(30, 60))
    [finding] = judged(next(fit for fit in fits if fit.tidy()["estimate"][0] < 0), False)
    assert finding.verdict == "no clear difference"
    assert "is −0." in finding.text
    assert "negative because noise is subtracted" in finding.text
    assert "does not show that there is no difference" in finding.text


def test_a_factor_is_judged_by_its_joint_test(uses):
    fit = uses.regress("region + party")
    region, _ = judged(fit, False)
    assert f"p = {fit.joint_tests()['p_value'][0]:.3f}" in region.text


def test_every_group_that_differs_is_named_with_the_reference(uses):
    sides = uses.meta["party"].astype(str) + uses.meta["region"].astype(str)
    fit = uses.assign(side=sides).regress("side")
    differing = [term[7:-1] for term in fit.tidy().query("p_value <= 0.05")["term"]]
    sentence = judged(fit, False)[0].text.split("Taken one")[1].split(". ")[0]
    assert len(differing) > 2
    assert "no adjustment for the number of tests" in sentence
    assert re.findall("“(.*?)”", sentence) == ["Dnorth", *differing]


def test_a_weak_group_is_named_in_words(uses, tmp_path):
    is_small = uses.meta["speaker"].isin(["s00", "s01"])
    fit = uses.assign(side=uses.meta["party"].astype(str).mask(is_small, "X")).regress("side")
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", time=False, n=2, passages=0))
    assert "One test of all its coefficients finds a difference" in text
    assert "Few clusters lie behind “X”" in text and "behind 'side: X vs D'" in text
    assert "[T." not in text


def test_words_are_listed_for_the_sides_of_a_condition(uses, tmp_path):
    fit = uses.assign(turn=np.arange(len(uses)) % 10).regress("I(turn >= 8)")
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", time=False, n=2, passages=0))
    assert "between the uses with turn >= 8 and the rest" in text
    assert "lies to “turn 8 to 9” than to “turn 0 to 7”" in text


def test_missing_inference_has_its_reason(uses):
    fit = uses.assign(lone=lambda meta: meta["speaker"] == "s00").regress("lone + party")
    lone, party = judged(fit, False)
    assert (lone.verdict, party.is_clear) == ("cannot be tested", True)
    assert "one cluster" in lone.text


def test_a_main_effect_beside_an_interaction_is_qualified(uses):
    party, _, both = judged(uses.regress("party * score"), False)
    assert "also in an interaction" in party.text
    assert "also in an interaction" not in both.text


@pytest.mark.parametrize("column", ["Turnout [%]", "Time: year", "a:b [T.c]"])
def test_columns_are_named_as_typed(uses, column):
    uses = uses.assign(**{column: uses.meta["score"], "Time": uses.meta["party"]})
    fit = uses.regress(f"`{column}` + Time")
    number, factor = judged(fit, False)
    assert (number.term, factor.term) == (column, "Time")
    assert f"per 1 {column} has" in number.text
    assert "interaction" not in number.text + factor.text
    assert {column, "Time: R vs D"} <= set(words_in(cn.plot.coefficients(fit, yardstick=False)))
    assert any(column in text for text in words_in(cn.plot.coefficients(fit.tidy())))
    assert judged(uses.regress(f"`{column}` * Time"), False)[2].term == f"{column} × Time"


def test_the_page_lists_each_groups_neighbors(page, uses):
    table, text = uses.by("party").neighbors(10, min_count=1), plain_text(page)
    for _, own in table.groupby("party"):
        assert " ".join(f"{row.word} {row.estimate:.2f}" for row in own.itertuples()) in text


@pytest.mark.parametrize(
    ("gap", "caution"),
    [
        (Gap.ONE_CLUSTER, "No cosines: this group's mean rests on one cluster."),
        (Gap.ALL_NOISE, "No cosines: this group's mean is no longer than its noise."),
        (Gap.NO_INTERVAL, "No intervals: this group's mean is too noisy for them."),
    ],
)
def test_a_card_says_what_its_group_lacks(uses, gap, caution):
    meanings = uses.by("party")
    meanings._groups.gaps[1] = gap
    context = PageContext(uses.regress("party"), 3, 1, PassageIndex(uses, uses._origin, [], 0))
    cards = context.cards(meanings, ["D", "R"], ["D", "R"])
    assert [card.caution for card in cards] == ["", caution]


def test_the_page_explains_its_counts_and_its_terms(uses, tmp_path):
    sides = uses.meta["party"].mask(uses.meta["speaker"] == "s00")
    lone = uses.meta["region"].astype(str).mask(uses.meta["speaker"] == "s01", "lone")
    fit = uses.assign(side=sides, lone=lone).regress("side")
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", by="lone", yardstick=False))
    lost = sides.isna().sum()
    assert f"{len(uses) - lost} uses, in 23 clusters" in text
    assert f"The findings leave out {lost} more for missing side. Meaning" in text
    assert text.count(f"counts {len(uses)} uses, with {lost} that the findings leave out") == 2
    assert "A cluster is all the uses with the same speaker" in text
    assert "the cosine, a measure of likeness" in text
    assert "ranks past 30 have a shade but no number" in text
    assert "period without uses" not in text
    assert re.search(r"in 1 cluster (\w+ ){10}(Few uses[^.]*\. )?No cosines", text)


def test_a_long_source_keeps_its_year(toy, tmp_path):
    titles = [f"{'Rede vor dem Ausschuss für Ernährung ' * 5}{n}, 1987" for n in range(144)]
    fit = cn.regress("tax ~ party", toy.corpus.with_meta(doc_id=titles), toy.alc)
    file = cn.write_report(fit, tmp_path / "a.html", yardstick=False, n=2)
    for *_, source in page_data(file)["passages"]:
        assert re.fullmatch(r"party: . · speaker: s.. · year: 200. · doc_id: Rede .*, 1987", source)
        assert len(source) < 150


def test_the_page_warns_of_a_missing_font_but_not_of_what_it_says_itself(uses, tmp_path):
    sides = uses.meta["party"].replace("R", "\U0010fffd").mask(uses.meta["speaker"] == "s00")
    fit = uses.assign(side=sides).regress("party")
    with pytest.warns() as caught:
        file = cn.write_report(fit, tmp_path / "a.html", by="side", time=False, yardstick=False)
    ours = [str(each.message) for each in caught if issubclass(each.category, cn.ConnoteWarning)]
    assert ours
    assert all(message.startswith("No installed font") for message in ours)
    assert "with no side" in plain_text(file)


def test_the_methods_give_settings_counts_versions_and_works(page, uses):
    text = plain_text(page).split("Methods")[-1]
    for fact in ("144 documents", f"{len(uses)} uses in 24 clusters by speaker", "6 words on each"):
        assert fact in text
    assert f"connote {cn.__version__}" in text
    assert "Stewart and Arora (2018)" in text
    assert "Mikolov" not in text  # these vectors are not word2vec's


def test_passages_come_from_the_group_and_hold_the_word_if_any_does(page, toy):
    data, checked = page_data(page), 0
    for entry in data["entries"]:
        for part in (p for p in entry["parts"] if p["label"] in ("D", "R") and entry["word"]):
            own = [
                t
                for t, p in zip(toy.lists, toy.corpus.meta["party"], strict=True)
                if p == part["label"]
            ]
            windows = [t[i - 6 : i + 7] for t in own for i in range(len(t)) if t[i] == "tax"]
            assert part["uses"] == len(windows)
            if entry["word"] != "tax":
                assert part["holding"] == sum(entry["word"] in window for window in windows)
            for row in part["rows"][: part["holding"]]:
                before, match, after, source = data["passages"][row]
                assert entry["word"] in [*before.split()[-6:], match, *after.split()[:6]]
                assert source.startswith(f"party: {part['label']} ·")
                checked += 1
    assert checked > 50


def test_the_page_keeps_private_what_it_does_not_use(toy, tmp_path):
    corpus = toy.corpus.with_meta(
        diagnosis="SECRET", doc_id=[f"/home/ana/interviews/{i}.txt" for i in range(144)]
    )
    fit = cn.regress("tax ~ party", corpus, toy.alc)
    text = cn.write_report(fit, tmp_path / "a.html", time=False).read_text(encoding="utf-8")
    assert ".txt" in text
    for private in ("SECRET", "diagnosis", "/home/ana", str(tmp_path), "north"):
        assert private not in text
    bare = cn.write_report(fit, tmp_path / "b.html", time=False, passages=0)
    assert page_data(bare)["passages"] == []
    assert not re.search(r"\.txt|s\d\d ·|data-entry=", bare.read_text(encoding="utf-8"))


def test_a_first_or_last_word_gains_no_space_beside_its_punctuation(toy, tmp_path):
    texts = [f"¡Tax {' '.join(t for t in tokens if t != 'tax')} tax!" for tokens in toy.lists]
    corpus = cn.Corpus.from_frame(toy.corpus.meta.assign(text=texts), cluster="speaker")
    fit = cn.regress("tax ~ party", corpus, toy.alc)
    data = page_data(cn.write_report(fit, tmp_path / "a.html", time=False))
    edges = {(b[-1], match, a[0]) for b, match, a, _ in data["passages"]}
    assert edges == {("¡", "Tax", " "), (" ", "tax", "!")}


def test_passages_keep_their_spacing_and_are_bounded(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(passages, "_MAX_PASSAGES", 1)
    texts = [" ".join(tokens).replace("tax ", "„Tax“, " + "<" * 5_000) for tokens in toy.lists]
    corpus = cn.Corpus.from_frame(toy.corpus.meta.assign(text=texts), cluster="speaker")
    file = cn.write_report(
        cn.regress("tax ~ party", corpus, toy.alc), tmp_path / "a.html", time=False
    )
    data = page_data(file)
    assert {len(part["rows"]) for entry in data["entries"] for part in entry["parts"]} == {1}
    for before, match, after, _ in data["passages"]:
        assert (before[-2:], match, after[:2]) == (" „", "Tax", "“,")
        assert len(after) < 50


@pytest.mark.parametrize(
    ("formula", "options", "expected"),
    [
        ("tax ~ score", {}, "predictions along score"),
        ("tax ~ bs(score, df=4) | region", {"by": "speaker"}, "rests on one cluster"),
        ("tax ~ party", {"by": "title"}, "Of 144 groups, the 24 with the most uses"),
        (". ~ party", {}, "Each document was embedded"),
    ],
)
def test_other_kinds_of_fit(toy, tmp_path, formula, options, expected):
    corpus = toy.corpus.with_meta(title=[f"speech {number}" for number in range(144)])
    fit = cn.regress(formula, corpus, toy.alc)
    file = cn.write_report(fit, tmp_path / "a.html", time=False, n=3, **options)
    assert expected in plain_text(file)


def test_independent_uses_get_a_caution_and_any_column_name_will_do(uses, tmp_path):
    renamed = uses.assign(word=uses.meta["party"], period=uses.meta["year"], group=1, cluster=1)
    fit = renamed.regress("word", cluster=False)
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", time="period", n=3))
    assert "chance differences will look significant" in text
    assert "Over time, by period" in text


def test_the_slider_follows_the_corpus_own_time(toy, tmp_path):
    corpus = toy.corpus.with_meta(wave=toy.corpus.meta["year"] - 1999, time="wave")
    fit = cn.regress("tax ~ party", corpus, toy.alc)
    file = cn.write_report(fit, tmp_path / "a.html", n=2, yardstick=False)
    assert "Over time, by wave" in plain_text(file)


def test_periods_are_round_and_hold_enough_clusters():
    years = pd.Series(np.repeat(np.arange(1800, 2000), 10), name="year")
    assert choose_period(years, None, np.arange(2_000)) == 10
    assert choose_period(years, None, np.arange(2_000) // 50) == 20
    days = pd.Series(pd.date_range("2020", periods=900), name="date")
    assert choose_period(days, None, np.arange(900)) == "quarter"
    with pytest.raises(cn.ConnoteError, match="200 periods"):
        choose_period(years, 1)


def test_a_default_name_never_replaces_another_file(uses, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tax-report.html").write_text("my own page")
    fit, options = uses.regress("party"), {"time": False, "yardstick": False, "n": 2}
    assert cn.write_report(fit, **options).name == "tax-report-2.html"
    with mpl.rc_context({"savefig.bbox": "tight", "font.size": 20}):
        assert cn.write_report(fit, **options).name == "tax-report-2.html"
    assert cn.write_report(fit, **options, passages=1).name == "tax-report-3.html"
    assert (tmp_path / "tax-report.html").read_text() == "my own page"
    assert pyplot.get_fignums() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"path": "speeches.csv"}, "must end in .html"),
        ({"by": "prty"}, "Did you mean 'party'"),
        ({"time": "party"}, "party"),
        ({"time": "year", "period": 100}, "only one period"),
        ({"n": 1_000}, "from 1 to 25"),
        ({"passages": -1}, "from 0 to 10"),
        ({"min_count": 10**6}, "min_count"),
        ({"yardstick": 3}, "list of words"),
    ],
)
def test_bad_options_leave_an_earlier_report_whole(uses, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.html").write_text("earlier")
    with pytest.raises(cn.ConnoteError, match=message):
        cn.write_report(uses.regress("party"), **{"path": "a.html", **options})
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_uses_from_an_array_have_no_report(uses):
    fit = cn.Uses.from_array(uses.matrix, uses.meta, cluster="speaker").regress("party")
    with pytest.raises(cn.ConnoteError, match="come from a corpus"):
        cn.write_report(fit)


def test_a_word_with_100_000_uses_stays_under_5_mb(tmp_path):
    """With the most that can be asked for, and long words, so that every passage is full."""
    random = np.random.default_rng(0)
    words = [f"donaudampfschiff{number}" for number in range(400)]
    tokens = np.array(words, object)[random.integers(0, 400, (2_000, 250))]
    tokens[:, 2::5] = "target"
    meta = pd.DataFrame({"party": np.arange(2_000) % 3, "year": 1920 + np.arange(2_000) // 20})
    corpus = cn.Corpus.from_tokens(tokens.tolist(), meta, cluster="doc_id")
    alc = cn.ALC(cn.Vectors(words, random.normal(size=(400, 16))), np.eye(16))
    fit = cn.regress("target ~ C(party)", corpus, alc, reps=99)
    file = cn.write_report(fit, tmp_path / "a.html", n=25, passages=10, period=1, yardstick=False)
    assert fit.n_uses == 100_000
    assert file.stat().st_size < 5_000_000
