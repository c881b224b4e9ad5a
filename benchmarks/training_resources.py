"""How much memory training takes, and how it grows with the text."""

import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path

import connote as cn
from benchmarks.harness import best_time
from benchmarks.training_data import scratch

_PEAK = """
import sys
from pathlib import Path
import connote as cn

def kilobytes(name):
    return int(Path("/proc/self/status").read_text().split(name + ":")[1].split()[0])

def train(corpus):
    if algorithm == "glove":
        return cn.train_glove(corpus, dim=int(dim), epochs=1)
    return cn.train_word2vec(corpus, algorithm=algorithm, dim=int(dim), epochs=1)

small, large, algorithm, dim = sys.argv[1:]
train(cn.read_corpus(small))  # imports, and loads the kernels
Path("/proc/self/clear_refs").write_text("5")  # resets the peak
before = kilobytes("VmRSS")
train(cn.read_corpus(large))
print(kilobytes("VmHWM") - before)
"""


def memory(text, options):
    """The model is two float32 vectors a word. GloVe's AdaGrad sums are not counted as model."""
    if not Path("/proc/self/clear_refs").exists():
        yield {"Memory": "measured on Linux only"}
        return
    small, large = scratch("small.connote"), scratch("large.connote")
    cn.Corpus.from_tokens([list("abcdefgh") * 100]).save(small)
    text.corpus.save(large)
    counts = cn.count_cooccurrences(text.corpus)
    for algorithm in options.algorithm:
        for dim in options.dim:
            command = [sys.executable, "-c", _PEAK, small, large, algorithm, str(dim)]
            sizes = {
                "Ids, MB": text.corpus.ids.nbytes / 1e6,
                "Model, MB": 8 * len(counts.words) * dim / 1e6,
                "Counts, MB": counts.nbytes / 1e6 if algorithm == "glove" else 0,
            }
            yield {"Task": f"{text.name}, {algorithm}, {dim}", **sizes} | {
                "Budget, MB": sum(sizes.values()) + sizes["Model, MB"],
                "Peak, MB": int(subprocess.check_output(command)) * 1024 / 1e6,
            }


def growth(text, options):
    """The text repeated. The longer corpus is memory-mapped, and is not counted as allocated."""
    tasks = {
        "skipgram": partial(cn.train_word2vec, epochs=1),
        "cbow": partial(cn.train_word2vec, algorithm="cbow", epochs=1),
        "counting": cn.count_cooccurrences,
    }
    for task in tasks.values():
        task(text.corpus.take(range(3)))
    least = round(15e6 / text.corpus.n_tokens)
    for times in (least, 10 * least):
        corpus = text.corpus._replace(texts=None).take(list(range(len(text.corpus))) * times)
        for name, task in tasks.items():
            tracemalloc.start()
            seconds = best_time(partial(task, corpus, min_count=5 * times), 1)
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            yield {
                "Task": f"{text.name}, {name}",
                "Tokens, millions": corpus.n_tokens / 1e6,
                "Seconds": seconds,
                "Allocated, MB": peak / 1e6,
            }
