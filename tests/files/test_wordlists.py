import pandas as pd
import pytest

import connote as cn

WORDS = ["null", "café", "new york", "true", "word"]
PAIRS = [("rich", "poor"), ("élite", "common"), ("true", "false")]
LINES = "\n".join(WORDS) + "\n"
ROWS = "rich,poor\nélite,common\ntrue,false\n"


def saved(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.txt", LINES),
        ("w.txt", LINES.replace("\n", " \r\n\r\n").encode("utf-8-sig")),
        ("w.txt", LINES.encode("utf-16")),
        ("w.txt", LINES.encode("cp1252")),
        ("w.txt", "# my list\n" + LINES.replace("é", "e\u0301")),
        ("w.txt", "Words that we use here:\n\n" + LINES),
        ("w.txt", ", ".join(WORDS)),
        ("w.csv", LINES),
        ("w.csv", "Word\n" + LINES),
        ("w.csv", "My list\n\nword\n" + LINES),
        ("w.csv", "```csv\nword\n" + LINES + "```\n"),
        ("w.csv", "topic;Term\n" + "".join(f"a;{word}\n" for word in WORDS)),
        ("w.csv", '"","x"\n' + "".join(f'"{n}","{word}"\n' for n, word in enumerate(WORDS))),
        ("w.csv", LINES.replace("\n", ";0,5\n")),
        ("w.tsv", LINES.replace("\n", "\t0.5\n")),
    ],
)
def test_words(tmp_path, name, content):
    assert cn.read_words(saved(tmp_path, name, content)) == WORDS


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        *(ROWS.replace(",", mark) for mark in (";", "\t", " ", ", ", " - ")),
        *(ROWS.replace("\n", "\r\n").encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")),
        ROWS.replace("\n", ",\n,,\n"),
        "Word 1,Word 2\n" + ROWS,
        "word,antonym\n" + ROWS,
        "positive_word,negative_word\n" + ROWS,
        "Class pairs\n\n" + ROWS,
        "word2,note,word1\n" + "".join(f"{b},checked,{a}\n" for a, b in PAIRS),
        '"","V1","V2"\n' + "".join(f'"{n}","{a}","{b}"\n' for n, (a, b) in enumerate(PAIRS)),
    ],
)
def test_pairs(tmp_path, content):
    assert cn.read_pairs(saved(tmp_path, "p.csv", content)) == PAIRS


@pytest.mark.filterwarnings("ignore::connote.ConnoteWarning")
@pytest.mark.parametrize(
    "pair", ["long_term,short_term", "north pole,south pole", "antonym,synonym", "va,vient"]
)
def test_a_first_pair_that_looks_a_little_like_a_header(tmp_path, pair):
    expected = [tuple(pair.split(",")), *PAIRS]
    assert cn.read_pairs(saved(tmp_path, "p.csv", f"{pair}\n{ROWS}")) == expected


def test_lists_in_excel_and_parquet(tmp_path):
    pd.DataFrame(PAIRS).to_excel(tmp_path / "p.xlsx", header=False, index=False)
    assert cn.read_pairs(tmp_path / "p.xlsx") == PAIRS
    cn.write_table({"word": WORDS, "estimate": range(5)}, tmp_path / "w.parquet")
    assert cn.read_words(tmp_path / "w.parquet") == WORDS


def test_a_stop_list_may_hold_punctuation_and_numbers(tmp_path):
    words = ["the", '"', "a", "10", "word"]
    assert cn.read_words(saved(tmp_path, "w.txt", "\n".join(words))) == words


def test_a_first_row_that_could_be_either_is_pointed_out(tmp_path):
    with pytest.warns(cn.ConnoteWarning, match="read as a pair"):
        assert len(cn.read_pairs(saved(tmp_path, "p.csv", "positive,negative\n" + ROWS))) == 4
    with pytest.warns(cn.ConnoteWarning, match="as a header"):
        assert cn.read_words(saved(tmp_path, "w.csv", "target\nmissile\n")) == ["missile"]
    with pytest.warns(cn.ConnoteWarning, match="'Total', as a word"):
        assert len(cn.read_words(saved(tmp_path, "w.csv", "word,n\ntax,1\nTotal,1\n"))) == 2


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (cn.read_words, "\n\n", "is empty"),
        (cn.read_words, "word\n", "no words"),
        (cn.read_words, ROWS, "several columns"),
        (cn.read_pairs, "word1,word2\n", "no pairs"),
        (cn.read_pairs, ROWS + "alone\n", "Line 4 .* holds 'alone'"),
    ],
)
def test_bad_lists(tmp_path, reader, content, message):
    with pytest.raises(cn.ConnoteError, match=message):
        reader(saved(tmp_path, "list.csv", content))


def test_kozlowskis_pairs_are_all_read(data):
    files = list((data / "eval" / "kozlowski").glob("*pairs*"))
    assert files
    for file in files:
        assert len(cn.read_pairs(file)) == len(pd.read_csv(file, header=None))
