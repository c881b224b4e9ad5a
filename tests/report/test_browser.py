"""The report in headless Chromium."""

import shutil
import subprocess
import unicodedata
from collections import Counter

import pytest

import connote as cn
from tests.browser import DESKTOP, PHONE, open_page
from tests.report.looking import MARKUP


@pytest.fixture(scope="module")
def fit(sotu_corpus, sotu_alc):
    return cn.regress("freedom ~ party + period", sotu_corpus, sotu_alc)


@pytest.fixture(scope="module")
def file(fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "freedom.html"
    return cn.write_report(fit, path, period=20, min_count=30)


@pytest.fixture(scope="module")
def german(toy, tmp_path_factory):
    names = {word: f"einwanderungsgesetz{word}" for word in toy.vectors.words[:30]}
    lists = [[names.get(word, word) for word in tokens] for tokens in toy.lists]
    meta = toy.corpus.meta.assign(party=toy.corpus.meta["region"].astype(str) + "-BÜNDNIS 90/GRÜNE")
    vectors = cn.Vectors([names.get(word, word) for word in toy.vectors.words], toy.vectors.matrix)
    corpus = cn.Corpus.from_tokens(lists, meta, cluster="speaker")
    fit = cn.regress("tax ~ party", corpus, cn.ALC(vectors, toy.alc.matrix))
    return cn.write_report(fit, tmp_path_factory.mktemp("report") / "tax.html", yardstick=False)


def test_the_slider_moves_the_neighbors_through_time(file, fit):
    trend = cn.trend(fit.uses, "year", period=20, weights="cluster")
    expected = trend.neighbors(min_count=30, debias=False).dropna(subset="word")
    with open_page(file) as visit:
        page = visit.page
        page.locator("#period").press("Home")
        for period, label in trend.periods.to_numpy():
            assert page.locator("output").inner_text() == label
            shown = page.locator(".frame:visible .card").first.locator("button").all_inner_texts()
            assert shown == list(expected[expected["period"] == period]["word"])
            page.locator("#period").press("ArrowRight")
        assert (visit.errors, visit.outside_requests) == ([], [])


def test_any_word_opens_its_passages_with_the_target_marked(file, speeches):
    texts = [" ".join(text.split()) for text in speeches["text"]]
    with open_page(file) as visit:
        page, dialog = visit.page, visit.page.locator("dialog")
        for place in (
            "#groups button",
            ".frame:visible button",
            "#figure-contrast rect",
            "#figure-ranks rect",
        ):
            word = page.locator(place).nth(1)
            word.click()
            assert dialog.locator("h2").inner_text() == (
                word.get_attribute("aria-label") or word.inner_text()
            )
            assert {mark.lower() for mark in dialog.locator("mark").all_inner_texts()} == {
                "freedom"
            }
            for quote in dialog.locator("blockquote p").all_inner_texts():
                assert any(quote.strip("… ") in text for text in texts)
            page.keyboard.press("Escape")
            assert not dialog.is_visible()
        with page.expect_download() as saving:
            page.locator("#figure-contrast a").click()
        assert saving.value.path().read_text(encoding="utf-8").startswith("<?xml")
        assert (visit.errors, visit.outside_requests) == ([], [])


def test_the_passages_that_set_the_groups_apart_open(file):
    with open_page(file) as visit:
        visit.page.get_by_text("Read the passages that most set").click()
        dialog = visit.page.locator("dialog")
        assert dialog.locator("h2").inner_text() == "Particular to each group"
        assert dialog.locator("h3").all_inner_texts() == ["Republican", "Democratic"]
        assert dialog.locator("mark").count() == 6
        assert visit.errors == []


def test_it_is_readable_at_phone_width(file):
    with open_page(file, viewport=PHONE) as visit:
        page = visit.page
        page.locator("summary").click()
        assert not visit.scrolls_sideways()
        scales = page.evaluate(
            "[...document.querySelectorAll('figure svg')].map(svg => svg.getScreenCTM().a)"
        )
        assert min(scales) * 9 >= 8  # the figures' 9-point text, in pixels
        page.locator("#groups button").first.click()
        box = page.locator("dialog").bounding_box()
        assert 0 <= box["x"] <= box["x"] + box["width"] <= PHONE["width"]
        page.locator("#close").click()
        assert not page.locator("dialog").is_visible()


def test_figures_can_be_used_with_a_finger(file):
    with open_page(file, viewport=PHONE) as visit:
        page = visit.page
        for figure in page.locator("figure").all():
            is_cut = figure.locator("div").evaluate("e => e.scrollWidth > e.clientWidth + 20")
            assert figure.get_by_text("Scroll the figure sideways").is_visible() == is_cut
        assert page.locator("rect[data-entry]:visible").count() == 0
        for name in ("contrast", "ranks"):
            buttons = page.locator(f"#words-{name} button")
            spots = page.locator(f"#figure-{name} rect")
            assert buttons.all_inner_texts() == spots.evaluate_all("s => s.map(e => e.ariaLabel)")
            assert buttons.first.bounding_box()["height"] >= 44
        buttons.last.click()
        assert page.inner_text("dialog h2") == buttons.last.inner_text()


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_long_words_and_p_values_stay_whole_in_a_wide_font(german, viewport):
    with open_page(german, viewport=viewport) as visit:
        page = visit.page
        page.evaluate("document.body.style.fontFamily = 'DejaVu Sans, Verdana'")
        page.click("summary")
        assert page.locator("table").evaluate("e => e.scrollWidth <= e.parentNode.clientWidth")
        heights = page.locator(".card button:visible").evaluate_all(
            "buttons => buttons.map(button => button.offsetHeight)"
        )
        assert len(set(heights)) == 1
        assert not visit.scrolls_sideways()


def test_it_prints_as_a_whole_handout(file, fit, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    with open_page(file) as visit:
        page = visit.page
        words = page.locator(".frame button").all_text_contents()
        page.locator(".frame:visible button").first.click()
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        page.pdf(path=tmp_path / "a.pdf")
        assert not page.locator("table").is_visible()
    text = subprocess.check_output(["pdftotext", "-raw", tmp_path / "a.pdf", "-"], encoding="utf-8")
    assert Counter(words) <= Counter(unicodedata.normalize("NFKC", text).split())
    for shown in (*cn.trend(fit.uses, "year", period=20).periods["label"], "Term Estimate"):
        assert shown in text
    for control in ("Period:", "Close", "Save as SVG", "Read the passages"):
        assert control not in text


def test_the_slider_and_its_words_agree_after_back(file):
    with open_page(file) as visit:
        page = visit.page
        page.locator("#period").press("Home")
        page.goto("about:blank")
        page.go_back()
        page.wait_for_timeout(100)  # a browser restores its controls after the page has loaded
        shown = page.locator(".frame").nth(int(page.input_value("#period")))
        assert shown.is_visible()
        assert shown.locator("h3").first.text_content() == page.inner_text("output")


def test_a_selection_released_outside_a_passage_leaves_it_open(file):
    with open_page(file) as visit:
        page = visit.page
        page.locator("#groups button").first.click()
        page.locator("dialog mark").first.hover()
        page.mouse.down()
        page.mouse.move(5, 400, steps=3)
        page.mouse.up()
        assert page.is_visible("dialog")
        page.mouse.click(5, 400)
        assert not page.is_visible("dialog")


def test_markup_in_texts_words_and_columns_stays_text(toy, tmp_path):
    word, column = "</script><!--(*$", '<i>"side"$'
    lists = [[word if token == "w1" else token for token in tokens] for tokens in toy.lists]
    meta = toy.corpus.meta.assign(doc_id=[f"<u>{number}" for number in range(144)])
    meta[column] = meta["party"].map({"R": MARKUP, "D": "D" * 200}).astype(str)
    vectors = cn.Vectors([word if w == "w1" else w for w in toy.vectors.words], toy.vectors.matrix)
    corpus = cn.Corpus.from_tokens(lists, meta, cluster="speaker")
    fit = cn.regress(f"tax ~ `{column}`", corpus, cn.ALC(vectors, toy.alc.matrix))
    with open_page(cn.write_report(fit, tmp_path / "a.html", n=25), viewport=PHONE) as visit:
        page = visit.page
        assert column in page.locator("h1").inner_text()
        assert MARKUP in page.locator("#groups h3").all_inner_texts()
        page.locator("#groups").get_by_role("button", name=word, exact=True).first.click()
        assert word in page.locator("dialog b").all_inner_texts()
        assert page.locator("img, i, u").count() == 0
        assert not visit.scrolls_sideways()
        assert (visit.errors, visit.outside_requests) == ([], [])
