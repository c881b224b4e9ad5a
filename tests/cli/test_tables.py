import io

import docx
import pandas as pd
import pytest

import connote as cn
from tests.shifted import make_shifted
from tests.stats.sample import FOLDER

pytestmark = pytest.mark.filterwarnings("ignore:Few clusters")

SCORES = ("regress-scores", "y1 ~ party + age", FOLDER / "uses.csv", "--cluster", "speaker")


def test_scores_give_what_the_library_gives(command):
    fit = cn.regress_scores(*SCORES[1:3], cluster="speaker", weights="cluster")
    assert command(*SCORES, "--weights", "cluster").out == f"{fit}\n"
    done = command(*SCORES, "--weights", "cluster", "--pairwise", "party", "--format", "csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(done.out)), fit.pairwise("party"))


def test_scores_go_to_a_table_for_a_paper(command, tmp_path):
    command(*SCORES, "--keep", "party", "--label", "party=Party", "-o", tmp_path / "table.docx")
    [table] = docx.Document(tmp_path / "table.docx").tables
    names = [row.cells[0].text for row in table.rows]
    assert names == ["y1", "Party (reference: A)", "B", "C", "Joint test"]


def test_scores_ask_for_the_speaker(command):
    done = command(*SCORES[:3])
    assert done.status == 1
    assert "speaker (14 levels)" in done.err


def test_formulas_stand_side_by_side(command, tmp_path):
    shifted, formulas = make_shifted(), ["tax ~ party", "road ~ party + age"]
    shifted.corpus.save(tmp_path / "corpus")
    shifted.alc.save(tmp_path / "alc")
    arguments = ["table", *formulas, tmp_path / "corpus", "--transform", tmp_path / "alc"]
    fits = [cn.regress(formula, shifted.corpus, shifted.alc) for formula in formulas]
    assert command(*arguments).out == cn.fit_table(fits)
    command(*arguments, "-o", tmp_path / "table.tex")
    assert (tmp_path / "table.tex").read_text("utf-8") == cn.fit_table(fits, "latex")
    command("regress", formulas[0], *arguments[3:], "-o", tmp_path / "one.md")
    assert (tmp_path / "one.md").read_text("utf-8") == cn.fit_table(fits[0])
    assert "ends in .tex" in command(*arguments, "-o", tmp_path / "table.pdf").err


def test_a_scale_is_checked_against_ratings(command, toy, tmp_path):
    toy.corpus.save(tmp_path / "corpus")
    toy.vectors.save(tmp_path / "vectors.connote")
    poles = ["--positive", "w1,w2", "--negative", "w11", "--vectors", tmp_path / "vectors.connote"]
    done = command("scale", tmp_path / "corpus", *poles, "--ratings", "score", "--format", "csv")
    scale = cn.scale_documents(toy.corpus, toy.vectors, positive=["w1", "w2"], negative="w11")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(done.out)), scale.validate("score"))
