import re
import time

import numpy as np
import pytest

import connote as cn
from connote.text.patterns import find
from connote.words.regexes import search_words
from tests.text.reference import corpus_of

WORDS = ["tax", "Taxes", "état", "1990", "a\nb", "syntax"]


@pytest.mark.parametrize("flags", [0, re.IGNORECASE, re.ASCII, re.DOTALL | re.VERBOSE, re.M])
@pytest.mark.parametrize("text", [r"^tax(es)?$", r"^\w+$", r"a . b", r"(?<!n)tax", r"(9)\1", "^b"])
def test_matches_are_those_of_re(text, flags):
    pattern = re.compile(text, flags)
    expected = [place for place, word in enumerate(WORDS) if pattern.search(word)]
    assert search_words(pattern, WORDS) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"^(a|aa|\w)+\d$", ["a" * 60]),
        (r"^(a|aa|\w)+\d$", ["a" * 12 + chr(0x4E00 + number) for number in range(5_000)]),
        (r"((a{999}){999}){999}", ["a"]),
    ],
    ids=["one slow word", "many slowish words", "nested counts"],
)
def test_what_would_take_too_long_is_refused_quickly(text, words):
    start = time.process_time()
    with pytest.raises(cn.ConnoteError, match=r"takes too long|repeats more often"):
        search_words(re.compile(text), words)
    assert time.process_time() - start < 4


def test_targets_and_vectors_are_both_guarded(monkeypatch):
    monkeypatch.setattr("connote.words.regexes._SECONDS", 0.01)
    pattern, word = re.compile(r"^(a|aa|\w)+\d$"), "a" * 60
    with pytest.raises(cn.ConnoteError, match="takes too long"):
        find(corpus_of(word), pattern)
    with pytest.raises(cn.ConnoteError, match="takes too long"):
        cn.Vectors([word], np.ones((1, 2))).matching(pattern)
