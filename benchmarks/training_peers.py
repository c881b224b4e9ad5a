"""gensim, Stanford's GloVe and quanteda, run with the settings that connote is given."""

import shutil
import subprocess
import time
from functools import cache
from importlib.util import find_spec

from benchmarks.harness import run_r
from benchmarks.training_data import scratch

HAS_GENSIM = find_spec("gensim") is not None
HAS_STANFORD = all(map(shutil.which, ("vocab_count", "cooccur", "shuffle", "glove")))
RATES = {"skipgram": 0.03, "cbow": 0.05}  # connote's defaults
X_MAX = 10


def gensim_settings(algorithm, dim, epochs):
    sg = int(algorithm == "skipgram")
    return {"sg": sg, "vector_size": dim, "epochs": epochs, "alpha": RATES[algorithm]}


def train_gensim(file, algorithm, dim, epochs, threads=1, seed=0, **changes):
    """The vectors, and the seconds of training alone."""
    from gensim.models import Word2Vec

    settings = gensim_settings(algorithm, dim, epochs) | changes
    model = Word2Vec(workers=threads, seed=seed, **settings)
    model.build_vocab(corpus_file=str(file))
    start = time.perf_counter()
    model.train(corpus_file=str(file), total_words=model.corpus_total_words, epochs=epochs)
    return model.wv, time.perf_counter() - start


def _pipe(source, target, *command):
    with source.open("rb") as reader, target.open("wb") as writer:
        streams = {"stdin": reader, "stdout": writer, "stderr": subprocess.DEVNULL}
        subprocess.run(list(map(str, command)), cwd=target.parent, check=True, **streams)


@cache
def count_stanford(file):
    """The files of the vocabulary and of the counts, and `cooccur`'s own seconds."""
    words, counts = scratch(f"{file.stem}.words"), scratch(f"{file.stem}.counts")
    _pipe(file, words, "vocab_count", "-min-count", 5)
    start = time.perf_counter()
    _pipe(file, counts, "cooccur", "-vocab-file", words, "-window-size", 6, "-memory", 2)
    return words, counts, time.perf_counter() - start


def train_stanford(file, dim, epochs, threads=1, seed=0):
    """The file of vectors, and the seconds of the epochs alone. No `threads`: its own default."""
    words, counts, _ = count_stanford(file)
    shuffled, saved = scratch("shuffled"), scratch("stanford")
    _pipe(counts, shuffled, "shuffle", "-memory", 1, "-seed", seed + 1)
    command = ["glove", "-input-file", shuffled, "-vocab-file", words, "-save-file", saved]
    command += ["-vector-size", dim, "-iter", epochs, "-x-max", X_MAX, "-seed", seed + 1]
    command += ["-threads", threads] if threads else []
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        # It prints its settings just before the first epoch, and a line after each.
        clock = [
            time.perf_counter()
            for line in process.stderr
            if line.startswith("alpha:") or "iter:" in line
        ]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return saved.with_suffix(".txt"), clock[-1] - clock[0]


def time_quanteda(file):
    """fcm's best seconds on one thread and on two, from tokens already made and trimmed."""
    code = f"""
    words <- as.tokens(strsplit(readLines("{file.as_posix()}", encoding = "UTF-8"), " "))
    words <- tokens_keep(words, names(which(colSums(dfm(words, tolower = FALSE)) >= 5)),
                         valuetype = "fixed", case_insensitive = FALSE, padding = TRUE)
    count <- function() fcm(words, "window", count = "weighted", window = 6, weights = 1 / 1:6)
    cat(sapply(1:2, function(threads) {{
        quanteda_options(threads = threads)
        min(replicate(2, system.time(count())[["elapsed"]]))
    }}))
    """
    return run_r(["quanteda"], code) or [None, None]
