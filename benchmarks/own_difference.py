"""Does a word's own difference keep its promises, and find what is particular to the word?"""

import itertools

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.harness import DATA
from benchmarks.samples import addresses, bundestag, dealt, debates, percent
from connote.model.neighbors import default_min_count

DRAWS = 420
# Chosen by a model, as the commonest English words with no topic.
FUNCTION_WORDS = [
    *("the", "of", "and", "to", "in", "a", "that", "for", "it", "is", "be", "by", "as", "with"),
    *("which", "this", "on", "have", "but", "also", "not", "or", "an", "at", "from", "are"),
    *("was", "has", "been", "their"),
]


def texts():
    """For each corpus: its name, words to try, and a real comparison of two groups of clusters."""
    corpus, alc = addresses()
    since = corpus.meta.groupby("president_full")["year"].transform("median") >= 1945
    words = ["security", "freedom", "energy", "interest", "tax", "labor"]
    yield "State of the Union", corpus.with_meta(side=since), alc, words, corpus.meta["year"] // 25

    corpus, alc = bundestag()
    side = corpus.meta["party"].map({"AfD": True, "CDU/CSU": False})
    words = ["migration", "klimaschutz", "euro", "familie", "freiheit", "sicherheit"]
    month = pd.to_datetime(corpus.meta["date"]).dt.strftime("%Y-%m")
    yield "Bundestag", corpus.with_meta(side=side), alc, words, month

    corpus, alc = debates()
    side = corpus.meta["region"].map({"Europe": True, "Africa": False})
    words = ["democracy", "equality", "treaty", "poverty", "refugees", "justice"]
    yield "UN", corpus.with_meta(side=side), alc, words, corpus.meta["year"] // 10


def sentences(corpus):
    """The same tokens, with each sentence as a document."""
    bounds = corpus.boundaries(sentences=True)
    meta = corpus.meta.take(corpus.documents_at(bounds[:-1])).reset_index(drop=True)
    meta["doc_id"] = np.arange(len(meta))
    return cn.Corpus(corpus.ids, bounds, corpus.words, meta, corpus.cluster)


def own_placebos():
    """How often a label that means nothing has a significant own difference."""
    for name, corpus, alc, words, stretch in texts():
        corpus = corpus.with_meta(stretch=stretch.astype(str))
        recent = corpus.take(range(len(corpus))[-2_000:])  # so that each draw stays quick
        designs = {
            "`label`": (corpus, "label", corpus.cluster),
            "With a control": (corpus, "label + scale(length)", corpus.cluster),
            "With fixed effects": (corpus, "label | stretch", corpus.cluster),
            "Sentences": (sentences(recent), "label", corpus.cluster),
            "Dealt to periods": (corpus, "label", "date" if name == "Bundestag" else "year"),
        }
        row = {"Text": name}
        for seed, (design, (text, formula, holder)) in enumerate(designs.items()):
            random, p_values = np.random.default_rng(seed), []
            text = text.with_meta(length=np.log1p(np.diff(text.offsets)))
            for draw in range(DRAWS):
                label = dealt(text.meta[holder], random, [False, True])
                question = f"{words[draw % len(words)]} ~ {formula}"
                fit = cn.regress(question, text.with_meta(label=label), alc, reps=199, seed=draw)
                p_values.append(fit.tidy()["own_p_value"][0])
            row[design] = percent(np.array(p_values) <= 0.05)
        yield row


def own_in_sentences():
    """A real difference in whole speeches and in their sentences, whose ends also cut windows."""
    for name, corpus, alc, words, _ in texts():
        cutting = cn.ALC(alc.vectors, alc.matrix, sentences=True, info=alc.info)
        ways = {
            "Speeches": (corpus, alc),
            "Speeches, windows cut at sentences": (corpus, cutting),
            "Sentences": (sentences(corpus), alc),
        }
        for word in words[:3]:
            fits = {
                way: cn.regress(f"{word} ~ side", *on).tidy().iloc[0] for way, on in ways.items()
            }
            cells = {way: f"{fit['own']:.3f} ({fit['estimate']:.3f})" for way, fit in fits.items()}
            yield {"Text": name, "Word": word, **cells}


def own_coverage():
    """The real clusters are the population, so the truth is known; samples draw from it anew."""
    for name, corpus, alc, words, _ in texts():
        if name == "UN":
            corpus = corpus.subset(corpus.meta["year"] >= 2000)
        corpus = corpus.subset(corpus.meta["side"].notna()).with_meta(time=False)
        documents = corpus.meta.groupby(corpus.cluster).indices
        side_of = {cluster: corpus.meta["side"][rows[0]] for cluster, rows in documents.items()}
        sides = [[rows for c, rows in documents.items() if side_of[c] == s] for s in (False, True)]
        truths = {word: true_own(corpus, alc, word, sides) for word in words}
        row = {"Text": name}
        for size in (15, 40):
            random, covered = np.random.default_rng(size), []
            for _ in range(DRAWS // len(words)):
                drawn = [own[i] for own in sides for i in random.integers(len(own), size=size)]
                copy = np.repeat(np.arange(len(drawn)), list(map(len, drawn)))
                sample = corpus.take(np.concatenate(drawn)).with_meta(copy=copy, cluster="copy")
                for word, truth in truths.items():
                    try:
                        fit = cn.regress(f"{word} ~ C(side)", sample, alc, reps=1).tidy().iloc[0]
                    except cn.ConnoteError:  # one side has under two clusters that use the word
                        continue
                    covered.append(fit["own_low"] <= truth <= fit["own_high"])
            row[f"{size} clusters a side"] = percent(covered)
        yield row


def true_own(corpus, alc, word, sides):
    """|b - λd|² of the population, from each cluster's mean use and mean word."""
    uses = alc.embed(corpus, word)
    document = pd.Index(corpus.meta["doc_id"]).get_indexer(uses.meta["doc_id"])
    rows = alc.vectors.rows(corpus.words)

    def mean_use(documents):
        own = np.isin(document, documents)
        return uses.matrix[own].mean(axis=0) if own.any() else np.full(alc.vectors.dim, np.nan)

    def mean_word(documents):
        counts = corpus.take(documents).counts[rows >= 0]
        return alc.matrix @ (counts @ alc.vectors.matrix[rows[rows >= 0]] / counts.sum())

    b, d = (
        np.subtract(*(np.nanmean(list(map(mean, side)), axis=0) for side in sides))
        for mean in (mean_use, mean_word)
    )
    return b @ b - (b @ d) ** 2 / (d @ d)


def own_percentiles():
    """Function words in a scan across eras, and how often random words pass 95."""
    for name, corpus, alc, _, _ in texts():
        row = {"Text": name, "Function words' percentile": "", "Their place in the scan": ""}
        if name != "Bundestag":
            eras = corpus.with_meta(late=corpus.meta["year"] >= (1990 if name == "UN" else 1945))
            table = cn.scan("late", eras, alc, n_words=3_000).dropna(subset="own")
            table["place"] = 100 - 100 * np.arange(len(table)) / len(table)
            medians = table[table["word"].isin(FUNCTION_WORDS)][["percentile", "place"]].median()
            row["Function words' percentile"], row["Their place in the scan"] = medians
        by_count, percentiles = np.argsort(-corpus.counts, kind="stable"), []
        for word in np.random.default_rng(0).choice(by_count[100:2_000], DRAWS, replace=False):
            try:
                fit = alc.embed(corpus, corpus.words[word]).regress("C(side)", reps=1)
            except cn.ConnoteError:  # one side hardly uses it
                continue
            percentiles.append(fit.yardstick()["percentile"][0])
        yield row | {"Random words past 95, %": percent(pd.Series(percentiles).dropna() >= 95)}


def own_donors(trials=200):
    """A donor supplies half of a word's contexts since 1945. Is it among the ten words nearest
    the difference?"""
    corpus, alc = addresses()
    is_late = np.repeat(corpus.meta["year"].to_numpy() >= 1945, np.diff(corpus.offsets))
    late = np.bincount(corpus.ids[is_late & (corpus.ids >= 0)], minlength=len(corpus.words))
    is_content = np.argsort(np.argsort(-corpus.counts, kind="stable")) >= 100
    targets = np.flatnonzero(is_content & (late >= 50) & (corpus.counts - late >= 50))
    common = [
        corpus.words[word] for word in np.flatnonzero(corpus.counts >= default_min_count(corpus))
    ]
    random, found = np.random.default_rng(0), []
    for target in random.choice(targets, trials, replace=False):
        donors = np.flatnonzero(is_content & (late >= late[target]))
        donor = random.choice(donors[donors != target] if len(donors) > 1 else targets)
        places = np.flatnonzero(is_late & (corpus.ids == donor))
        ids = corpus.ids.copy()
        ids[random.permutation(places)[: late[target]]] = target
        planted = cn.Corpus(ids, corpus.offsets, corpus.words, corpus.meta, corpus.cluster)
        uses = alc.embed(planted, corpus.words[target])
        for weights, pool in itertools.product(("unit", "use"), (common, None)):
            periods, row = uses.by("period", weights=weights), {}
            for kind, meanings in (("Total, %", periods), ("Own, %", periods.own())):
                gap = meanings.matrix[1] - meanings.matrix[0]
                nearest = alc.vectors.neighbors(gap, candidates=pool)["word"]
                row[kind] = corpus.words[donor] in set(nearest)
            among = "those above the default floor" if pool else "all"
            found.append({"Weights": weights, "Words": among, **row})
    rates = pd.DataFrame(found).groupby(["Weights", "Words"], sort=False).agg(percent)
    yield from rates.reset_index().to_dict("records")


def own_dwug():
    """Agreement with people on 46 words' change. The background is all of their contexts."""
    table = pd.read_parquet(DATA / "eval" / "change" / "dwug_en_uses.parquet")
    gold = pd.read_csv(DATA / "eval" / "change" / "dwug_en_change_scores.tsv", sep="\t")
    glove = cn.read_vectors(DATA / "vectors" / "glove.6B.50d.100k.txt.gz")
    alc = cn.read_alc(DATA / "vectors" / "6B.50d.bin", glove)
    marks = "x" + table["lemma"].str.replace("_", "")
    spans = table["indexes_target_token"].str.split(":").map(lambda ends: list(map(int, ends)))
    rows = zip(table["text"], marks, spans, strict=True)
    texts = [f"{text[:start]} {mark} {text[stop:]}" for text, mark, (start, stop) in rows]
    corpus = cn.Corpus.from_frame(table[["grouping"]].assign(text=texts), cluster="doc_id")

    scores = {"total": [], "own": []}
    for mark in "x" + gold["lemma"].str.replace("_", ""):
        periods = alc.embed(corpus, mark, window=6).by("grouping")
        for kind, meanings in (("total", periods), ("own", periods.own())):
            distances = (meanings.distances(measure=m) for m in ("cosine", "squared"))
            scores[kind].append([each["estimate"][0] for each in distances])
    for kind, own in scores.items():
        agreement = pd.DataFrame(own).corrwith(gold["change_graded"], method="spearman")
        yield {"Difference": kind, "Cosine distance": agreement[0], "Squared": agreement[1]}


PARTS = own_placebos, own_in_sentences, own_coverage, own_percentiles, own_donors, own_dwug
