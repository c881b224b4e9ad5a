"""The plain-word answers, and the one rank of a term with several coefficients."""

from dataclasses import replace

import numpy as np
import pytest

from connote.model.answers import Answer
from connote.model.printing import percentile_text
from connote.model.reference import joint_percentile

UNUSUAL = Answer(4.0, 0.001, 1.0, 0.001, 99.0, 200, 0.05)


@pytest.mark.parametrize(
    ("changes", "verdict", "said"),
    [
        ({}, "an unusual difference", "About 75% of that is shared"),
        ({"percentile": 94.97}, "an ordinary difference", "not unusual: larger than that of 94%"),
        ({"own_p_value": 0.2}, "a difference, but none clearly the word's own", "from zero"),
        ({"own": -0.1}, "an unusual difference", "Nearly all of that"),
        ({"own": 4.2}, "an unusual difference", "Little or none of that"),
        ({"percentile": np.nan}, "a difference", "as is true of most words"),
        ({"p_value": 0.2, "percentile": 50}, "no clear difference", "No difference is detected"),
        ({"p_value": 0.2}, "no clear difference in all, but an unusual own one", "is unusual"),
        ({"p_value": np.nan}, "cannot be tested", "cannot be tested"),
    ],
)
def test_verdicts_and_their_grounds(changes, verdict, said):
    answer = replace(UNUSUAL, **changes)
    assert answer.verdict == verdict
    assert said in " ".join(answer.sentences())


def test_a_percentile_is_not_rounded_up_to_a_mark():
    assert [percentile_text(value) for value in (94.6, 95, 98.99, 99.5, 100)] == [
        *("94", "95", "99", "99", "100")
    ]
    assert percentile_text(94.97, 1) == "94.9"


def test_a_vague_group_does_not_set_a_terms_shared_part():
    vague = Answer(-3.0, 0.8, -0.5, 0.04, 10.0, 200, 0.05)
    term = Answer.together([UNUSUAL, vague], 0.001, 96.0, 200)
    assert (term.shared, term.own_p_value, term.is_unusual) == (0.75, 0.002, True)


def test_a_random_word_passes_one_time_in_twenty_however_many_coefficients():
    random = np.random.default_rng(0)
    sizes = random.normal(size=(101, 6)) * [1, 1, 1, 5, 5, 50]
    ranks = [joint_percentile(sizes[w], np.delete(sizes, w, axis=0))[0] for w in range(101)]
    assert sorted(ranks) == pytest.approx(range(101))
    assert joint_percentile(np.array([3, 3, 3, 0, 0, np.nan]), sizes)[0] > 95
