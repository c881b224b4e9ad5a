import fnmatch
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.text.patterns import find
from tests.text.reference import corpus_of

TEXTS = (
    "Immigration, immigrants and border security. Don’t fear COVID-19 at the border",
    "Security of the state; the tánaiste's taxes",
)


def matches(pattern, **options):
    corpus = corpus_of(*TEXTS, **options)
    spans = find(corpus, pattern)
    return list(corpus.passages(spans.start, spans.stop)["match"])


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("IMMIGRATION ", ["Immigration"]),
        ("immigr*", ["Immigration", "immigrants"]),
        ("ta?es", ["taxes"]),
        ("don't", ["Don’t"]),
        ("ta\u0301naiste’s", ["tánaiste's"]),
        ("covid-19", ["COVID-19"]),
        ("border security", ["border security"]),
        ("the *", ["the border", "the state", "the tánaiste"]),
        (re.compile("^tax|ts$"), ["immigrants", "taxes"]),
        (["immigr*", "immigration", re.compile("migra")], ["Immigration", "immigrants"]),
        (["border", "border sec*"], ["border security", "border"]),
    ],
)
def test_targets(pattern, expected):
    assert matches(pattern) == expected


def test_targets_pass_through_the_corpus_options():
    assert matches("taxing", stem="english") == ["taxes"]
    assert matches("Security", keep_case=True) == ["Security"]
    for gaps in (True, False):
        found = matches("security of the state", stopwords=["of", "the"], gaps=gaps)
        assert found == ["Security of the state"]


def test_whole_documents():
    corpus = corpus_of("a b", "c")
    spans = find(corpus, ".")
    assert (list(spans.start), list(spans.stop), list(spans.doc)) == ([0, 2], [2, 3], [0, 1])


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@given(
    st.lists(st.lists(st.sampled_from(["a", "ab", "b", None]), max_size=9), max_size=4),
    st.lists(st.lists(st.sampled_from(["a", "b", "a*", "*b", "?"]), min_size=1, max_size=3)),
)
def test_spans_agree_with_brute_force(documents, phrases):
    documents, phrases = [*documents, ["z"]], [*phrases, ["z"]]
    corpus, every = cn.Corpus.from_tokens(documents), set()
    for first, words in zip(corpus.offsets, documents, strict=False):
        for phrase in phrases:
            for at in range(len(words) - len(phrase) + 1):
                pairs = zip(words[at:], phrase, strict=False)
                if all(word and fnmatch.fnmatchcase(word, glob) for word, glob in pairs):
                    every.add((first + at, first + at + len(phrase)))
    outermost = [s for s in every if not any(o != s and o[0] <= s[0] < s[1] <= o[1] for o in every)]
    spans = find(corpus, [" ".join(phrase) for phrase in phrases])
    assert list(zip(spans.start, spans.stop, strict=True)) == sorted(outermost)


def test_one_absent_target_among_others_is_a_warning():
    with pytest.warns(cn.ConnoteWarning, match="'bordre' never occurs.*'border'"):
        assert matches(["taxes", "bordre"]) == ["taxes"]


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("imigration", {}, "Did you mean 'immigration'"),
        ("security border", {}, "never in this order"),
        ("the", {"stopwords": ["the"]}, "removed as a stop word"),
        ("taxes", {"min_count": 2}, "min_count=2"),
        (re.compile("COVID"), {}, "in lower case"),
        ("%", {}, "punctuation.* dropped"),
        ("", {}, "holds no word"),
        ([".", "taxes"], {}, "cannot be listed"),
        ([], {}, "A target must be"),
        (19, {}, "A target must be"),
    ],
)
def test_bad_targets(pattern, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        matches(pattern, **options)


def test_a_word_that_a_subset_lost_never_occurs():
    with pytest.raises(cn.ConnoteError, match="never occurs"):
        find(corpus_of(*TEXTS).take([0]), "taxes")
