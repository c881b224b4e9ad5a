import re
import time

import pytest

import connote as cn
from connote.model.target import describe, parse_target, split_formula


@pytest.mark.parametrize(
    ("left", "pattern"),
    [
        ("covid-19", "covid-19"),
        ("don't", "don't"),
        ("immigr*", "immigr*"),
        (".", "."),
        ('"border security"', "border security"),
        ("border security", "border security"),
        ("“border security”", "border security"),
        ('[tax, "tax cut", lev*]', ["tax", "tax cut", "lev*"]),
        ('c("tax", "taxes")', ["tax", "taxes"]),
        ("tax + taxes", ["tax", "taxes"]),
        ("/^tax(es)?$/", re.compile("^tax(es)?$")),
    ],
)
def test_targets_are_read_as_typed(left, pattern):
    assert split_formula(f"{left} ~ party + year") == (pattern, "party + year")
    assert parse_target(describe(pattern)) == pattern


@pytest.mark.parametrize(
    "code",
    [
        "open('{file}', 'w')",
        "I(open('{file}', 'w'))",
        "{{open('{file}', 'w')}}",
        "__import__('pathlib').Path('{file}').touch()",
        "score.to_csv('{file}')",
        "np.savetxt('{file}', score)",
        "C(party, levels=open('{file}', 'w'))",
        "I([open('{file}', 'w') for _ in score])",
        "I((lambda: open('{file}', 'w'))())",
        """center(score, '" + str(open("{file}", "w")) + "')""",
    ],
)
def test_a_formula_runs_no_other_code(toy, tmp_path, code):
    file = tmp_path / "written"
    with pytest.raises(cn.ConnoteError, match="formula"):
        cn.regress("tax ~ party + " + code.format(file=file.as_posix()), toy.corpus, toy.alc)
    assert not file.exists()


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("C(doc_id):C(position):speaker:C(score)", "expands to about"),
        ("*".join(f"I(year + {number})" for number in range(20)), "more than 1,000 terms"),
        ("(party + year + score + region) ** 40", "more than 1,000 terms"),
        ("poly(score, 1000000)", "may hold only"),
        ("I(score + 9 ** 9 ** 9)", "may hold only"),
        ("party + " * 300 + "year", "the limit is 2,000"),
    ],
)
def test_a_huge_formula_is_refused_at_once(toy, right, message):
    uses = toy.alc.embed(toy.corpus, "tax")
    uses.regress("party")
    start = time.process_time()
    with pytest.raises(cn.ConnoteError, match=message):
        uses.regress(right)
    assert time.process_time() - start < 2


def test_columns_with_spaces_or_another_case(toy):
    uses = toy.alc.embed(toy.corpus, "tax")
    uses = uses.assign(**{"left right": uses.meta["score"]})
    plain = uses.regress("party + score").tidy()["estimate"]
    assert uses.regress("Party + `left right`").tidy()["estimate"].tolist() == plain.tolist()
