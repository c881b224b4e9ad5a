"""Transformers: senses and change on DWUG, the choice of layer, placebo tests, speed and memory.

python -m benchmarks.transformers [dwug] [layers] [placebo] [speed] [memory] [report]
"""

import sys
import tempfile
import time
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import connote as cn
from benchmarks.harness import DATA, Timing, print_table, run_parts, run_process
from connote.stats.sums import row_cosines
from connote.text.patterns import Spans

DAIL = DATA / "corpora" / "dail_budgets_2008_2012.parquet"
MODELS = ["FacebookAI/roberta-base", "google-bert/bert-base-uncased", "FacebookAI/xlm-roberta-base"]


@cache
def dwug_uses():
    """The table of uses, their texts as a corpus, and the word that each text is about."""
    table = pd.read_parquet(DATA / "eval" / "change" / "dwug_en_uses.parquet")
    corpus = cn.Corpus.from_frame(table[["text"]])
    characters = table["indexes_target_token"].str.partition(":")[0].astype(int)
    words = [
        corpus._tracer._trace(document).stops.searchsorted(character, "right")
        for document, character in enumerate(characters)
    ]
    start = corpus.offsets[:-1] + words
    return table, corpus, Spans(start, start + 1, np.arange(len(corpus)))


def dwug_scores(encoder):
    """Sense AUC and the rank correlations with people's change scores, by half of the words."""
    table, corpus, spans = dwug_uses()
    matrix, _, kept, _ = encoder._embedder(corpus).embed(spans)
    meta = table[["lemma", "grouping", "cluster"]].iloc[kept]
    uses = cn.Uses.from_array(matrix, meta, cluster="doc_id")
    gold = pd.read_csv(DATA / "eval" / "change" / "dwug_en_change_scores.tsv", sep="\t")
    scores = gold.set_index("lemma")[["change_graded"]].sort_index()
    groups = uses.by("lemma", "grouping")
    for measure in ("pairwise", "cosine"):
        found = groups.distances(column="grouping", measure=measure)
        scores[measure] = found.set_index("lemma")["estimate"]
    scores["auc"] = [sense_auc(uses.subset(lemma=lemma)) for lemma in scores.index]
    for name, part in {"choosing": scores[::2], "held out": scores[1::2], "all": scores}.items():
        rho = part.corr("spearman")["change_graded"]
        yield {
            "Words": name,
            "Sense AUC": float(part["auc"].mean()),
            "Change, pairwise": float(rho["pairwise"]),
            "Change, cosine": float(rho["cosine"]),
        }


def sense_auc(uses):
    """Missing for a word with 95% of its uses in one sense."""
    known = uses.meta["cluster"].to_numpy() >= 0
    senses, matrix = uses.meta["cluster"].to_numpy()[known], uses.matrix[known]
    if np.bincount(senses).max() >= 0.95 * len(senses):
        return np.nan
    matrix = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    pairs = np.triu_indices(len(senses), 1)
    return roc_auc_score((senses[:, None] == senses)[pairs], (matrix @ matrix.T)[pairs])


def alc():
    vectors = cn.read_vectors(DATA / "vectors" / "glove.6B.50d.100k.txt.gz")
    return cn.read_alc(DATA / "vectors" / "6B.50d.bin", vectors)


def dwug():
    for name in ("ALC", "english", "multilingual"):
        for row in dwug_scores(alc() if name == "ALC" else cn.read_transformer(name)):
            yield {"Encoder": name, **row}


def layers():
    for name in MODELS:
        for layer in range(6, 13):
            for row in dwug_scores(cn.read_transformer(name, layer=layer)):
                yield {"Model": name, "Layer": layer, **row}


@cache
def dail_table():
    table = pd.read_parquet(DAIL)
    return table.assign(speaker=table["namefirst"] + " " + table["namelast"])


def dail():
    return cn.Corpus.from_frame(dail_table(), cluster="speaker")


def placebo(draws=1_000):
    """Each speaker gets a label at random, so that every rejection is false."""
    corpus, encoder, random = dail(), cn.read_transformer(), np.random.default_rng(0)
    for target in ("fair", "banks"):
        uses = encoder.embed(corpus, target)
        speaker, speakers = pd.factorize(uses.meta["speaker"])
        bare, rejected = cn.Uses.from_array(uses.matrix, {"speaker": speaker}), 0
        for draw in range(draws):
            labels = random.permutation(np.resize(["a", "b"], len(speakers)))[speaker]
            fit = bare.assign(label=labels).regress("label", cluster="speaker", reps=199, seed=draw)
            rejected += fit.tidy()["p_value"][0] <= 0.05
        sizes = {"Uses": len(uses), "Speakers": len(speakers)}
        yield {"Target": target, **sizes, "Rejected at 5%": f"{rejected / draws:.1%}"}


def plain_loop(name, corpus, uses):
    """Its seconds, for whole sentences in batches of 32. A sentence with two uses is read once."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModel.from_pretrained(name).eval()
    bounds = corpus.boundaries(sentences=True)
    numbers = np.unique(bounds.searchsorted(uses._origin.windows.start, "right") - 1)
    texts = (corpus.passages(bounds[numbers], bounds[numbers + 1], 0)["match"] + ".").tolist()
    began = time.perf_counter()
    with torch.inference_mode():
        for first in range(0, len(texts), 32):
            batch = texts[first : first + 32]
            model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))
    return time.perf_counter() - began


def speed(target="fair"):
    """Loading is not timed. Centring is a fixed cost for each corpus, so it is timed apart."""
    corpus, found, peer = dail(), {}, None
    for precision, goal in (("full", 3), ("auto", 6)):
        encoder = cn.read_transformer(precision=precision)
        began = time.perf_counter()
        encoder.embed(corpus, "oireachtas")
        first, began = time.perf_counter() - began, time.perf_counter()
        found[precision] = uses = encoder.embed(corpus, target)
        seconds = time.perf_counter() - began
        peer = peer or plain_loop(encoder.name, corpus, uses)
        task = f"{len(uses):,} uses, precision {precision}"
        least = row_cosines(uses.matrix, found["full"].matrix).min()
        extra = {"First call, s": first, "Least cosine": f"{least:.4f}"}
        yield Timing(task, "a plain loop", peer, seconds, goal).cells() | extra


def memory():
    """Peak memory for the same uses, in a saved corpus and in one 50 times its size."""
    code = "import sys, connote as cn; corpus = cn.read_corpus(sys.argv[1]); "
    code += "cn.read_transformer().embed(corpus, 'word x')"
    marked = cn.Corpus.from_frame({"text": ["A word x stands here."] * 100})
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 50):
            corpus = cn.Corpus.concat([marked, *[dail()] * copies])
            corpus.save(path := Path(folder) / "corpus")
            _, peak = run_process(sys.executable, "-c", code, path)
            yield {"Tokens": f"{corpus.n_tokens:,}", "Peak, MB": peak}


def report():
    with tempfile.TemporaryDirectory() as folder:
        dail_table().to_parquet(file := Path(folder) / "dail.parquet")
        question = ["report", "banks ~ party", file, "--cluster", "speaker"]
        options = ["--where", "party=FF,FG,LAB,SF", "--output", Path(folder) / "report.html"]
        for name, more in {"ALC": [], "english": ["--model", "english"]}.items():
            seconds, peak = run_process(sys.executable, "-m", "connote", *question, *options, *more)
            yield {"Encoder": name, "File to report, s": seconds, "Peak, MB": peak}


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    for rows in run_parts(dwug, layers, placebo, speed, memory, report):
        print_table(rows)


if __name__ == "__main__":
    main()
