from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote as cn
from tests.toy import contexts_of

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
documents = st.lists(st.lists(st.sampled_from(["tax", "w1", "w2", "odd", None])), max_size=5)


@given(documents, st.integers(1, 8))
def test_each_use_is_its_transformed_mean_context(toy, lists, window):
    text = SimpleNamespace(lists=[*lists, ["w1", "tax"]], vectors=toy.vectors)
    contexts = contexts_of(text, ["tax"], window)
    uses = toy.alc.embed(cn.Corpus.from_tokens(text.lists), "tax", window)
    expected = [toy.alc.matrix @ context.mean(axis=0) for context in contexts if len(context)]
    np.testing.assert_allclose(uses.matrix, expected, atol=1e-5)
    assert len(uses) + sum(uses.dropped.values()) == len(contexts)


def test_rounding_does_not_build_up_over_a_very_long_document(toy):
    uses = toy.alc.embed(cn.Corpus.from_tokens([["w1", "w2"] * 500_000]), ".", transform=False)
    np.testing.assert_allclose(uses.matrix[0], toy.vectors[["w1", "w2"]].mean(axis=0), rtol=2e-6)


def test_every_use_is_traced_to_its_passage_as_written(toy):
    texts = ["W1, w2: TAX! (w3)", "", "No hits.", "w4 “Tax” w5 w6 w7"]
    passages = toy.alc.embed(cn.Corpus.from_frame({"text": texts}), "tax").passages()
    assert passages["match"].tolist() == ["TAX", "Tax"]
    assert passages["before"].str.strip().tolist() == ["W1, w2:", "w4 “"]


def test_windows_can_stop_at_sentence_ends(toy):
    corpus = cn.Corpus.from_frame({"text": ["W1 w2. W3 tax w4. W5 w6."]})
    alc = cn.ALC(toy.vectors, np.eye(8), sentences=True)
    for target, context in {"tax": ["w3", "w4"], "w4 w5": ["w3", "tax", "w6"]}.items():
        [found] = alc.embed(corpus, target).matrix
        np.testing.assert_allclose(found, toy.vectors[context].mean(axis=0), atol=1e-6)


def test_a_corpus_that_shares_no_word_with_the_vectors(toy):
    with pytest.raises(cn.ConnoteError, match="No word of the corpus has a vector"):
        toy.alc.embed(cn.Corpus.from_tokens([["nichts", "bekannt"]]), "nichts")


def induced(toy, phrase):
    return toy.alc.matrix @ np.vstack(contexts_of(toy, phrase)).mean(axis=0)


def test_vectors_for_words_and_phrases_that_the_vectors_lack(toy):
    with pytest.warns(cn.ConnoteWarning, match="Left out 'absent': no use"):
        vectors = toy.alc.induce(toy.corpus, ["unknown", "absent", "tax w3"])
    expected = [induced(toy, ["unknown"]), induced(toy, ["tax", "w3"])]
    np.testing.assert_allclose(vectors.matrix, expected, atol=1e-5)
    np.testing.assert_allclose(toy.alc.induce(toy.corpus)["unknown"], expected[0], atol=1e-5)


@pytest.mark.parametrize("n_sources", [6, 12])
def test_ngram_document_vectors(toy, n_sources, monkeypatch):
    monkeypatch.setattr("connote.encode.ngrams._NGRAMS_A_BATCH", 50)
    small = SimpleNamespace(lists=toy.lists[:n_sources], vectors=toy.vectors, alc=toy.alc)
    tokens = small.lists[2]

    def total(vectors):
        return sum(vector / np.linalg.norm(vector) for vector in vectors)

    blocks = [total(toy.vectors[word] for word in tokens if word in toy.vectors)]
    for n in (2, 3):
        ngrams = (tokens[start : start + n] for start in range(len(tokens) - n + 1))
        blocks.append(total(induced(small, ngram) for ngram in ngrams) / n)
    source = None if n_sources == 6 else cn.Corpus.from_tokens(small.lists[::-1])
    uses = toy.alc.embed_ngrams(cn.Corpus.from_tokens(toy.lists[:6]), 3, source=source)
    np.testing.assert_allclose(uses.matrix[2], np.concatenate(blocks), atol=1e-4)
