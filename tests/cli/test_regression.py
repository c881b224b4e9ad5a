import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import connote as cn


@pytest.fixture(scope="module")
def toy(long_toy):
    return long_toy


@pytest.fixture(scope="module")
def files(toy, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    table = toy.corpus.meta.assign(speech=[" ".join(tokens) for tokens in toy.lists])
    table.to_csv(folder / "speeches.csv", index=False)
    toy.alc.save(folder / "toy.alc")
    return folder


@pytest.fixture
def run(command, files):
    def run(name, first, *options):
        corpus = (files / "speeches.csv", "--text", "speech", "--cluster", "speaker")
        return command(name, first, *corpus, "--transform", files / "toy.alc", *options)

    return run


def assert_prints(result, table):
    assert result.status == 0, result.err
    printed = pd.read_csv(io.StringIO(result.out), keep_default_na=False, na_values="")
    expected = table.replace("", None)
    pd.testing.assert_frame_equal(
        printed.dropna(axis=1), expected.dropna(axis=1), check_dtype=False
    )


def test_regress_prints_what_the_library_gives(run, toy):
    fit = cn.regress("tax ~ party + year", toy.corpus, toy.alc)
    assert run("regress", "tax ~ party + year").out == f"{fit}\n"
    records = json.loads(run("regress", "tax ~ party + year", "--format", "json").out)
    table = fit.tidy().join(fit.yardstick()[["percentile", "n_words", "note"]])
    table["verdict"] = ["an unusual difference", "no clear difference"]
    assert records == table.replace({float("nan"): None}).to_dict("records")
    assert_prints(run("regress", "tax ~ party + year", "--format", "csv"), table)
    assert "percentile" not in run("regress", "tax ~ party", "--no-percentiles").out


@pytest.mark.parametrize("name", ["neighbors", "contrast"])
def test_readings_say_whether_the_groups_differ(run, toy, name):
    [answer] = cn.regress("tax ~ party", toy.corpus, toy.alc).summary(True).answers
    assert "unusual: larger than that of 100%" in answer
    assert " ".join(run(name, "tax", "--by", "party").out.split()).startswith(answer)
    assert answer in run(name, "tax", "--by", "party", "--format", "json").err


def test_own_readings_are_the_librarys(run, toy):
    own, csv = toy.alc.embed(toy.corpus, "tax").by("party").own(), ("--own", "--format", "csv")
    assert_prints(run("neighbors", "tax", "--by", "party", *csv), own.neighbors())
    assert_prints(run("contrast", "tax", "--by", "party", *csv), own.contrast("R", "D"))


def test_a_contrast_tests_its_own_pair_within_the_other_columns(run, toy):
    pair = toy.corpus.subset(region=["north", "west"])
    p_value = cn.regress("tax ~ region | party", pair, toy.alc).tidy()["p_value"][0]
    out = run("contrast", "tax", "--by", "region,party", "-a", "north", "-b", "west").out
    assert out.startswith(f"region: west vs north. No difference is detected (p = {p_value:.3f})")


def test_a_scan_says_how_many_words_differ_and_how_many_unusually(run, toy):
    table = cn.scan("party", toy.corpus, toy.alc).query("q_value <= 0.05")
    out = " ".join(run("scan", "party").out.split())
    assert out.startswith(f"{len(table)} of 63 words differ")
    assert f"unusual for {len(table.query('percentile >= 95 and own_p_value <= 0.05'))} of" in out


@pytest.mark.parametrize(
    "question",
    [
        ("regress", "tax ~ party"),
        ("neighbors", "tax", "--by", "party", "--own"),
        ("contrast", "tax", "--by", "party", "--own"),
        ("report", "tax ~ party", "--time", "false", "-n", 2),
    ],
)
def test_a_searched_corpus_gives_the_reason_until_it_has_a_background(
    command, files, question, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(files / "speeches.csv")
    found = table.assign(speech=table["speech"].str.findall(r"(?:\w+ ){6}tax(?: \w+){6}"))
    found.explode("speech").drop(columns="doc_id").to_csv("found.csv", index=False)
    options = ("found.csv", "--text", "speech", "--cluster", "speaker")
    arguments = (*question[:2], *options, *question[2:], "--transform", files / "toy.alc")
    alone, helped = command(*arguments), command(*arguments, "--background", files / "speeches.csv")
    assert (alone.status, helped.status) == (0, 0), alone.err + helped.err
    alone, helped = (" ".join((done.out + done.err).split()) for done in (alone, helped))
    assert "collected by searching" in alone and "of like frequency" not in alone
    assert "collected by searching" not in helped and "of like frequency" in helped


def test_readings_print_what_the_library_gives(run, toy):
    parties, csv = toy.alc.embed(toy.corpus, "tax").by("party"), ("--format", "csv")
    assert_prints(run("neighbors", "tax", "--by", "party", "-n", 3, *csv), parties.neighbors(3))
    assert_prints(run("contrast", "tax", "--by", "party", *csv), parties.contrast("R", "D"))
    assert_prints(
        run("contrast", "tax", "--by", "party", "-a", "D", "--words", "w1,w2", *csv),
        parties.contrast("D", "R", words=["w1", "w2"]),
    )
    assert_prints(run("scan", "party", *csv), cn.scan("party", toy.corpus, toy.alc))
    best = parties.passages(1)["before"][0].strip()
    assert best in run("neighbors", "tax", "--by", "party", "--passages").out


def test_where_keeps_some_documents(run, toy):
    fit = cn.regress("tax ~ party", toy.corpus.subset(year=[2000, 2001]), toy.alc)
    assert run("regress", "tax ~ party", "--where", "year=2000,2001").out == f"{fit}\n"


def test_a_second_run_reuses_what_the_first_saved(command, toy, files, tmp_path):
    corpus, transform = tmp_path / "corpus", tmp_path / "alc"
    toy.vectors.save(tmp_path / "vectors.txt")
    first = command(
        *("regress", "tax ~ party", files / "speeches.csv", "--text", "speech"),
        *("--cluster", "speaker", "--vectors", tmp_path / "vectors.txt"),
        *("--save-corpus", corpus, "--save-transform", transform),
    )
    assert "party[T.R]" in first.out
    assert command("regress", "tax ~ party", corpus, "--transform", transform).out == first.out


def test_a_drop_is_reported_once(command, files, tmp_path):
    table = pd.read_csv(files / "speeches.csv")
    table.assign(score=table["score"].mask(table.index == 0)).to_csv(tmp_path / "s.csv")
    options = ("--text", "speech", "--cluster", "speaker", "--transform", files / "toy.alc")
    for format in ("table", "csv"):
        result = command("regress", "tax ~ score", tmp_path / "s.csv", *options, "--format", format)
        assert (result.out + result.err).count("with missing score") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("regress", "taxx ~ party"), "Did you mean 'tax'"),
        (("regress", "tax ~ parti"), "The columns are"),
        (("regress", "tax ~ exit()"), "may hold only"),
        (("contrast", "tax", "--by", "region"), "Name the two to compare"),
        (("neighbors", "tax", "--own"), "Name them with --by"),
        (("regress", "tax ~ party", "--background", "absent.csv"), "absent.csv"),
        (("neighbors", "tax", "--where", "party=I"), "no level 'I'"),
    ],
)
def test_bad_input_is_one_message_and_a_failure(run, arguments, message):
    result = run(*arguments)
    assert (result.status, result.out) == (1, "")
    *notes, error = result.err.splitlines()
    assert message in error and all(note.startswith("Note: ") for note in notes)


@pytest.mark.parametrize("option", ["--output", "--save-corpus", "--save-vectors"])
def test_an_input_is_never_overwritten(run, files, option):
    before = (files / "speeches.csv").read_bytes()
    assert "is an input" in run("regress", "tax ~ party", option, files / "speeches.csv").err
    assert (files / "speeches.csv").read_bytes() == before


def test_help_loads_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "connote", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "regress" in done.stdout
    assert "..." not in done.stdout.partition("Commands:")[2]
    assert "numpy" not in done.stderr
