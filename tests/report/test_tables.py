import io
import re
import shutil

import docx
import pandas as pd
import pytest

import connote as cn
from connote.report.typeset import Sheet
from tests.manual import compiled
from tests.shifted import make_shifted
from tests.stats.sample import SAMPLE

pytestmark = pytest.mark.filterwarnings("ignore:Few clusters")

HOSTILE = '[x] \\input{nothing} 5% $_& #^~ <b>|"`*--@\x07 =1'


@pytest.fixture(scope="module")
def shifted():
    return make_shifted()


@pytest.fixture(scope="module")
def fits(shifted):
    uses = shifted.alc.embed(shifted.corpus, "tax")
    return [uses.regress("party + venue"), uses.regress("venue | speaker", weights="use")]


@pytest.fixture(scope="module")
def many(shifted):
    return cn.regress_many(["tax", "road"], "party + venue", shifted.corpus, shifted.alc)


@pytest.fixture(scope="module")
def scored():
    table = SAMPLE.assign(press=SAMPLE["venue"] == "press")
    return cn.regress_scores("y1 ~ party * press + tone | speaker", table, cluster="speaker")


def rows_of(markdown):
    lines = [line.replace("\\", "") for line in markdown.splitlines() if line.startswith("| ")]
    return [[cell.strip() for cell in line[1:-1].split("|")] for line in lines]


def numbers(cells):
    return [float(text) for text in re.findall(r"-?\d+\.?\d*", " ".join(cells))]


def expected_numbers(fit, place):
    row = fit.tidy().iloc[place]
    columns = ["estimate", "conf_low", "conf_high", "p_value", "own", "own_low", "own_high"]
    return [*row[[*columns, "own_p_value"]], fit.yardstick()["percentile"][place]]


def test_one_fit_has_a_row_a_coefficient(fits):
    text = cn.fit_table(fits[0])
    head, *rows = rows_of(text)
    assert head == ["tax", "Total", "Interval", "p", "Own", "Interval", "p", "Percentile"]
    names = ["party: R vs D", "*venue (reference: floor)*", "radio", "rally", "Joint test"]
    assert [row[0] for row in rows] == names
    assert numbers(rows[2]) == pytest.approx(expected_numbers(fits[0], 1), rel=0.01)
    assert numbers(rows[4]) == pytest.approx([fits[0].joint_tests()["p_value"][1]])
    assert f"{fits[0].n_uses} uses in 29 clusters, by speaker" in text
    assert all(part in text for part in ("its reference", "999 draws", "CR2", "95%"))


def test_several_fits_have_a_column_each(fits):
    text = cn.fit_table(fits)
    rows = rows_of(text)
    start = [row[0] for row in rows].index("venue: rally vs floor")
    second = [row[2] for row in rows[start : start + 7]]
    assert numbers(second) == pytest.approx(expected_numbers(fits[1], 1), rel=0.01)
    cells = {row[0]: row[1:] for row in rows}
    assert cells["party: R vs D"][1] == ""
    assert cells["Fixed effects"] == ["", "speaker"]
    assert cells["Clusters"] == ["29", "29"]
    assert "For (2) tax: Each use has the same weight." in text


def test_many_targets_have_a_row_each_even_after_saving(fits, many, tmp_path):
    text = cn.fit_table(many)
    rows = rows_of(text)
    assert [row[0] for row in rows[1:4]] == ["*party: R vs D*", "tax", "road"]
    expected = [*expected_numbers(fits[0], 0), fits[0].n_uses, 29]
    assert numbers(rows[2]) == pytest.approx(expected, rel=0.01)
    assert numbers(rows[-2]) == pytest.approx([fits[0].joint_tests()["p_value"][1]])
    assert "Clustered by speaker" in text
    cn.write_table(many, tmp_path / "many.csv")
    assert cn.fit_table(cn.read_table(tmp_path / "many.csv")) == text


def test_scores_show_signed_estimates_with_errors(scored):
    text = cn.fit_table(
        scored, labels={"press": "To the press", "speaker": "MP"}, keep="press:party"
    )
    _, heading, first, _, joint = rows_of(text)
    assert (heading[0], first[0]) == ("*party × To the press (reference: A)*", "B")
    expected = scored.tidy().iloc[-2][["estimate", "std_error", "conf_low", "conf_high", "p_value"]]
    assert numbers(first) == pytest.approx(expected.tolist(), rel=0.01)
    assert first[-1].endswith("†")
    assert numbers(joint) == pytest.approx([scored.joint_tests()["p_value"].iloc[-1]])
    assert "MP, which absorb party. Controls: To the press, tone." in text
    assert "speaker" not in text


def test_pairs_show_adjusted_p_values(fits):
    text, pairs = cn.fit_table(fits[0], pairwise="venue"), fits[0].pairwise("venue")
    rows = rows_of(text)[2:5]
    assert rows[2][0] == "rally vs radio"
    assert [float(row[3]) for row in rows] == pytest.approx(pairs["p_adjusted"].tolist())
    assert [float(row[6]) for row in rows] == pytest.approx(pairs["own_p_adjusted"].tolist())
    assert "Holm" in text


def test_labels_that_repeat_lose_no_row(fits):
    labels = dict.fromkeys(["venue[T.radio]", "venue[T.rally]"], "Elsewhere")
    assert len(rows_of(cn.fit_table(fits, labels=labels))) == len(rows_of(cn.fit_table(fits)))


def test_csv_is_unrounded(fits, scored):
    table = pd.read_csv(io.StringIO(cn.fit_table({"a": fits[1], "b": scored}, "csv")))
    assert table["model"].tolist() == [*"aabbbb"]
    expected = [*fits[1].tidy()["estimate"], *scored.tidy()["estimate"]]
    assert table["estimate"].tolist() == pytest.approx(expected, 1e-12)
    assert table["label"][0] == "venue: radio vs floor"


@pytest.mark.parametrize(
    ("format", "label", "written"),
    [
        ("latex", r"\input{x} 5% $_&", r"\textbackslash{}input\{x\} 5\% \$\_\&"),
        ("markdown", "<b>a|b</b> $*", r"&lt;b&gt;a\|b&lt;/b&gt; \$\*"),
        ("csv", "=1+1", ",'=1+1,"),
    ],
)
def test_text_stays_text(scored, format, label, written):
    assert written in cn.fit_table(scored, format, labels={"tone": label})


def test_word_holds_the_same_cells_as_text(fits, tmp_path):
    cn.write_fit_table({HOSTILE: fits[0], "b": fits[1]}, tmp_path / "table.docx")
    document = docx.Document(tmp_path / "table.docx")
    head, *rows = ([cell.text for cell in row.cells] for row in document.tables[0].rows)
    assert head == ["", HOSTILE.replace("\x07", ""), "b"]
    assert [[c.replace("−", "-") for c in row] for row in rows] == rows_of(cn.fit_table(fits))[1:]
    assert document.paragraphs[-1].text.startswith("Note. Embedding regression.")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_stays_on_the_page(fits, many, scored, tmp_path):
    long = Sheet(["", "n"], [[f"row {number}", "-1"] for number in range(130)])
    tables = [
        cn.fit_table(scored, "latex", labels={"tone": HOSTILE, "press": "a long name " * 6}),
        cn.fit_table({HOSTILE: fits[0], "b": scored}, "latex"),
        cn.fit_table(fits * 2, "latex"),
        cn.fit_table(many, "latex"),
        long.text("latex"),
    ]
    source = (
        "\\documentclass{article}\\usepackage{booktabs}\\setlength{\\textwidth}{6.5in}"
        "\\setlength{\\textheight}{9in}\\begin{document}\n" + "\n".join(tables) + "\\end{document}"
    )
    assert "Overfull" not in compiled(source, tmp_path)
    assert tables[-1].count("$-$1") == 130


def test_bad_input(fits, many, tmp_path):
    for call, message in [
        (lambda: cn.fit_table(fits, labels={"age": "Age"}), r"terms are 'party\[T.R\]'"),
        (lambda: cn.fit_table(fits, keep="age"), "terms are 'party', 'venue'"),
        (lambda: cn.fit_table(fits, keep="party"), "leaves nothing of the fit"),
        (lambda: cn.fit_table(fits, "docx"), "write_fit_table"),
        (lambda: cn.fit_table([]), "empty"),
        (lambda: cn.fit_table("tax"), "must come from regress"),
        (lambda: cn.fit_table(fits[0].tidy()), "must come from regress_many"),
        (lambda: cn.fit_table(many, pairwise="venue"), "needs the fits themselves"),
        (lambda: cn.write_fit_table(fits, tmp_path / "table.pdf"), "ends in .tex, .docx"),
    ]:
        with pytest.raises(cn.ConnoteError, match=message):
            call()
