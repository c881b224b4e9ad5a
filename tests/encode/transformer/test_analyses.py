"""A transformer serves every analysis, from seeded and shared samples of a stated size."""

import numpy as np
import pandas as pd
import pytest
from distributed import get_task_stream

import connote as cn
from connote.encode.transformer.centring import Centring
from connote.encode.transformer.model import Model
from connote.encode.transformer.sample import Sampler

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
WORDS = [first + second for first in "bcdfghjk" for second in "aeiou"]


@pytest.fixture(scope="module")
def table():
    """Only party R puts "tax" between numbers."""
    random, rows = np.random.default_rng(0), []
    for number in range(120):
        party, sentences = "DR"[number % 2], random.choice(WORDS, (20, 7)).astype(object)
        sentences[random.random(20) < 0.1, 3] = "tax" if party == "D" else "11 22 tax 33 44"
        text = " ".join(
            " ".join(words).capitalize() + "." for words in random.permutation(sentences)
        )
        rows.append((text, party, f"s{number % 30}", 2000 + number // 10))
    return pd.DataFrame(rows, columns=["text", "party", "speaker", "year"])


@pytest.fixture(scope="module")
def corpus(table):
    return cn.Corpus.from_frame(table, cluster="speaker")


@pytest.fixture(scope="module")
def encoder(tiny_model):
    return cn.read_transformer(tiny_model, window=5, sample=4_000, max_uses=60)


def test_a_sample_has_its_size_is_spread_evenly_and_follows_its_seed(corpus):
    small, large = (Sampler(corpus, 5, 0).running_text(size) for size in (2_000, 4_000))
    assert len(large) == pytest.approx(4_000, rel=0.02)
    assert np.isin(small, large).all()
    of_documents = np.bincount(corpus.documents_at(large))
    assert (len(of_documents), np.ptp(of_documents) < 30) == (len(corpus), True)
    assert np.isin(small, Sampler(corpus, 5, 1).running_text(2_000)).mean() < 0.9


def test_blocks_tile_a_long_sentence():
    sampler = Sampler(cn.Corpus.from_tokens([["a"] * 100, ["b"] * 7]), 5, 0)
    np.testing.assert_array_equal(sampler.running_text(1_000), np.arange(107))
    blocks = sampler.blocks(np.arange(107))
    assert np.all((blocks.low <= blocks.start) & (blocks.stop <= blocks.high))
    assert set(blocks.high - blocks.low) == {10, 7}


def test_centring_takes_the_rarer_words_and_evens_the_dimensions():
    states = np.random.default_rng(0).normal(size=(4_000, 5)) * [1, 1, 1, 1.5, 30]
    counts = np.repeat([5, 900], 2_000)
    centred = Centring.fitted(states + counts[:, None], counts).applied(states[:2_000] + 5)
    np.testing.assert_allclose(centred.mean(axis=0), 0, atol=1e-6)
    np.testing.assert_allclose(centred.std(axis=0), 1, rtol=0.06)


def test_unsampled_the_word_vectors_and_background_are_means_of_uses(tiny_model, corpus):
    few, encoder = corpus.take(range(4)), cn.read_transformer(tiny_model)
    uses = encoder.embed(few, "tax")
    np.testing.assert_allclose(uses.vectors["tax"], uses.matrix.mean(axis=0), atol=2e-3)
    units, means, sizes = uses._origin.embedder.background(np.array([1, -1, 0, -1]))
    np.testing.assert_allclose(means, encoder.embed(few, ".").matrix[[2, 0]], atol=2e-3)
    assert (units.tolist(), sizes.tolist()) == ([0, 1], np.diff(few.offsets)[[2, 0]].tolist())


def test_units_that_the_sample_misses_still_get_a_background(tiny_model, corpus):
    embedder = cn.read_transformer(tiny_model, sample=1_000)._embedder(corpus.concat([corpus] * 2))
    units = np.where(np.arange(240) < 60, np.arange(240), -1)
    assert len(np.unique(embedder.corpus.documents_at(embedder._sample()))) < 150
    assert embedder.background(units).units.tolist() == list(range(60))


def test_rare_words_can_be_added_to_the_vectors_and_axes_must_be_theirs(encoder, corpus, toy):
    rare = corpus + cn.Corpus.from_frame({"text": ["Ba ca zq."], "party": ["D"], "speaker": ["s0"]})
    small = cn.read_transformer(encoder._model.network.source.place, sample=1_000)
    groups = small.embed(rare, "tax", cluster="speaker").by("party")
    assert "zq" not in small.word_vectors(rare)
    axis = cn.axis(small.word_vectors(rare, ["zq", "ba"]), positive=["zq"], negative=["ba"])
    assert groups.project(axis)["estimate"].notna().all()
    with pytest.raises(cn.ConnoteError, match="built on other vectors"):
        groups.project(cn.axis(toy.vectors, positive=["w1"], negative=["w2"]))


def test_a_planted_difference_is_the_words_own_and_leads_the_scan(encoder, corpus):
    fit = cn.regress("tax ~ party", corpus, encoder)
    [row], [ranked] = fit.tidy().itertuples(), fit.yardstick().itertuples()
    assert max(row.p_value, row.own_p_value) < 0.01
    assert (ranked.percentile, ranked.n_words) == (100, 40)
    scanned = cn.scan("party", corpus, encoder, words=["tax", *WORDS])
    assert (scanned["word"][0], set(scanned["n_uses"])) == ("tax", {60})


def test_a_word_is_ranked_on_as_few_uses_as_its_reference_words(encoder, corpus):
    as_reference = cn.regress("tax ~ party", corpus, encoder).reference_words().set_index("word")
    for word in WORDS[:3]:
        [size] = cn.regress(f"{word} ~ party", corpus, encoder).yardstick()["size"]
        assert size == pytest.approx(as_reference["size"][word], abs=2e-4)


def test_readings_senses_trends_and_the_report(encoder, corpus, tmp_path):
    uses = encoder.embed(corpus, "tax")
    groups = uses.by("party")
    assert set(groups.neighbors(1)["word"]) == {"tax"}
    assert groups.passages(1)["after"].str.startswith("33 44").tolist() == [False, True]
    senses = cn.find_senses(uses, k=2).uses.meta
    assert pd.crosstab(senses["sense"], senses["party"]).max(axis=1).sum() > 0.9 * len(uses)
    assert cn.trend(uses, "year").own().drift()["estimate"].notna().all()
    assert cn.trend(uses, "year").test(reps=19)["n_words"][0] == len(corpus.words) - 1
    cn.write_report(uses.regress("party"), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"layer 2 of 3 of tiny (revision {encoder.revision})" in page
    assert "a sample of about 4,000 words" in page
    assert encoder._model.network.source.place not in page


def test_no_sampled_word_is_encoded_twice_and_an_interruption_loses_nothing(
    tiny_model, corpus, encoder, monkeypatch
):
    fresh = cn.read_transformer(tiny_model, window=5, sample=4_000, max_uses=60)
    uses, encode, seen = fresh.embed(corpus, "tax"), Model.encode, []

    def watched(self, corpus, windows, client=None):
        seen.append(windows.start)
        for batch in encode(self, corpus, windows, client):
            yield batch
            if len(seen) == 1:
                raise KeyboardInterrupt

    monkeypatch.setattr(Model, "encode", watched)
    with pytest.raises(KeyboardInterrupt):
        uses.by().neighbors()
    uses.regress("party").yardstick()
    np.testing.assert_allclose(uses.vectors.matrix, encoder.word_vectors(corpus).matrix, atol=2e-3)
    assert np.bincount(np.concatenate(seen[1:])).max() == 1


def test_a_dask_client_gives_the_same(tiny_model, encoder, corpus, client):
    remote = cn.read_transformer(tiny_model, window=5, sample=4_000, max_uses=60, client=client)
    with get_task_stream(client) as stream:
        found = remote.embed(corpus, "tax").matrix
    assert stream.data
    np.testing.assert_allclose(found, encoder.embed(corpus, "tax").matrix, atol=1e-3)
    scans = [cn.scan("party", corpus, encoder, n_words=5, client=each) for each in (client, None)]
    pd.testing.assert_frame_equal(*scans)


def test_the_command(command, table, tiny_model, tmp_path):
    table.to_csv(file := tmp_path / "texts.csv")
    shared = [file, "--cluster", "speaker", "--model", tiny_model, "--sample", 1_000]
    done = command("regress", "tax ~ party", *shared)
    assert (done.status, "party[T.R]" in done.out) == (0, True)
    done = command(
        "trend", "tax", *shared, "--time", "year", "--positive", "ba", "--negative", "ca"
    )
    assert (done.status, "2007" in done.out) == (0, True)
    assert "--model replaces" in command("regress", "tax ~ party", *shared, "--vectors", file).err
    assert (
        "Name one with --model" in command("regress", "tax ~ year", *shared[:3], "--layer", 2).err
    )
