import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from connote.text.patterns import find
from tests.text.reference import corpus_of, stretches


def passage(corpus, target, window):
    spans = find(corpus, target)
    return corpus.passages(spans.start, spans.stop, window).to_numpy().tolist()[0]


def test_a_passage_is_as_written_and_stays_in_its_document():
    corpus = corpus_of("Before.", "¡Él dijo: “No TAXES, café!” and left.", "After.")
    assert passage(corpus, "taxes", 2) == ["dijo: “No", "TAXES", ", café!” and"]
    assert passage(corpus, "taxes", 9) == ["¡Él dijo: “No", "TAXES", ", café!” and left."]


def test_given_tokens_are_their_own_text():
    corpus = cn.Corpus.from_tokens([["a", None, "b", "c"]])
    assert passage(corpus, "b", 2) == ["a", "b", "c"]


def test_a_tokenizer_that_rewrites_words_is_traced():
    lemmas = {"ran": "run", "mice": "mouse"}
    corpus = corpus_of(
        "Three mice ran home", tokenizer=lambda text: [lemmas.get(w, w) for w in text.split()]
    )
    assert passage(corpus, "run", 1) == ["mice", "ran", "home"]


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@given(
    st.lists(
        st.sampled_from(["Cats", "cat", "the", "É", "dog,", "dog.", "rare", "x"]), max_size=40
    ),
    st.fixed_dictionaries(
        {},
        optional={
            "stopwords": st.just(["the"]),
            "min_length": st.just(2),
            "stem": st.just("english"),
            "tokenizer": st.just(str.split),
        },
    ),
    st.booleans(),
    st.integers(1, 4),
    st.integers(0, 2),
)
def test_every_position_leads_back_to_its_word(written, options, gaps, min_count, passes):
    corpus = corpus_of(" ".join(["end"] * 4 + written), gaps=gaps, min_count=min_count, **options)
    kept = set(corpus.words)
    if passes:
        corpus = cn.detect_phrases(corpus, threshold=0.5, min_count=1, passes=passes)
    positions = np.flatnonzero(corpus.ids >= 0)
    found = corpus.passages(positions, positions + 1, 99)
    reread = stretches(corpus_of(*found["match"], **options))
    joined = ["_".join(word for word in words if word in kept) for words in reread]
    assert joined == [corpus.words[word] for word in corpus.ids[positions]]
    assert (np.diff(found["before"].str.len()) > 0).all()


@pytest.mark.parametrize(("start", "stop"), [(1, 3), (-1, 0), (2, 9), ([0, 1], [1])])
def test_bad_positions(start, stop):
    with pytest.raises(cn.ConnoteError, match="inside one document"):
        corpus_of("a b", "c").passages(start, stop)
