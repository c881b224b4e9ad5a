"""False alarms and power of what is read from vectors: drift, the transform's checks, and WEAT.

python -m benchmarks.vector_calibration [drift] [transforms] [weat]
"""

import json
import warnings
from functools import partial

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.harness import DATA, print_table, run_parts
from connote.encode.recovery import NOISE, split_half

GLOVE = DATA / "vectors" / "glove.6B.50d.100k.txt.gz"
DAIL = DATA / "corpora" / "dail_budgets_2008_2012.parquet"
WEAT_DRAWS = 1_000
SAMPLES = 40
DRIFT_DRAWS = 2
_PLANTED = 40


def _planted(corpus, late, random):
    """In the late period, some words take half of another word's uses, and some become rare."""
    common = np.argsort(-corpus.counts, kind="stable")[100:700]
    changed, donors, thinned, stable = np.split(
        random.permutation(common), np.arange(1, 4) * _PLANTED
    )
    ids, chance = np.array(corpus.ids), random.random(len(corpus.ids))
    in_late = np.repeat(late, np.diff(corpus.offsets))
    swap = np.arange(len(corpus.words))
    swap[changed], swap[donors] = donors, changed
    ids = np.where(in_late & (chance < 0.5), swap[ids], ids)
    ids[in_late & np.isin(ids, thinned) & (chance < 0.75)] = -1
    groups = {"stable": stable, "thinned": thinned, "changed": np.append(changed, donors)}
    words = {name: [corpus.words[i] for i in own] for name, own in groups.items()}
    return corpus._replace(ids=ids.astype(np.int32), texts=None), words


def drift():
    """A sample of UN speeches, dealt to two periods at random: by speech, or by whole country."""
    table = pd.read_parquet(DATA / "corpora" / "ungdc.parquet", columns=["iso3", "text"])
    corpus = cn.Corpus.from_frame(table.sample(300, random_state=0), cluster="iso3")
    country = corpus.meta["iso3"].factorize()[0]
    splits = {"halves, by speech": (np.arange(300), 0.5), "3 to 1, by country": (country, 0.25)}
    for design in ("chronological", "aligned"):
        for split, (unit, share) in splits.items():
            tables = []
            for draw in range(DRIFT_DRAWS):
                random = np.random.default_rng(draw)
                late = (random.random(unit.max() + 1) < share)[unit]
                text, words = _planted(corpus, late, random)
                options = {"design": design, "reps": 5, "dim": 48, "epochs": 3, "seed": draw}
                models = cn.train_periods(text.with_meta(year=2000 + late), "year", **options)
                tables += [models.drift(own).assign(kind=kind) for kind, own in words.items()]
            found = pd.concat(tables).query("period == 2001").dropna(subset="conf_low")
            above = (found["conf_low"] > 0).groupby(found["kind"]).mean()
            stable = found[found["kind"] == "stable"]
            yield {
                "Design": f"{design}, {split}",
                "Stable, above 0": above["stable"],
                "Stable, below 0": (stable["conf_high"] < 0).mean(),
                "Only rarer": above["thinned"],
                "Changed": above["changed"],
                "Stable, mean raw": stable["raw"].mean(),
                "Stable, mean estimate": stable["estimate"].mean(),
            }


def transforms():
    """Samples of the Dáil's speeches, as they are and shuffled; each row fits to one sample."""
    dail, glove = cn.read_corpus(DAIL, cluster=False), cn.read_vectors(GLOVE)
    random, lengths = np.random.default_rng(0), np.diff(dail.offsets)

    def sample(tokens):
        order = random.permutation(len(dail))
        return dail.take(order[: np.searchsorted(np.cumsum(lengths[order]), tokens) + 1])

    def shuffled(corpus):
        return corpus._replace(ids=random.permutation(corpus.ids), texts=None)

    for tokens in (5_000, 20_000, 78_000, dail.n_tokens):
        for name, change in (("real", lambda corpus: corpus), ("shuffled", shuffled)):
            agreement = np.array([split_half(change(sample(tokens))) for _ in range(SAMPLES)])
            corpus = change(sample(tokens))
            fit = partial(cn.fit_alc, corpus)
            own = fit(cn.train_word2vec(corpus), ridge=0.001 * (tokens < 20_000)).recovery
            yield {
                "Text": f"{tokens:,} tokens, {name}",
                "split_half": agreement.mean(),
                "Called noise": np.mean(agreement < NOISE),
                "Own vectors, held_out": own["held_out"],
                "GloVe, found, uncentred": fit(glove, center=False).recovery["found"],
                "GloVe, found": fit(glove).recovery["found"],
            }


def weat():
    """Caliskan's tests on GloVe, with one pair of lists, or both, replaced by random words."""
    glove, random = cn.read_vectors(GLOVE), np.random.default_rng(0)
    tests = []
    for test in json.loads((DATA / "eval" / "weat.json").read_text()):
        lists = [
            [word.lower() for word in test[f"{order}_{kind}"]["words"] if word.lower() in glove]
            for kind in ("target", "attribute")
            for order in ("first", "second")
        ]
        if min(map(len, lists)) >= 6:
            tests.append((lists[:2], lists[2:]))
    pool = [word for word in glove.words[100:20_000] if word.isalpha()]

    def anything(sizes):
        words = [pool[i] for i in random.choice(len(pool), sum(sizes), replace=False)]
        return words[: sizes[0]], words[sizes[0] :]

    def like(lists):
        return anything([len(own) for own in lists])

    def some(lists):
        return [random.choice(own, 5, replace=False).tolist() for own in lists]

    designs = {
        "Random attributes": lambda targets, attributes: (targets, like(attributes)),
        "Random attributes, 3 a list": lambda targets, _: (targets, anything([3, 3])),
        "Random attributes, 1 against 4": lambda targets, _: (targets, anything([1, 4])),
        "Random targets": lambda targets, attributes: (like(targets), attributes),
        "Both random": lambda targets, attributes: (like(targets), like(attributes)),
        f"Power: the {len(tests)} published tests": lambda *lists: lists,
        "Power: 5 words of each list": lambda *lists: tuple(map(some, lists)),
    }
    for design, draw in designs.items():
        draws = len(tests) if "published" in design else WEAT_DRAWS
        drawn = [draw(*tests[number % len(tests)]) for number in range(draws)]
        row = {"Lists": design}
        for test in ("both", "targets"):
            run = partial(cn.weat, glove, test=test, reps=199)
            p_values = [run(targets=t, attributes=a)["p_value"][0] for t, a in drawn]
            row[f'test="{test}"'] = np.mean(np.array(p_values) <= 0.05)
        yield row


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    for rows in run_parts(drift, transforms, weat):
        print_table(rows)


if __name__ == "__main__":
    main()
