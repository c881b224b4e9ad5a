import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import connote as cn

POLES = ["--positive", "w0, w1", "--negative", "w1?"]


@pytest.fixture(autouse=True)
def files(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.corpus.meta.assign(text=[" ".join(words) for words in toy.lists]).to_csv(
        "s.csv", index=False
    )
    toy.vectors.save("v.txt")
    (tmp_path / "pairs.csv").write_text("w0,w10\nw1,w11\n")


def table_of(done):
    assert done.status == 0, done.err
    return pd.read_csv(io.StringIO(done.out))


@pytest.mark.parametrize("algorithm", ["skipgram", "glove"])
def test_train_writes_what_the_library_trains(command, algorithm):
    options = ["--algorithm", algorithm, "--dim", 8, "--epochs", 2, "--seed", 3]
    done = command("train", "s.csv", *options, "-o", "out.txt", "--format", "glove")
    train = cn.train_glove if algorithm == "glove" else cn.train_word2vec
    expected = train(cn.read_corpus("s.csv"), dim=8, epochs=2, seed=3)
    assert done.out == f"Wrote out.txt: {len(expected)} words, 8 dimensions\n"
    np.testing.assert_array_equal(
        np.loadtxt("out.txt", np.float32, usecols=range(1, 9)), expected.matrix
    )


def test_similar(command, toy):
    done = command(
        "similar", "w1 - w2 + tax", "v.txt", "-n", 3, "--no-normalize", "--format", "json"
    )
    expected = toy.vectors.neighbors("w1 - w2 + tax", 3, normalize=False)
    assert json.loads(done.out) == expected.to_dict("records")
    among = ["--candidates", "w1,w2,w3", "--keep-query", "--first", 3, "--format", "csv"]
    done = command("similar", "w1", "v.txt", *among)
    assert table_of(done)["word"].tolist() == ["w1", "w2"]
    assert "'w3'" in done.err


def test_scale(command, toy):
    options = [
        *POLES,
        "--vectors",
        "v.txt",
        "--smoothing",
        "none",
        "--trim",
        0.2,
        "--format",
        "csv",
    ]
    poles = {"positive": ["w0", "w1"], "negative": "w1?"}
    scale = cn.scale_documents(toy.corpus, toy.vectors, **poles, smoothing=None, trim=0.2)
    for extra, expected in [
        ([], scale.tidy()),
        (["--show", "poles"], scale.poles()),
        (["--show", "compare"], scale.compare()),
        (
            ["--drivers", toy.corpus.meta["doc_id"][2], "-n", 4],
            scale.drivers(toy.corpus.meta["doc_id"][2], 4),
        ),
    ]:
        table = table_of(command("scale", "s.csv", *options, *extra))
        pd.testing.assert_frame_equal(table, expected, check_dtype=False, check_like=True)


def test_scale_trains_vectors_and_can_keep_them(command):
    options = ["s.csv", "--pairs", "pairs.csv", "--format", "csv"]
    first = table_of(command("scale", *options, "--save-vectors", "kept.connote"))
    vectors = cn.read_vectors("kept.connote")
    scale = cn.scale_documents(cn.read_corpus("s.csv"), vectors, axis=cn.axis(vectors, "pairs.csv"))
    np.testing.assert_allclose(first["estimate"], scale.scores)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["similar", "taxx", "v.txt"], "Did you mean 'tax'"),
        (["similar", "tax", "s.csv"], "s.csv"),
        (["similar", "tax", "v.txt", "-o", "v.txt"], "is an input"),
        (["train", "s.csv", "-o", "v.csv"], "not written as .csv"),
        (["train", "s.csv", "-o", "v", "--algorithm", "glove", "--negative", "5"], "word2vec"),
        (["train", "s.csv", "-o", "v", "--x-max", "5"], "GloVe"),
        (["scale", "s.csv", "--positive", "w1"], "--negative"),
        (["scale", "s.csv", "--positive", "no.txt", "--negative", "w1"], "no file no.txt"),
        (["scale", "s.csv", *POLES, "--smoothing", "much"], "a number, or none"),
        (["scale", "s.csv", "--pairs", "pairs.csv", "--trim", "0.2"], "not an axis"),
    ],
)
def test_mistakes_are_refused_before_any_training(command, monkeypatch, arguments, message):
    for name in ("train_word2vec", "train_glove"):
        monkeypatch.setattr(cn, name, lambda *_, **__: pytest.fail("trained first"))
    done = command(*arguments)
    assert (done.status, done.out) == (1, "")
    assert message in done.err


def test_the_help_shows_each_summary_whole(command):
    lines = [line for line in command("--help").out.splitlines() if line.strip()]
    own = [line for line in lines if line.split()[0] in ("train", "similar", "scale")]
    assert len(own) == 3
    assert not any(line.endswith("...") for line in own)


def test_a_command_says_what_it_trained(command):
    done = command("scale", "s.csv", "--pairs", "pairs.csv")
    assert "trained skipgram vectors of 100 dimensions for 63 words" in done.err


def test_too_little_text_is_refused_unless_training_is_asked_for(command, speeches):
    speeches[:2].assign(text=speeches["text"].str[:10_000]).to_csv("two.csv", index=False)
    done = command("scale", "two.csv", "--positive", "public", "--negative", "states")
    assert done.status == 1 and "would be noise. Give --vectors" in done.err
    done = command("train", "two.csv", "-o", "two.vectors")
    assert done.status == 0 and "are noise" in done.err


def test_similar_loads_nothing_that_only_regressions_need():
    arguments = [sys.executable, "-X", "importtime", "-m", "connote", "similar", "w0", "v.txt"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pandas" in loaded
    assert not loaded & {"numba", "formulaic", "scipy.special"}
