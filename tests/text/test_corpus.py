import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from tests.text.reference import corpus_of, stretches

TABLE = {"party": ["D", "R", "D"], "year": [1, 2, 3], "text": ["A b. C", "c d", "E. A e"]}


@pytest.fixture
def corpus():
    return cn.Corpus.from_frame(TABLE, cluster="party")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames(make):
    corpus = cn.Corpus.from_frame(make(TABLE))
    assert stretches(corpus) == [["a", "b", "c"], ["c", "d"], ["e", "a", "e"]]
    assert (len(corpus), corpus.n_tokens) == (3, 8)
    assert corpus.meta.to_dict("list") == {
        "doc_id": [1, 2, 3],
        "party": TABLE["party"],
        "year": TABLE["year"],
    }


def test_the_users_frame_is_not_changed_and_its_index_is_ignored():
    frame = pd.DataFrame({"party": ["R", "R ", "D"], "text": ["a", "b", "c"]}, index=[7, 7, 1])
    before = frame.copy()
    with pytest.warns(cn.ConnoteWarning):
        corpus = cn.Corpus.from_frame(frame)
    assert list(corpus.meta["party"]) == ["R", "R", "D"]
    pd.testing.assert_frame_equal(frame, before)


def test_empty_texts_are_dropped_and_counted():
    with pytest.warns(cn.ConnoteWarning, match="Dropped 4 of 6 .* number 2, 3, 4, 5"):
        corpus = corpus_of("a", None, "", " \n", np.nan, "b")
    assert (list(corpus.meta["doc_id"]), corpus.n_dropped) == ([1, 6], 4)
    assert "dropped for having no text: 4" in repr(corpus)


def test_repeated_ids_are_replaced_and_kept():
    with pytest.warns(cn.ConnoteWarning, match="source_doc_id"):
        corpus = cn.Corpus.from_frame({"doc_id": ["x", "x"], "text": ["a", "b"]})
    assert corpus.meta.to_dict("list") == {"doc_id": [1, 2], "source_doc_id": ["x", "x"]}


def test_tokens_are_taken_as_given():
    lists = [["Tax", None, "new york", "!"], [], ["tax"]]
    corpus = cn.Corpus.from_tokens(iter(lists))
    assert (stretches(corpus), corpus.n_tokens) == (lists, 4)


def test_subset(corpus):
    assert list(corpus.subset(party="D").meta["year"]) == [1, 3]
    assert list(corpus.subset(year=range(2, 9), party=["D", "R"]).meta["year"]) == [2, 3]
    last = corpus.subset(corpus.meta["year"] > 1, party="D")
    assert (stretches(last, True), last.n_tokens) == ([["e", "a", "e"]], 3)
    assert last.cluster == "party"
    with pytest.warns(cn.ConnoteWarning, match="No document has party = 'G'"):
        assert len(corpus.subset(party=["R", "G"])) == 1


DOCUMENTS = st.lists(st.lists(st.sampled_from(["a", "b", "c", ".", None]), max_size=8), max_size=5)


@given(DOCUMENTS, DOCUMENTS, st.data())
def test_joining_and_taking_equal_building_afresh(first, second, data):
    first, second = [*first, ["a"]], [["d"], *second]
    both = cn.Corpus.from_tokens(first) + cn.Corpus.from_tokens(second)
    assert both.meta["doc_id"].is_unique
    rows = [len(first), *data.draw(st.lists(st.integers(0, len(both) - 1), max_size=6))]
    lists = [(first + second)[row] for row in rows]
    taken = both.take(rows)
    assert stretches(taken) == lists
    assert stretches(taken, True) == stretches(cn.Corpus.from_tokens(lists), True)
    counts = Counter(word for words in lists for word in words)
    assert list(taken.counts) == [counts[word] for word in taken.words]


def test_joining_keeps_texts_and_makes_one_group_of_equal_values(corpus):
    other = cn.Corpus.from_frame({"year": ["3"], "text": ["Zebra, a!"]}, cluster=False)
    both = corpus.subset(party="D") + other
    assert list(both.meta["year"]) == ["1", "3", "3"]
    assert both.cluster is None
    assert both.passages(6, 7).to_numpy().tolist() == [["", "Zebra", ", a!"]]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda c: cn.Corpus.from_frame(TABLE, text="speech"), "'party', 'year', 'text'"),
        (lambda c: cn.Corpus.from_frame(TABLE, cluster="parti"), "Did you mean 'party'"),
        (lambda c: cn.Corpus.from_frame(TABLE, cluster=3), "a column's name"),
        (lambda c: cn.Corpus.from_frame(TABLE, text="year"), "not text"),
        (lambda c: cn.Corpus.from_frame(["a b"]), "frame was needed"),
        (lambda c: corpus_of(), "no text"),
        (lambda c: corpus_of(None, " "), "no text"),
        (lambda c: corpus_of(["a", "b"]), "from_tokens"),
        (lambda c: corpus_of("a \ud800"), "surrogates"),
        (lambda c: cn.Corpus.from_tokens(["a b"]), "from_frame"),
        (lambda c: cn.Corpus.from_tokens([["a", 1]]), "must be a string"),
        (lambda c: cn.Corpus.from_tokens([[None]]), "no words"),
        (lambda c: cn.Corpus.from_tokens([["a"]], TABLE), "1 documents, but meta has 3"),
        (lambda c: c.subset(party="d"), "Did you mean 'D'"),
        (lambda c: c.subset(year="1"), "No document has year"),
        (lambda c: c.subset(party="R", year=1), "empty"),
        (lambda c: c.subset([0, 1, 2]), "use take"),
        (lambda c: c.take([3]), "from 0 to 2"),
        (lambda c: c + corpus_of("a", stem="english"), "differ in 'stem'"),
        (lambda c: c + "a", "must be a Corpus"),
    ],
)
def test_bad_input(corpus, action, message):
    with pytest.raises(cn.ConnoteError, match=message):
        action(corpus)


def test_an_attribute_of_the_users_own_breaks_nothing(tmp_path):
    corpus = cn.Corpus.from_tokens([["tax"], ["farms", "tax"]], {"party": ["D", "R"]})
    corpus.name = "speeches"
    corpus.save(tmp_path / "saved")
    assert corpus.subset(party="R").n_tokens == 2
    assert len(corpus + corpus.with_meta(modern=True)) == 4
    assert (
        pickle.loads(pickle.dumps(corpus)).n_tokens == cn.read_corpus(tmp_path / "saved").n_tokens
    )


def test_stop_words_come_from_any_kind_of_word_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stops").write_text("The\nof\n")
    Path("l.dic").write_text("%\n1\tfunction\n2\tmoney\n%\nthe\t1\nof\t1\ntax\t2\n")
    frame = {"text": ["The rate of tax"]}
    for stopwords in (
        "stops",
        Path("stops"),
        "l.dic:function",
        pd.DataFrame({"word": ["the", "of"]}),
    ):
        assert cn.Corpus.from_frame(frame, stopwords=stopwords).words == ["rate", "tax"]


def test_two_clusters_and_the_time_are_kept(tmp_path):
    meta = {"speaker": ["a", "b"], "Session": [1, 2], "Year": [2000, 2001]}
    corpus = cn.Corpus.from_tokens([["x"], ["y"]], meta, ["speaker", "session"], time="session")
    corpus.take([1, 0]).with_meta(other=1).save(tmp_path / "saved")
    opened = cn.read_corpus(tmp_path / "saved")
    assert (opened.cluster, opened.time) == (["speaker", "Session"], "Session")
    assert "time: 'Year'" in repr(cn.Corpus.from_tokens([["x"], ["y"]], meta))
    assert "time:" not in repr(opened.with_meta(time=False))


@pytest.mark.parametrize("cluster", ["doc_id", ["doc_id"], ["year", "doc_id"]])
def test_documents_can_be_the_clusters_of_a_table_without_ids(cluster):
    corpus = cn.Corpus.from_frame({"text": ["a", "b"], "year": [1990, 1991]}, cluster=cluster)
    assert "doc_id" in corpus.cluster
