import json

import pandas as pd
import pytest

import connote as cn
from tests.validate.simulated import filled


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, toy):
    monkeypatch.chdir(tmp_path)
    toy.vectors.save("local.txt")
    (tmp_path / "people.csv").write_text(
        "cue,word1,word2\ntax,money,=1+1\ntax,levy,money\nthe,word,article\n"
    )


def test_tally_build_and_score(command, tmp_path):
    assert command("turing", "tally", "people.csv", "-n", 2, "-o", "human.csv").status == 0
    assert list(pd.read_csv("human.csv")["word"]) == ["money", "levy", "word", "article"]

    places = ["--folder", "raters", "--key", "key.csv"]
    built = command("turing", "build", "local.txt", "human.csv", "--sheets", 3, *places)
    assert "local against human: 2 cues, 3 sheets of 10 triads and 3 checks" in built.out
    test = cn.turing_test("local.txt", "human.csv", sheets=3)
    for number, prefer in ((1, 1), (2, 0.5)):
        filled(test, number, prefer).to_csv(f"raters/sheet-0{number}.csv", index=False)

    score = ["turing", "score", "raters", "--key", "key.csv"]
    scored = command(*score, "--format", "json")
    assert json.loads(scored.out)[-1]["estimate"] == pytest.approx(1.5)
    assert "Note: Left out for having no answers: 'sheet-03'" in scored.err
    assert "(all)" in command(*score).out
    assert command(*score, "--raters", "--format", "csv").out.startswith("rater,answered,blank")


def test_formulas_stay_text_in_a_tally(command):
    assert "'=1+1" in command("turing", "tally", "people.csv", "--format", "csv").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build local.txt people.csv --folder r --key people.csv", "would replace people.csv"),
        ("build local.txt people.csv --folder . --key key.csv", "goes to raters"),
        ("build local.txt people.csv --folder local.txt --key key.csv", "Cannot make the folder"),
        ("build local.txt local.txt --folder r --key key.csv", "need cues"),
        ("build local.txt people.csv:human --folder r --key key.csv", "no sources"),
        ("build nowhere.txt people.csv --folder r --key key.csv", "no file nowhere.txt"),
        ("score people.csv --key people.csv", "cannot be the key"),
        ("tally people.csv -o people.csv", "is an input"),
    ],
)
def test_failures_are_one_message_and_lose_nothing(command, tmp_path, arguments, message):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    done = command("turing", *arguments.split())
    assert done.status == 1
    assert message in done.err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
