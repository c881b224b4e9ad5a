import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.proportion import proportion_confint

import connote as cn
from tests.validate.simulated import CHOICE, Population, filled, word_lists

pytestmark = pytest.mark.filterwarnings("ignore:With one rater")


@pytest.fixture(scope="module")
def test():
    return cn.turing_test(*word_lists(), sheets=40)


@pytest.fixture(scope="module")
def sheets(test):
    return [filled(test, 1, 0.6), filled(test, 2, 0.4), filled(test, 3, 0.8)]


def overall(result):
    return result.tidy().iloc[-1]


def test_both_overlap_adjustments_by_hand():
    test = cn.turing_test(*word_lists(1, shared=7), sheets=1, per_cue=10)
    answers = filled(test, 1, 0.8)
    exact = overall(cn.score_turing(answers, test))
    published = overall(cn.score_turing(answers, test, overlap="published"))
    assert (exact["overlap"], published["overlap"]) == pytest.approx((0.07, 0.49))
    assert exact["estimate"] == pytest.approx((0.5 * 0.07 + 0.93 * 0.8) / 0.5)
    assert published["estimate"] == pytest.approx((0.5 * 0.49 + 0.51 * 0.8) / 0.5)
    ends = np.array(proportion_confint(8, 10, method="wilson"))
    assert [exact["conf_low"], exact["conf_high"]] == pytest.approx(0.07 + 2 * 0.93 * ends)


@pytest.mark.parametrize("overlap", ["exact", "published"])
def test_parity_gives_one(test, overlap):
    result = cn.score_turing([filled(test, 1, 1), filled(test, 2, 0)], test, overlap=overlap)
    assert list(result.tidy()["estimate"]) == pytest.approx([1] * 4)
    assert list(result.tidy()["cue"]) == ["cuea", "cueb", "cuec", "(all)"]


@pytest.mark.parametrize("advantage", [-1, 0, 0.5])
def test_a_known_preference_is_recovered(advantage):
    test = cn.turing_test(*word_lists(), sheets=400)
    people = Population(test, advantage, np.random.default_rng(0), words=0, pairs=0)
    found, truth = overall(cn.score_turing(people.answer(range(1, 401)), test)), people.truth()[-1]
    assert np.sign(round(truth - 1, 9)) == np.sign(advantage)
    assert found["conf_low"] < truth < found["conf_high"] < found["conf_low"] + 0.1


def test_the_error_is_clustered_by_rater():
    test = cn.turing_test(*word_lists(shared=0), sheets=20)
    people = Population(test, 0, np.random.default_rng(0), people=1.5)
    result = cn.score_turing(people.answer(range(1, 21)), test)
    won, raters = result.judgements["won"].astype(float), result.judgements["rater"].factorize()[0]
    fit = sm.OLS(won, np.ones(len(won))).fit(cov_type="cluster", cov_kwds={"groups": raters})
    assert overall(result)["std_error"] == pytest.approx(2 * fit.bse.iloc[0])


def test_many_raters_on_one_sheet_do_not_vouch_for_the_pairs_left_out():
    held = []
    for seed in range(20):
        test = cn.turing_test(*word_lists(), sheets=1, seed=seed)
        people = Population(test, 0, np.random.default_rng(seed), pairs=1, people=0)
        table, truth = cn.score_turing(people.answer([1] * 60), test).tidy(), people.truth()
        held += list((table["conf_low"] <= truth) & (truth <= table["conf_high"]))
    assert np.mean(held) > 0.88


def test_unanimous_raters_still_leave_doubt(test):
    found = overall(cn.score_turing([filled(test, n) for n in range(1, 11)], test))
    assert 1 < found["conf_low"] < found["estimate"] == pytest.approx(1.96)


def test_raters_who_fail_checks_are_left_out_and_named(test, sheets):
    careless = filled(test, 4, 0, checks=False).assign(rater="careless")
    one_sided = test.sheet(5).assign(**{CHOICE: 1, "rater": "lefty"})
    with pytest.warns(cn.ConnoteWarning, match="attention checks: 'careless', 'lefty'"):
        result = cn.score_turing([*sheets, careless, one_sided], test)
    pd.testing.assert_frame_equal(result.tidy(), cn.score_turing(sheets, test).tidy())
    assert list(result.raters["kept"]) == [True, True, True, False, False]
    assert overall(cn.score_turing([*sheets, careless], test, max_failed=3))["n_raters"] == 4
    with pytest.raises(cn.ConnoteError, match="Every rater"):
        cn.score_turing(careless, test)


def as_words(sheet):
    return sheet.assign(**{CHOICE: sheet["word_1"].where(sheet[CHOICE] == 1, sheet["word_2"])})


SAVINGS = {
    "re-sorted": lambda s, f: s.sort_values("word_2").to_csv(f"{f}.csv", index=False),
    "semicolons": lambda s, f: s.astype({CHOICE: float}).to_csv(
        f"{f}.csv", sep=";", decimal=",", encoding="utf-8-sig", lineterminator="\r\n"
    ),
    "workbook": lambda s, f: s.to_excel(f"{f}.xlsx", index=False, startrow=2),
    "words": lambda s, f: as_words(s).map(str.title).to_csv(f"{f}.csv", index=False),
    "text": lambda s, f: s.to_csv(f"{f}.txt", sep="\t", index=False, encoding="utf-16"),
    "no ending": lambda s, f: s.to_csv(f, index=False),
    "zipped": lambda s, f: s.to_csv(f"{f}.csv.zip", index=False),
    "gzipped": lambda s, f: s.to_csv(f"{f}.csv.gz", index=False),
    "bare": lambda s, f: s[["item", CHOICE]].to_csv(f"{f}.tsv", sep="\t", index=False),
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_sheets_as_people_save_them(test, sheets, tmp_path, save):
    for number, sheet in enumerate(sheets):
        (tmp_path / f"person{number}").mkdir()
        save(sheet, tmp_path / f"person{number}" / "sheet")
    test.key.to_csv(tmp_path / "key.csv", sep=";", index=False)
    result = cn.score_turing(tmp_path, tmp_path / "key.csv")
    pd.testing.assert_frame_equal(result.tidy(), cn.score_turing(sheets, test).tidy())


def test_half_filled_and_empty_sheets(test, sheets):
    half = sheets[0].assign(**{CHOICE: sheets[0][CHOICE].where(sheets[0].index < 9)})
    with pytest.warns(cn.ConnoteWarning) as caught:
        result = cn.score_turing([half, sheets[1], test.sheet(9)], test)
    messages = " ".join(str(warning.message) for warning in caught)
    assert "far as they go: 'table 1'" in messages
    assert "no answers: 'table 3'" in messages
    assert overall(result)["n_judgements"] == 15 + (test.key["kind"][:9] == "triad").sum()


def test_a_file_sent_twice_counts_once(test, sheets):
    whole = sheets[0].assign(rater="ana")
    early = whole.assign(**{CHOICE: whole[CHOICE].where(whole.index < 5)})
    result = cn.score_turing([early, whole, whole, whole.assign(**{CHOICE: None})], test)
    assert result.raters[["answered", "blank"]].to_numpy().tolist() == [[15, 0]]
    with pytest.raises(cn.ConnoteError, match="both ways, in table 2 and table 1"):
        cn.score_turing([whole, whole.assign(**{CHOICE: 3 - whole[CHOICE]})], test)


def score_files(test, folder, files):
    for name, sheet in files.items():
        sheet.to_csv(folder / name, index=False)
    return cn.score_turing(folder, test)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("sheet-01.csv", ""), ("sheet-01 (1).csv", "")),
        (("ana.csv", ""), ("sent again.txt", "")),
        (("a.csv", "Ana-x7k2"), ("b.csv", "")),
        (("a.csv", "José-x7k2"), ("b.csv", "JosÃ©-x7k2")),
        (("a.csv", "李明-x7k2"), ("b.csv", "??-x7k2")),
        (("a.csv", "Łucja-x7k2"), ("b.csv", "Lucja-x7k2")),
        (("answers-_A-x7k2.csv", "-A-x7k2"), ("answers-_A-x7k2 (1).csv", "#NAME?")),
        (("a.csv", "007"), ("b.csv", "7")),
    ],
)
def test_a_copy_is_not_another_rater(test, sheets, tmp_path, first, second):
    files = {name: sheets[0].assign(rater=rater) for name, rater in (first, second)}
    with pytest.warns(cn.ConnoteWarning, match="count as one rater") as caught:
        result = score_files(test, tmp_path, files | {"other.csv": sheets[1]})
    assert all(name in str(caught[0].message) for name in files)
    pd.testing.assert_frame_equal(result.tidy(), cn.score_turing(sheets[:2], test).tidy())


def test_people_who_share_a_sheet_may_agree(test, sheets, tmp_path):
    same, other = sheets[0], filled(test, 1, 0.2)
    files = {"ana.csv": same, "bo.csv": same, "bo (1).csv": other}
    for number, rater in enumerate(["李", "王", "Ana-x7k2", "Ana-p0q9"]):
        files[f"{number}.csv"] = sheets[1].assign(rater=rater)
    assert overall(score_files(test, tmp_path, files))["n_raters"] == 7


@pytest.mark.parametrize("early_name", ["José-x7k2", "Jos?-x7k2"])
def test_a_full_save_corrects_a_partial_one(test, sheets, tmp_path, early_name):
    whole = sheets[0].assign(rater="José-x7k2")
    early = whole.assign(rater=early_name, **{CHOICE: (3 - whole[CHOICE]).where(whole.index < 5)})
    with pytest.warns(cn.ConnoteWarning, match=r"b\.csv completes and corrects .*a\.csv"):
        result = score_files(test, tmp_path, {"a.csv": early, "b.csv": whole})
    pd.testing.assert_frame_equal(result.tidy(), cn.score_turing(whole, test).tidy())


def test_no_file_in_a_folder_or_zip_is_silently_skipped(test, sheets, tmp_path):
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as zipped:
        for number, sheet in enumerate(sheets):
            zipped.writestr(f"class/{number}.csv", sheet.to_csv(index=False))
        zipped.writestr("__MACOSX/class/._0.csv", b"\0\5")
        zipped.writestr("notes.txt", "Bo's answers are still to come.")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with pytest.warns(cn.ConnoteWarning, match=r"passed over: .*zip/notes\.txt.*photo\.png"):
        result = cn.score_turing(tmp_path, test)
    pd.testing.assert_frame_equal(result.tidy(), cn.score_turing(sheets, test).tidy())
    with zipfile.ZipFile(tmp_path / "late.zip", "w") as zipped:
        zipped.writestr("bo.csv", "a,b\n1,2\n")
    with pytest.raises(cn.ConnoteError, match=r"late\.zip/bo\.csv has no column"):
        cn.score_turing(tmp_path / "late.zip", test)
    (tmp_path / "late.zip").write_bytes(b"PK")
    with pytest.raises(cn.ConnoteError, match=r"Cannot open .*late\.zip"):
        cn.score_turing(tmp_path, test)


def test_words_that_a_spreadsheet_rewrites_still_score():
    test = cn.turing_test({"terror": ["9/11", "true"]}, {"terror": ["007", "=1+1"]}, sheets=1)
    rewritten = {"9/11": "11-Sep", "true": "TRUE", "007": "7", "=1+1": "'=1+1"}
    assert overall(cn.score_turing(filled(test, 1).replace(rewritten), test))["estimate"] == 2


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda s: s.assign(item=s["item"].to_numpy()[::-1]), "only some columns were sorted"),
        (lambda s: s.rename(columns={"word_1": "word_2", "word_2": "word_1"}), "handed out as"),
        (lambda s: s.assign(item="x" + s["item"]), "key to another test"),
        (lambda s: s.assign(**{CHOICE: "both"}), "has the answer 'both'"),
        (lambda s: s.assign(**{CHOICE: None}), "hold no answers"),
        (lambda s: s.drop(columns=CHOICE), "no column 'choice_1_or_2'"),
        (lambda s: s.drop(columns="item"), "no column 'item'"),
        (lambda s: s.assign(rater=["a", "b"] + [""] * 16), "several raters"),
        (lambda s: [], "No answers came"),
    ],
)
def test_spoiled_sheets_name_their_cause(test, sheets, spoil, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.score_turing(spoil(sheets[0]), test)


def test_wrong_keys_name_their_cause(test, sheets):
    with pytest.raises(cn.ConnoteError, match="cannot be the key"):
        cn.score_turing(sheets, sheets[0])
    with pytest.raises(cn.ConnoteError, match="have been changed"):
        cn.score_turing(sheets, test.key.assign(target=3))
    with pytest.raises(cn.ConnoteError, match="is a key"):
        cn.score_turing(test.key, test)


def test_judgements_from_elsewhere_are_not_adjusted_twice():
    """With every pair shown, the exact adjustment must equal counting identical pairs as halves."""
    ours, theirs = word_lists(2, 5, 3)
    random, rows = np.random.default_rng(0), []
    for cue in ours:
        for a, b in ((a, b) for a in ours[cue] for b in theirs[cue]):
            won, (left, right) = random.random() < 0.7, random.permutation([("m", a), ("human", b)])
            rows.append((cue, *left, *right, won == (left[0] == "m"), 0.5 if a == b else won))
    columns = ["cue", "left.source", "left.word", "right.source", "right.word", "left.choice", "y"]
    table, lists = pd.DataFrame(rows, columns=columns), {"m": ours, "human": theirs}
    with pytest.warns(cn.ConnoteWarning, match="each row counts as one person"):
        result = cn.score_judgements(table, lists, "m")
    assert overall(result)["estimate"] == pytest.approx(2 * table["y"].mean())
    with pytest.raises(cn.ConnoteError, match="sources are"):
        cn.score_judgements(table, lists, "glove")
    with pytest.raises(cn.ConnoteError, match="lack the cues 'other'"):
        cn.score_judgements(table.assign(cue="other"), lists, "m")


def test_the_published_lists(data):
    file = data / "eval" / "turing" / "nn_list.csv"
    test = cn.turing_test(f"{file}:glove", f"{file}:human")
    people = Population(test, -0.5, np.random.default_rng(0))
    table = cn.score_turing(people.answer(range(1, 21)), test).tidy()
    words = pd.read_csv(file).groupby(["source", "cue"])["word"].agg(set)
    shared = [len(words["glove", cue] & words["human", cue]) for cue in table["cue"][:-1]]
    assert list(table["overlap"][:-1]) == pytest.approx(np.array(shared) / 100)
    assert table["conf_low"].iloc[-1] < people.truth()[-1] < table["conf_high"].iloc[-1]


def test_a_partly_sorted_sheet_is_caught_in_any_script():
    test = cn.turing_test({"мир": ["покой", "свет"]}, {"мир": ["дружба", "земля"]}, checks=0)
    sheet = filled(test, 1)
    with pytest.raises(cn.ConnoteError, match="only some columns were sorted"):
        cn.score_turing(sheet.assign(item=sheet["item"].to_numpy()[::-1]), test)
