import base64
import re

import pandas as pd
import pytest

from tests.report.looking import page_data, plain_text


@pytest.fixture
def folder(long_toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    long_toy.corpus.meta.assign(text=list(map(" ".join, long_toy.lists))).to_csv("toy.csv")
    long_toy.alc.save("toy.alc")
    return tmp_path


def test_it_writes_a_page_named_for_the_word(command, folder):
    options = ["--cluster", "speaker", "--transform", "toy.alc", "--yardstick", "the"]
    done = command("report", "tax ~ party", "toy.csv", *options, "--period", 2, "--by", "region")
    assert done.status == 0
    assert done.out.startswith("party: R vs D. The word's contexts differ")
    assert done.out.splitlines()[-1].startswith("Wrote tax-report.html")
    text = plain_text(folder / "tax-report.html")
    for expected in (
        "party: an unusual difference",
        "regression on “the”",
        "by region",
        "2004-2005",
    ):
        assert expected in text


def test_time_yardstick_and_passages_can_be_left_out(command, folder):
    options = ["--time", "false", "--yardstick", "false", "--passages", 0, "-o", "a.html"]
    done = command(
        "report",
        "tax ~ party",
        "toy.csv",
        "--cluster",
        "speaker",
        "--transform",
        "toy.alc",
        *options,
    )
    assert done.status == 0
    assert not re.search("Over time|percentile", plain_text(folder / "a.html"))
    assert page_data(folder / "a.html")["passages"] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "toy.csv"], "is an input"),
        (["-o", "paper.docx"], "must end in .html"),
        (["-o", "absent/a.html"], "does not exist"),
        (["--by", "prty"], "Did you mean 'party'"),
        (["--time", "yaer"], "There is no column"),
        (["--period", "100"], "period"),
        (["--yardstick", "absent.txt"], "There is no file"),
    ],
)
def test_slips_are_refused_before_training(command, folder, monkeypatch, options, message):
    monkeypatch.setattr("connote.cli.options.ModelOptions.alc", None)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    done = command("report", "tax ~ party", "toy.csv", "--cluster", "speaker", *options)
    assert done.status == 1
    assert message in done.err
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        (
            "bundestag_2018_2019",
            "klimaschutz ~ party",
            [
                "--cluster",
                "speaker_id",
                "--where",
                "sitting=" + ",".join(map(str, range(110, 121))),
            ],
        ),
        ("es_christmas_speeches", "españa ~ speaker", ["--cluster", "doc_id"]),
        ("ja_pm_speeches", "経済 ~ year", ["--cluster", "speaker", "--tokenizer", "japanese"]),
    ],
)
def test_raw_text_in_other_languages_becomes_a_report(
    command, data, tmp_path, name, formula, options
):
    source, file = data / "corpora" / f"{name}.parquet", tmp_path / "a.html"
    done = command("report", formula, source, *options, "-o", file)
    assert done.status == 0, done.err
    assert "font" not in done.err or "No installed font" in done.err

    target, passages = formula.split()[0], page_data(file)["passages"]
    assert f"Does the meaning of “{target}” differ" in plain_text(file)
    assert {match.lower() for _, match, _, _ in passages} == {target}
    whole = " ".join(" ".join(pd.read_parquet(source)["text"]).split())
    some = passages[:: len(passages) // 10] + [each for each in passages if len(each[2]) < 4]
    assert all("".join(passage[:3]).strip() in whole for passage in some)
    figures = re.findall(r"base64,([^\"]+)", file.read_text(encoding="utf-8"))
    assert any(target in base64.b64decode(figure).decode() for figure in figures)
