"""Change over time: the error rates of its tests, DWUG, and speed against gensim.

python -m benchmarks.change [size] [dating] [events] [standing] [counts] [dwug] [speed] [scale]
"""

import copy
import importlib.util
import sys
import tempfile
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import signal, stats

import connote as cn
from benchmarks.harness import DATA, Timing, print_table, run_parts, run_process
from connote.runtime.parallel import thread_count
from connote.stats.breaks import likeliest_shift

TARGETS = ["equality", "democracy", "sovereignty", "freedom", "terrorism"]
TOPICS = ["gender", "women", "racial", "sovereign", "nations"]
SETTINGS = {"dim": 100, "window": 5, "negative": 5, "min_count": 5, "epochs": 3}
REPS = 4


@cache
def debates():
    table = pd.read_parquet(DATA / "corpora" / "ungdc.parquet")
    table = table[["iso3", "year", "text"]].assign(africa=table["region"] == "Africa")
    return cn.Corpus.from_frame(table, cluster="iso3")


@cache
def khodak():
    vectors = cn.read_vectors(DATA / "vectors" / "glove.6B.50d.100k.txt.gz")
    return cn.read_alc(DATA / "vectors" / "6B.50d.bin", vectors)


@cache
def embedded(target):
    return khodak().embed(debates(), target)


def real_series(target):
    """Yearly values and sizes: the vectors, a similarity, and a distance between groups."""
    uses = embedded(target)
    trend = cn.trend(uses, "year")
    sizes = trend.groups()["n_clusters"].to_numpy()
    distance = cn.trend(uses, "year", by="africa").distance()
    pair_sizes = 1 / (1 / distance["n_uses_a"] + 1 / distance["n_uses_b"]).to_numpy()
    series = {
        "vector": (trend.matrix, sizes),
        "similarity": (trend.similarity("rights")[["estimate"]].to_numpy(), sizes),
        "distance": (distance[["estimate"]].to_numpy(), pair_sizes),
    }
    return {k: (y[np.isfinite(y[:, 0])], n[np.isfinite(y[:, 0])]) for k, (y, n) in series.items()}


def size(runs=200, lengths=(None, 20, 12, 8)):
    """How often the test rejects at 5% when real years are shuffled, and with a step added."""
    series = list(map(real_series, TARGETS))

    def rejects(values, sizes, phi, length, step):
        order = random.permutation(len(values))[:length]
        drawn = signal.lfilter([1], [1, -phi], values[order] - values.mean(axis=0), axis=0)
        drawn[len(drawn) // 2 :] += step * values.std(axis=0)
        return likeliest_shift(drawn, sizes[order], 99, random.integers(1 << 31)).p_value <= 0.05

    for length in lengths:
        random = np.random.default_rng(length or 0)
        for phi in (0, 0.6):
            row = {"Periods": length or "all", "Autocorrelation": str(phi)}
            for kind in series[0]:
                step = 1 if kind == "vector" else 3
                false, true = (
                    np.mean([rejects(*own[kind], phi, length, added) for own in series * count])
                    for added, count in ((0, runs), (step, runs // 5))
                )
                row[kind.capitalize()] = f"{false:.1%} ({true:.0%})"
            yield row


def swapped_trend(uses, year, is_after, share, random):
    """The trend in which this share of the uses that are after are uses of "trade" instead."""
    matrix, swapped = uses.matrix.copy(), is_after & (random.random(len(uses)) < share)
    matrix[swapped] = random.choice(embedded("trade").matrix, swapped.sum())
    meta = uses.meta[["iso3"]].assign(year=year)
    return cn.trend(cn.Uses.from_array(matrix, meta, cluster="iso3"), "year")


def dating(runs=20):
    """Shuffle the years; from one of them on, swap some uses."""
    random = np.random.default_rng(0)
    for share in (0.1, 0.25, 0.5):
        found = []
        for uses in map(embedded, TARGETS * runs):
            year, planted = (
                random.permutation(79)[uses.meta["year"] - 1946],
                random.integers(16, 64),
            )
            test = swapped_trend(uses, year, year >= planted, share, random).test(reps=199).iloc[0]
            found.append((test["p_value"] <= 0.05, abs(test["period"] - planted) <= 1))
        rejected, dated = (f"{rate:.0%}" for rate in np.mean(found, axis=0))
        yield {"Uses swapped": f"{share:.0%}", "Rejected": rejected, "Within a period": dated}


def events(runs=20):
    """The years keep their real order and drift. Uses are swapped while a policy is on."""
    random = np.random.default_rng(0)
    designs = {
        "One date": [[year] for year in range(1960, 2022)],
        "On and off": [
            list(range(first, 2022, spell))
            for spell in (6, 8, 10, 12)
            for first in range(1960, 1960 + spell)
        ],
    }
    for name, policies in designs.items():
        trends = [cn.trend(embedded(target), "year") for target in TARGETS]
        tests = [each.test(at=at, percentile=False) for each in trends for at in policies]
        row = {"Dates": name, "Nothing planted": f"{pd.concat(tests).p_value.le(0.05).mean():.1%}"}
        for share in (0.15, 0.3, 0.5):
            tests = []
            for uses in map(embedded, TARGETS * runs):
                at, year = policies[random.integers(len(policies))], uses.meta["year"].to_numpy()
                is_on = np.searchsorted(at, year, "right") % 2 == 1
                tests.append(swapped_trend(uses, year, is_on, share, random).test(at=at))
            row[f"{share:.0%} swapped"] = f"{pd.concat(tests).p_value.le(0.05).mean():.0%}"
        yield row


def standing():
    """The percentile of a break's own size, for function words and others."""
    for target in ("also", "today", "sovereignty", "terrorism", "climate"):
        test = cn.trend(embedded(target), "year").test().iloc[0]
        yield {
            "Target": target,
            "Break": test["period"],
            "p": f"{test['p_value']:.3f}",
            "Shared": f"{1 - test['own'] / test['size']:.0%}",
            "Percentile": f"{test['percentile']:.0f}",
        }


def counts(runs=40):
    """Deal the uses out at random, keeping each year's real count, so that nothing changes."""
    random = np.random.default_rng(0)
    for target in TARGETS:
        uses, found = embedded(target), {False: [], True: []}
        for _ in range(runs):
            matrix = random.permutation(uses.matrix)
            dealt = cn.Uses.from_array(matrix, uses.meta, vectors=uses.vectors, cluster="iso3")
            trend = cn.trend(dealt, "year")
            for debias, correlations in found.items():
                series = trend.similarity(target, debias=debias).dropna()
                correlations.append(series["estimate"].corr(np.log(series["n_uses"])))
        plain, debiased = (f"{np.mean(values):.2f}" for values in found.values())
        yield {"Target": target, "Plain cosine": plain, "Debiased": debiased}


def dwug_scores(alc):
    """Each word's human change score, and its distances between the two periods."""
    table = pd.read_parquet(DATA / "eval" / "change" / "dwug_en_uses.parquet")
    gold = pd.read_csv(DATA / "eval" / "change" / "dwug_en_change_scores.tsv", sep="\t")
    spans = table["indexes_target_token"].str.split(":").map(lambda ends: list(map(int, ends)))
    marked = [f"{t[:a]} xtargetx {t[b:]}" for t, (a, b) in zip(table["text"], spans, strict=True)]
    corpus = cn.Corpus.from_frame(
        table[["lemma", "grouping"]].assign(text=marked), cluster="doc_id"
    )
    trend = cn.trend(alc.embed(corpus, "xtargetx", window=6), "grouping", by="lemma")
    scores = gold.set_index("lemma")[["change_graded"]]
    for measure in ("cosine", "squared"):
        for debias in (True, False):
            drift = trend.drift(measure=measure, debias=debias).groupby("lemma")["estimate"].last()
            scores[f"{'debiased' if debias else 'plain'} {measure} distance"] = drift
    return scores


def dwug():
    scores = dwug_scores(khodak())
    for name, rho in scores.corr("spearman")["change_graded"][1:].items():
        yield {"Change score": name, "Words": scores[name].count(), "Spearman": f"{rho:.3f}"}


def gensim_chronological(corpus, folder):
    """The same loop: its seconds (writing the resamples not counted), series and last model."""
    from gensim.models import Word2Vec

    words, random = np.array(corpus.words, object), np.random.default_rng(0)
    lines = [" ".join(words[ids[ids >= 0]]) for ids in np.split(corpus.ids, corpus.offsets[1:-1])]
    decades = (corpus.meta["year"].to_numpy() - 1946) // 10

    def written(rows, name):
        (path := folder / name).write_text("\n".join(lines[row] for row in rows), encoding="utf-8")
        return {"corpus_file": str(path), "total_words": np.diff(corpus.offsets)[rows].sum()}

    whole, periods = written(np.arange(len(lines)), "all"), [decades == d for d in range(8)]
    chains = [
        [
            written(random.choice(rows, len(rows)) if rep else rows, f"{rep}-{rows[0]}")
            for rows in map(np.flatnonzero, periods)
        ]
        for rep in range(REPS + 1)
    ]
    settings = {"vector_size" if name == "dim" else name: v for name, v in SETTINGS.items()}
    start, series, last = time.perf_counter(), [], []
    first = Word2Vec(corpus_file=whole["corpus_file"], sg=1, workers=thread_count(None), **settings)
    for chain in chains:
        model = copy.deepcopy(first)
        for text in chain:
            model.train(**text, epochs=model.epochs)
            series.append([model.wv.similarity("equality", word) for word in TOPICS])
        last.append(model)
    seconds = time.perf_counter() - start
    means = np.reshape(series, (REPS + 1, -1))[1:].mean(axis=0)
    return seconds, means, cn.Vectors.from_gensim(last[0])


def wordsim(vectors, vocabulary):
    pairs = pd.read_csv(DATA / "eval" / "similarity" / "EN-WS-353-ALL.txt", sep="\t", header=None)
    pairs = pairs[pairs[0].isin(vocabulary) & pairs[1].isin(vocabulary)]
    unit = vectors.normalize()
    return stats.spearmanr((unit[pairs[0]] * unit[pairs[1]]).sum(axis=1), pairs[2]).statistic


def speed():
    """Every twelfth speech, in eight periods, with documents resampled."""
    corpus = debates().take(range(0, len(debates()), 12))
    options = {"period": 10, "cluster": "doc_id"}

    def chronological():
        models = cn.train_periods(
            corpus, "year", reps=REPS, keep=["equality", *TOPICS], **options, **SETTINGS
        )
        return models, models.similarity("equality", TOPICS)["estimate"]

    cn.train_word2vec(corpus, **SETTINGS)  # loads the kernels
    start = time.perf_counter()
    models, ours = chronological()
    seconds, peer = time.perf_counter() - start, None
    if importlib.util.find_spec("gensim"):
        with tempfile.TemporaryDirectory() as folder:
            peer, theirs, last = gensim_chronological(corpus, Path(folder))
        shared = set(last.words) & set(models[2024].words)
        print(
            f"\n{corpus.n_tokens:,} tokens. WordSim-353 in the last period: gensim "
            f"{wordsim(last, shared):.3f}, connote {wordsim(models[2024], shared):.3f}. "
            f"The two sets of series correlate at {ours.corr(pd.Series(theirs)):.2f}."
        )
    yield Timing("Chronological design", "gensim", peer, seconds, 8)


def scale():
    """Whole commands on all the debates, saved, with start-up and reading included."""
    with tempfile.TemporaryDirectory() as folder:
        corpus, alc = Path(folder, "un.corpus"), Path(folder, "un.alc")
        debates().save(corpus)
        khodak().save(alc)
        for command in (
            "trend equality --time year --words gender",
            "trend the --time year",
            "trend peace --time year --by iso3 --cluster false --words war --format csv",
            "trend . --show test",
            "changed --time year",
        ):
            first, *options = command.split(" --")
            options = " --".join(["", *options]).split()
            arguments = [*first.split(), corpus, "--transform", alc, *options]
            seconds, megabytes = run_process(sys.executable, "-m", "connote", *arguments)
            yield {"Command": f"`{command}`", "Seconds": seconds, "Peak MB": megabytes}


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    for rows in run_parts(size, dating, events, standing, counts, dwug, speed, scale):
        print_table(rows)


if __name__ == "__main__":
    main()
