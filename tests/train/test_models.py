"""What skip-gram, CBOW and GloVe all promise."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import connote as cn
from tests.train.texts import purity, topical, train

every_algorithm = pytest.mark.parametrize("algorithm", ["skipgram", "cbow", "glove"])


@pytest.fixture(scope="module")
def corpus():
    return topical(length=400)


@every_algorithm
def test_defaults_learn_the_topics(algorithm, corpus):
    vectors = train(
        algorithm, corpus, **({"epochs": 25} if algorithm == "glove" else {"epochs": None})
    )
    assert purity(vectors) > 0.95
    assert vectors.info["loss"][-1] < 0.9 * vectors.info["loss"][0]


@every_algorithm
def test_the_seed_alone_fixes_the_result(algorithm, corpus):
    first, *others = (train(algorithm, corpus, threads=n) for n in (1, 2, 5))
    for other in others:
        np.testing.assert_array_equal(first.matrix, other.matrix)
        assert first.info == other.info
    assert not np.allclose(first.matrix, train(algorithm, corpus, seed=1).matrix)


@pytest.mark.parametrize("algorithm", ["skipgram", "cbow"])
def test_shared_negatives_stand_a_high_rate_and_common_words(algorithm, speeches):
    text = cn.Corpus.from_frame(speeches.tail(10)[["text"]])
    settings = {"window": 20, "subsample": 0, "learning_rate": 0.1, "epochs": 2}
    first, second = cn.train_word2vec(text, algorithm=algorithm, **settings).info["loss"]
    assert second < first


def test_cbow_keeps_what_both_copies_learn():
    """The last merge covers all words, however rare and whichever half of the text has them."""
    corpus = topical(n_words=5_000, n_documents=100)
    settings = {"epochs": 1, "min_count": 1, "subsample": 0, "negative": 1}
    assert train("cbow", corpus, **settings).state["output"].any(axis=1).all()


def test_lock_free_cbow_learns_and_says_that_it_is_not_repeatable(corpus):
    vectors = train("cbow", corpus, epochs=None, repeatable=False, threads=2)
    assert purity(vectors) > 0.95
    assert vectors.info["settings"]["repeatable"] is False


@every_algorithm
def test_a_model_records_how_it_was_made(algorithm, corpus, tmp_path):
    train(algorithm, corpus, dim=np.int64(7), window=np.int32(3)).save(tmp_path / "v.connote")
    info = cn.read_vectors(tmp_path / "v.connote").info
    assert (info["algorithm"], info["connote"]) == (algorithm, cn.__version__)
    assert info["settings"].items() >= {"dim": 7, "window": 3, "min_count": 5, "seed": 0}.items()
    assert info["corpus"].items() >= {"documents": 300, "tokens": 120_000}.items()
    assert len(json.loads(json.dumps(info))["loss"]) == 2


@every_algorithm
def test_a_saved_corpus_trains_like_the_original(algorithm, corpus, tmp_path):
    corpus.save(tmp_path / "c.connote")
    mapped = cn.read_corpus(tmp_path / "c.connote")
    np.testing.assert_array_equal(train(algorithm, mapped).matrix, train(algorithm, corpus).matrix)


@every_algorithm
def test_a_warm_start_resumes_and_keeps_absent_words(algorithm, tmp_path):
    corpus = topical(length=400, stray=0)
    early, late = corpus.subset(topic=range(8)), corpus.subset(topic=range(2, 10))
    first = train(algorithm, early, epochs=25)
    first.save(tmp_path / "first.connote")
    resumed = train(algorithm, late, start=cn.read_vectors(tmp_path / "first.connote"))

    absent = [word for word in first.words if word[-1] in "01"]
    shared = [word for word in first.words if word[-1] not in "01"]
    assert set(resumed.words) == set(corpus.words)
    assert resumed.words[-len(absent) :] == absent
    assert resumed.info["start"] == {"algorithm": algorithm, "untrained_words": len(absent)}
    np.testing.assert_array_equal(resumed[absent], first[absent])
    assert 0.9 < np.corrcoef(resumed[shared].ravel(), first[shared].ravel())[0, 1] < 1
    assert resumed.info["loss"][0] < 0.9 * train(algorithm, late).info["loss"][0]


@every_algorithm
def test_a_warm_start_takes_vectors_from_elsewhere(algorithm, corpus):
    learnt = train("skipgram", corpus, epochs=20)
    resumed = train(algorithm, corpus, start=cn.Vectors(learnt.words, learnt.matrix), epochs=1)
    assert purity(resumed) > 0.9
    assert np.corrcoef(resumed.matrix.ravel(), learnt.matrix.ravel())[0, 1] > 0.7


@every_algorithm
def test_ngram_counts_train_as_the_text_that_they_came_from(algorithm):
    text = topical(n_words=30, length=200)
    grams = Counter(
        " ".join(text.words[i] for i in ids) for ids in text.ids.reshape(-1, 5).tolist()
    )
    frame = pd.DataFrame({"text": grams.keys(), "count": grams.values()})
    # Misleading n-grams are the more numerous kind, but each is rare.
    mixed = np.random.default_rng(0).choice(text.words, (20_000, 5))
    frame = pd.concat([frame, pd.DataFrame({"text": map(" ".join, mixed), "count": 0.01})])
    vectors = train(algorithm, cn.Corpus.from_frame(frame), weights="count", epochs=10)
    assert vectors.info["corpus"]["weighted_tokens"] == pytest.approx(text.n_tokens + 1_000)
    assert purity(vectors) == 1


def test_for_glove_a_weight_is_a_repeat(corpus):
    times = np.arange(len(corpus)) % 3
    weighted = cn.count_cooccurrences(corpus, weights=times)
    repeated = cn.count_cooccurrences(corpus.take(np.repeat(np.arange(len(corpus)), times)))
    assert weighted.words == repeated.words
    assert abs(weighted.to_sparse() - repeated.to_sparse()).max() < 1e-5


def test_glove_reuses_counts(corpus):
    counts = cn.count_cooccurrences(corpus, window=3, distance_weights=False)
    direct = train("glove", corpus, window=3, distance_weights=False)
    np.testing.assert_array_equal(train("glove", counts).matrix, direct.matrix)
    with pytest.raises(cn.ConnoteError, match="'window' cannot change"):
        cn.train_glove(counts, window=4)


def test_gloves_loss_is_its_objective(corpus):
    counts = cn.count_cooccurrences(corpus)
    vectors, cells = train("glove", counts, epochs=30, tolerance=0), counts.to_sparse().tocoo()
    contexts, biases = vectors.state["context"], vectors.state["biases"]
    fitted = (vectors.matrix - contexts) @ contexts.T + biases[:, :1] + biases[:, 1]
    errors = fitted[cells.row, cells.col] - np.log(cells.data)
    objective = np.mean((cells.data / 10).clip(max=1) ** 0.75 * errors**2) / 2
    assert vectors.info["loss"][-1] == pytest.approx(objective, rel=0.1)


def test_glove_stops_once_the_loss_levels_off(corpus):
    loss = np.array(train("glove", corpus, epochs=100, tolerance=0.01).info["loss"])
    gains = -np.diff(loss) / loss[1:]
    assert gains[-1] < 0.01 <= gains[:-1].min()


@every_algorithm
def test_the_end_of_a_document_of_ten_million_tokens_is_trained(algorithm):
    ending = topical(n_words=50, n_documents=300)
    filler = np.full(10_000_000, 50, np.int32)
    ids = np.concatenate([filler, ending.ids])
    meta = pd.DataFrame({"doc_id": [1]})
    corpus = cn.Corpus(ids, np.array([0, len(ids)]), [*ending.words, "the"], meta)
    assert purity(train(algorithm, corpus, epochs=4).subset(ending.words)) > 0.95


@every_algorithm
def test_positions_beyond_32_bits(algorithm, tmp_path):
    ending, skipped = topical(n_words=50), 2**32 + 2**27
    ids = np.memmap(tmp_path / "sparse", np.int32, "w+", shape=skipped + len(ending.ids))
    ids[skipped:] = ending.ids
    counts = ending.counts + skipped * (np.arange(50) == 0)
    offsets, meta = np.append(0, ending.offsets + skipped), pd.DataFrame({"doc_id": range(301)})
    corpus = cn.Corpus(np.asarray(ids), offsets, ending.words, meta, counts=counts)
    far = train(algorithm, corpus, weights=np.arange(301) > 0)
    (tmp_path / "sparse").unlink()
    np.testing.assert_array_equal(far.matrix, train(algorithm, ending).matrix)


def test_defaults_give_sensible_neighbours_on_real_text(sotu_vectors):
    for word, expected in (("france", "germany"), ("taxes", "tax"), ("army", "navy")):
        assert expected in sotu_vectors.neighbors(word, 15)["word"].tolist()


def test_vectors_of_stems_are_queried_with_whole_words():
    frame = pd.DataFrame({"text": ["immigration reform and taxation"] * 50})
    vectors = train("glove", cn.Corpus.from_frame(frame, stem="english"))
    pd.testing.assert_series_equal(
        *(vectors.neighbors(q)["word"] for q in ("immigration", "immigr"))
    )
