import errno

import pytest
from numba.core.caching import IndexDataCacheFile

from connote.runtime.jit import kernel


def twice(number):
    return 2 * number


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))


def test_a_kernel_is_compiled_once():
    first, second = kernel()(twice), kernel()(twice)
    assert (first(2), second(3)) == (4, 6)
    assert (first.stats.cache_hits.total(), second.stats.cache_hits.total()) == (0, 1)


@pytest.mark.parametrize("step", ["_save_data", "_save_index"])
def test_a_full_disk_does_not_stop_a_kernel(monkeypatch, step):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, step, full)
    assert kernel()(twice)(2) == 4
