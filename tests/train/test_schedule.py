import random
import time
from collections import defaultdict

import pytest

from connote.train.schedule import Crew


@pytest.mark.parametrize(("blocks", "threads"), [(1, 3), (4, 1), (8, 2), (8, 3), (16, 20)])
def test_each_block_meets_its_tiles_alone_and_in_a_fixed_order(blocks, threads):
    met, pauses = defaultdict(list), random.Random(0)

    def train(i, j):
        for _ in ("start", "end"):
            met["row", i].append(i ^ j)
            met["column", j].append(i ^ j)
            time.sleep(pauses.random() / 5_000)
        return 0.1 * i + j

    with Crew(threads) as crew:
        total, other = crew.run_tiles(train, blocks, lambda: "beside")
    assert list(met.values()) == [sorted([*range(blocks)] * 2)] * 2 * blocks
    assert (total, other) == (pytest.approx(1.1 * blocks * sum(range(blocks))), "beside")


@pytest.mark.parametrize("failing", [(0, 0), (7, 7), (3, 4), "meanwhile"])
def test_an_error_in_any_task_ends_the_pass(failing):
    def task(*tile):
        if (tile or "meanwhile") == failing:
            raise KeyError(failing)
        return 0.0

    with Crew(3) as crew, pytest.raises(KeyError):
        crew.run_tiles(task, 8, task)
