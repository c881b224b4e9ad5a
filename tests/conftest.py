from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import connote as cn

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public data that sits beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data in ../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def speeches():
    """The Democratic and Republican State of the Union addresses, as the manual uses them."""
    from connote.datasets import state_of_the_union

    return state_of_the_union()


@pytest.fixture(scope="session")
def sotu_corpus(speeches):
    return cn.Corpus.from_frame(speeches, cluster="president_full")


@pytest.fixture(scope="session")
def sotu_vectors(sotu_corpus):
    return cn.train_word2vec(sotu_corpus)


@pytest.fixture(scope="session")
def sotu_alc(sotu_corpus, sotu_vectors):
    return cn.fit_alc(sotu_corpus, sotu_vectors)


@pytest.fixture(scope="session")
def glove(data):
    return cn.read_vectors(data / "vectors" / "glove.6B.50d.100k.txt.gz")


@pytest.fixture(scope="session")
def toy():
    """A small seeded corpus in which parties use "tax" differently, with its vectors and ALC."""
    from tests.toy import make_toy

    return make_toy()


@pytest.fixture(scope="session")
def long_toy():
    """The same kind, with enough other text for "tax" to have an own difference."""
    from tests.toy import make_toy

    return make_toy(n_filler=1_000)


@pytest.fixture(scope="session")
def client():
    """A Dask cluster of two worker processes on this machine."""
    from distributed import Client, LocalCluster

    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def mapping(monkeypatch):
    """Saved files open memory-mapped, as large ones do."""
    monkeypatch.setattr("connote.files.archive.MAPPED_ABOVE_BYTES", 0)


@pytest.fixture
def command(capsys):
    """Run `connote` in this process; gives its exit `status`, `out` and `err`."""
    from connote.cli.main import main

    def run(*arguments):
        status, message = 0, ""
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as done:
            status, message = (1, done.code) if isinstance(done.code, str) else (done.code, "")
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err + message)

    return run


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a transformer with three layers of random weights."""
    from tests.tiny_model import save_tiny_model

    return save_tiny_model(tmp_path_factory.mktemp("models") / "tiny")
