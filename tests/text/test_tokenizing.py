import re
import unicodedata

import numpy as np
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.text import building
from tests.text.reference import corpus_of, stretches, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't, DON’T; 'quoted' ‘twice’", "don't don't quoted twice"),
        ("Tánaiste Ta\u0301naiste", "tánaiste tánaiste"),
        ("हिन्दी भाषा। क्षेत्र", "हिन्दी भाषा क्षेत्र"),
        ("مَرْحَبًا، שָׁלוֹם", "مرحبا שלום"),
        ("İstanbul ΟΔΟΣ Straße", "istanbul οδος straße"),
        ("$1,200.50 in 1990, 3.5% of covid-19.", "1,200.50 in 1990 3.5 of covid 19"),
        ("new_york _emphasis_ col·lecció", "new_york emphasis col·lecció"),
        ("ﬁnance im\u00admigration ＡＢＣ", "finance immigration abc"),
        ("war—peace…love\u00a0hate\0end 👩‍🎨", "war peace love hate end"),
        ("한국어 단어", "한국어 단어"),
    ],
)
def test_words(text, words):
    assert words_of(text) == unicodedata.normalize("NFC", words).split()


@given(st.lists(st.text("xZЖ中𐐀 1'’.,-_\n!", max_size=30), max_size=5))
def test_scanner_agrees_with_a_regular_expression(texts):
    word = r"[^\W_]+(?:(?:['’_]|(?<=\d)[.,](?=\d))[^\W_]+)*"
    texts = ["a", *(text for text in texts if text.strip())]
    expected = [[w.replace("’", "'") for w in re.findall(word, text)] for text in texts]
    assert stretches(corpus_of(*texts, keep_case=True)) == expected


@given(st.text(st.characters(max_codepoint=0x2FF, exclude_categories=["Sk", "Lm", "Po"])))
def test_composed_and_decomposed_text_give_the_same_words(text):
    forms = [unicodedata.normalize(form, "a " + text) for form in ("NFC", "NFD")]
    assert words_of(forms[0]) == words_of(forms[1])


def test_filters_leave_gaps_or_not():
    text, options = "The cat is a cat, The end", {"stopwords": ["THE"], "min_length": 2}
    assert words_of(text, **options) == ["cat", "is", "cat", "end"]
    assert words_of(text, **options, min_count=2) == ["cat", "cat"]
    with_gaps = corpus_of(text, **options, min_count=2, gaps=True)
    assert stretches(with_gaps) == [[None, "cat", None, None, "cat", None, None]]
    assert (with_gaps.n_tokens, list(with_gaps.words)) == (2, ["cat"])


def test_stop_words_from_a_file_match_either_apostrophe_and_any_case(tmp_path):
    (tmp_path / "stop.txt").write_text("don’t\nthe\n", encoding="utf-8")
    assert words_of("The Cats don't", stopwords=tmp_path / "stop.txt", keep_case=True) == ["Cats"]


def test_stems_are_snowballs_and_stop_words_go_first():
    words = ["having", "nations", "nationally", "running"]
    stems = Stemmer.Stemmer("english").stemWords(words[1:])
    assert words_of(" ".join(words), stem="english", stopwords=["having"]) == stems


def test_apostrophes_can_split():
    assert words_of("L’état d'urgence", split_apostrophes=True) == ["l", "état", "d", "urgence"]


def test_own_tokenizer():
    assert words_of("#MeToo covid-19 a", tokenizer=str.split, min_length=2) == [
        "#metoo",
        "covid-19",
    ]


def test_result_does_not_depend_on_shards_or_threads(speeches, monkeypatch):
    whole = cn.Corpus.from_frame(speeches[:12], threads=1)
    monkeypatch.setattr(building, "SHARD_BYTES", 5_000)
    shared = cn.Corpus.from_frame(speeches[:12], threads=3)
    assert whole.words == shared.words
    assert all(map(np.array_equal, whole._tokens, shared._tokens))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("We won. They lost! Why? So.", ["we won", "they lost", "why", "so"]),
        ("Mr. Lee of the U.S. Senate spoke. Yes", ["mr lee of the u s senate spoke", "yes"]),
        ("See a.org or 3.5 now. Go", ["see a.org or 3.5 now", "go"]),
        ('He said "No." Then left', ["he said no", "then left"]),
        ("Bill No. 5 of Jan. 1990", ["bill no 5 of jan 1990"]),
        ("Tax, etc. and more", ["tax etc and more"]),
        ("all lower. still splits", ["all lower", "still splits"]),
        ("Am 3. Oktober 1990. Danach", ["am 3 oktober 1990", "danach"]),
        ("यह है। वह है", ["यह है", "वह है"]),
    ],
)
def test_sentences(text, sentences):
    assert [" ".join(words) for words in stretches(corpus_of(text), True)] == sentences


def test_sentences_survive_removed_words_and_end_with_documents():
    corpus = corpus_of("The cat. The. The dog", "The", "Barks", stopwords=["the"])
    assert stretches(corpus) == [["cat", "dog"], [], ["barks"]]
    assert stretches(corpus, True) == [["cat"], ["dog"], ["barks"]]


def test_given_tokens_end_sentences_at_stops():
    corpus = cn.Corpus.from_tokens([["a", ".", "b"], ["c", "!"]])
    assert stretches(corpus, True) == [["a", "."], ["b"], ["c", "!"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stopword": []}, "Did you mean 'stopwords'"),
        ({"stopwords": "english"}, "no stop lists of its own"),
        ({"stopwords": [1]}, "stopwords must hold only words"),
        ({"stopwords": ["a", "b"]}, "No words are left"),
        ({"stem": True}, "must name a language.*'german'"),
        ({"min_count": -1}, "whole number"),
        ({"keep_case": "yes"}, "keep_case is 'yes'"),
        ({"tokenizer": "german"}, "need none"),
        ({"tokenizer": str.lower}, "list of strings"),
        ({"parts_of_speech": ["NOUN"]}, "needs a spaCy pipeline"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        corpus_of("a b", **options)
