import pytest

import connote as cn

DICTIONARY = (
    "%\n1\taffect (Affect)\n2\tcog\n%\nhope*\t1\nfear\t1\nknow\t1\t2\nbecause\t2\nin fact\t2\n"
)
CATEGORIES = {"affect": ["hope*", "fear", "know"], "cog": ["know", "because", "in fact"]}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\t\t\n\n").encode(),
        lambda text: text.replace("\t", " ").encode(),
        lambda text: text.replace("\t", ",").replace("1", "01").encode(),
        lambda text: ("My dictionary\n" + text).encode(),
    ],
)
def test_dictionaries_as_people_save_them(tmp_path, change):
    (tmp_path / "own.dic").write_bytes(change(DICTIONARY))
    assert cn.read_dictionary(tmp_path / "own.dic") == CATEGORIES


def test_dictionary_lines_that_cannot_be_used(tmp_path):
    (path := tmp_path / "own.dic").write_text(DICTIONARY + "kind\t<of>2/1\n")
    with pytest.warns(cn.ConnoteWarning, match="Left out 'kind'"):
        assert cn.read_dictionary(path) == CATEGORIES
    for content, message in [(DICTIONARY + "joy\t7\n", "Line 10 "), ("joy\n", "not a .dic")]:
        path.write_text(content)
        with pytest.raises(cn.ConnoteError, match=message):
            cn.read_dictionary(path)
