"""The corpora and transforms that the regression benchmarks share."""

from functools import cache

import numpy as np
import pandas as pd

import connote as cn
from benchmarks.harness import DATA

CONTEXT = DATA / "context"


@cache
def congress():
    """conText's sample of 400 speeches, with its vectors and transform."""
    table = pd.read_csv(CONTEXT / "tokens.csv")
    lists = [[None if t == "<pad>" else t for t in text.split()] for text in table.pop("tokens")]
    alc = cn.read_alc(CONTEXT / "transform.csv", cn.read_vectors(CONTEXT / "glove.txt"))
    return cn.Corpus.from_tokens(lists, table, cluster="doc_id"), alc


@cache
def debates():
    """The UN debates, with 100-dimensional vectors and a transform fitted on them."""
    table = pd.read_parquet(DATA / "corpora" / "ungdc.parquet")
    corpus = cn.Corpus.from_frame(table[["iso3", "year", "region", "text"]], cluster="iso3")
    return corpus, cn.fit_alc(corpus, cn.train_word2vec(corpus, dim=100, epochs=1))


@cache
def addresses():
    """The State of the Union, with default vectors and transform."""
    corpus = cn.Corpus.from_frame(cn.state_of_the_union(), cluster="president_full")
    return corpus, cn.fit_alc(corpus, cn.train_word2vec(corpus))


@cache
def bundestag():
    """The Bundestag's speeches that have a party, with default vectors and transform."""
    table = pd.read_parquet(DATA / "corpora" / "bundestag_2018_2019.parquet")
    table = table[["speaker", "party", "date", "text"]].dropna()
    corpus = cn.Corpus.from_frame(table, cluster="speaker")
    return corpus, cn.fit_alc(corpus, cn.train_word2vec(corpus))


def dealt(column, random, levels="ab"):
    """Labels dealt evenly, at random, to the values of a column."""
    codes, names = pd.factorize(column)
    return random.permutation(np.resize(list(levels), len(names)))[codes]


def percent(outcomes):
    return f"{100 * np.mean(outcomes):.1f}"
