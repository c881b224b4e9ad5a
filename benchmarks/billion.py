"""From CSV files to a regression at two sizes, ten times apart: each stage's time and memory.

    python -m benchmarks.billion [--millions 1000] [--folder DIR]

A billion tokens need about 30 GB of disk in TMPDIR until the run ends.
"""

import argparse
import multiprocessing
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import connote as cn
from benchmarks.harness import DATA, print_table
from connote.files.atomic import replacing
from connote.text.patterns import find
from connote.text.splitting import utf8_buffer

N_FILES = 100
DOCUMENT_BYTES = 620
BYTES_A_TOKEN = 6.3
MISPRINTS_A_BYTE = 0.001
TARGET = "sovereignty"


def write_files(folder, n_tokens):
    """UN speeches drawn at random, cut into documents of about 100 words, and misprinted."""
    speeches = pyarrow.parquet.read_table(DATA / "corpora" / "ungdc.parquet").combine_chunks()
    texts = speeches["text"].cast(pa.large_string()).combine_chunks()
    sizes = np.diff(utf8_buffer(texts)[1])
    files = [folder / f"{n_tokens}-{number}.csv" for number in range(N_FILES)]
    for number, file in enumerate(files):
        if file.exists():
            continue
        random = np.random.default_rng(number)
        drawn = random.integers(len(texts), size=n_tokens // N_FILES // 100)
        drawn = drawn[: np.cumsum(sizes[drawn]).searchsorted(n_tokens / N_FILES * BYTES_A_TOKEN)]
        data, bounds = utf8_buffer(texts.take(drawn))
        data = data.copy()
        places = random.integers(len(data), size=int(len(data) * MISPRINTS_A_BYTE))
        places = places[(data[places] >= ord("a")) & (data[places] <= ord("z"))]
        data[places] = random.integers(ord("a"), ord("z") + 1, len(places))
        spaces = np.flatnonzero(data == ord(" "))
        cuts = spaces[spaces.searchsorted(np.arange(0, spaces[-1], DOCUMENT_BYTES))]
        edges = np.union1d(bounds, cuts)
        n = len(edges) - 1
        table = speeches.select(["iso3", "year", "region"])
        table = table.take(drawn[bounds.searchsorted(edges[:-1], "right") - 1])
        pieces = pa.LargeStringArray.from_buffers(n, pa.py_buffer(edges), pa.py_buffer(data))
        ids = pa.array([f"speech{number}-{row}" for row in range(n)])
        table = table.append_column("doc_id", ids).append_column("text", pieces)
        with replacing(file) as draft:
            pyarrow.csv.write_csv(table, draft)
    return files


def stages(files, saved, vectors):
    """Do the whole job, yielding each stage's name as it ends, and then the sizes."""
    corpus = cn.read_corpus(files, cluster="iso3")
    yield "Read and tokenise"
    corpus.save(saved)
    del corpus
    yield "Save"
    corpus = cn.read_corpus(saved)
    yield "Open"
    alc = cn.fit_alc(corpus, vectors)
    yield "Fit the transform"
    for _ in range(10):  # one search is too short to time
        find(corpus, TARGET)
    yield "Find uses, ten times"
    uses = alc.embed(corpus, TARGET)
    yield "Find and embed uses"
    fit = uses.regress("region + year")
    assert fit.tidy()[["estimate", "own"]].notna().all(axis=None)
    yield "Regress, with the background"
    assert fit.yardstick()["percentile"].notna().all()
    yield "Percentiles"
    yield (
        f"{corpus.n_tokens:,} tokens, {len(corpus):,} documents, "
        f"{len(corpus.words):,} distinct words, {len(uses):,} uses"
    )


def work(files, pipe):
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    vectors = cn.read_vectors(DATA / "vectors" / "glove.6B.50d.100k.txt.gz")
    saved = files[0].with_name("corpus.connote")
    list(stages(files[:1], saved, vectors))  # start-up would flatter the smaller size
    pipe.send(None)
    start = time.perf_counter()
    for name in stages(files, saved, vectors):
        pipe.send((name, time.perf_counter() - start))
        start = time.perf_counter()
    saved.unlink()


def measure(files):
    """Each stage's seconds and peak megabytes beyond mapped files, in a process of its own."""
    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    worker = context.Process(target=work, args=(files, writer))
    worker.start()
    writer.close()
    process, results, peak = psutil.Process(worker.pid), {}, 0
    reader.recv()
    while True:
        memory = process.memory_info()
        peak = max(peak, memory.rss - getattr(memory, "shared", 0))
        if reader.poll(0.01):
            name, seconds = reader.recv()
            if name[0].isdigit():
                print(name, flush=True)
                worker.join()
                return results
            results[name], peak = (seconds, peak / 1e6), 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=int, default=1000, help="tokens at the larger size")
    parser.add_argument("--folder", help="keep the CSV files here, for the next run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = write_files(Path(arguments.folder or scratch), arguments.millions * 1_000_000)
        small, large = measure(files[: N_FILES // 10]), measure(files)
    for results in (small, large):
        seconds, peaks = zip(*results.values(), strict=True)
        results["All"] = (sum(seconds), max(peaks))
    less, more = f"{arguments.millions / 10:,g}M", f"{arguments.millions:,}M"
    print_table(
        {
            "Stage": name,
            f"{less}, s": small[name][0],
            f"{more}, s": large[name][0],
            "Ratio": large[name][0] / small[name][0],
            f"{less}, peak MB": small[name][1],
            f"{more}, peak MB": large[name][1],
        }
        for name in large
    )


if __name__ == "__main__":
    main()
