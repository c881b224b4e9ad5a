"""Regression and its readings against conText; a million uses; the scan; start-up.

python -m benchmarks.regression [context] [million] [wide] [own] [scan] [startup]
"""

import sys
import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.harness import Timing, best_time, print_table, run_parts, run_process, run_r
from benchmarks.samples import CONTEXT, bundestag, congress, debates

REFITS_TIMED = 10
_CONTEXT_TIMES = f"""
table <- read.csv("{CONTEXT}/tokens.csv")
toks <- as.tokens(setNames(strsplit(table$tokens, " "), table$doc_id))
toks <- tokens_remove(toks, "<pad>", valuetype = "fixed", padding = TRUE)
docvars(toks) <- table[c("party", "gender")]
seconds <- function(code) system.time(suppressWarnings(capture.output(code)))[["elapsed"]]
given <- function(f, ...) f(..., pre_trained = cr_glove_subset, transform_matrix = cr_transform)
fit <- function() given(conText, immigration ~ party + gender, toks, jackknife = FALSE)
contexts <- function(target) tokens_context(toks, target, verbose = FALSE)
by_party <- function(f, ...) {{
  x <- contexts("immigr*")
  given(f, x, groups = docvars(x, "party"), ...)
}}
Y <- given(dem, dfm(contexts("immigration")))
X <- data.frame(party = +(Y@docvars$party == "R"), gender = +(Y@docvars$gender == "M"))
refit <- function(i) conText:::jackknife_obs_remove(X, Y, seq_len(nrow(Y)), i)
invisible(refit(1))
cat("\\n", min(seconds(fit()), seconds(fit())),
    seconds(for (i in 1:{REFITS_TIMED}) refit(i)) / {REFITS_TIMED} * nrow(Y),
    seconds(by_party(get_nns)), seconds(by_party(get_nns_ratio, numerator = "R")),
    seconds(by_party(get_ncs)), "\\n")
"""


def context():
    """Both sides start from tokens, and find and embed the uses inside the timed step."""
    corpus, alc = congress()
    theirs = run_r(["quanteda", "conText"], _CONTEXT_TIMES)
    plain, refits, neighbors, ratios, passages = theirs or [None] * 5

    def regression(**options):
        formula = "immigration ~ party + gender"
        return best_time(lambda: cn.regress(formula, corpus, alc, **options).tidy(), 5)

    def reading(read):
        return best_time(lambda: read(alc.embed(corpus, "immigr*").by("party")), 5)

    whole = theirs and plain + refits
    estimated = f"conText, from {REFITS_TIMED} of 924 refits"
    same = regression(cluster=False, vcov="CR1", interval="jackknife")
    yield Timing("Regression, conText's settings", estimated, whole, same, 25_000)
    yield Timing("Regression, no jackknife", "conText, no jackknife", plain, regression(), 20)
    yield Timing("Neighbours", "get_nns", neighbors, reading(lambda m: m.neighbors()), 100)
    ratio = reading(lambda m: m.contrast("R", "D", measure="ratio"))
    yield Timing("Contrast", "get_nns_ratio", ratios, ratio, 100)
    yield Timing("Passages", "get_ncs", passages, reading(lambda m: m.passages()), 100)


def million():
    """From an array of uses to the table, beside the bare product of uses and transform."""
    random = np.random.default_rng(0)
    matrix = random.standard_normal((1_000_000, 300), np.float32)
    transform = random.standard_normal((300, 300), np.float32)
    product = best_time(lambda: matrix @ transform.T)
    for n_clusters, within in ((1_000, False), (1_000, True), (100_000, False), (100_000, True)):
        speaker = random.integers(n_clusters, size=len(matrix))
        score = random.normal(size=len(matrix) if within else n_clusters)
        meta = {
            "speaker": speaker,
            "party": np.array(["D", "R"])[speaker % 2],
            "score": score if within else score[speaker],
        }
        uses = cn.Uses.from_array(matrix, meta, cluster="speaker")
        seconds = best_time(lambda uses=uses: uses.regress("party + score").tidy(), 2)
        tracemalloc.start()
        uses.regress("party + score").tidy()
        extra = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield {
            "Clusters": f"{n_clusters:,}",
            "Second covariate": "differs for every use" if within else "one value a cluster",
            "Product, s": product,
            "Regression, s": seconds,
            "Time over product's": seconds / product,
            "Peak memory over uses'": 1 + extra / matrix.nbytes,
        }


def wide():
    """Designs with many coefficients, or many targets. Each call gives own differences too."""
    corpus, alc = debates()
    corpus = corpus.subset(corpus.meta["year"] >= 1965)
    corpus = corpus.with_meta(european=corpus.meta["region"] == "Europe")
    speeches, german = bundestag()
    day = pd.factorize(speeches.meta["date"], sort=True)[0]
    levels = {f"of{count}": np.arange(len(day)) * count // len(day) for count in (100, 400)}
    speeches = speeches.with_meta(day=day, **levels)
    by_count = np.argsort(-corpus.counts, kind="stable")
    words = [corpus.words[word] for word in by_count[300:2_300:100]]

    def regress(formula, corpus=corpus, alc=alc):
        return lambda: cn.regress(formula, corpus, alc).tidy()

    def many(**options):
        corpus._memos.pop(alc._identity)  # or a repeat would find the reference words ready
        return cn.regress_many(words, "region | year", corpus, alc, **options)

    for name, call in {
        "UN, a term of two levels": regress("democracy ~ european"),
        "UN, `C(year)` with 60 levels": regress("democracy ~ C(year)"),
        f"Bundestag, `party + C(day)`, {day.max() + 1} days": regress(
            "deutschland ~ party + C(day)", speeches, german
        ),
        "Bundestag, 100 levels": regress("deutschland ~ C(of100)", speeches, german),
        "Bundestag, 400 levels": regress("deutschland ~ C(of400)", speeches, german),
        "UN, `regress_many` of 20 words on `region \\| year`": partial(many, yardstick=False),
        "The same, with percentiles": many,
    }.items():
        yield {"Design": name, "Seconds": best_time(call, 2)}


def own():
    """What the background and the percentile cost, for a word of middling frequency."""
    corpus, alc = debates()
    corpus = corpus.with_meta(european=corpus.meta["region"] == "Europe")
    word = corpus.words[np.argsort(-corpus.counts, kind="stable")[2_000]]
    cn.regress("treaty ~ european", corpus, alc).yardstick()
    corpus._memos.pop(alc._identity)

    def fit():
        return cn.regress(f"{word} ~ european", corpus, alc)

    yield {"Step": "First regression", "Seconds": best_time(lambda: fit().tidy(), 1)}
    yield {"Step": "A repeat", "Seconds": best_time(lambda: fit().tidy(), 5)}
    yield {"Step": "The percentile", "Seconds": best_time(fit().yardstick, 1)}


def scan(every=50):
    """The loop is timed on every 50th word by frequency, from the middle of each fifty.

    The three jobs take turns, so that a slow spell of the machine falls on all alike.
    """
    corpus, alc = debates()
    corpus = corpus.with_meta(european=corpus.meta["region"] == "Europe")
    cn.scan("european", corpus, alc, words=["treaty"])
    words = [corpus.words[word] for word in np.argsort(-corpus.counts)[:5_000]]

    def loop(chosen):
        each = (alc.embed(corpus, word).regress("european").tidy() for word in chosen)
        return best_time(lambda: list(each), 1)

    def one_round():
        # The commonest words are too unlike each other to sample from.
        looped = loop(words[:every]) + every * loop(words[every + every // 2 :: every])
        scans = (partial(cn.scan, each, corpus, alc) for each in ("european", "european | year"))
        return looped, *(best_time(each, 1) for each in scans)

    looped, seconds, with_years = np.min([one_round() for _ in range(3)], axis=0)
    yield Timing("Scan of 5,000 words", "a loop over regress, sampled", looped, seconds, 40)
    yield Timing("The same with `\\| year`", "the scan without", seconds, with_years, 0.33)


def startup():
    def fresh(*arguments):
        return min(run_process(sys.executable, *arguments)[0] for _ in range(5))

    pandas = fresh("-c", "import pandas")
    yield Timing("import connote", "import pandas", pandas, fresh("-c", "import connote"), 1)
    yield Timing("connote --help", "import pandas", pandas, fresh("-m", "connote", "--help"), 1)


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    for part in run_parts(context, million, wide, own, scan, startup):
        print_table(part)


if __name__ == "__main__":
    main()
