"""The files that every feature starts from, alike for both corpora."""

from pathlib import Path

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.features.worker import BAD, GOOD
from benchmarks.harness import DATA


def speeches(size):
    if size == "small":
        table = cn.state_of_the_union().rename(columns={"president_full": "speaker"})
        first = table["party"] == "Democratic"
    else:
        table = pd.read_parquet(DATA / "corpora" / "ungdc.parquet")
        table, first = table.assign(speaker=table["iso3"]), table["region"] == "Europe"
    return table[["speaker", "year", "text"]].assign(
        group=np.where(first, "a", "b"),
        decade=table["year"] // 10 * 10,
        score=np.random.default_rng(0).normal(size=len(table)).round(3),
    )


def write_inputs(size):
    """Into the current folder."""
    speeches(size).to_csv("texts.csv", index=False)
    corpus = cn.read_corpus("texts.csv", cluster="speaker")
    corpus.save("corpus")
    words = np.array(corpus.words, object)
    with Path("tokens.txt").open("w", encoding="utf-8") as lines:
        for ids in np.split(corpus.ids, corpus.offsets[1:-1]):
            print(" ".join(words[ids]), file=lines)

    vectors, other = (cn.train_word2vec(corpus, epochs=1, seed=seed) for seed in (0, 1))
    alc = cn.fit_alc(corpus, vectors)
    for name, model in {"vectors": vectors, "vectors.txt": vectors, "other": other}.items():
        model.save(name)
    alc.save("alc")
    np.savetxt("transform.txt", alc.matrix)

    Path("words.txt").write_text("\n".join(GOOD))
    Path("pairs.csv").write_text("".join(f"{a},{b}\n" for a, b in zip(GOOD, BAD, strict=True)))
    entries = [f"{word}\t{1 + (word in BAD)}" for word in GOOD + BAD]
    Path("words.dic").write_text("\n".join(["%", "1\tgood", "2\tbad", "%", *entries]))
    lists = {cue: other.neighbors(cue)["word"].tolist() for cue in GOOD}
    cn.write_table(cn.tally_associations(lists), "lists.csv")
    _write_simulated_answers(cn.turing_test(vectors, "lists.csv"))


def _write_simulated_answers(test):
    test.save("raters", key="key.csv")
    Path("answers").mkdir()
    for number, key in test.key.groupby("sheet"):
        sheet = test.sheet(number).assign(choice_1_or_2=key["target"].to_numpy())
        sheet.to_csv(f"answers/{number}.csv", index=False)
