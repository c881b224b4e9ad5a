"""Training and counting against the peers, thread for thread, and the whole job from a file."""

import sys
import time
from functools import partial

import connote as cn
from benchmarks import training_peers as peers
from benchmarks.harness import Timing, best_time, run_process
from benchmarks.training_data import scratch

THREADS = (1, 2)
TARGETS = {("skipgram", 100): 12, ("skipgram", 300): 12, ("cbow", 100): 6, ("cbow", 300): 6}
_JOB_EPOCHS = {"sotu": {"skipgram": 5, "glove": 10}, "un": {"skipgram": 1, "glove": 3}}
_GENSIM_JOB = """
from gensim.models import Word2Vec
Word2Vec(corpus_file={file!r}, **{settings}).wv.save_word2vec_format({saved!r})
"""


def epoch_seconds(train, text, counts=None, **settings):
    """A third of one three-epoch fit, with its start and finish. The kernels are loaded first."""
    train(text.corpus.take(range(3)), epochs=1)
    start = time.perf_counter()
    train(counts or text.corpus, epochs=3, **settings)
    return (time.perf_counter() - start) / 3


def word2vec(text, options):
    for (algorithm, dim), target in TARGETS.items():
        if algorithm not in options.algorithm or dim not in options.dim:
            continue
        train = partial(cn.train_word2vec, algorithm=algorithm, dim=dim)
        for threads in THREADS:
            peer = None
            if peers.HAS_GENSIM:
                _, peer = peers.train_gensim(text.file, algorithm, dim, 1, threads)
            task = f"{text.name}, {algorithm}, {dim}, threads={threads}"
            yield Timing(task, "gensim", peer, epoch_seconds(train, text, threads=threads), target)
            if algorithm == "cbow" and threads > 1:
                ours = epoch_seconds(train, text, threads=threads, repeatable=False)
                yield Timing(f"{task}, repeatable=False", "gensim", peer, ours, target)


def glove(text, options):
    counts = cn.count_cooccurrences(text.corpus)
    for dim in options.dim:
        for threads in THREADS:
            peer = None
            if peers.HAS_STANFORD:
                _, peer = peers.train_stanford(text.file, dim, 1, threads)
            train = partial(cn.train_glove, dim=dim, tolerance=0, threads=threads)
            task = f"{text.name}, glove, {dim}, threads={threads}"
            yield Timing(task, "Stanford", peer, epoch_seconds(train, text, counts=counts), 8)


def counting(text, options):
    for threads, peer in zip(THREADS, peers.time_quanteda(text.file), strict=True):
        ours = best_time(partial(cn.count_cooccurrences, text.corpus, threads=threads), 2)
        task = f"{text.name}, counting, threads={threads}"
        yield Timing(task, "quanteda", peer, ours, 8)
        if threads == 1:
            peer = peers.count_stanford(text.file)[2] if peers.HAS_STANFORD else None
            yield Timing(task, "Stanford", peer, ours)


def job(text, options):
    """New processes, from a text file to a text file of vectors, each on its default threads."""
    saved = scratch("vectors.txt")
    for algorithm, epochs in _JOB_EPOCHS[text.name].items():
        command = [sys.executable, "-m", "connote", "train", text.file, "-o", saved]
        command += ["--algorithm", algorithm, "--epochs", epochs]
        ours = min(run_process(*command)[0] for _ in range(2))
        peer = None
        if algorithm == "glove" and peers.HAS_STANFORD:
            peers.count_stanford.cache_clear()
            start = time.perf_counter()
            peers.train_stanford(text.file, 100, epochs, threads=None)
            peer = time.perf_counter() - start
        elif algorithm != "glove" and peers.HAS_GENSIM:
            settings = peers.gensim_settings(algorithm, 100, epochs)
            code = _GENSIM_JOB.format(file=str(text.file), settings=settings, saved=str(saved))
            peer, _ = run_process(sys.executable, "-c", code)
        task = f"{text.name}, {algorithm}, 100, epochs={epochs}"
        yield Timing(task, "Stanford" if algorithm == "glove" else "gensim", peer, ours)
