import numpy as np
import pytest

import connote as cn
from tests.train.texts import topical

SMALL = {"dim": 8, "epochs": 1}


@pytest.fixture(scope="module")
def corpus():
    return topical()


def matrices(corpus, **options):
    return [vectors.matrix for vectors in cn.train_replicates(corpus, **SMALL, **options)]


@pytest.mark.parametrize("resample", [False, "speaker"])
@pytest.mark.parametrize("algorithm", ["skipgram", "cbow", "glove"])
def test_a_replicate_depends_only_on_the_seed_and_its_number(corpus, client, algorithm, resample):
    design = {"algorithm": algorithm, "resample": resample}
    local = matrices(corpus, reps=3, threads=1, **design)
    np.testing.assert_equal(matrices(corpus, reps=2, threads=4, **design), local[:2])
    np.testing.assert_equal(matrices(corpus, reps=3, client=client, **design), local)
    np.testing.assert_equal(cn.Replicates.plan(corpus, **SMALL, **design).train(2).matrix, local[2])
    assert not np.array_equal(local[0], local[1])
    assert not np.array_equal(local[1], matrices(corpus, reps=1, seed=1, **design)[0])


def test_a_workers_error_arrives_as_itself(corpus, client):
    with pytest.raises(cn.ConnoteError, match="diverged"):
        matrices(corpus, learning_rate=50, client=client)
    with pytest.raises(ZeroDivisionError):
        cn.train_replicates(corpus, statistic=lambda vectors: 1 / 0, client=client, **SMALL)


@pytest.mark.parametrize("resample", [True, "speaker"])
def test_resampling_draws_whole_units_with_replacement(resample):
    lists = [[f"a{i}", f"b{i}"] * 3 for i in range(41)]
    corpus = cn.Corpus.from_tokens(lists).with_meta(speaker=np.arange(41) // 2)
    drawn = cn.train_replicates(
        corpus,
        reps=40,
        resample=resample,
        weights=np.arange(41) < 40,
        statistic=lambda v: (
            [f"a{i}" in v for i in range(41)],
            v.info["corpus"]["weighted_tokens"],
        ),
        min_count=1,
        subsample=0,
        **SMALL,
    )
    present, sizes = map(np.array, zip(*drawn, strict=True))
    assert set(sizes) == {240}
    assert not present[:, 40].any()
    assert present[:, :40].mean() == pytest.approx(1 - np.exp(-1), abs=0.04)
    assert np.array_equal(present[:, 0:40:2], present[:, 1:40:2]) == (resample == "speaker")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reps": 0}, "reps is 0"),
        ({"reps": 1_000_000, "dim": 10_000}, "Give a statistic"),
        ({"statistic": "mean"}, "must be a function"),
        ({"algorithm": "fasttext"}, "must be one of"),
        ({"algorithm": "glove", "negative": 3}, "glove has no setting 'negative'"),
        ({"resample": "speakers"}, "Did you mean 'speaker'"),
        ({"resample": "one"}, "only one"),
        ({"resample": "patchy"}, "missing for 1 documents"),
        ({"start": "vectors.txt"}, "use read_vectors"),
        ({"client": "cluster"}, "distributed.Client"),
    ],
)
def test_bad_input(corpus, options, message):
    with pytest.raises(cn.ConnoteError, match=message):
        cn.train_replicates(corpus.with_meta(one=1, patchy=[None, *range(299)]), **options)
