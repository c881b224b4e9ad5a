"""The methods paragraph says what was done, and nothing else."""

import pytest

import connote as cn
from connote.report.page.methods import methods_paragraph

pytestmark = pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")


def paragraph(corpus, alc, **options):
    fit = cn.regress("tax ~ party", corpus, alc, reps=9, **options)
    return methods_paragraph(fit, fit.uses._origin)


def written(toy, **options):
    texts = [" ".join(tokens) + " !" for tokens in toy.lists]
    return cn.Corpus.from_frame(toy.corpus.meta.assign(text=texts), cluster="speaker", **options)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, "lower-cased and stripped of punctuation."),
        ({"tokenizer": str.split}, "split into tokens by a custom function and lower-cased."),
        ({"tokenizer": str.split, "keep_case": True}, "split into tokens by a custom function."),
        (
            {"tokenizer": "chinese"},
            "segmented as Chinese, lower-cased and stripped of punctuation.",
        ),
        (
            {"keep_case": True, "split_apostrophes": True},
            "stripped of punctuation and split at apostrophes.",
        ),
        (
            {"keep_case": True, "stopwords": ["the"], "gaps": True},
            "stripped of punctuation and stripped of 1 stop word. Removed words kept their places",
        ),
    ],
)
def test_the_tokeniser_is_described_as_it_behaves(toy, options, steps):
    corpus = written(toy, **options)
    text = paragraph(corpus, toy.alc)
    assert f"Texts were {steps}" in text
    assert ("stripped of punctuation" in text) == ("!" not in corpus.index)


def test_spacy_is_named_without_its_folder(toy, tmp_path):
    pytest.importorskip("spacy").blank("en").to_disk(tmp_path / "mine")
    text = paragraph(written(toy, tokenizer=f"spacy:{tmp_path / 'mine'}"), toy.alc)
    assert "Texts were split into words by spaCy (mine), lower-cased and stripped of" in text


def test_given_tokens_are_said_to_be_changed_only_if_they_were(toy):
    assert "taken as given. The word vectors" in paragraph(toy.corpus, toy.alc)
    lists = [[*tokens, "new", "york"] for tokens in toy.lists]
    corpus = cn.Corpus.from_tokens(lists, toy.corpus.meta, cluster="speaker")
    joined = cn.detect_phrases(corpus, threshold=20)
    assert "searched for phrases (1 was joined)" in paragraph(joined, toy.alc)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda v: v, "were made elsewhere. Word vectors cover"),
        (
            lambda v: v.reject("w1 - w2").normalize(),
            "They were stripped of their part along w1 - w2, then scaled to length 1.",
        ),
        (lambda v: v.project(["w1", "w2"]), "They were projected onto w1, w2."),
        (lambda v: v.stretch("w1", 2), "They were stretched along w1 by 2."),
        (lambda v: v.remove_components(2), "stripped of their top 2 principal components."),
        (lambda v: v.remove_components(0), "They were centred."),
        (lambda v: cn.align(v, v).vectors, "They were rotated to align with another model."),
    ],
)
def test_changes_to_the_vectors_are_told_in_order(toy, change, said):
    assert said in paragraph(toy.corpus, cn.ALC(change(toy.vectors), toy.alc.matrix))


def test_averaged_and_continued_vectors_say_so(toy):
    first = cn.train_word2vec(toy.corpus, dim=4, epochs=1, min_count=1)
    second = cn.train_word2vec(toy.corpus, dim=4, epochs=1, min_count=1, start=first)
    texts = [paragraph(toy.corpus, cn.ALC(v, toy.alc.matrix[:4, :4])) for v in (first, second)]
    assert ["starting from earlier vectors" in text for text in texts] == [False, True]
    both = cn.ALC(cn.average_models([first, second]), toy.alc.matrix)
    assert "combined 2 models" in paragraph(toy.corpus, both)


def test_full_windows_are_mentioned_even_if_no_use_is_dropped(toy):
    text = paragraph(toy.corpus, toy.alc, window=1, full_windows=True)
    assert "the 1 word on each side" in text
    assert "Only uses with a full window" in text
    assert "not full" not in text
    assert "full" not in paragraph(toy.corpus, toy.alc)


def test_recovery_is_claimed_only_for_the_window_that_it_was_measured_with(toy):
    alc = cn.fit_alc(toy.corpus, toy.vectors)
    assert f"finds {alc.recovery['found']:.0%}" in paragraph(toy.corpus, alc)
    narrow = paragraph(toy.corpus, alc, window=2)
    assert "finds" not in narrow
    assert "words, with 6 words on each side." in narrow
