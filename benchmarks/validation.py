"""Validation: the Turing test's intervals by simulation, and speed against gensim."""

import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path

import numpy as np

import connote as cn
from benchmarks.harness import DATA, Timing, best_time, print_table, run_parts, run_process
from tests.validate.simulated import Population, word_lists

LISTS = DATA / "eval" / "turing" / "nn_list.csv"
SETS = DATA / "eval" / "similarity"
GLOVE = DATA / "vectors" / "glove.6B.50d.100k.txt.gz"
STUDIES = 300
DESIGNS = {
    "20 raters, a sheet each": ({}, lambda random: range(1, 21)),
    "40 raters draw sheets on the page": ({}, lambda random: random.integers(1, 21, 40)),
    "135 raters, one triad a cue": ({"sheets": 135, "per_cue": 1}, lambda random: range(1, 136)),
    "20 raters share one sheet": ({"sheets": 1, "per_cue": 10}, lambda random: [1] * 20),
    "5 raters, a sheet each": ({}, lambda random: range(1, 6)),
}


def coverage():
    """How often 95% intervals hold the truth, beside those for independent judgements."""
    lists = word_lists(n_cues=10)

    def row(name, options, sheets):
        errors, held, naive = [], [], []
        for seed in range(STUDIES):
            random = np.random.default_rng(seed)
            test = cn.turing_test(*lists, seed=seed, **options)
            people = Population(test, (-0.5, 0, 0.5)[seed % 3], random)
            table, truth = (
                cn.score_turing(people.answer(sheets(random)), test).tidy(),
                people.truth(),
            )
            errors.append(table["estimate"].to_numpy() - truth)
            held.append((table["conf_low"] <= truth) & (truth <= table["conf_high"]))
            share = table["win_share"]
            spread = np.sqrt(share * (1 - share) / table["n_judgements"])
            naive.append(abs(errors[-1]) <= 1.96 * 2 * (1 - table["overlap"]) * spread)
        held, naive = np.array(held), np.array(naive)
        return {
            "Design": name,
            "Bias": f"{np.mean(errors):+.3f}",
            "Covers, by cue": f"{held[:, :-1].mean():.1%}",
            "Covers, overall": f"{held[:, -1].mean():.1%}",
            "If independent, by cue": f"{naive[:, :-1].mean():.1%}",
            "If independent, overall": f"{naive[:, -1].mean():.1%}",
        }

    return (row(name, *design) for name, design in DESIGNS.items())


def recovery():
    """One large study at each preference, on the published lists for GloVe and people."""
    test = cn.turing_test(f"{LISTS}:glove", f"{LISTS}:human", sheets=1_000)

    def row(advantage):
        people = Population(test, advantage, np.random.default_rng(0), words=0, pairs=0)
        answers = people.answer(range(1, 1_001))
        exact, published = (
            cn.score_turing(answers, test, overlap=overlap).tidy().iloc[-1]
            for overlap in ("exact", "published")
        )
        return {
            "Truth": f"{people.truth()[-1]:.3f}",
            "Estimate": f"{exact['estimate']:.3f}",
            "95% interval": f"{exact['conf_low']:.3f} to {exact['conf_high']:.3f}",
            "Published adjustment": f"{published['estimate']:.3f}",
        }

    return map(row, (-1, -0.3, 0, 0.3, 1))


def lists():
    """Each model against people's top ten words, as the mean over cues with its standard error."""

    def mean(table):
        return "{estimate:.3f} ({std_error:.3f})".format(**table.iloc[-1])

    people, glove = f"{LISTS}:human", cn.read_vectors(GLOVE)
    for name in ("glove", "w2v", "6_300", "48_300"):
        overlap = cn.neighbor_overlap(f"{LISTS}:{name}", people)
        yield {"Model": f"Their `{name}`", "Overlap": mean(overlap), "Log rank deviation": ""}
    yield {
        "Model": "GloVe 6B 50d, 100,000 words",
        "Overlap": mean(cn.neighbor_overlap(glove, people)),
        "Log rank deviation": mean(cn.log_rank_deviation(glove, people)),
    }


def speed():
    glove = cn.read_vectors(GLOVE)
    small = glove.subset(n=30_000)
    # Rotating into 300 dimensions keeps every cosine, and so every answer.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(300, glove.dim)))[0]
    wide = cn.Vectors(small.words[:15_000], small.matrix[:15_000] @ rotation.T)
    questions, pairs = SETS / "questions-words.txt", SETS / "EN-SIMLEX-999.txt"
    for vectors in (glove, wide):
        yield _race(
            f"Analogies, {len(vectors):,} words of {vectors.dim} dimensions",
            vectors,
            lambda vectors: cn.score_analogies(vectors, questions)["estimate"].iloc[-1],
            lambda keyed: keyed.evaluate_word_analogies(questions)[0],
        )
    yield _race(
        f"SimLex-999, {len(glove):,} words",
        glove,
        lambda vectors: cn.score_similarity(vectors, pairs)["estimate"].iloc[0],
        lambda keyed: keyed.evaluate_word_pairs(pairs)[1].statistic,
    )
    yield _stability(small)


def _race(task, vectors, ours, theirs):
    seconds, peer_seconds = best_time(lambda: ours(vectors)), None
    if find_spec("gensim"):
        keyed = vectors.to_gensim()
        start = time.perf_counter()
        score = theirs(keyed)
        peer_seconds = time.perf_counter() - start
        if peer_seconds < 1:
            peer_seconds = best_time(lambda: theirs(keyed))
        task += f": {ours(vectors):.4f}, gensim {score:.4f}"
    return Timing(task, "gensim", peer_seconds, seconds)


def _stability(vectors):
    random = np.random.default_rng(0)
    noisy = (vectors.matrix + random.normal(0, 0.2, vectors.matrix.shape) for _ in range(10))
    models, cues = [cn.Vectors(vectors.words, matrix) for matrix in noisy], vectors.words[500:600]
    peers = [model.to_gensim() for model in models] if find_spec("gensim") else []

    def loop(_):
        means = []
        for cue in cues:
            cosines = [keyed.most_similar(cue, topn=None) for keyed in peers]
            tops = [{word for word, _ in keyed.most_similar(cue)} for keyed in peers]
            overlap = np.mean([len(a & b) / len(a | b) for a, b in combinations(tops, 2)])
            means.append([np.corrcoef(cosines)[np.triu_indices(len(peers), 1)].mean(), overlap])
        return np.mean(means, axis=0)[0]

    def ours(_):
        return cn.stability(models, cues)["estimate"][len(cues)]

    return _race(f"Stability of 10 models, {len(vectors):,} words, 100 cues", vectors, ours, loop)


def commands():
    """Whole commands, start-up included."""
    connote = [sys.executable, "-m", "connote", "turing"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        test = cn.turing_test(GLOVE, f"{LISTS}:human", sheets=500)
        test.save(folder / "large", folder / "key.csv")
        answers = Population(test, 0, np.random.default_rng(0)).answer(range(1, 501))
        (folder / "answers").mkdir()
        for rater, rows in answers.groupby("rater"):
            rows.to_csv(folder / "answers" / f"{rater}.csv", index=False)
        places = ["--folder", folder / "small", "--key", folder / "small.csv"]
        score = ["score", "--key", folder / "key.csv"]
        tasks = {
            "`turing build`, GloVe's 100,000 words": ["build", GLOVE, f"{LISTS}:human", *places],
            "`turing score`, 1 file": [*score, folder / "answers" / "r0.csv"],
            "`turing score`, 500 files": [*score, folder / "answers"],
        }
        for name, task in tasks.items():
            seconds, megabytes = run_process(*connote, *task)
            yield {"Command": name, "Seconds": seconds, "Peak MB": megabytes}


def grids():
    """One regression under six models of the State of the Union, training included."""
    corpus = cn.Corpus.from_frame(cn.state_of_the_union(), cluster="president_full")
    seconds = best_time(lambda: cn.sensitivity("freedom ~ party", corpus, dims=100), repeats=1)
    yield {"Task": "`sensitivity`, 6 models of 100 dimensions", "Seconds": seconds}


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    for rows in run_parts(recovery, coverage, lists, speed, commands, grids):
        print_table(rows)


if __name__ == "__main__":
    main()
