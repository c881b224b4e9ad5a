"""Do the tests and intervals keep their promises on real text?

python -m benchmarks.calibration [PART...]
"""

import warnings

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import connote as cn
from benchmarks import designs, own_difference
from benchmarks.harness import print_table, run_parts
from benchmarks.samples import congress, dealt, debates, percent

DRAWS = 400
TARGETS = ("democracy", "sovereignty", "equality", "security")
COMPARED = ["freedom", "peace", "rights", "economic"]
PAIRS = [("good", "bad"), ("peace", "war"), ("strong", "weak"), ("success", "failure")]


def with_placebo(uses, random, levels):
    return uses.assign(label=dealt(uses.meta[uses.cluster], random, levels))


def some_clusters(uses, random, count):
    clusters = uses.meta[uses.cluster]
    return uses.subset(clusters.isin(random.choice(clusters.unique(), count, replace=False)))


def placebo_designs():
    """Uses, how many clusters to draw, the label's levels, a name, and the test."""
    corpus, alc = congress()
    speeches = alc.embed(corpus, "immigration")
    corpus, alc = debates()
    countries = alc.embed(corpus, "democracy")
    countries = countries.assign(decade=countries.meta["year"] // 10 * 10)
    countries = countries.subset(countries.meta["region"].notna())

    def tested(formula, **options):
        return lambda uses: uses.regress(formula, **options).joint_tests()["p_value"][0]

    def contrasted(formula=None, words=COMPARED):
        def p_values(uses):
            at = {"label": ["a", "b"]}
            groups = uses.regress(formula, reps=1).predict(at) if formula else uses.by("label")
            return groups.contrast("a", "b", words=words)["p_value"]

        return p_values

    rows = [
        (speeches, None, "ab", "`label`", tested("label")),
        (speeches, None, "ab", "`label + gender`", tested("label + gender")),
        (speeches, None, "ab", "`label`, `cluster=False`", tested("label", cluster=False)),
    ]
    for count in (None, 20):
        rows += [
            (countries, count, "ab", "`label`", tested("label")),
            (countries, count, "ab", "`label + decade`", tested("label + decade")),
            (countries, count, "ab", "`label`, decade effects", tested("label | decade")),
            (countries, count, "abcd", "joint, 4 levels", tested("label")),
            (countries, count, "abcd", "joint, decade effects", tested("label | decade")),
            (countries, count, "ab", "contrast", contrasted()),
            (countries, count, "ab", "contrast, `label + decade`", contrasted("label + decade")),
            (countries, count, "ab", "contrast, decade effects", contrasted("label | decade")),
        ]
    own = ("ab", "contrast of the groups' own neighbours", contrasted(words=None))
    return [*rows, (speeches, None, *own), (countries, None, *own), (countries, 20, *own)]


def placebos():
    """How often a label that means nothing is significant at 5%."""
    for seed, (uses, count, levels, name, p_value) in enumerate(placebo_designs()):
        random = np.random.default_rng(seed)
        drawn = (some_clusters(uses, random, count) if count else uses for _ in range(DRAWS))
        p_values = np.hstack([p_value(with_placebo(each, random, levels)) for each in drawn])
        yield {
            "Text": "UN, by country" if uses.cluster == "iso3" else "Congress, by speech",
            "Clusters": count or uses.meta[uses.cluster].nunique(),
            "Test": name,
            "Rejected, %": percent(p_values <= 0.05),
        }


def country_means(uses, regions):
    chosen = uses.subset(uses.meta["region"].isin(regions))
    return chosen.by("iso3").matrix


def coverage():
    """Real countries are the population, so the truth is known; samples draw from them anew."""
    corpus, alc = debates()
    axis = cn.axis(alc.vectors, pairs=PAIRS)
    directions = np.vstack([alc.vectors.normalize()[COMPARED], axis.direction])
    embedded = [alc.embed(corpus, target) for target in TARGETS]
    everywhere = corpus.meta["region"].dropna().unique()
    for name, regions in (("Europe, Africa", [["Europe"], ["Africa"]]), ("none", [everywhere] * 2)):
        populations = [[country_means(uses, own) for own in regions] for uses in embedded]
        for sizes in ((10, 10), (5, 15), (20, 20), (50, 50)):
            random = np.random.default_rng(sizes)
            covered = [
                covers(populations[draw % len(TARGETS)], sizes, random, alc, axis, directions)
                for draw in range(DRAWS)
            ]
            rates = {reading: percent([c[reading] for c in covered]) for reading in covered[0]}
            yield {"Difference": name, "Clusters": "{} and {}".format(*sizes), **rates}


def covers(population, sizes, random, alc, axis, directions):
    means = np.array([group.mean(axis=0) for group in population])
    cosines = means @ directions.T / np.linalg.norm(means, axis=1, keepdims=True)
    sample = np.vstack(list(map(random.choice, population, sizes)))
    meta = {"group": np.repeat(["a", "b"], sizes)}
    uses = cn.Uses.from_array(sample, meta, vectors=alc.vectors, cluster=False)
    groups = uses.by("group")
    contrast = groups.contrast("a", "b", words=COMPARED).set_index("word").loc[COMPARED]

    def share(table, truth):
        return np.mean((table["conf_low"] <= truth) & (truth <= table["conf_high"]))

    return {
        "Squared norm": share(uses.regress("group", reps=1).tidy(), np.sum(np.diff(means.T) ** 2)),
        "Similarity": share(groups.similarity(COMPARED), cosines[:, :-1].ravel()),
        "Contrast": share(contrast, cosines[0, :-1] - cosines[1, :-1]),
        "Projection": share(groups.project(axis), cosines[:, -1]),
    }


def small_groups():
    """A small group's mean cosine with the target's ten neighbours, over the full data's."""
    corpus, alc = debates()
    for target in TARGETS:
        uses, row = alc.embed(corpus, target, cluster=False), {"Word": target}
        truth = uses.by().neighbors(10)
        for size in (20, 100):
            drawn = np.random.default_rng(size).integers(len(uses), size=DRAWS * size)
            meta = {"draw": np.arange(len(drawn)) // size}
            sample = cn.Uses.from_array(uses.matrix[drawn], meta, vectors=alc.vectors)
            for debias, kind in ((False, "plain"), (True, "debiased")):
                found = sample.by("draw", cluster=False).similarity(truth["word"], debias=debias)
                row[f"{size} uses, {kind}"] = f"{found.estimate.mean() / truth.estimate.mean():.3f}"
        yield row


def discoveries(draws=100, n_words=200, n_planted=20):
    """Scans at a false-discovery rate of 5%, on the debates since 1995."""
    corpus, alc = debates()
    corpus = corpus.subset(corpus.meta["year"] >= 1995)
    by_count, country = np.argsort(-corpus.counts), pd.factorize(corpus.meta["iso3"])[0]
    for share in (0, 0.15, 0.3):
        random, false_shares, found = np.random.default_rng(0), [], []
        for _ in range(draws):
            treated = (random.permutation(country.max() + 1) % 2 == 1)[country]
            scanned = random.choice(by_count[300:3_000], n_words, replace=False)
            planted = scanned[: n_planted if share else 0]
            donors = random.choice(by_count[50:300], len(planted), replace=False)
            changed = with_planted(corpus, treated, planted, donors, share, random)
            words = [corpus.words[word] for word in scanned]
            table = cn.scan("treated", changed, alc, words=words, yardstick=False)
            true = table["word"][table["q_value"] <= 0.05].map(corpus.index).isin(planted)
            false_shares.append((~true).sum() / max(len(true), 1))
            found.append(true.sum() / n_planted)
        yield {
            "Planted uses": f"{share:.0%}",
            "False discoveries, %": percent(false_shares),
            "Planted words found, %": percent(found) if share else "",
        }


def with_planted(corpus, treated, planted, donors, share, random):
    """In treated countries each planted word takes over some uses of a commoner word."""
    chance, replacement = np.zeros(len(corpus.words)), np.zeros(len(corpus.words), np.int32)
    chance[donors] = share * corpus.counts[planted] / corpus.counts[donors]
    replacement[donors] = planted
    ids = corpus.ids.copy()
    places = np.flatnonzero((chance > 0)[ids] & np.repeat(treated, np.diff(corpus.offsets)))
    places = places[random.random(len(places)) < chance[ids[places]]]
    ids[places] = replacement[ids[places]]
    meta = corpus.meta.assign(treated=treated)
    return cn.Corpus(ids, corpus.offsets, corpus.words, meta, "iso3")


PARTS = placebos, *designs.PARTS, coverage, small_groups, discoveries, *own_difference.PARTS


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    with threadpool_limits(1):
        for part in run_parts(*PARTS):
            print_table(part)


if __name__ == "__main__":
    main()
