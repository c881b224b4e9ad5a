import io
import json

import pandas as pd
import pytest

import connote as cn
from tests.methods.change.history import BREAK, make_history


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, (corpus, alc) = tmp_path_factory.mktemp("change"), make_history()
    corpus.save(folder / "corpus")
    alc.save(folder / "alc")
    return [folder / "corpus", "--transform", folder / "alc"]


@pytest.fixture(scope="module")
def trend():
    corpus, alc = make_history()
    return cn.trend(alc.embed(corpus, "empire"), "year", period=2, by="country")


@pytest.mark.parametrize(
    ("options", "read"),
    [
        ("", lambda t: t.drift()),
        ("--base 1950 --no-debias", lambda t: t.drift(1950, debias=False)),
        ("--words soviet0,trade0", lambda t: t.similarity(["soviet0", "trade0"])),
        ("-a US -b UK", lambda t: t.distance("US", "UK")),
        (
            "--positive soviet0 --negative colony0",
            lambda t: t.project(cn.axis(t._groups.uses.vectors, [("soviet0", "colony0")])),
        ),
        ("--show test --reps 99", lambda t: t.test(reps=99)),
        ("--show test --distance", lambda t: t.test(t.distance())),
        ("--at 1944,1948", lambda t: t.test(at=[1944, 1948])),
        ("--breaks 2 --distance", lambda t: t.test(t.distance(), breaks=2)),
        ("--own --words soviet0", lambda t: t.own().similarity("soviet0")),
        ("--show neighbors -n 2", lambda t: t.neighbors(2)),
        ("--show ranks -n 2", lambda t: t.ranks(2)),
        ("--show network -n 3", lambda t: t.network(3)),
    ],
)
def test_trend_gives_the_librarys_tables(command, files, trend, options, read):
    shared = "--time year --period 2 --by country --format csv"
    done = command("trend", "empire", *files, *shared.split(), *options.split())
    printed, expected = (
        pd.read_csv(io.StringIO(text)) for text in (done.out, read(trend).to_csv(index=False))
    )
    pd.testing.assert_frame_equal(printed, expected, atol=1e-6)


def test_the_readable_series_ends_with_its_verdict(command, files):
    out = command("trend", "empire", *files, "--time", "year", "--by", "country").out
    assert "UK, empire: no evidence of change" in out
    assert (
        f"US, empire: not constant (p = 0.001); the likeliest break is at the start of {BREAK}"
        in out
    )
    short = command("trend", "empire", *files, "--time", "year", "--period", "1936,1948,1960")
    assert short.status == 0 and "Not tested" in short.out


def test_an_event_in_words(command, files):
    options = ["trend", "empire", *files, "--time", "year", "--by", "country", "--at", "1948"]
    out = command(*options).out
    assert "UK, empire: no unusual jump at 1948" in out
    assert "US, empire: a larger jump at 1948 than at other dates (p = 0.048)" in out
    assert "p cannot fall below 0.07" in command(*options, "--span", "5").out


def test_controls(command, files, trend):
    options = ["--time", "year", "--controls", "| speaker", "--words", "soviet0", "--format", "csv"]
    printed = pd.read_csv(io.StringIO(command("trend", "empire", *files, *options).out))
    expected = cn.trend(trend._groups.uses, "year", controls="| speaker").similarity("soviet0")
    pd.testing.assert_frame_equal(printed, expected, atol=1e-6)


def test_the_percentile_comes_unasked(command, files):
    out = " ".join(command("trend", "empire", *files, "--time", "year").out.split())
    assert "own move is unusual: larger than that of 100% of 33 words of like frequency" in out
    out = command("changed", *files, "--time", "year", "--at", "1948").out
    assert "word own percentile estimate" in " ".join(out.split()) and "from 1948 on" in out


def test_changed(command, files):
    done = command("changed", *files, "--time", "year", "--at", "1950", "--format", "json")
    first = json.loads(done.out)[0]
    assert (first["word"], first["period"]) == ("empire", 1950)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--time country", "no date"),
        ("--time year --period month", "needs dates"),
        ("--time year --period 100", "only one period"),
        ("--time year --base 1066", "no period"),
        ("--time year --at 1940,1066", "no period"),
        ("--time year --at 1948 --breaks 2", "Choose one"),
        ("--time year --controls contry", "Did you mean 'country'"),
        ("--time year --span 2", "with --at"),
        ("--time year --at 1948 --show ranks", "gives no test"),
        ("--time year --words a --distance", "Choose one series"),
        ("--time year --positive a", "both --positive and --negative"),
        ("--time year --distance", "--by"),
        ("--time year --words a --show network", "no use for --words"),
    ],
)
def test_bad_options_are_refused_before_vectors_are_read(command, files, options, message):
    done = command("trend", "empire", files[0], "--vectors", "absent.txt", *options.split())
    assert done.status == 1 and message in done.err


def test_ambiguous_dates_in_a_file(command, files, tmp_path):
    rows = [
        f"0{month}/01/2020,colony{n} empire soviet{month}" for month in (1, 2, 3) for n in range(4)
    ]
    (tmp_path / "talks.csv").write_text("\n".join(["date,text", *rows]))
    arguments = ["trend", "empire", tmp_path / "talks.csv", *files[1:], "--time", "date"]
    refused = command(*arguments)
    assert refused.status == 1 and "ambiguous" in refused.err
    for flag, last in [("--monthfirst", "2020-03-01"), ("--dayfirst", "2020-01-03")]:
        assert last in command(*arguments, flag, "--show", "groups").out
