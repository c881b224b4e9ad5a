"""What a second thread gains, beside how far apart the two cores were at the time."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numba
import numpy as np
from numba.extending import intrinsic

import connote as cn
from benchmarks.harness import best_time
from connote.runtime.parallel import thread_count

_TURNS = 20_000


@intrinsic
def _read_afresh(typing_context, array):
    def generate(context, builder, _, values):
        first = context.make_array(array)(context, builder, values[0]).data
        return builder.load_atomic(first, "acquire", 8)

    return numba.int64(array), generate


@numba.njit(nogil=True)
def _take_turns(counter, first, stop):
    for turn in range(first, stop, 2):
        while _read_afresh(counter) != turn:
            pass
        counter[0] = turn + 1


def handover():
    """Nanoseconds to pass a cache line between two cores. A virtual machine's cores can move."""
    counter = np.zeros(1, np.int64)
    with ThreadPoolExecutor(1) as other:
        other.submit(_take_turns, counter, 1, 2 * _TURNS)
        _take_turns(counter, 0, _TURNS)
        return best_time(partial(_take_turns, counter, _TURNS, 2 * _TURNS), 1) / _TURNS * 1e9


def threads(text, options):
    if thread_count(None) < 2:
        yield {"Threads": "this machine has one core"}
        return
    corpus, counts = text.corpus, cn.count_cooccurrences(text.corpus)
    epochs = 3 if text.name == "sotu" else 1
    for dim in options.dim:
        word2vec = partial(cn.train_word2vec, corpus, dim=dim, epochs=epochs)
        tasks = {
            "skipgram": word2vec,
            "cbow": partial(word2vec, algorithm="cbow"),
            "cbow, repeatable=False": partial(word2vec, algorithm="cbow", repeatable=False),
            "glove": partial(cn.train_glove, counts, dim=dim, epochs=3 * epochs, tolerance=0),
            "two replicates": partial(cn.train_replicates, corpus, reps=2, dim=dim, epochs=1),
        }
        for name, task in tasks.items():
            one, gains = best_time(partial(task, threads=1), 2), []
            for _ in range(3):
                two = best_time(partial(task, threads=2), 1)
                gains.append(f"{one / two:.2f} ({handover():.0f} ns)")
            yield {"Task": f"{text.name}, {name}, {dim}", "Gain in three runs": ", ".join(gains)}
