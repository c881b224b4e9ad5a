import datetime

import numpy as np
import pandas as pd
import pytest

import connote as cn
from connote.text.patterns import find
from tests.text.reference import corpus_of, stretches


def is_mapped(array):
    return array is not None and (isinstance(array, np.memmap) or is_mapped(array.base))


def test_a_saved_corpus_opens_mapped_and_whole(speeches, tmp_path, mapping):
    corpus = cn.Corpus.from_frame(speeches[:9], cluster="party", stem="english", stopwords=["of"])
    corpus = cn.detect_phrases(corpus).take([7, 2])
    corpus.save(tmp_path / "c.connote")
    opened = cn.read_corpus(tmp_path / "c.connote")
    assert is_mapped(opened.ids)
    assert is_mapped(opened._texts.data)
    assert stretches(opened, True) == stretches(corpus, True)
    assert (opened.cluster, opened._tokenizer) == ("party", corpus._tokenizer)
    pd.testing.assert_frame_equal(opened.meta, corpus.meta)
    assert set(opened.phrases["phrase"]) == {word for word in opened.words if "_" in word}
    spans = find(opened, "United States")
    assert opened.passages(spans.start, spans.stop).equals(corpus.passages(spans.start, spans.stop))


def test_a_saved_subset_holds_no_text_of_the_documents_left_out(tmp_path):
    corpus_of("Public words", "Confidential remark", "More").take([0, 0, 0]).save(tmp_path / "c")
    assert b"onfidential" not in (tmp_path / "c").read_bytes()


def test_columns_of_every_kind_are_saved(tmp_path):
    columns = {
        "factor": pd.Categorical(["b", "a"], ["b", "a"]),
        "day": pd.to_datetime(["2020-01-01", None]),
        "date": [datetime.date(2020, 1, 1), None],
        "mixed": [1, "x"],
        "lists": [["a"], ["b", "c"]],
    }
    corpus_of("a", "b").with_meta(**columns).save(tmp_path / "c")
    meta = cn.read_corpus(tmp_path / "c").meta
    assert list(meta["factor"].cat.categories) == ["b", "a"]
    assert (meta["day"].dtype.kind, list(meta["mixed"])) == ("M", ["1", "x"])


def test_own_tokenizer_is_not_needed_again(tmp_path):
    corpus_of("Say #MeToo now", tokenizer=lambda text: text.split()).save(tmp_path / "c")
    opened = cn.read_corpus(tmp_path / "c")
    spans = find(opened, "#metoo")
    assert opened.passages(spans.start, spans.stop).loc[0].tolist() == ["Say", "#MeToo", "now"]


def test_saving_over_the_file_that_is_open(tmp_path):
    corpus_of("a b", "c").save(tmp_path / "c")
    opened = cn.read_corpus(tmp_path / "c")
    opened.take([1]).save(tmp_path / "c")
    assert stretches(opened) == [["a", "b"], ["c"]]
    assert stretches(cn.read_corpus(tmp_path / "c")) == [["c"]]


def test_saved_parts_open_as_one(tmp_path):
    corpus_of("a b").save(tmp_path / "1.connote")
    corpus_of("b c").save(tmp_path / "2.connote")
    assert stretches(cn.read_corpus(tmp_path / "*.connote")) == [["a", "b"], ["b", "c"]]


def test_options_for_words_cannot_change(tmp_path):
    corpus_of("a b").save(tmp_path / "c")
    with pytest.raises(cn.ConnoteError, match="'stem' cannot be changed"):
        cn.read_corpus(tmp_path / "c", stem="english")


def test_damage_is_refused(tmp_path):
    corpus = corpus_of("a b c d e f g")
    corpus.save(tmp_path / "c")
    content = (tmp_path / "c").read_bytes()
    ids = corpus.ids.tobytes()
    (tmp_path / "cut").write_bytes(content[:-200])
    (tmp_path / "changed").write_bytes(content.replace(ids, corpus.ids[::-1].tobytes()))
    corpus._replace(words=["a"], counts=[7]).save(tmp_path / "unfit")
    for name in ("cut", "changed", "unfit"):
        with pytest.raises(cn.ConnoteError, match="damaged"):
            cn.read_corpus(tmp_path / name)
