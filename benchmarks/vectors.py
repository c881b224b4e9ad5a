"""Loading, neighbours and document scaling, against gensim on the same inputs.

python -m benchmarks.vectors [load] [write] [neighbors] [scale] [commands] [ratings] [intervals]
"""

import importlib.util
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import connote as cn
from benchmarks.harness import DATA, Timing, best_time, print_table, run_parts, run_process

HAS_GENSIM = importlib.util.find_spec("gensim") is not None
GLOVE = DATA / "vectors" / "glove.6B.50d.100k.txt.gz"
DEBATES = DATA / "corpora" / "ungdc.parquet"
KOZLOWSKI = DATA / "eval" / "kozlowski"
ROUNDS = 15
# Model-labelled, written once and not tuned.
POSITIVE = "good,great,happy,love,wonderful,excellent,joy,beautiful,hope,success"
NEGATIVE = "bad,terrible,sad,hate,awful,horrible,pain,ugly,fear,failure"
POLES = {"positive": POSITIVE.split(","), "negative": NEGATIVE.split(",")}


def random_vectors(words, dim):
    """Values of five decimals, as GloVe's files have."""
    matrix = np.random.default_rng(0).standard_normal((len(words), dim), np.float32)
    return cn.Vectors(words, np.round(0.4 * matrix, 5), copy=False)


def numbered(n):
    return [f"word{i}" for i in range(n)]


def load():
    """A fresh process for each read, so that imports and start-up count."""
    with tempfile.TemporaryDirectory() as folder:
        large, small = random_vectors(numbered(400_000), 300), random_vectors(numbered(10_000), 100)
        files = [(large, "large.txt", 10), (large, "large.bin", None), (small, "small.txt", None)]
        for vectors, name, target in files:
            vectors.save(path := Path(folder) / name)
            label = f"{len(vectors):,} x {vectors.dim}, {path.suffix}"
            yield _load_row(label, path, f"binary={path.suffix == '.bin'}", target)
    if GLOVE.exists():
        yield _load_row("GloVe 100,000 x 50, .txt.gz", GLOVE, "no_header=True", None)


def _load_row(label, path, options, target):
    ours = "import connote, sys; connote.read_vectors(sys.argv[1])"
    peer = (
        "import sys; from gensim.models import KeyedVectors; "
        f"KeyedVectors.load_word2vec_format(sys.argv[1], {options})"
    )
    seconds, memory = min(run_process(sys.executable, "-c", ours, path) for _ in range(3))
    peer_seconds, peer_memory = (
        run_process(sys.executable, "-c", peer, path) if HAS_GENSIM else (None, "")
    )
    task = f"{label}, {path.stat().st_size / 1e6:,.0f} MB"
    timing = Timing(task, "gensim", peer_seconds, seconds, target)
    return {**timing.cells(), "Peer, MB": peer_memory, "connote, MB": memory}


def write():
    vectors = random_vectors(numbered(50_000), 300)
    keyed = vectors.to_gensim() if HAS_GENSIM else None
    with tempfile.TemporaryDirectory() as folder:
        for path in (f"{folder}/vectors.txt", f"{folder}/vectors.bin"):
            binary = path.endswith(".bin")
            peer = keyed and best_time(partial(keyed.save_word2vec_format, path, binary=binary), 1)
            seconds = best_time(partial(vectors.save, path))
            yield Timing(f"50,000 x 300, {path[-4:]}", "gensim", peer, seconds)


def neighbors():
    for n_words, dim, target in [(400_000, 300, 10), (20_000, 100, None)]:
        vectors = random_vectors(numbered(n_words), dim)
        keyed = vectors.to_gensim() if HAS_GENSIM else None
        yield _many_queries(vectors, keyed, vectors.words[:1000], target)
        fresh = (cn.Vectors(vectors.words, vectors.matrix, copy=False) for _ in range(ROUNDS))
        yield _one_query(fresh, keyed, "")
        for word in vectors.words[: 5_000_000_000 // vectors.matrix.size]:
            vectors.neighbors(word)
        yield _one_query([vectors] * ROUNDS, keyed, ", after many others")


def _many_queries(vectors, keyed, queries, target):
    seconds, peer = best_time(lambda: vectors.neighbors(queries)), None
    if keyed:
        peer = best_time(lambda: [keyed.most_similar(word) for word in queries], 1)
    task = f"{len(queries):,} of {len(vectors):,} x {vectors.dim}"
    return Timing(task, "gensim most_similar", peer, seconds, target)


def _one_query(rounds, keyed, note):
    """The two take turns, since the machine's speed drifts by more than they differ."""
    ours, theirs = [], []
    for vectors in rounds:
        word = vectors.words[0]
        ours.append(best_time(partial(vectors.neighbors, word), 20))
        if keyed:
            theirs.append(best_time(partial(keyed.most_similar, word), 20))
            found = vectors.neighbors(word)["word"].tolist()
            assert found == [neighbor for neighbor, _ in keyed.most_similar(word)]
    task, peer = f"1 of {len(vectors):,} x {vectors.dim}{note}", keyed and np.median(theirs)
    return Timing(task, "gensim most_similar", peer, np.median(ours), 1)


def _debates():
    corpus = cn.read_corpus(DEBATES, merge_labels=False)
    words = [word for word, count in zip(corpus.words, corpus.counts, strict=True) if count >= 5]
    return corpus, random_vectors(words, 300)


def scale():
    """Both start from tokens in memory. The values of the vectors do not affect the time."""
    corpus, vectors = _debates()

    def ours():
        return cn.scale_documents(corpus, vectors, **POLES).scores

    seconds, peer = best_time(ours), None
    if HAS_GENSIM:
        scores, peer = _gensim_scale(corpus, vectors)
        np.testing.assert_allclose(ours(), scores, atol=1e-4)
    task = f"UN debates, {corpus.n_tokens / 1e6:.0f}M tokens, 300 dimensions"
    yield Timing(task, "gensim get_mean_vector", peer, seconds, 20)


def _gensim_scale(corpus, vectors):
    keyed, spelled = vectors.to_gensim(), np.array(corpus.words, object)
    documents = [spelled[ids].tolist() for ids in np.split(corpus.ids, corpus.offsets[1:-1])]
    weight = dict(zip(corpus.words, 0.001 / (0.001 + corpus.counts / corpus.n_tokens), strict=True))
    scores = []

    def mean(words):
        weights = [weight[word] for word in words]
        return keyed.get_mean_vector(words, weights, pre_normalize=False, post_normalize=True)

    def score():
        high, low = map(mean, POLES.values())
        scores.extend((1 + d @ high) / (1 + d @ low) for d in map(mean, documents))

    return scores, best_time(score, 1)


def commands():
    """Whole commands, start-up included."""
    corpus, vectors = _debates()
    with tempfile.TemporaryDirectory() as folder:
        random_vectors(numbered(400_000), 300).save(large := f"{folder}/large")
        vectors.save(own := f"{folder}/own")
        corpus.save(once := f"{folder}/once")
        corpus.take(np.tile(range(len(corpus)), 10)).save(tenfold := f"{folder}/tenfold")
        scale = [
            "--vectors",
            own,
            "--positive",
            POSITIVE,
            "--negative",
            NEGATIVE,
            "--format",
            "csv",
        ]
        tasks = {
            "similar, GloVe 100,000 x 50, .txt.gz": ["similar", "king - man + woman", GLOVE],
            "similar, 400,000 x 300, saved": ["similar", "word1", large],
            "scale, UN debates, from Parquet": ["scale", DEBATES, "--no-merge-labels", *scale],
            "scale, UN debates, saved": ["scale", once, *scale],
            "scale, ten times that, saved": ["scale", tenfold, *scale],
        }
        for task, arguments in tasks.items():
            seconds, memory = min(
                run_process(sys.executable, "-m", "connote", *arguments) for _ in range(2)
            )
            yield {"Command": task, "Seconds": seconds, "Peak MB": memory}


def ratings():
    """Agreement of GloVe's 50 dimensions with people."""
    glove, survey = cn.read_vectors(GLOVE), KOZLOWSKI / "survey_means_weighted.csv"
    with warnings.catch_warnings(action="ignore", category=cn.ConnoteWarning):
        for pairs, rating in (("gender", "gender"), ("affluence", "class"), ("race", "race")):
            axis = cn.axis(glove, pairs=KOZLOWSKI / f"{pairs}_pairs.csv")
            [row] = axis.correlate(survey, f"{rating}_mean").itertuples()
            measure = f"{rating.title()}, {len(axis.positive)} pairs, Pearson"
            yield {"Measure": measure, "Items": row.n, "Correlation": row.estimate}
        sentences = cn.read_corpus(DATA / "eval" / "emobank.csv")
        for name, smoothing in (("weighted", 0.001), ("unweighted", None)):
            table = cn.scale_documents(sentences, glove, **POLES, smoothing=smoothing).tidy()
            yield {
                "Measure": f"Valence, {name} ratio, Spearman",
                "Items": f"{table['estimate'].count():,}",
                "Correlation": table["estimate"].corr(table["V"], method="spearman"),
            }


def intervals():
    """Draw pairs from Kozlowski's affluence pairs; the truth is the axis of them all."""
    glove = cn.read_vectors(GLOVE)
    with warnings.catch_warnings(action="ignore", category=cn.ConnoteWarning):
        full = cn.axis(glove, pairs=KOZLOWSKI / "affluence_pairs.csv")
    words = glove.words[100:10_000:20]
    truth, random = full.project(words)["estimate"], np.random.default_rng(0)
    for n in (3, 5, 10, 20):
        covered = []
        for _ in range(500):
            # Under new names, a pair drawn twice counts twice.
            drawn = random.integers(len(full.positive), size=n)
            poles = [pole[i] for pole in (full.positive, full.negative) for i in drawn]
            names = numbered(2 * n)
            vectors = cn.Vectors(names + words, glove[poles + words])
            table = cn.axis(vectors, pairs=zip(names[:n], names[n:], strict=True)).intervals(words)
            covered.append(truth.between(table["conf_low"], table["conf_high"]))
        by_word = np.mean(covered, axis=0)
        extreme = by_word[truth.abs() > truth.abs().quantile(0.95)].mean()
        yield {"Pairs": n, "All words": by_word.mean(), "The 5% nearest a pole": extreme}


def main():
    for rows in run_parts(load, write, neighbors, scale, commands, ratings, intervals):
        print_table(rows)


if __name__ == "__main__":
    main()
