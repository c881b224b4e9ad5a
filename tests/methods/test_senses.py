import numpy as np
import pytest

import connote as cn


@pytest.fixture(scope="module")
def bank():
    """Uses of "bank" amid river words or money words; city papers favour money."""
    random = np.random.default_rng(0)
    topics = [["river", "water", "mud"], ["money", "loan", "cash"]]
    matrix = np.repeat(np.eye(2, 6), 3, axis=0) + random.normal(0, 0.1, (6, 6))
    vectors = cn.Vectors([*topics[0], *topics[1]], matrix)
    city = np.arange(200) % 2 == 1
    money = random.random(200) < np.where(city, 0.9, 0.4)
    lists = [["bank", *random.choice(topics[int(m)], 4).tolist()] for m in money]
    meta = {"city": city, "money": money, "paper": np.arange(200) % 20}
    corpus = cn.Corpus.from_tokens(lists, meta, cluster="paper")
    return cn.ALC(vectors, np.eye(6)).embed(corpus, "bank")


def test_senses_are_recovered_and_numbered_by_size(bank):
    senses = cn.find_senses(bank)
    assert (senses.uses.meta["sense"] == 1).tolist() == bank.meta["money"].tolist()
    assert set(senses.neighbors(3).query("sense == 2")["word"]) == {"river", "water", "mud"}
    assert senses.passages(2)["money"].tolist() == [True, True, False, False]


def test_shares_are_means_over_clusters(bank):
    shares = cn.find_senses(bank).shares("city").query("sense == 1")
    papers = bank.meta.groupby(["city", "paper"])["money"].mean().groupby("city")
    np.testing.assert_allclose(shares["estimate"], papers.mean())
    np.testing.assert_allclose(shares["std_error"], papers.sem())


def test_more_senses_than_uses(bank):
    with pytest.raises(cn.ConnoteError, match="Lower k"):
        cn.find_senses(bank.subset(np.arange(200) < 2), 3)
