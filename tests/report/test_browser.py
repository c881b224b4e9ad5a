"""The report in headless Chromium."""

import pytest

import connote as cn
from tests.browser import PHONE, open_page
from tests.report.looking import MARKUP


@pytest.fixture(scope="module")
def fit(sotu_corpus, sotu_alc):
    return cn.regress("freedom ~ party + period", sotu_corpus, sotu_alc)


@pytest.fixture(scope="module")
def file(fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "freedom.html"
    return cn.write_report(fit, path, period=20, min_count=30)


def test_the_slider_moves_the_neighbors_through_time(file, fit):
    trend = cn.trend(fit.uses, "year", period=20)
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
