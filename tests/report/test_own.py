"""The report's readings are the library's: the same clusters, background and own differences."""

import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.report.page.contrasts import chosen_contrast
from connote.report.page.groups import divide
from connote.report.page.methods import methods_paragraph
from connote.report.page.parts import PageContext
from connote.report.page.passages import PassageIndex
from tests.report.looking import page_data, plain_text

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
SIZES = ["estimate", "conf_low", "conf_high"]


def contrast_on_page(fit, column):
    page = PageContext(fit, 3, 1, PassageIndex(fit.uses, fit.uses._origin, [], 0))
    division, _ = divide(fit.uses.meta[column])
    return chosen_contrast(page, division.meanings(fit), division.is_cut)


@pytest.mark.parametrize("cluster", ["speaker", "doc_id", ["speaker", "region"], False])
@pytest.mark.parametrize("column", ["party", "era"])
def test_the_contrast_is_the_librarys_own_beside_its_total(toy, cluster, column):
    corpus = toy.corpus.with_meta(era=np.where(toy.corpus.meta["year"] % 2, "R", "D"))
    uses = toy.alc.embed(corpus, "w3")  # some documents lack it, but are in the background
    table = contrast_on_page(uses.regress(column, cluster=cluster, reps=9), column).table
    groups = uses.by(column, cluster=cluster, weights="cluster")
    for part, meanings in {"The word's own": groups.own(), "Total": groups}.items():
        shown = table[table["part"] == part].set_index("word")
        expected = meanings.contrast("R", "D", words=list(shown.index)).set_index("word")
        np.testing.assert_allclose(shown[SIZES], expected.loc[shown.index, SIZES], rtol=1e-6)


def test_a_picked_pair_is_adjusted_for_all_pairs_and_all_rows(long_toy):
    sides = long_toy.corpus.meta["party"].astype(str) + long_toy.corpus.meta["region"].astype(str)
    fit = cn.regress("tax ~ side", long_toy.corpus.with_meta(side=sides), long_toy.alc, reps=9)
    table = contrast_on_page(fit, "side").table
    assert table["a"][0][0] != table["b"][0][0]
    expected = np.minimum(table["p_value"] * 15 * len(table), 1)
    assert table["p_adjusted"].tolist() == pytest.approx(expected)
    assert expected.min() < 0.05


def test_stretches_hold_the_documents_between_the_uses_values():
    division, _ = divide(pd.Series([10, 20, 30, 40, 50, 60, 70, 80, 90], name="year"))
    documents = pd.Series([5, 10, 35, 40, 90, 95, None], dtype="Int64")
    assert division.codes(documents).tolist() == [-1, 0, 0, 1, 2, -1, -1]


def test_the_page_shows_what_is_particular_to_the_word(long_toy, tmp_path):
    fit = cn.regress("tax ~ party", long_toy.corpus, long_toy.alc)
    file = cn.write_report(fit, tmp_path / "a.html", time=False, n=3)
    for said in ("the word's own, at percentile 100", "particular to “tax”", "the dashed line"):
        assert said in plain_text(file)
    assert "unction word" not in plain_text(file)
    data = page_data(file)
    [entry] = (entry for entry in data["entries"] if entry["word"] is None)
    for part in entry["parts"]:
        sources = [data["passages"][row][3][:8] for row in part["rows"]]
        assert sources == [f"party: {part['label']}"] * 3


def test_whole_documents_get_the_total_and_the_reason(toy, tmp_path):
    fit = cn.regress(". ~ party", toy.corpus, toy.alc)
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", time=False, n=3))
    findings, words = text.split("The nearest words")
    assert "party: a difference The" in findings
    assert "percentile" not in text
    for part in (findings, *words.split("Methods")):
        assert "whole documents are themselves the language at large" in part


def test_too_few_reference_words_are_the_reason_for_no_percentile(long_toy, tmp_path):
    kept = {"tax", "the", *long_toy.vectors.words[5:15]}
    lists = [[word if word in kept else "the" for word in tokens] for tokens in long_toy.lists]
    corpus = cn.Corpus.from_tokens(lists, long_toy.corpus.meta, cluster="speaker")
    fit = cn.regress("tax ~ party", corpus, long_toy.alc)
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", time=False, n=3))
    assert "There is no percentile: fewer than 20 words" in text


def test_the_methods_say_how_terms_were_clustered_and_ranked(long_toy):
    fit = cn.regress("tax ~ party + year", long_toy.corpus, long_toy.alc, reps=9)
    text = methods_paragraph(fit, fit.uses._origin, is_ranked=True)
    assert "for year were clustered two ways, by speaker and by year (6 clusters)" in text
    assert "those for party by speaker alone. Each cluster weighed equally" in text
    assert f"among the {fit.yardstick()['n_words'].max()} words nearest in frequency" in text
    assert "percentile" not in methods_paragraph(fit, fit.uses._origin)


def test_the_target_is_not_scrolled_out_of_view_on_a_phone(long_toy, tmp_path):
    fit = cn.regress("tax ~ party", long_toy.corpus, long_toy.alc, reps=9)
    html = cn.write_report(fit, tmp_path / "a.html", time=False, n=2).read_text("utf-8")
    assert "scrolls" not in html.split('id="figure-yardstick"')[1].split("</figure>")[0]


@pytest.mark.parametrize("has_background", [True, False])
def test_long_periods_in_the_lists_do_not_weaken_the_test(
    sotu_corpus, sotu_alc, tmp_path, has_background
):
    uses = sotu_alc.embed(sotu_corpus, "energy")
    if not has_background:  # a time that is the uses' alone
        uses = uses.assign(year=uses.meta["year"] + np.arange(len(uses)) % 2)
    fit = uses.regress("party")
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", n=2, yardstick=False))
    assert "shorter periods than the lists" in text
    assert "The meaning is not constant" in text and "fell and rose most" in text
    assert ("the bands are for those lines" in text) == has_background


def test_the_time_section_says_how_unusual_the_break_is(long_toy, tmp_path):
    meta = long_toy.corpus.meta
    year = 2000 + 12 * (meta["party"] == "R") + np.arange(len(meta)) // 12
    corpus = long_toy.corpus.with_meta(year=year, cluster="doc_id")
    fit = cn.regress("tax ~ region", corpus, long_toy.alc)
    text = plain_text(cn.write_report(fit, tmp_path / "a.html", n=2, period=1))
    assert "break is at the start of 2012" in text
    assert "own move is unusual: larger than that of 100%" in text
    assert "(the vertical line), without the shift that all words share" in text
    spared = cn.write_report(fit, tmp_path / "a.html", n=2, period=1, yardstick=False)
    assert "like frequency" not in plain_text(spared)
