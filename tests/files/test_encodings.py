import gzip
import re

import pandas as pd
import pytest

import connote as cn
from tests.files.cells import cells

TEXTS = {
    "cp1250": "Rząd musi obniżyć podatki, a społeczeństwo żąda bezpiecznych dróg i mostów.",
    "iso8859-2": "Vláda musí snížit daně, protože školy potřebují více učitelů a peněz.",
    "cp1251": "Правительство должно снизить налоги для семей и построить новые школы.",
    "koi8-r": "Правительство должно снизить налоги для семей и построить новые школы.",
    "cp1252": "Le gouvernement a décidé de réduire les impôts, déjà très élevés à Paris.",
    "cp1253": "Η κυβέρνηση πρέπει να μειώσει τους φόρους για τις οικογένειες.",
    "cp1254": "Hükümet aileler için vergileri düşürmeli ve öğretmenlere değer vermelidir.",
    "cp1255": "הממשלה צריכה להוריד את המסים למשפחות ולבנות בתי ספר חדשים בכל הארץ.",
    "cp1256": "يجب على الحكومة خفض الضرائب على الأسر وبناء مدارس جديدة في كل مدينة.",
    "cp932": "政府は家族のために税金を下げ、新しい学校を建てなければならない。",
    "cp949": "정부는 가족을 위해 세금을 낮추고 새로운 학교를 지어야 합니다.",
    "utf-16-le": "The government must cut taxes for families.",
}


@pytest.mark.filterwarnings("ignore:Text that is not Unicode")
@pytest.mark.parametrize("encoding", TEXTS)
def test_text_comes_out_right(read, encoding):
    content = f"n\ttext\n1\t{TEXTS[encoding]}\n2\t{TEXTS[encoding]}\n".encode(encoding)
    assert read(content)["text"] == [TEXTS[encoding]] * 2


def test_too_little_to_tell_is_an_error(read):
    with pytest.raises(cn.ConnoteError, match=r'Line 3 of .*t\.csv .*"cp1250"'):
        read("x\nRadom\nŁódź\n".encode("cp1250"))


@pytest.mark.parametrize(("n_before", "line_end"), [(0, b"\n"), (1, b"\r"), (40_000, b"\r\n")])
def test_a_stray_byte_is_placed_and_the_advice_works(read, n_before, line_end):
    good = "Präsident \ufffd".encode()
    content = line_end.join([b"x", *[good] * n_before, b"Die\xa0Leute", good])
    with pytest.raises(cn.ConnoteError, match=rf"t\.csv .* line {n_before + 2:,}\.") as error:
        read(content)
    advice = re.search('encoding="(.+?)"', str(error.value))[1]
    assert read(content, encoding=advice)["x"][-2:] == ["Die\ufffdLeute", good.decode()]


@pytest.mark.parametrize("encoding", ["klingon", "base64", "utf-8:shrug", 8])
def test_bad_encodings(read, encoding):
    with pytest.raises(cn.ConnoteError, match="must be a name like"):
        read("x\n1\n", encoding=encoding)


def test_a_wrong_encoding_or_option(read):
    with pytest.raises(cn.ConnoteError, match="not utf-16 text"):
        read("x\n1\n", encoding="utf-16")
    with pytest.raises(cn.ConnoteError, match=r"no option 'enc'.*'encoding'"):
        read("x\n1\n", enc="utf-8")


@pytest.mark.filterwarnings("ignore:Text that is not Unicode")
@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_old_stata_files_do_not_state_their_encoding(tmp_path, version, encoding):
    text, label = (x.encode(encoding).decode("latin-1") for x in (TEXTS["cp1251"], "Левые"))
    options = {"version": version, "write_index": False, "value_labels": {"party": {1: label}}}
    pd.DataFrame({"text": [text], "party": [1]}).to_stata(tmp_path / "t.dta", **options)
    for named in (None, encoding):
        table = cn.read_table(tmp_path / "t.dta", encoding=named)
        assert cells(table) == {"text": [TEXTS["cp1251"]], "party": ["Левые"]}


@pytest.mark.parametrize("name", ["t.csv.gz", "t.txt.gz", "t.jsonl.gz", "folder"])
def test_one_huge_line_is_refused_before_its_end(tmp_path, monkeypatch, name):
    monkeypatch.setattr("connote.files.streams.MAX_LINE", 1 << 16)
    monkeypatch.setattr("connote.files.streams._BLOCKS_SEARCHED", 4)
    file = tmp_path / ("folder/t.txt.gz" if name == "folder" else name)
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(gzip.compress(b"a" * (1 << 20)) * 50 + b"damage that is never reached")
    for reader in (cn.read_corpus, cn.read_words, cn.read_dictionary):
        with pytest.raises(cn.ConnoteError, match="a line of over 65,536 characters"):
            reader(tmp_path / name if reader is cn.read_corpus else file)
