from collections import Counter
from itertools import pairwise

import pytest

import connote as cn
from connote.text import phrases
from connote.text.patterns import find
from tests.text.reference import corpus_of, stretches


def joined_once(sentences, threshold, min_count):
    counts = Counter(word for words in sentences for word in words if word)
    pairs = Counter(pair for words in sentences for pair in pairwise(words) if all(pair))
    total, result = counts.total(), []
    for words in sentences:
        result.append([])
        at = 0
        while at < len(words):
            a, b = [*words[at : at + 2], None][:2]
            joins = (
                a and b and (pairs[a, b] - min_count) * total / counts[a] / counts[b] > threshold
            )
            result[-1].append(f"{a}_{b}" if joins else a)
            at += 2 if joins else 1
    return result


@pytest.mark.parametrize(("pairs_at_once", "gaps"), [(1 << 27, False), (3_000, True)])
def test_two_passes_agree_with_the_formula(speeches, monkeypatch, pairs_at_once, gaps):
    monkeypatch.setattr(phrases, "_PAIRS_AT_ONCE", pairs_at_once)
    corpus = cn.Corpus.from_frame(speeches[-8:], stopwords=["the"], gaps=gaps)
    expected = joined_once(joined_once(stretches(corpus, True), 20, 3), 20, 3)
    result = cn.detect_phrases(corpus, threshold=20, min_count=3, passes=2)
    assert stretches(result, True) == expected
    counts = Counter(word for words in expected for word in words if word and "_" in word)
    assert dict(zip(result.phrases["phrase"], result.phrases["count"], strict=True)) == counts
    assert result.settings["phrases"] == len(counts)
    assert max(phrase.count("_") for phrase in counts) >= 2


def test_a_phrase_is_found_however_it_is_typed_and_joined(speeches):
    corpus = cn.Corpus.from_frame(speeches[:30])
    joined = cn.detect_phrases(corpus, passes=2)
    assert "united_states" in joined.index
    for target in ("united states", "united_states", "the united states"):
        assert len(find(joined, target)) > 100
    n_uses = len(find(corpus, "united states"))
    assert len(find(cn.detect_phrases(corpus), "united states")) == n_uses


def test_no_phrase_is_a_warning():
    with pytest.warns(cn.ConnoteWarning, match="lower one"):
        assert cn.detect_phrases(corpus_of("a b c")).phrases.empty


@pytest.mark.parametrize("options", [{"threshold": 0}, {"passes": 0}, {"min_count": 1.5}])
def test_bad_options(options):
    with pytest.raises(cn.ConnoteError, match=next(iter(options))):
        cn.detect_phrases(corpus_of("a b"), **options)
