import tracemalloc
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import connote as cn
from connote.methods.scaling import sums
from tests.words.test_dictionary import DICTIONARY

POLES = {"positive": ["w0", "w1", "w2", "the"], "negative": ["w10", "w11"]}


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


def gensim_mean(toy, words, normalize=False, smoothing=0.001):
    counts = Counter(word for document in toy.lists for word in document)
    shares = np.array([counts[word] for word in words]) / counts.total()
    weights = smoothing / (smoothing + shares) if smoothing else np.ones(len(words))
    mean = toy.vectors.to_gensim().get_mean_vector(words, weights, pre_normalize=normalize)
    # gensim divides by the sum of the weights, and Gennaro and Ash by the number of words.
    return mean * weights.mean()


def english(texts, words, **options):
    corpus = cn.Corpus.from_frame({"text": texts}, **options)
    return corpus, cn.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 6)))


def pole_words(scale, pole="positive"):
    return sorted(scale.poles().query("kept and pole == @pole")["word"])


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("smoothing", [0.001, 0.1, None])
def test_scores_agree_with_gensims_mean_vectors(toy, normalize, smoothing):
    options = {"normalize": normalize, "smoothing": smoothing}
    high, low = (gensim_mean(toy, pole, **options) for pole in POLES.values())
    documents = [gensim_mean(toy, words, **options) for words in toy.lists[:20]]
    up, down, along = (
        np.array([cosine(d, to) for d in documents]) for to in (high, low, high - low)
    )
    ratio = cn.scale_documents(toy.corpus, toy.vectors, **POLES, **options).tidy()[:20]
    single = cn.scale_documents(toy.corpus, toy.vectors, **POLES, method="axis", **options)
    np.testing.assert_allclose(ratio["estimate"], (1 + up) / (1 + down), rtol=1e-5)
    np.testing.assert_allclose(
        ratio[["cosine_positive", "cosine_negative"]].T, [up, down], atol=1e-5
    )
    np.testing.assert_allclose(single.scores[:20], along, atol=1e-5)
    assert ratio["n_scored"].tolist() == [len(d) - d.count("unknown") for d in toy.lists[:20]]


def test_documents_on_an_axis_of_pairs(toy):
    axis = cn.axis(toy.vectors, pairs=[("w0", "w10"), ("w1", "w11")])
    expected = [cosine(gensim_mean(toy, words), axis.direction) for words in toy.lists[:9]]
    scale = cn.scale_documents(toy.corpus, toy.vectors, axis=axis)
    np.testing.assert_allclose(scale.scores[:9], expected, atol=1e-5)
    with pytest.raises(cn.ConnoteError, match="other vectors"):
        cn.scale_documents(toy.corpus, toy.vectors.remove_components(), axis=axis)


def test_an_axis_serves_a_subset_that_lacks_its_words(toy):
    axis = cn.axis(toy.vectors, pairs=[("w0", "w10")])
    corpus = cn.Corpus.from_tokens([["w20", "w21"], ["w22"]])
    whole = cn.scale_documents(corpus, toy.vectors, axis=axis)
    part = cn.scale_documents(corpus, toy.vectors.subset("w2?"), axis=axis)
    pd.testing.assert_frame_equal(part.tidy(), whole.tidy())


def test_scores_go_straight_into_a_regression(toy):
    poles = {"positive": toy.vectors.matching("w?"), "negative": "w1?"}
    table = cn.scale_documents(toy.corpus, toy.vectors, **poles).tidy()
    fit = smf.ols("estimate ~ party", table).fit()
    assert fit.tvalues["party[T.R]"] > 3


def test_scores_do_not_depend_on_batches_threads_or_company(toy, monkeypatch):
    whole = cn.scale_documents(toy.corpus, toy.vectors, **POLES, threads=1).scores
    monkeypatch.setattr(sums, "_TOKENS_A_JOB", 60)
    assert (cn.scale_documents(toy.corpus, toy.vectors, **POLES, threads=2).scores == whole).all()
    new = cn.Corpus.from_tokens(toy.lists[5:8])
    alone = cn.scale_documents(new, toy.vectors, **POLES, frequencies=toy.corpus)
    np.testing.assert_allclose(alone.scores, whole[5:8], rtol=1e-12)


def test_a_saved_corpus_is_scaled_without_loading_it(toy, tmp_path):
    ids = np.tile(toy.corpus.ids[:5_000], 1_000)
    meta = pd.DataFrame({"doc_id": range(1_000)})
    cn.Corpus(ids, np.arange(1_001) * 5_000, toy.corpus.words, meta).save(tmp_path / "corpus")
    corpus = cn.read_corpus(tmp_path / "corpus")
    cn.scale_documents(corpus, toy.vectors, **POLES)  # compiles
    tracemalloc.start()
    scores = cn.scale_documents(corpus, toy.vectors, **POLES).scores
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < ids.nbytes / 10
    assert np.ptp(scores) == 0


def test_a_document_with_no_known_word_scores_missing(toy):
    lists = [toy.lists[0], ["unknown", None], [], [None, "w1"]]
    corpus = cn.Corpus.from_tokens(lists, {"doc_id": list("abcd")})
    with pytest.warns(cn.ConnoteWarning, match="2 of 4 documents .* 'b', 'c'"):
        scale = cn.scale_documents(corpus, toy.vectors, **POLES)
    assert scale.tidy()["estimate"].isna().tolist() == [False, True, True, False]
    assert scale.drivers("d")["word"].tolist() == ["w1"]
    with pytest.raises(cn.ConnoteError, match="has no score"):
        scale.drivers("b")


def test_vectors_that_do_not_fit_the_corpus(toy):
    with pytest.warns(cn.ConnoteWarning, match="Only 50% .* 'X1'"):
        cn.scale_documents(cn.Corpus.from_tokens([["X1", "W2"]]), toy.vectors, **POLES)
    with pytest.raises(cn.ConnoteError, match="No document can be scored"):
        cn.scale_documents(cn.Corpus.from_tokens([["X1"]]), toy.vectors, **POLES)


@pytest.mark.parametrize("method", ["ratio", "axis"])
def test_drivers_add_up_to_the_score(toy, method):
    scale = cn.scale_documents(toy.corpus, toy.vectors, **POLES, method=method)
    doc_id = toy.corpus.meta["doc_id"][3]
    table = scale.drivers(doc_id, n=None)
    assert table["estimate"].sum() == pytest.approx(scale.scores[3] - scale.neutral)
    assert dict(table[["word", "count"]].to_numpy()) == Counter(
        w for w in toy.lists[3] if w != "unknown"
    )
    assert (
        scale.drivers(doc_id, 2)["estimate"].abs().tolist()
        == sorted(table["estimate"].abs())[:-3:-1]
    )
    with pytest.raises(cn.ConnoteError, match="No document has doc_id"):
        scale.drivers("absent")


def test_comparison_with_unit_vectors(toy):
    raw, unit = (
        cn.scale_documents(toy.corpus, toy.vectors, **POLES, normalize=n) for n in (False, True)
    )
    [row] = raw.compare().itertuples()
    both = pd.DataFrame({"raw": raw.scores, "unit": unit.scores})
    assert row.pearson == pytest.approx(both.corr().iloc[0, 1])
    assert row.spearman == pytest.approx(both.corr("spearman").iloc[0, 1])
    assert row.same_side == np.mean((raw.scores > 1) == (unit.scores > 1))


def test_wildcards_phrases_and_case():
    words = ["hope", "hopeful", "hopes", "shop", "in_fact", "know", "knew", "don't"]
    corpus, vectors = english(["hope know"], words)
    with pytest.warns(cn.ConnoteWarning, match=r"1 of the 4 negative words.*'zz\*'"):
        scale = cn.scale_documents(
            corpus, vectors, positive=["Hope*"], negative=["kn?w", "in fact", "Don’t", "zz*"]
        )
    assert pole_words(scale) == ["hope", "hopeful", "hopes"]
    assert pole_words(scale, "negative") == ["don't", "in_fact", "knew", "know"]


def test_lists_are_stemmed_as_the_corpus_was():
    corpus, vectors = english(["Emotions, happiness"], ["emot", "happi", "reason"], stem="english")
    poles = {"positive": ["emotion*", "happy"], "negative": ["reasoning"]}
    assert pole_words(cn.scale_documents(corpus, vectors, **poles)) == ["emot", "happi"]
    unstemmed = cn.Corpus.from_frame({"text": ["emotions"]})
    with pytest.raises(cn.ConnoteError, match="differ in 'stem'"):
        cn.scale_documents(corpus, vectors, **poles, frequencies=unstemmed)


def test_trimming_drops_the_words_furthest_from_their_pole():
    words = ["hope", "hopeful", "hopes", "hopewell", "know"]
    vectors = cn.Vectors(words, [[1, 0.1], [1, 0], [1, -0.1], [-0.2, 1], [0, -1]])
    corpus = cn.Corpus.from_tokens([words, words[2:]])
    trimmed = cn.scale_documents(corpus, vectors, positive="hope*", negative="know", trim=0.25)
    listed = cn.scale_documents(corpus, vectors, positive=words[:3], negative="know")
    assert trimmed.poles().query("not kept")["word"].tolist() == ["hopewell"]
    np.testing.assert_allclose(trimmed.scores, listed.scores)


@pytest.mark.filterwarnings("ignore:Both poles hold 'know'")
def test_a_category_as_a_pole(tmp_path):
    (path := tmp_path / "own.dic").write_text(DICTIONARY)
    corpus, vectors = english(["fear"], ["hopes", "fear", "know", "because", "in_fact"])
    scale = cn.scale_documents(corpus, vectors, positive=f"{path}:Affect", negative=f"{path}:cog")
    assert pole_words(scale) == ["fear", "hopes", "know"]
    with pytest.raises(cn.ConnoteError, match="It has 'affect', 'cog'"):
        cn.scale_documents(corpus, vectors, positive=path, negative=["know"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"positive": ["taxx"]}, "None of the positive .* Did you mean 'tax'"),
        ({"positive": ["*"]}, "None of the positive"),
        ({"positive": POLES["negative"]}, "same words"),
        ({"negative": None}, "both positive"),
        ({"method": "sum"}, "must be one of"),
        ({"smoothing": 0}, "above 0"),
        ({"trim": 25}, "between 0 and 1"),
    ],
)
def test_bad_options(toy, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.scale_documents(toy.corpus, toy.vectors, **POLES | options)


def test_only_chosen_parts_of_speech_count():
    nlp = pytest.importorskip("spacy").blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"IS_ALPHA": True}]], {"POS": "X"})
    ruler.add([[{"LOWER": {"IN": ["fear", "proof"]}}]], {"POS": "NOUN"})
    ruler.add([[{"LOWER": "the"}, {"LOWER": "will"}]], {"POS": "NOUN"}, index=1)
    words, poles = ["fear", "proof", "will", "the", "we"], {"positive": "fear", "negative": "proof"}
    texts = ["We will fear.", "The will, the proof."]
    tagged = cn.scale_documents(
        *english(texts, words, tokenizer=nlp, parts_of_speech="NOUN"), **poles
    )
    expected = cn.scale_documents(*english(["fear", "will proof"], words), **poles)
    np.testing.assert_allclose(tagged.scores, expected.scores)


def test_parts_of_speech_with_a_trained_pipeline():
    pytest.importorskip("en_core_web_sm")
    options = {"tokenizer": "spacy:en_core_web_sm", "parts_of_speech": ["NOUN", "VERB", "ADJ"]}
    texts = ["We will deeply fear the terrible will of the people."]
    corpus, vectors = english(
        texts, ["fear", "terribl", "will", "peopl"], stem="english", **options
    )
    scale = cn.scale_documents(corpus, vectors, positive="terrible", negative="people")
    counts = scale.drivers(corpus.meta["doc_id"][0]).set_index("word")["count"]
    assert counts.to_dict() == dict.fromkeys(vectors.words, 1)
    assert scale.coverage == 1


@pytest.mark.filterwarnings("ignore:.* have no word with a vector")
def test_glove_recovers_emobanks_valence(glove, data):
    good = "good great happy love wonderful excellent joy beautiful hope success"
    bad = "bad terrible sad hate awful horrible pain ugly fear failure"
    corpus = cn.read_corpus(data / "eval" / "emobank.csv")
    table = cn.scale_documents(corpus, glove, positive=good.split(), negative=bad.split()).tidy()
    assert table["estimate"].corr(table["V"], method="spearman") >= 0.45
