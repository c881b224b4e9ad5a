import itertools
import operator
import threading

import pytest

import connote as cn
from connote.errors import check_share
from connote.runtime.parallel import lazy, run_jobs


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


def test_two_threads_work_out_one_lazy_property_of_two_objects_at_once():
    both = threading.Barrier(2, timeout=10)

    class Slow:
        @lazy
        def place(self):
            return both.wait()

    objects = [Slow(), Slow()]
    assert sorted(run_jobs(lambda each: each.place, objects, threads=2)) == [0, 1]
    assert sorted(each.place for each in objects) == [0, 1]  # kept, or this would wait in vain
