"""A use's vector is a plain forward pass over the right text, pooled at the right pieces."""

import unicodedata

import numpy as np
import pytest

import connote as cn
from connote.encode.transformer import network
from tests.tiny_model import Plain, save_tiny_model


@pytest.fixture(scope="module")
def plain(tiny_model):
    return Plain(tiny_model)


@pytest.fixture(scope="module")
def encoder(tiny_model):
    return cn.read_transformer(tiny_model, layer=2)


def corpus_of(*texts, **options):
    return cn.Corpus.from_frame({"text": list(texts)}, **options)


def raw(encoder, corpus, target, window=None):
    return encoder.embed(corpus, target, window, transform=False).matrix


@pytest.mark.parametrize(
    ("text", "options", "target", "read"),
    [
        (
            'It rained. "We cut the Taxes," he said! Then the tax rose.',
            {},
            "tax*",
            ['"We cut the {Taxes}," he said!', "Then the {tax} rose."],
        ),
        ("<p>Cut &amp; <b>tax</b> them.</p>", {}, "tax", ["Cut & {tax} them."]),
        ("Who pays l'état's tax?", {}, "état", ["Who pays l'{état}'s tax?"]),
        ("Raise the income tax now.", {}, "income tax", ["Raise the {income tax} now."]),
        ("A tax on a tax.", {}, "tax", ["A {tax} on a tax.", "A tax on a {tax}."]),
        ("They are taxing us.", {"stem": "english"}, "taxes", ["They are {taxing} us."]),
        (
            "We want it. The tax is one of them. The end is near.",
            {"stopwords": ["the", "it", "of", "them", "is"]},
            "tax",
            ["The {tax} is one of them."],
        ),
        (
            "A rate of tax fell.",
            {"stopwords": ["of"], "gaps": True},
            "rate of tax",
            ["A {rate of tax} fell."],
        ),
        (
            "Für Bürger heißt die große Steuerreform: mehr.",
            {},
            "steuerreform",
            ["Für Bürger heißt die große {Steuerreform}: mehr."],
        ),
        (
            unicodedata.normalize("NFD", "  Für\r\n  Bürger   gilt es."),
            {},
            "bürger",
            ["Für {Bürger} gilt es."],
        ),
        (
            "国民と政策。「私たちは経済の成長を目指します」。政策。",
            {"tokenizer": "japanese"},
            "成長",
            ["「私たちは経済の{成長}を目指します」。"],
        ),
    ],
)
def test_it_equals_a_plain_forward_pass(encoder, plain, text, options, target, read):
    found = raw(encoder, corpus_of("Other words.", text, **options), target)
    np.testing.assert_allclose(found, [plain.vector(marked, 2) for marked in read], atol=1e-4)


def test_joined_phrases_are_read_as_written(encoder, plain):
    texts = [f"{a} Income Tax {b}." for a in "bcdefgh" for b in "ijklmno"]
    corpus = cn.detect_phrases(corpus_of(*texts), min_count=20, threshold=0.01)
    assert "income_tax" in corpus.words
    expected = plain.vector("b {Income Tax} i.", 2)
    np.testing.assert_allclose(raw(encoder, corpus, "income tax")[0], expected, atol=1e-4)


def test_tokens_without_text_are_spelled_out(encoder, plain):
    corpus = cn.Corpus.from_tokens([["cut", None, "the", "tax", "now"]])
    expected = plain.vector("cut the {tax} now", 2)
    np.testing.assert_allclose(raw(encoder, corpus, "tax")[0], expected, atol=1e-4)


@pytest.mark.parametrize("layer", [1, 2, 3])
def test_each_layer(tiny_model, plain, layer):
    found = raw(cn.read_transformer(tiny_model, layer=layer), corpus_of("No tax."), "tax")
    np.testing.assert_allclose(found[0], plain.vector("No {tax}.", layer), atol=1e-4)


def test_a_long_sentence_gives_its_window(encoder, plain):
    corpus = corpus_of("and " * 5_000 + "a b c, tax d e f " + "of " * 5_000, "a b c d e f tax")
    expected = [plain.vector("a b c, {tax} d e f", 2), plain.vector("a b c d e f {tax}", 2)]
    np.testing.assert_allclose(raw(encoder, corpus, "tax", 3), expected, atol=1e-4)


def test_a_passage_past_the_models_limit_is_cropped_around_its_target(tmp_path):
    folder = save_tiny_model(tmp_path, positions=11)
    corpus = corpus_of("and " * 15 + "tax " + "of " * 15, "and " * 15 + "tax", "x" * 50)
    with pytest.warns(cn.ConnoteWarning, match="Dropped 1 use with no word pieces, or too many"):
        found = raw(cn.read_transformer(folder, layer=2), corpus, ["tax", "xx*"])
    read = ["and and and {tax} of of of", "and " * 6 + "{tax}"]
    np.testing.assert_allclose(found, [Plain(folder).vector(text, 2) for text in read], atol=1e-4)


def test_a_models_own_symbols_in_a_document_are_text(encoder, plain):
    expected = plain.vector("No [ SEP ] {tax}", 2)
    np.testing.assert_allclose(
        raw(encoder, corpus_of("No [SEP] tax"), "tax")[0], expected, atol=1e-4
    )


def test_vectors_are_centred_on_the_mean_word(encoder, plain):
    corpus = corpus_of("Cut the tax.", "No.")
    read = ["{Cut} the tax.", "Cut {the} tax.", "Cut the {tax}.", "{No}."]
    words = np.array([plain.vector(marked, 2) for marked in read])
    found = encoder.embed(corpus, "tax").matrix[0]
    np.testing.assert_allclose(found, words[2] - words.mean(axis=0), atol=2e-3)
    documents = raw(encoder, corpus, ".")
    np.testing.assert_allclose(documents, [words[:3].mean(axis=0), words[3]], atol=1e-4)


@pytest.mark.parametrize(("added", "named"), [(("<t>", "</t>"), None), ((), ("[", "]"))])
def test_a_marked_target_pools_its_whole_sentence(tmp_path, added, named):
    folder = save_tiny_model(tmp_path, markers=added)
    opening, closing = named or added
    encoder, corpus = cn.read_transformer(folder, markers=named), corpus_of("A tax on a tax.")
    read = [f"A {opening} tax {closing} on a tax.", f"A tax on a {opening} tax {closing}."]
    expected = [Plain(folder).states(text, 3)[0].mean(axis=0) for text in read]
    uses = encoder.embed(corpus, "tax")
    np.testing.assert_allclose(uses.matrix, expected, atol=1e-4)
    np.testing.assert_allclose(uses.vectors["tax"], np.mean(expected, axis=0), atol=2e-3)
    with pytest.raises(cn.ConnoteError, match="cannot embed whole documents"):
        encoder.embed(corpus, ".")


def test_a_passage_is_read_once_and_only_as_far_as_the_layer(tiny_model):
    encoder, corpus = cn.read_transformer(tiny_model, layer=1), corpus_of("A tax on a tax.")
    layers, ran = network.running(encoder._model.network)._model.encoder.layer, []
    hooks = [
        layer.register_forward_hook(lambda _, given, __, n=n: ran.append((n, len(given[0]))))
        for n, layer in enumerate(layers)
    ]
    assert len(raw(encoder, corpus, ["tax", "a"])) == 4
    assert ran == [(0, 1)]
    for hook in hooks:
        hook.remove()


def test_bfloat16_is_close_to_full_precision(tmp_path, monkeypatch):
    monkeypatch.setattr("connote.encode.transformer.encoder.has_bfloat16", lambda: True)
    folder, corpus = save_tiny_model(tmp_path, width=256), corpus_of("They cut the tax again.")
    [fast], [full] = (
        raw(cn.read_transformer(folder, precision=precision), corpus, "tax")
        for precision in ("auto", "full")
    )
    assert 0.999 < fast @ full / np.linalg.norm(fast) / np.linalg.norm(full) < 1 - 1e-6


@pytest.mark.parametrize(
    ("marked", "options"),
    [
        ("The minister spoke of {decarbonisation}, at length.", {}),
        ("Wir brauchen für Bürger eine {Steuerreform}, und zwar jetzt.", {}),
        ("私たちは経済の{成長}を目指します。", {"tokenizer": "japanese"}),
    ],
)
def test_on_the_real_multilingual_model(marked, options):
    hub = pytest.importorskip("huggingface_hub", reason="the extra is not installed")
    name = "FacebookAI/xlm-roberta-base"
    if not isinstance(hub.try_to_load_from_cache(name, "model.safetensors"), str):
        pytest.skip(f"{name} has not been downloaded, and is too large to fetch for a test")
    encoder, target = cn.read_transformer(name, precision="full"), marked.split("{")[1]
    corpus = corpus_of(marked.replace("{", "").replace("}", ""), **options)
    found = raw(encoder, corpus, target.split("}")[0])
    np.testing.assert_allclose(found[0], Plain(name).vector(marked, encoder.layer), atol=1e-3)
