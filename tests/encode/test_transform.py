"""Fitting, saving and reading transforms."""

import gzip

import numpy as np
import pandas as pd
import pytest

import connote as cn
from tests.toy import WORDS, contexts_of


def average_contexts(toy, window=6, pooling="mean"):
    """Each word's count and average context, one window at a time."""
    counts, averages = [], []
    for word in toy.vectors.words:
        contexts = contexts_of(toy, [word], window)
        counts.append(len(contexts))
        known = np.vstack(contexts)
        averages.append(known.sum(axis=0) / len(known if pooling == "mean" else contexts))
    return np.array(counts), np.array(averages)


@pytest.mark.parametrize(
    "options", [{}, {"window": 2}, {"pooling": "sum"}, {"weighting": 120}], ids=str
)
def test_fit_is_weighted_least_squares(toy, options):
    counts, u = average_contexts(toy, options.get("window", 6), options.get("pooling", "mean"))
    root = np.sqrt(counts >= 120 if "weighting" in options else np.log(counts))[:, None]
    expected = np.linalg.lstsq(u * root, toy.vectors.matrix * root)[0].T
    fitted = cn.fit_alc(toy.corpus, toy.vectors, **options).matrix
    assert np.linalg.norm(fitted - expected) < 1e-4 * np.linalg.norm(expected)


def test_held_out_recovery_equals_refitting_without_each_word(toy):
    counts, u = average_contexts(toy)
    root, v, cosines = np.sqrt(np.log(counts))[:, None], toy.vectors.matrix, []
    for word in range(len(u)):
        rest = np.arange(len(u)) != word
        guess = u[word] @ np.linalg.lstsq((u * root)[rest], (v * root)[rest])[0]
        cosines.append(guess @ v[word] / np.linalg.norm(guess) / np.linalg.norm(v[word]))
    recovery = cn.fit_alc(toy.corpus, toy.vectors).recovery
    assert recovery["held_out"] == pytest.approx(np.mean(cosines), abs=1e-5)


def test_threads_and_a_cluster_give_the_same_bits(sotu_corpus, sotu_alc, client):
    for options in ({"threads": 1}, {"client": client}):
        again = cn.fit_alc(sotu_corpus, sotu_alc.vectors, **options)
        np.testing.assert_array_equal(again.matrix, sotu_alc.matrix)


def test_a_rank_deficient_fit_is_refused_unless_regularised(toy):
    wide = cn.Vectors(WORDS, np.random.default_rng(0).normal(size=(60, 80)))
    flat = cn.Vectors(WORDS, np.tile(toy.vectors[WORDS], 2))
    for vectors in (wide, flat):
        with pytest.raises(cn.ConnoteError, match=r"rank-deficient.*ridge=0\.001"):
            cn.fit_alc(toy.corpus, vectors)
        assert cn.fit_alc(toy.corpus, vectors, ridge=0.001).recovery["in_sample"] > 0


def test_saved_transform_opens_whole(toy, tmp_path):
    alc = cn.fit_alc(toy.corpus, toy.vectors, 3, pooling="sum")
    alc.save(tmp_path / "toy.alc")
    opened = cn.read_alc(tmp_path / "toy.alc")
    assert (opened.window, opened.pooling, opened.info) == (3, "sum", alc.info)
    np.testing.assert_array_equal(*(a.embed(toy.corpus, "tax").matrix for a in (alc, opened)))


def test_saved_transform_refuses_other_vectors_of_the_same_shape(toy, tmp_path):
    toy.alc.save(tmp_path / "toy.alc")
    assert len(cn.read_alc(tmp_path / "toy.alc", toy.vectors.subset(WORDS)).vectors) == 60
    with pytest.raises(cn.ConnoteError, match="fitted on other vectors"):
        cn.read_alc(tmp_path / "toy.alc", cn.Vectors(toy.vectors.words, toy.vectors.matrix[::-1]))


def test_a_bare_matrix_made_for_other_vectors_is_refused(sotu_corpus, sotu_alc):
    vectors = sotu_alc.vectors
    assert len(cn.ALC(vectors, sotu_alc.matrix).embed(sotu_corpus, "tax")) > 500
    shuffled = vectors.matrix[:, np.random.default_rng(0).permutation(vectors.dim)]
    with pytest.raises(cn.ConnoteError, match="does not belong"):
        cn.ALC(cn.Vectors(vectors.words, shuffled), sotu_alc.matrix).embed(sotu_corpus, "tax")


SAVED = {
    "bare.csv": lambda t: t.to_csv(header=False, index=False),
    "pandas.csv": lambda t: t.to_csv(),
    "header.csv": lambda t: t.to_csv(index=False),
    "r.csv": lambda t: t.rename(index=str, columns="V{}".format).to_csv(quoting=2),
    "german.csv": lambda t: "Matrix A;;\r\n\r\n" + t.to_csv(sep=";", decimal=",") + ";;;\r\n",
    "named.tsv": lambda t: t.rename(index="d{}".format, columns="d{}".format).to_csv(sep="\t"),
    "numpy.txt": lambda t: t.to_csv(sep=" ", header=False, index=False, float_format="%.18e"),
}


@pytest.mark.parametrize("name", SAVED)
def test_text_files_as_people_save_them(toy, tmp_path, name):
    (tmp_path / name).write_text(SAVED[name](pd.DataFrame(toy.alc.matrix)), "utf-8-sig")
    np.testing.assert_array_equal(cn.read_alc(tmp_path / name, toy.vectors).matrix, toy.alc.matrix)


def test_binary_file_is_row_major_and_may_be_compressed(toy, tmp_path):
    (tmp_path / "a.bin.gz").write_bytes(gzip.compress(toy.alc.matrix.astype("<f4").tobytes()))
    read = cn.read_alc(tmp_path / "a.bin.gz", toy.vectors)
    np.testing.assert_allclose(read.matrix, toy.alc.matrix, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"1.5,2\n3,4\n", "2 x 2, but vectors of 8 dimensions"),
        ("a.csv", b"1.5,2,3\n3,NA,4\n5,6,7\n", "Line 2 .* holds 'NA'"),
        ("a.csv", b"1.5,2,3\n3,5,4\n5,6", "Line 3 .* has 2 of 3 cells"),
        ("a.csv", b"", "no rows of numbers"),
        ("a.bin", bytes(250), "not a square matrix"),
        ("a.bin", bytes(256), "all zeros"),
        ("a.rds", b"text", "not saved by R"),
    ],
)
def test_bad_files(toy, tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(cn.ConnoteError, match=message):
        cn.read_alc(tmp_path / name, toy.vectors)


def test_khodaks_matrix_finds_words_from_their_definitions(data, glove):
    lines = (data / "eval/nonce/n2v.definitional.dataset.test.txt").read_text("utf-8").splitlines()
    items = [line.split("\t") for line in lines if "\t" in line and line.split("\t")[0] in glove]
    words = pd.DataFrame({"word": [word for word, _ in items]})
    corpus = cn.Corpus.from_tokens([text.replace("___", "").split() for _, text in items], words)
    alc = cn.read_alc(data / "vectors/6B.50d.bin", glove)

    def mean_reciprocal_rank(transform):
        uses = alc.embed(corpus, ".", transform=transform)
        cosines = uses.matrix @ glove.matrix.T / glove.norms
        own = cosines[np.arange(len(uses)), glove.rows(uses.meta["word"])]
        return np.mean(1 / np.sum(cosines >= own[:, None], axis=1))

    ours, plain = mean_reciprocal_rank(True), mean_reciprocal_rank(False)
    assert ours >= max(0.025, 10 * plain)


def test_other_settings_void_the_recovery_score(toy, tmp_path):
    cn.fit_alc(toy.corpus, toy.vectors).save(tmp_path / "alc")
    assert cn.read_alc(tmp_path / "alc", window=6).recovery
    for changed in ({"window": 2}, {"pooling": "sum"}):
        alc = cn.read_alc(tmp_path / "alc", **changed)
        assert alc.recovery is None
        assert "finds" not in repr(alc)
