"""False alarms and power under default settings, on the designs that people bring."""

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.samples import addresses, bundestag, dealt, debates, percent
from connote.report.page.contrasts import chosen_contrast
from connote.report.page.groups import divide
from connote.report.page.parts import PageContext

DRAWS = 400
PLANTED_DRAWS = 100
PLANTED_SHARE = 0.15
UN_WORDS = {"democracy": "growth", "sovereignty": "peace", "equality": "trade"}
GERMAN_WORDS = {"europa": "schule", "arbeit": "klimaschutz", "sicherheit": "geld"}


class Text:
    """The uses of some words, each with a donor's uses, which can be planted among them."""

    def __init__(self, sample, donors):
        self.corpus, self.alc = sample()
        self.pairs = [
            [self.alc.embed(self.corpus, word) for word in pair] for pair in donors.items()
        ]

    def draw(self, number, labels, random, planted, cluster=None):
        """Uses with a `label`, less those that get none. In group b, some may be the donor's."""
        uses, donor = self.pairs[number % len(self.pairs)]
        meta, matrix = uses.meta.assign(label=labels(uses.meta, random)), uses.matrix
        if planted:
            matrix = matrix.copy()
            rows = np.flatnonzero((meta["label"] == "b") & (random.random(len(meta)) < planted))
            matrix[rows] = donor.matrix[random.integers(len(donor), size=len(rows))]
        kept = meta["label"].notna().to_numpy()
        options = {"vectors": self.alc.vectors, "cluster": cluster or self.corpus.cluster}
        return cn.Uses.from_array(matrix[kept], meta[kept], **options)


def by(column, count=None, levels="ab"):
    """Labels for the values of a column, or for so many of them."""

    def labels(meta, random):
        values = meta[column]
        if count:
            values = values.where(values.isin(random.choice(values.unique(), count, replace=False)))
        present = values.dropna()
        return pd.Series(dealt(present, random, levels), present.index)

    return labels


def country_and_year(meta, random):
    codes = [pd.factorize(meta[column])[0] for column in ("iso3", "year")]
    return np.where(sum(random.normal(size=own.max() + 1)[own] for own in codes) > 0, "b", "a")


def regression(uses, draw):
    return uses.regress("label", reps=199, seed=draw).joint_tests()["p_value"][0] <= 0.05


def any_word(uses, _):
    return (uses.by("label").contrast("a", "b")["p_adjusted"] <= 0.05).any()


def any_word_in_report(uses, _):
    """The page picks a pair of groups, and then their words."""
    fit = uses.regress("label", reps=1)
    division, _ = divide(fit.uses.meta["label"])
    page = PageContext(fit, 10, 0, None)
    contrast = chosen_contrast(page, division.meanings(fit), division.is_cut)
    return contrast is not None and (contrast.table["p_adjusted"] <= 0.05).any()


def excludes(null, read):
    def test(uses, _):
        table = read(uses.by("label")).dropna(subset="conf_low")
        return np.mean((table["conf_low"] > null) | (table["conf_high"] < null))

    return test


def designs():
    """How often a meaningless label is significant, and how often a planted shift is."""
    un, german = Text(debates, UN_WORDS), Text(bundestag, GERMAN_WORDS)
    words = ["freedom", "rights", "nations", "development"]
    difference = excludes(0, lambda groups: groups.contrast("a", "b", words=words))
    ratio = excludes(1, lambda groups: groups.contrast("a", "b", words=words, measure="ratio"))
    cosine = excludes(0, lambda groups: groups.distances())
    squared = excludes(0, lambda groups: groups.distances(measure="squared"))
    rows = [
        ("UN, random years", un, by("year"), regression),
        ("The same, 24 years", un, by("year", 24), regression),
        ("The same, 12 years", un, by("year", 12), regression),
        ("The same, 6 years", un, by("year", 6), regression),
        ("UN, a label with country and year parts", un, country_and_year, regression),
        ("Bundestag, random days", german, by("date"), regression),
        ("UN, random years: a contrast of given words", un, by("year"), difference),
        ("UN, random years: any word of a contrast", un, by("year"), any_word),
        ("UN, random countries: any word of a contrast", un, by("iso3"), any_word),
        (
            "The report's pick of six such groups",
            un,
            by("iso3", levels="abcdef"),
            any_word_in_report,
        ),
        ("UN, 30 random countries: a ratio", un, by("iso3", 30), ratio),
        ("The same: cosine distance", un, by("iso3", 30), cosine),
        ("The same: squared distance", un, by("iso3", 30), squared),
        ("Bundestag, random speakers (over 512)", german, by("speaker"), regression),
    ]
    for seed, (name, text, labels, test) in enumerate(rows):
        random, row = np.random.default_rng(seed), {"Design": name}
        for column, share, draws in (
            ("False alarms, %", 0, DRAWS),
            ("Power, %", PLANTED_SHARE, PLANTED_DRAWS),
        ):
            outcomes = [test(text.draw(n, labels, random, share), n) for n in range(draws)]
            row[column] = percent(pd.Series(outcomes, dtype=float).dropna())
        yield row
    yield {"Design": "Nine presidents, no cluster named", **nine_presidents()}


def nine_presidents():
    alc, table = addresses()[1], cn.state_of_the_union()
    nine = table[table["president_full"].isin(table["president_full"].unique()[-9:])]
    try:
        cn.regress("freedom ~ party", cn.Corpus.from_frame(nine), alc)
    except cn.ConnoteError as error:
        return {"False alarms, %": str(error).partition(".")[0], "Power, %": ""}
    return {"False alarms, %": "it tests", "Power, %": ""}


def idle_controls(draws=5):
    """How far a control that is pure noise moves real estimates that are clearly not zero."""
    questions = [
        (addresses, "period", ["security", "freedom", "energy", "interest", "tax", "labor"]),
        (bundestag, "I(party == 'AfD')", ["migration", "euro", "europa", "familie", "freiheit"]),
        (debates, "I(region == 'Europe')", ["democracy", "equality", "treaty", "poverty"]),
    ]
    for sample, formula, words in questions:
        (corpus, alc), random, changes = sample(), np.random.default_rng(0), []
        for word in words:
            plain = cn.regress(f"{word} ~ {formula}", corpus, alc, reps=1).tidy()
            for _ in range(draws):
                noisy = corpus.with_meta(noise=random.normal(size=len(corpus)))
                moved = cn.regress(f"{word} ~ {formula} + noise", noisy, alc, reps=1).tidy()
                changes.append(100 * abs(moved["estimate"][0] / plain["estimate"][0] - 1))
        sizes = {"Median change, %": np.median(changes), "Largest, %": max(changes)}
        yield {"Formula": f"`{formula}`", "Estimates": len(changes), **sizes}


def replicate_encoders(size=3):
    """How often a neighbour's interval holds the mean of its cosines under other seeds."""
    corpus, _ = bundestag()
    alcs = cn.train_encoders(corpus, reps=2 * size).encoders
    held = {"One encoder": [], f"A set of {size}": []}
    for target in ["migration", "klimaschutz", "euro", "familie", "freiheit", "europa"]:
        alone = [alc.embed(corpus, target).by("party") for alc in alcs]
        for first in range(len(alcs)):
            own, others = np.split(np.roll(range(len(alcs)), -first), 2)
            pooled = cn.ReplicateEncoders([alcs[each] for each in own]).embed(corpus, target)
            for outcomes, parties in zip(
                held.values(), (alone[first], pooled.by("party")), strict=True
            ):
                table = parties.neighbors().dropna(subset="conf_low").set_index(["party", "word"])
                words = table.index.unique("word")
                elsewhere = pd.concat([alone[other].similarity(words) for other in others])
                truth = elsewhere.groupby(["party", "word"])["estimate"].mean()[table.index]
                outcomes += truth.between(table["conf_low"], table["conf_high"]).tolist()
    for name, outcomes in held.items():
        yield {"Intervals from": name, "Holding the other seeds' mean, %": percent(outcomes)}


PARTS = designs, idle_controls, replicate_encoders
