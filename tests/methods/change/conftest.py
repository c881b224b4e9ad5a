from types import SimpleNamespace

import pytest

import connote as cn
from tests.methods.change.history import make_history


@pytest.fixture(scope="session")
def history():
    corpus, alc = make_history()
    uses = alc.embed(corpus, "empire")
    return SimpleNamespace(corpus=corpus, alc=alc, uses=uses, trend=cn.trend(uses, "year"))
