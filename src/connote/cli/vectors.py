"""Commands that train, query and apply word vectors."""

from typing import Annotated, Literal

from typer import Argument, Option

import connote
from connote.cli.options import (
    CorpusOptions,
    Neighbors,
    Seed,
    VectorsFile,
    count_option,
    flag,
    given,
    text_option,
    word_option,
)
from connote.cli.output import Output
from connote.errors import ConnoteError


def train(
    source: CorpusOptions,
    output: Annotated[
        str,
        text_option("A .txt, .vec or .bin name gives word2vec's format.", "FILE", "--output", "-o"),
    ],
    algorithm: Annotated[
        Literal["skipgram", "cbow", "glove"], Option(help="The model.")
    ] = "skipgram",
    dim: Annotated[int | None, count_option("The length of each vector.")] = None,
    window: Annotated[int | None, count_option("Words of context on each side.")] = None,
    min_count: Annotated[int | None, count_option("Leave out rarer words.")] = None,
    epochs: Annotated[int | None, count_option("Passes over the corpus.")] = None,
    negative: Annotated[int | None, count_option("Noise words an example (word2vec).")] = None,
    learning_rate: Annotated[float | None, text_option("The first step size.", "RATE")] = None,
    sentences: Annotated[bool, flag("--sentences", "Stop windows at sentence ends.")] = False,
    phrases: Annotated[int, count_option("Passes that join phrases such as new_york.")] = 0,
    weights: Annotated[str | None, text_option("How often each text counts.", "COLUMN")] = None,
    start: Annotated[str | None, text_option("Vectors to continue from.", "FILE")] = None,
    seed: Seed = 0,
) -> None:
    """Train word vectors. The same seed gives the same vectors.

    \b
    connote train speeches.csv -o vectors.connote
    connote train speeches.csv --algorithm glove --dim 300 --phrases 1 -o glove.txt
    """
    if algorithm == "glove" and negative is not None:
        raise ConnoteError("--negative belongs to word2vec; GloVe draws no noise words.")
    settings = given(
        dim=dim,
        window=window,
        min_count=min_count,
        epochs=epochs,
        negative=negative,
        learning_rate=learning_rate,
        sentences=sentences,
        weights=weights,
        start=connote.read_vectors(start) if start else None,
        seed=seed,
        threads=source.threads,
    )
    corpus = source.read()
    if phrases:
        corpus = connote.detect_phrases(corpus, passes=phrases)
    if algorithm == "glove":
        vectors = connote.train_glove(corpus, **settings)
    else:
        vectors = connote.train_word2vec(corpus, algorithm=algorithm, **settings)
    vectors.save(output)
    print(f"Wrote {output}: {len(vectors):,} words, {vectors.dim} dimensions")


def similar(
    query: Annotated[str, Argument(help='A word, or arithmetic such as "king - man + woman".')],
    vectors: Annotated[str, Argument(help="A file of word vectors.")],
    out: Output,
    n: Neighbors = 10,
    candidates: Annotated[str | None, text_option("Search among these only.", "WORDS|FILE")] = None,
    keep_query: Annotated[bool, flag("--keep-query", "Let its own words be neighbours.")] = False,
) -> None:
    """List the words nearest to a word, or to arithmetic on words.

    \b
    connote similar freedom vectors.connote
    connote similar "king - man + woman" glove.6B.300d.txt -n 5
    """
    loaded = connote.read_vectors(vectors)
    out.show(loaded.neighbors(query, n, candidates=word_option(candidates), keep_query=keep_query))


def scale(
    source: CorpusOptions,
    out: Output,
    positive: Annotated[str, text_option("The high pole; * is a wildcard.", "WORDS|FILE")],
    negative: Annotated[str, text_option("The low pole.", "WORDS|FILE")],
    vectors: VectorsFile = None,
    method: Annotated[
        Literal["ratio", "axis"], Option(help="Gennaro and Ash's ratio, or one axis.")
    ] = "ratio",
    normalize: Annotated[bool, flag("--normalize", "Scale word vectors to length 1.")] = False,
    trim: Annotated[float, text_option("Drop this share of each pole's outliers.", "SHARE")] = 0,
    seed: Seed = 0,
) -> None:
    """Score each document between two poles, beside its metadata.

    \b
    connote scale speeches.csv --positive "love,fear,hope*" --negative "reason,because,evidence"
    connote scale speeches.csv --positive liwc.dic:affect --negative liwc.dic:cogproc -o scores.csv
    """
    corpus, threads = source.read(), source.threads
    if vectors:
        loaded = connote.read_vectors(vectors, threads=threads)
    else:
        loaded = connote.train_word2vec(corpus, seed=seed, threads=threads)
    scaled = connote.scale_documents(
        corpus,
        loaded,
        positive=word_option(positive),
        negative=word_option(negative),
        method=method,
        normalize=normalize,
        trim=trim,
        threads=threads,
    )
    out.show(scaled.tidy())
