"""word2vec, GloVe and counting against gensim, Stanford's programs and quanteda.

python -m benchmarks.training [PART ...] [--corpus sotu] [--dim 100] [--algorithm cbow]
"""

import argparse
from pathlib import Path

from benchmarks.harness import print_table
from benchmarks.training_data import NAMES, load
from benchmarks.training_peers import HAS_GENSIM
from benchmarks.training_quality import cbow_start, full_quality, quality
from benchmarks.training_resources import growth, memory
from benchmarks.training_speed import counting, glove, job, word2vec
from benchmarks.training_threads import threads

MEASURED = (word2vec, glove, counting, job, threads, memory, growth)
JUDGED = (quality, full_quality, cbow_start)
PARTS = {part.__name__: part for part in MEASURED + JUDGED}
ALGORITHMS = ("skipgram", "cbow", "glove")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--corpus", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--dim", nargs="+", type=int, choices=(100, 300), default=(100, 300))
    parser.add_argument("--algorithm", nargs="+", choices=ALGORITHMS, default=ALGORITHMS)
    parser.add_argument("--cache", type=Path, help="a folder that keeps each model's scores")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)
    for part in options.parts or PARTS:
        if PARTS[part] in JUDGED and not HAS_GENSIM:
            print(f"Skipped {part}: gensim, which scores the vectors, is not installed.")
            continue
        print_table(row for name in options.corpus for row in PARTS[part](load(name), options))


if __name__ == "__main__":
    main()
