"""Commands that train, query and apply word vectors."""

import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option

import connote
from connote.cli.options import (
    CorpusOptions,
    Neighbors,
    Seed,
    VectorsFile,
    check_poles,
    count_option,
    flag,
    given,
    text_option,
    word_option,
)
from connote.cli.output import Output
from connote.cli.training import default_vectors, described
from connote.errors import ConnoteError


def train(
    source: CorpusOptions,
    output: Annotated[
        str,
        text_option("A .txt, .vec or .bin name gives word2vec's format.", "FILE", "--output", "-o"),
    ],
    format: Annotated[
        Literal["connote", "word2vec", "binary", "glove"] | None,
        Option(help="By default, what the output's name says."),
    ] = None,
    algorithm: Annotated[
        Literal["skipgram", "cbow", "glove"], Option(help="The model.")
    ] = "skipgram",
    dim: Annotated[int | None, count_option("The length of each vector.")] = None,
    window: Annotated[int | None, count_option("Words of context on each side.")] = None,
    min_count: Annotated[int | None, count_option("Leave out rarer words.")] = None,
    epochs: Annotated[int | None, count_option("Passes over the corpus.")] = None,
    negative: Annotated[int | None, count_option("Noise words an example (word2vec).")] = None,
    subsample: Annotated[
        float | None, text_option("Thin words commoner than this (word2vec).", "SHARE")
    ] = None,
    x_max: Annotated[float | None, text_option("The count of full weight (GloVe).", "N")] = None,
    learning_rate: Annotated[float | None, text_option("The first step size.", "RATE")] = None,
    sentences: Annotated[bool, flag("--sentences", "Stop windows at sentence ends.")] = False,
    phrases: Annotated[int, count_option("Passes that join phrases such as new_york.")] = 0,
    weights: Annotated[str | None, text_option("How often each text counts.", "COLUMN")] = None,
    start: Annotated[str | None, text_option("Vectors to continue from.", "FILE")] = None,
    seed: Seed = 0,
) -> None:
    """Train word vectors, repeatably for a seed.

    \b
    connote train speeches.csv -o vectors.connote
    connote train speeches.csv --algorithm glove --dim 300 --phrases 1 -o glove.txt
    """
    from connote.encode.recovery import split_half, warn_if_thin
    from connote.vectors.formats.writing import chosen_format

    chosen_format(output, format)  # before the training, which would otherwise be lost
    if algorithm == "glove" and given(negative=negative, subsample=subsample):
        raise ConnoteError("--negative and --subsample belong to word2vec, not to GloVe.")
    if algorithm != "glove" and x_max is not None:
        raise ConnoteError("--x-max belongs to GloVe. Add --algorithm glove, or leave it out.")
    settings = given(
        dim=dim,
        window=window,
        min_count=min_count,
        epochs=epochs,
        negative=negative,
        subsample=subsample,
        x_max=x_max,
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
    vectors.save(output, format=format)
    print(f"Trained {described(vectors)}.", file=sys.stderr)
    print(f"Wrote {output}: {len(vectors):,} words, {vectors.dim} dimensions")
    warn_if_thin(split_half(corpus), corpus.n_tokens)


def similar(
    query: Annotated[str, Argument(help='A word, "king - man + woman", or a file of these.')],
    vectors: Annotated[str, Argument(help="A file of word vectors.")],
    out: Output,
    n: Neighbors = 10,
    candidates: Annotated[str | None, text_option("Search among these only.", "WORDS|FILE")] = None,
    keep_query: Annotated[bool, flag("--keep-query", "Let its own words be neighbours.")] = False,
    normalize: Annotated[bool, Option(help="Scale words to length 1 before arithmetic.")] = True,
    first: Annotated[int | None, count_option("Read only the file's first N words.")] = None,
    member: Annotated[str | None, text_option("The file to read inside a zip.", "NAME")] = None,
    encoding: Annotated[str, text_option("Of the file's words.", "NAME")] = "utf-8",
) -> None:
    """List the words nearest to a word or to arithmetic.

    \b
    connote similar freedom vectors.connote
    connote similar "king - man + woman" glove.6B.300d.txt -n 5
    connote similar "reject(bank, money, loan)" glove.6B.zip --member glove.6B.50d.txt
    """
    loaded = connote.read_vectors(vectors, n=first, member=member, encoding=encoding)
    pool = word_option(candidates)
    out.show(
        loaded.neighbors(query, n, candidates=pool, keep_query=keep_query, normalize=normalize)
    )


def scale(
    source: CorpusOptions,
    out: Output,
    positive: Annotated[
        str | None, text_option("The high pole; * is a wildcard.", "WORDS|FILE")
    ] = None,
    negative: Annotated[str | None, text_option("The low pole.", "WORDS|FILE")] = None,
    pairs: Annotated[str | None, text_option("Or an axis of antonyms, high first.", "FILE")] = None,
    vectors: VectorsFile = None,
    method: Annotated[
        Literal["ratio", "axis"] | None, Option(help="Gennaro and Ash's ratio, or one axis.")
    ] = None,
    normalize: Annotated[bool, flag("--normalize", "Scale word vectors to length 1.")] = False,
    smoothing: Annotated[
        str, text_option("Smaller gives common words less weight; none, the same.", "NUMBER")
    ] = "0.001",
    trim: Annotated[float, text_option("Drop this share of each pole's outliers.", "SHARE")] = 0,
    show: Annotated[
        Literal["scores", "poles", "compare", "validate"],
        Option(help="Or the poles' words; the effect of --normalize; checks against length."),
    ] = "scores",
    ratings: Annotated[
        str | None, text_option("People's ratings to check the scores against.", "COLUMN|FILE")
    ] = None,
    drivers: Annotated[
        str | None, text_option("Show the words that moved this document's score.", "DOC_ID")
    ] = None,
    n: Neighbors = 10,
    seed: Seed = 0,
    save_vectors: Annotated[str | None, text_option("Save the vectors.", "FILE")] = None,
) -> None:
    """Score each document between two poles.

    \b
    connote scale speeches.csv --positive "love,fear,hope*" --negative "reason,because,evidence"
    connote scale speeches.csv --positive liwc.dic:affect --negative liwc.dic:cogproc -o scores.csv
    """
    from connote.methods.scaling.checks import document_ratings
    from connote.methods.scaling.documents import checked_method
    from connote.vectors.formats.writing import chosen_format

    # All that can be refused is refused before the vectors are trained.
    poles, weighting = _poles(positive, negative, pairs), _smoothing(smoothing)
    method = checked_method(method, weighting, trim, on_axis=bool(pairs))
    if ratings and show not in ("scores", "validate"):
        raise ConnoteError(f"--ratings has no use with --show {show}. Leave one out.")
    show = "validate" if ratings else show
    if drivers is not None and show != "scores":
        raise ConnoteError("Give either --drivers or --show.")
    if save_vectors:
        chosen_format(save_vectors, None)
    corpus, threads = source.read(), source.threads
    document_ratings(ratings, corpus.meta, None)
    if vectors:
        loaded = connote.read_vectors(vectors, threads=threads)
    else:
        loaded = default_vectors(corpus, seed, threads)
    if save_vectors:
        loaded.save(save_vectors)
    scaled = connote.scale_documents(
        corpus,
        loaded,
        **({"axis": connote.axis(loaded, **poles)} if pairs else poles),
        method=method,
        normalize=normalize,
        smoothing=weighting,
        trim=trim,
        threads=threads,
    )
    tables = {"scores": scaled.tidy, "poles": scaled.poles, "compare": scaled.compare}
    if show == "validate":
        out.show(scaled.validate(ratings))
    else:
        out.show(tables[show]() if drivers is None else scaled.drivers(drivers, n))


def _poles(positive: str | None, negative: str | None, pairs: str | None) -> dict[str, Any]:
    from connote.files.wordlists import read_pairs
    from connote.words.lookup import word_list

    check_poles("A scale", positive, negative, pairs)
    if pairs:
        return {"pairs": read_pairs(pairs)}
    lists = {"positive": positive, "negative": negative}
    return {name: word_list(word_option(text) or []) for name, text in lists.items()}


def _smoothing(text: str) -> float | None:
    try:
        return None if text.lower() == "none" else float(text)
    except ValueError:
        raise ConnoteError(f"--smoothing is {text!r}, but must be a number, or none.") from None
