import fnmatch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.words.lookup import Vocabulary, screen

GOOD, BAD = [f"w1{digit}" for digit in range(10)], ["w20", "w21"]


@pytest.fixture
def dictionary(tmp_path):
    (path := tmp_path / "l.dic").write_text("%\n1\tgood\n2\tbad\n%\nw1?\t1\nw20\t2\nW21*\t2\n")
    return path


def meanings(toy):
    return toy.alc.embed(toy.corpus, "tax").by("party")


def read_back(toy, words, path):
    toy.vectors.save(path)
    return cn.read_vectors(path, words=words).to_frame()


TAKERS = {
    "axis": lambda toy, words: cn.axis(toy.vectors, positive=words, negative=BAD).project(),
    "project": lambda toy, words: cn.axis(toy.vectors, [("w0", "w1")]).project(words),
    "candidates": lambda toy, words: toy.vectors.neighbors("tax", candidates=words),
    "queries": lambda toy, words: toy.vectors.similarity("tax", words),
    "expand": lambda toy, words: toy.vectors.expand(words),
    "subset": lambda toy, words: toy.vectors.subset(words).to_frame(),
    "clusters": lambda toy, words: cn.word_clusters(toy.vectors, words, k=2),
    "weat": lambda toy, words: cn.weat(toy.vectors, targets=(words, BAD), attributes=("w3", "w4")),
    "scale": lambda toy, words: cn.scale_documents(
        toy.corpus, toy.vectors, positive=words, negative=BAD
    ).tidy(),
    "sentiment": lambda toy, words: meanings(toy).sentiment(words, BAD),
    "similarity": lambda toy, words: meanings(toy).similarity(words),
    "scan": lambda toy, words: cn.scan("party", toy.corpus, toy.alc, words=words),
    "read text": lambda toy, words: read_back(toy, words, "v.txt"),
    "read saved": lambda toy, words: read_back(toy, words, "v.connote"),
}


@pytest.mark.parametrize("taker", TAKERS)
def test_globs_and_categories_work_wherever_words_are_taken(toy, dictionary, monkeypatch, taker):
    monkeypatch.chdir(dictionary.parent)
    expected = TAKERS[taker](toy, GOOD)
    for words in ("W1?", ["w1?"], "l.dic:Good"):
        pd.testing.assert_frame_equal(TAKERS[taker](toy, words), expected)


def test_a_dictionarys_categories_are_never_pooled(toy, dictionary):
    for whole in (dictionary, str(dictionary), f"{dictionary}:god"):
        with pytest.raises(cn.ConnoteError, match=r"Name one category .* 'good', 'bad'"):
            cn.axis(toy.vectors, positive=whole, negative=["w3"])
    dictionary.write_text("%\n1\tbad\n%\nw20\t1\nw21\t1\n")
    assert toy.vectors.known(dictionary) == BAD


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (" Hope ", ["hope"]),
        ("hope*", ["hopes", "hope"]),
        ("DON`T", ["don't"]),
        ("ﬁne", ["fine"]),
        ("New  York", ["new_york"]),
        ("new y*", ["new_york"]),
        ("[a]*", ["[a]s"]),
        ("f*e", ["f*e"]),
        ("?", []),
        ("*", []),
    ],
)
def test_entries(entry, words):
    vocabulary = Vocabulary(["hopes", "hope", "don't", "fine", "f*e", "new_york", "[a]s", "a"])
    assert vocabulary.find(entry) == words


def test_case_counts_where_words_are_capitalised_unless_it_is_waived():
    words = ["New_York", "NATO", "bill", "ice cream"]
    typed = ["new york", "nato", "Bill", "Ice_cream"]
    assert list(map(Vocabulary(words).spelling, typed)) == typed
    assert Vocabulary(words, any_case=True).known(typed) == words


def test_a_corpus_reads_entries_as_it_read_its_text():
    corpus = cn.Corpus.from_frame({"text": ["An experimental experiment"]}, stem="english")
    stems = Vocabulary(corpus.words, stem="english")
    assert stems.find("experiment") == ["experiment"]  # the stem of "experimental"
    assert stems.read_as(corpus.normalize).find("experiment") == ["experi"]
    assert stems.find("experimentally*") == ["experiment"]


@given(st.text("aAİß'’`ʼ\u0301\u00adﬁＡ", min_size=1))
def test_the_corpus_and_the_vocabulary_agree_on_spelling(word):
    corpus = cn.Corpus.from_frame({"text": ["any"]})
    if normal := corpus.normalize(word):
        assert Vocabulary([normal]).find(word) == [normal]


@given(st.lists(st.text("abc", min_size=1, max_size=4), unique=True), st.text("abc*?", max_size=4))
def test_globs_agree_with_fnmatch(words, pattern):
    expected = fnmatch.filter(words, pattern) if pattern.strip("*?") else []
    assert Vocabulary(words).find(pattern) == expected


@given(st.lists(st.text("aA_ ’'", max_size=3)), st.text("aA_ ’'*?", max_size=3))
def test_the_screen_for_streams_loses_no_word(words, entry):
    assert all(map(screen([entry]), Vocabulary(words).find(entry)))


def test_wildcards_pass_over_words_without_a_direction():
    vectors = cn.Vectors(["hope", "hopes", "fear"], np.array([[1, 0], [0, 0], [0, 1]]))
    assert cn.axis(vectors, positive="hope*", negative="fear").positive == ["hope"]
