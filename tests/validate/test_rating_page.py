import csv

import pandas as pd
import pytest

import connote as cn
from tests.browser import PHONE, open_page
from tests.validate.simulated import CHOICE, word_lists

pytestmark = pytest.mark.filterwarnings("ignore:With one rater")


def saved_page(test, folder, **options):
    test.save(folder / "raters", folder / "key.csv", **options)
    return folder / "raters" / "rate.html"


def words_on(page):
    return page.locator(".choices span").all_text_contents()


def download(page, file, act):
    with page.expect_download() as event:
        act()
    event.value.save_as(file)
    return event.value.suggested_filename


def test_from_opening_the_page_to_scoring_its_file_by_keyboard(tmp_path):
    test = cn.turing_test(*word_lists(2, shared=0), per_cue=4, checks=2)
    with open_page(saved_page(test, tmp_path)) as visit:
        page = visit.page
        page.keyboard.type("Ana 1")
        page.keyboard.press("Enter")
        for number in range(1, 11):
            if number == 4:
                page.reload()
            assert page.inner_text("#place") == f"{number} of 10"
            # This rater likes the model's words for one cue, and people's for the other.
            liked = ("modela", "human") if page.inner_text("#cue") == "cuea" else ("human", "model")
            words = words_on(page)
            side = next(at for start in liked for at in (0, 1) if words[at].startswith(start))
            if number == 6:
                page.keyboard.press(("2", "1")[side])
                page.keyboard.press("Backspace")
                assert page.get_attribute(f"#choice-{2 - side}", "aria-pressed") == "true"
            page.keyboard.press((("1", "2"), ("ArrowLeft", "ArrowRight"))[number % 2][side])
        page.reload()
        name = download(page, tmp_path / "answers.csv", lambda: page.keyboard.press("Enter"))
        assert name in page.inner_text("#saved")
        assert (visit.errors, visit.outside_requests) == ([], [])

    result = cn.score_turing(tmp_path / "answers.csv", tmp_path / "key.csv")
    assert list(result.tidy()["estimate"]) == [2, 0, 1]
    [rater] = result.raters.to_dict("records")
    assert rater["rater"].startswith("Ana 1-")
    assert (rater["answered"], rater["checks_passed"]) == (8, 2)


def test_markup_and_formulas_stay_text_on_a_phone(tmp_path):
    cue, question = "</script><i>{{ 7 }}", "<u>Which</u> & why?"
    ours, theirs = ["=1+1", "<b>"], ['say "so"', "donau" * 14]
    test = cn.turing_test({cue: ours}, {cue: theirs}, sheets=1, checks=0)
    with open_page(saved_page(test, tmp_path, question=question), PHONE) as visit:
        page, seen = visit.page, set()
        assert page.inner_text("#welcome h1") == question
        page.fill("#name", "=cmd()")
        page.click("#start")
        for _ in range(4):
            assert page.inner_text("#cue") == cue
            assert page.locator("b, i, u").count() == 0
            assert not visit.scrolls_sideways()
            seen.update(words := words_on(page))
            page.click("#choice-1" if words[0] in ours else "#choice-2")
        download(page, tmp_path / "answers.csv", lambda: page.click("#save"))
        assert (visit.errors, visit.outside_requests) == ([], [])
    assert seen == {*ours, *theirs}
    rows = csv.reader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert not any(cell.startswith("=") for row in rows for cell in row)
    assert list(cn.score_turing(tmp_path / "answers.csv", test).tidy()["estimate"]) == [2, 2]


def test_slips_answer_one_item_and_a_part_can_be_saved(tmp_path):
    test = cn.turing_test(*word_lists(), checks=0)
    with open_page(saved_page(test, tmp_path)) as visit:
        page = visit.page
        page.goto(f"{page.url}#7")
        page.click("#start")
        assert words_on(page) == list(test.sheet(7).loc[0, ["word_1", "word_2"]])
        page.dblclick("#choice-1")
        for _ in range(3):
            page.keyboard.down("2")
        assert page.inner_text("#place") == "3 of 15"
        download(page, tmp_path / "part.csv", lambda: page.click("#save-part"))
    with pytest.warns(cn.ConnoteWarning):
        raters = cn.score_turing(tmp_path / "part.csv", test).raters
    assert raters[["answered", "blank"]].to_numpy().tolist() == [[2, 13]]


def test_a_second_person_starts_afresh_and_the_first_loses_nothing(tmp_path):
    test = cn.turing_test(*word_lists(1), per_cue=3, checks=0)
    with open_page(saved_page(test, tmp_path), PHONE) as visit:
        page = visit.page
        page.fill("#name", "Ana")
        page.click("#start")
        page.keyboard.type("21")
        page.reload()
        assert page.inner_text("#who").startswith("Rating as Ana-")
        page.click("#restart")
        page.fill("#name", "Bo")
        page.click("#start")
        assert page.inner_text("#place") == "1 of 3"
        page.keyboard.type("111")
        download(page, tmp_path / "Bo.csv", lambda: page.click("#save"))
        page.click("#restart")
        page.reload()
        assert not visit.scrolls_sideways()
        page.get_by_text("2 of 3 answered, not saved").click()
        page.keyboard.press("2")
        download(page, tmp_path / "Ana.csv", lambda: page.click("#save"))
        assert visit.errors == []
    for name, choices in (("Ana", [2, 1, 2]), ("Bo", [1, 1, 1])):
        table = pd.read_csv(tmp_path / f"{name}.csv")
        assert list(table[CHOICE]) == choices
        assert table["rater"].str.startswith(name).all()


def test_saving_is_confirmed_until_an_answer_changes(tmp_path):
    test = cn.turing_test(*word_lists(1), per_cue=2, checks=0)
    with open_page(saved_page(test, tmp_path)) as visit:
        page, file = visit.page, tmp_path / "a.csv"
        page.click("#start")
        page.keyboard.press("1")
        assert download(page, file, lambda: page.click("#save-part")) in page.inner_text("main")
        page.keyboard.press("1")
        assert "One step remains" in page.inner_text("main")
        assert "Saved as" not in page.inner_text("main")
        assert download(page, file, lambda: page.click("#save")) in page.inner_text("main")
        assert "One step remains" not in page.inner_text("main")


def test_a_reload_keeps_the_answers_that_the_browsers_store_lost(tmp_path):
    with open_page(saved_page(cn.turing_test(*word_lists(), checks=0), tmp_path)) as visit:
        page = visit.page
        page.click("#start")
        page.keyboard.press("1")
        page.evaluate("Storage.prototype.setItem = () => {}")
        page.keyboard.press("2")
        page.reload()
        assert page.inner_text("#place") == "3 of 15"
