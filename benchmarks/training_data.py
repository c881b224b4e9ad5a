"""The texts that the training benchmarks share, as a Corpus and as the file that peers read."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.harness import DATA

NAMES = ("sotu", "un")
UN_SHARE = 0.25  # the peers take minutes for one epoch of the whole
_FOLDER = tempfile.TemporaryDirectory()


@dataclass(frozen=True)
class Text:
    name: str
    corpus: cn.Corpus
    file: Path


def scratch(name):
    return Path(_FOLDER.name) / name


def speeches(name, un_share=UN_SHARE):
    """Shuffled, since gensim reads in file order and would lean towards the latest years."""
    if name == "sotu":
        return cn.state_of_the_union()[["text"]].sample(frac=1, random_state=0)
    table = pd.read_parquet(DATA / "corpora" / "ungdc.parquet", columns=["text"])
    return table.sample(frac=un_share, random_state=0)


@cache
def load(name):
    """The file holds the corpus's own tokens, one document a line."""
    corpus, file = cn.Corpus.from_frame(speeches(name)), scratch(f"{name}.txt")
    words = np.array(corpus.words, object)
    with file.open("w", encoding="utf-8") as lines:
        for ids in np.split(corpus.ids, corpus.offsets[1:-1]):
            print(" ".join(words[ids]), file=lines)
    return Text(name, corpus, file)
