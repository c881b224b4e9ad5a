import re
import sys

import fugashi
import numpy as np
import pytest

import connote as cn
from connote.text import mecab
from connote.text.patterns import find
from tests.text.reference import corpus_of, stretches, words_of

JAPANESE = "政府は日本経済の成長を目指します。国民の生活を守ります。"
CHINESE = "我们支持联合国的改革。世界需要和平。"


@pytest.mark.parametrize("text", [JAPANESE, CHINESE, "ประเทศไทยสนับสนุนการปฏิรูปสหประชาชาติ"])
def test_text_without_spaces_needs_a_segmenter(text):
    with pytest.raises(cn.ConnoteError, match=r'no spaces.*tokenizer="japanese"'):
        corpus_of(text)


def test_segmented_text_and_a_quoted_name_pass():
    assert len(words_of("ありがとう 政府 は 日本 経済 の 成長 を 目指し ます")) == 10
    assert "中华人民共和国" in words_of("the state " * 100 + "(中华人民共和国)")


@pytest.mark.parametrize(
    ("language", "text", "word", "phrase"),
    [("japanese", JAPANESE, "経済", "日本経済"), ("chinese", CHINESE, "改革", "需要和平")],
)
def test_segmenters(language, text, word, phrase):
    corpus = corpus_of(text, tokenizer=language)
    sentences = stretches(corpus, True)
    assert ["".join(words) for words in sentences] == text.split("。")[:-1]
    assert word in sentences[0]
    spans = find(corpus, phrase)
    assert corpus.passages(spans.start, spans.stop, 99).loc[0].tolist() == [*text.partition(phrase)]


def test_a_very_long_japanese_sentence_loses_nothing():
    text = "政府は経済の成長を目指し" * 5_000
    assert "".join(words_of(text, tokenizer="japanese")) == text


def test_there_is_room_for_a_space_after_every_byte():
    assert mecab.spaced_japanese("a1" * 50).split() == [b"a", b"1"] * 50
    assert mecab.spaced_japanese("\n。").split() == []


@pytest.mark.parametrize("through_fugashi", [False, True])
def test_japanese_words_are_mecabs_and_lead_back_to_the_text(through_fugashi, monkeypatch):
    if through_fugashi:  # as on Windows
        monkeypatch.setattr(mecab, "_mecab", lambda folder: None)
    texts = [
        JAPANESE * 1_000,
        "。。\u3000Ð 経済\x02と\0ＧＤＰ、3.5%\r\n成長",
        "、",
        JAPANESE * 2_000,
    ]
    corpus = corpus_of(*texts, tokenizer="japanese", keep_case=True, threads=2)
    tagger = fugashi.Tagger()
    expected = [
        [word.surface for part in re.split("[。\0]", text) for word in tagger(part)]
        for text in texts
    ]
    expected = [[word for word in words if word.isalnum()] for words in expected]
    positions = np.arange(len(corpus.ids))
    matches = corpus.passages(positions, positions + 1, 0)["match"]
    assert matches.tolist() == [word for words in expected for word in words]
    assert np.diff(corpus.offsets).tolist() == list(map(len, expected))


@pytest.mark.parametrize(("language", "word"), [("japanese", "経済"), ("chinese", "改革")])
def test_markup_and_links_are_no_words_for_segmenters_either(language, word):
    text = f"<p>{word}&amp;https://t.co/tax {word}</p>"
    assert words_of(text, tokenizer=language) == [word, word]


def test_a_missing_segmenter_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rjieba", None)
    with pytest.raises(cn.ConnoteError, match=r"\[chinese\]"):
        corpus_of(CHINESE, tokenizer="chinese")


def test_parts_of_speech():
    nlp = pytest.importorskip("spacy").blank("en")
    with pytest.raises(cn.ConnoteError, match="does not tag"):
        corpus_of("We fear war", tokenizer=nlp, parts_of_speech="noun")
    nlp.add_pipe("attribute_ruler").add([[{"LOWER": "war"}]], {"POS": "NOUN"})
    corpus = corpus_of("We fear War, truly", tokenizer=nlp, parts_of_speech="noun")
    assert corpus.passages(0, 1).loc[0].tolist() == ["We fear", "War", ", truly"]


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("bundestag_2018_2019", "Flüchtlinge ~ party", {"cluster": "speaker_id"}),
        ("es_christmas_speeches", "España ~ year", {"cluster": "doc_id"}),
        ("ja_pm_speeches", "経済 ~ year", {"cluster": "speaker", "tokenizer": "japanese"}),
    ],
)
def test_from_raw_text_to_a_report(data, tmp_path, name, formula, options):
    corpus = cn.read_corpus(data / "corpora" / f"{name}.parquet", **options)
    sample = corpus.take(range(0, len(corpus), 1 + len(corpus) // 1_000))
    fit = cn.regress(formula, corpus, cn.fit_alc(sample, cn.train_word2vec(sample, dim=32)))
    assert fit.tidy()["p_value"].min() < 0.01
    cn.write_report(fit, tmp_path / "report.html")
    assert formula.split()[0] in (tmp_path / "report.html").read_text(encoding="utf-8")
