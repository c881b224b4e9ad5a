import numpy as np
import pandas as pd
import pytest

import connote as cn

SETS = "eval/similarity"


@pytest.fixture(scope="module")
def cased():
    """More words than one block holds, some of them in two spellings."""
    words = [f"w{number}" for number in range(4_500)] + [f"W{number}" for number in range(150)]
    random = np.random.default_rng(0)
    return cn.Vectors(words, random.normal(size=(len(words), 5)))


@pytest.fixture(scope="module")
def questions(cased):
    """The answer is by turns the best word, a runner-up, or unknown."""
    random, rows = np.random.default_rng(1), []
    for number in range(600):
        a, b, c = (f"w{at}" for at in random.choice(400, 3, replace=False))
        near = cased.analogy(a, b, c, 2)["word"]
        rows.append((a, b.upper(), c, [near[0], near[0], near[1], "unknown"][number % 4]))
    return rows


@pytest.mark.parametrize("n_words", [300_000, 2_000])
def test_analogies_equal_gensims(cased, questions, tmp_path, n_words):
    lines = [" ".join(row) for row in questions]
    (file := tmp_path / "q.txt").write_text("\n".join([": one", *lines[:99], ": 2", *lines[99:]]))
    _, sections = cased.to_gensim().evaluate_word_analogies(file, restrict_vocab=n_words)
    table = cn.score_analogies(cased, file, n_words=n_words)
    assert list(table["section"]) == ["one", "2", "(all)"]
    assert list(table["n"]) == [len(s["correct"]) + len(s["incorrect"]) for s in sections]
    assert list((table["estimate"] * table["n"]).round()) == [len(s["correct"]) for s in sections]
    assert list(table["coverage"] * [99, 501, 600]) == pytest.approx(list(table["n"]))


def test_analogies_from_lists_frames_and_tables(cased, questions, tmp_path):
    frame = pd.DataFrame(questions, columns=["word1", "word2", "word3", "word4"])
    frame.to_csv(tmp_path / "q.csv", sep=";")
    expected = cn.score_analogies(cased, questions)
    for source in (frame, pd.DataFrame(questions), tmp_path / "q.csv"):
        pd.testing.assert_frame_equal(cn.score_analogies(cased, source, threads=1), expected)
    with_sections = cn.score_analogies(cased, frame.assign(category="all of it"))
    assert list(with_sections["section"]) == ["all of it", "(all)"]


def test_real_analogies_equal_gensims(data, glove):
    small, file = glove.subset(n=3_000), data / SETS / "questions-words.txt"
    expected, _ = small.to_gensim().evaluate_word_analogies(file)
    assert cn.score_analogies(small, file)["estimate"].iloc[-1] == pytest.approx(expected)


@pytest.mark.parametrize("name", ["EN-WS-353-ALL.txt", "EN-SIMLEX-999.txt"])
def test_similarity_equals_gensims(data, glove, name):
    keyed, file = glove.to_gensim(), data / SETS / name
    pearson, spearman, unknown = keyed.evaluate_word_pairs(file, restrict_vocab=20_000)
    table = cn.score_similarity(glove, file, n_words=20_000)
    assert list(table["estimate"]) == pytest.approx([spearman[0], pearson[0]], abs=1e-4)
    assert list(table["coverage"]) == pytest.approx([1 - unknown / 100] * 2)
    ends = list(table.loc[1, ["conf_low", "conf_high"]])
    assert ends == pytest.approx(pearson.confidence_interval(), abs=1e-4)


PAIRS = [(f"w{at}", f"W{at + 200}", at * 7 % 10 + 0.5) for at in range(12)]
LAYOUTS = {
    "tabs": "# A comment\n" + "".join(f"{a}\t{b}\t{r}\r\n" for a, b, r in PAIRS),
    "spaces": "".join(f"{a} {b} {r}\n" for a, b, r in PAIRS),
    "WordSim": "Word 1,Word 2,Human (mean)\n" + "".join(f"{a},{b},{r}\n" for a, b, r in PAIRS),
    "SimLex": "word1\tword2\tPOS\tconc\tSimLex999\n"
    + "".join(f"{a}\t{b}\tN\t3\t{r}\n" for a, b, r in PAIRS),
    "decimal commas": "".join(f"{a};{b};{r}\n".replace(".", ",") for a, b, r in PAIRS),
    "reversed": "score,word2,word1\n" + "".join(f"{r},{b},{a}\n" for a, b, r in PAIRS),
    "from R": '"","x","y","sim"\n' + "".join(f'"1","{a}","{b}",{r}\n' for a, b, r in PAIRS),
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_of_rated_pairs(cased, tmp_path, text):
    (tmp_path / "pairs.txt").write_text(text, newline="")
    table = cn.score_similarity(cased, tmp_path / "pairs.txt")
    cosines = [cased.similarity(a, b.lower())["estimate"][0] for a, b, _ in PAIRS]
    assert table["estimate"][1] == pytest.approx(np.corrcoef(cosines, [p[2] for p in PAIRS])[0, 1])
    assert list(table["n"]) == [12, 12]


@pytest.mark.parametrize(
    ("score", "rows", "message"),
    [
        (cn.score_similarity, [*PAIRS, ("w1", "w2", "high")], "Line 13"),
        (cn.score_similarity, [(*pair, 1) for pair in PAIRS], "add a header"),
        (
            cn.score_similarity,
            [("word1", "word2", "x", "y"), ("w1", "w2", 1, 2)],
            "several columns",
        ),
        (cn.score_similarity, [("w1", "w2")], "two words and a rating"),
        (cn.score_similarity, [("eins", "zwei", 1)], "0 of the 1 pairs"),
        (cn.score_similarity, [], "nothing"),
        (cn.score_similarity, None, "was needed"),
        (cn.score_analogies, ["w1 w2 w3 w4", "w1 w2 w3"], "Line 2"),
        (cn.score_analogies, ["eins zwei drei vier"], "none of the 1 analogies"),
        (cn.score_analogies, [], "no analogies"),
    ],
)
def test_bad_sets_name_their_cause(cased, score, rows, message):
    with pytest.raises(cn.ConnoteError, match=message):
        score(cased, rows)


def test_a_spoiled_first_pair_does_not_vanish_as_a_header(cased):
    with pytest.warns(cn.ConnoteWarning, match="'about 6' .* as a header"):
        cn.score_similarity(cased, [("w1", "w2", "about 6"), *PAIRS])
