"""Tokenising, finding targets, detecting phrases and reading files, beside quanteda and gensim."""

import importlib.util
import re
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.harness import DATA, Timing, best_time, print_table, run_process, run_r
from connote.text.hyphens import LINE_BREAK
from connote.text.markup import Cleaned
from connote.text.patterns import find

CORPORA = DATA / "corpora"
TARGETS = ["nation*", "human rights", "peace"]


def quanteda_seconds(folder, texts, threads):
    """The best of two runs of `tokens` with its defaults, and of `index` on the result."""
    lines = folder / "lines.txt"
    lines.write_text("".join(" ".join(text.split()) + "\n" for text in texts), encoding="utf-8")
    targets = ", ".join(f'"{target}"' for target in TARGETS)
    code = f"""
        quanteda_options(threads = {threads})
        texts <- readLines("{lines.as_posix()}", encoding = "UTF-8")
        best <- function(f) min(replicate(2, system.time(f())[["elapsed"]]))
        splitting <- best(function() words <<- tokens(texts))
        cat(splitting, best(function() index(words, phrase(c({targets})))), "\\n")
    """
    return run_r(["quanteda"], code) or (None, None)


def made_up_tweets(un, n=50_000):
    """Twenty words, a mention and a hashtag each. Half have a link; a fifth &amp; or an emoji."""
    random, words = np.random.default_rng(0), " ".join(un["text"][-500:]).split()
    texts = []
    for start in range(0, 20 * n, 20):
        parts = [f"@user{random.zipf(1.2) % 10**6}", *words[start : start + 20]]
        parts.append("#" + words[random.integers(len(words))])
        extras = {"&amp;": 0.2, "❤️": 0.2, f"https://t.co/{random.bytes(5).hex()}": 0.5}
        parts += [extra for extra, share in extras.items() if random.random() < share]
        texts.append(" ".join(parts))
    return pd.DataFrame({"text": texts})


def against_peers(folder, un):
    german = pd.read_parquet(CORPORA / "bundestag_2018_2019.parquet")[::4]
    japanese = pd.read_parquet(CORPORA / "ja_pm_speeches.parquet")
    for name, frame, threads, tokenizer in [
        ("UN debates", un, 1, None),
        ("UN debates", un, 2, None),
        ("Bundestag", german, 1, None),
        ("made-up tweets", made_up_tweets(un), 1, None),
        ("Japanese", japanese, 2, "japanese"),
    ]:
        tokenise = partial(cn.Corpus.from_frame, frame, threads=threads, tokenizer=tokenizer)
        corpus = tokenise()
        splitting, finding = quanteda_seconds(folder, frame["text"], threads)
        task = f"Tokenise {name}, {corpus.n_tokens / 1e6:.1f}M tokens, threads={threads}"
        target = {"Japanese": 1, "made-up tweets": None}.get(name, 12)
        yield Timing(task, "quanteda `tokens`", splitting, best_time(tokenise), target)
        if frame is un and threads == 2:
            seconds = best_time(partial(find, corpus, TARGETS))
            yield Timing("Find a glob, a phrase and a word", "quanteda `index`", finding, seconds)
            seconds = best_time(partial(cn.detect_phrases, corpus))
            yield Timing("Detect and join phrases", "gensim", gensim_seconds(corpus), seconds)


def gensim_seconds(corpus):
    if importlib.util.find_spec("gensim") is None:
        return None
    from gensim.models.phrases import Phrases

    words = [corpus.words[word] for word in corpus.ids.tolist()]
    lists = [words[a:b] for a, b in zip(corpus.offsets, corpus.offsets[1:], strict=False)]
    return best_time(lambda: list(Phrases(lists, threshold=100).freeze()[lists]), repeats=1)


def hyphens_at_line_ends(un):
    """Real breaks, which nearly all lie in compounds, and breaks put into words at random."""
    random = np.random.default_rng(0)

    def broken(word):
        cut = random.integers(2, len(word[0]) - 2)
        return f"{word[0][:cut]}-\n{word[0][cut:]}" if random.random() < 0.08 else word[0]

    def printed(texts):
        return [re.sub("[a-z]{7,}", broken, " ".join(text.split())) for text in texts]

    for name, texts in {
        "As they are": un["text"],
        "Words broken at random": printed(un["text"][::10]),
        "The same, in 600 characters": printed(text[:600] for text in un["text"]),
    }.items():
        before = sum(len(LINE_BREAK.findall(text)) for text in texts)
        after = sum(len(LINE_BREAK.findall(Cleaned(text).text)) for text in texts)
        yield {"Speeches": name, "Breaks": before, "Joined": before - after}


def whole_processes(folder, un):
    """`read_corpus` in a new Python, start-up included."""
    un.to_csv(folder / "un.csv", index=False)
    un.to_csv(folder / "un.csv.gz", index=False, compression={"method": "gzip", "compresslevel": 1})
    un.to_json(folder / "un.jsonl", orient="records", lines=True)
    un.to_parquet(folder / "un.parquet")
    pd.read_parquet(CORPORA / "ungdc.parquet").to_csv(folder / "all.csv", index=False)
    cn.Corpus.from_frame(un).save(folder / "un.connote")
    (folder / "un").mkdir()
    for name, text in zip(un["doc_id"], un["text"], strict=True):
        (folder / "un" / f"{name}.txt").write_text(text, encoding="utf-8")
    files = {
        "CSV, 400 speeches": DATA / "context" / "corpus.csv",
        "CSV": folder / "un.csv",
        "CSV, gzipped": folder / "un.csv.gz",
        "JSON Lines": folder / "un.jsonl",
        "Parquet": folder / "un.parquet",
        f"Folder of {len(un):,} texts": folder / "un",
        "Saved corpus": folder / "un.connote",
        "CSV, all 32M tokens": folder / "all.csv",
        "Parquet, all 32M tokens": CORPORA / "ungdc.parquet",
    }
    programs = {"`import pandas` alone": "import pandas"} | {
        name: f"import connote; connote.read_corpus({str(path)!r})" for name, path in files.items()
    }
    for name, program in programs.items():
        runs = [run_process(sys.executable, "-W", "ignore", "-c", program) for _ in range(2)]
        yield {"Input": name, "Seconds": min(runs)[0], "Peak MB": min(runs)[1]}


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    un = pd.read_parquet(CORPORA / "ungdc.parquet")[::8]
    with tempfile.TemporaryDirectory() as folder:
        print_table(whole_processes(Path(folder), un))
        print_table(against_peers(Path(folder), un))
    print_table(hyphens_at_line_ends(un))


if __name__ == "__main__":
    main()
