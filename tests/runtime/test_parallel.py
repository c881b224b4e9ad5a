import itertools
import operator

import pytest

import connote as cn
from connote.errors import check_share
from connote.runtime.parallel import run_jobs


@pytest.fixture(params=["one thread", "three threads", "cluster"])
def where(request):
    if request.param == "cluster":
        return {"client": request.getfixturevalue("client")}
    return {"threads": 1 if request.param == "one thread" else 3}


def test_results_come_in_order_and_jobs_can_be_endless(where):
    results = run_jobs(operator.mul, itertools.count(), 3, **where)
    assert list(itertools.islice(results, 20)) == list(range(0, 60, 3))


def test_a_workers_error_reaches_the_user_as_itself(where):
    with pytest.raises(cn.ConnoteError, match=r"^level is 7, but must be"):
        list(run_jobs(check_share, ["level"], 7, **where))
