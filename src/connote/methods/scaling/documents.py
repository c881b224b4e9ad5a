"""The entry point of document scaling: check the inputs, then score."""

import math
import numbers

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_share, listing, warn
from connote.methods.scaling.scale import Method, Poles, Scale, Weighting
from connote.text.corpus import Corpus, check_corpus
from connote.text.tokenizer import GIVEN
from connote.vectors.axes import Axis, checked_direction
from connote.vectors.space import rows_for_text, unit_length, unit_vectors, vocabulary_of
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Vocabulary, Words
from connote.words.poles import check_apart

_LOW_COVERAGE = 0.8


def scale_documents(
    corpus: Corpus,
    vectors: Vectors,
    *,
    positive: Words | None = None,
    negative: Words | None = None,
    axis: Axis | None = None,
    method: Method | None = None,
    normalize: bool = False,
    smoothing: float | None = 0.001,
    trim: float = 0,
    frequencies: Corpus | None = None,
    threads: int | None = None,
) -> Scale:
    """Score each document by where its weighted mean word vector lies between two poles.

    Args:
        corpus: The documents.
        vectors: Trained on this corpus, or on one that was tokenised alike.
        positive: The words of the high pole, as a list, a file, or `"file.dic:category"`.
            `*` and `?` are wildcards.
        negative: The words of the low pole.
        axis: Project the documents on this axis, in place of the two lists.
        method: "ratio" is (1 + cos(d, positive)) / (1 + cos(d, negative)), and the default for
            lists. "axis" is cos(d, positive - negative).
        normalize: Scale word vectors to length 1 before averaging.
        smoothing: A word with share p of the tokens has weight smoothing / (smoothing + p).
            `None` weights all words alike.
        trim: The share of each pole's words to drop, those furthest from its centre.
        frequencies: Take p from this corpus, to score new texts on an earlier scale.
        threads: Cores to use; all by default. The scores do not depend on it.

    Example:
        >>> emotion = ["love*", "fear*"]
        >>> cn.scale_documents(corpus, vectors, positive=emotion, negative="reason*").tidy()
    """
    frequencies = corpus if frequencies is None else frequencies
    check_corpus(corpus)
    check_corpus(frequencies, "frequencies")
    check_vectors(vectors)
    method = checked_method(method, smoothing, trim, on_axis=axis is not None)
    _check_spelled_alike(corpus, frequencies)
    if axis is None and positive is not None and negative is not None:
        vocabulary = vocabulary_of(vectors).read_as(corpus.normalize)
        poles = Poles(_pole_table(vectors, vocabulary, positive, negative, trim), vectors)
    elif axis is not None and positive is None and negative is None:
        direction = checked_direction(axis, vectors, "the scale")
        # A subset of the axis's vectors may lack its words.
        has_words = all(word in vectors for word in axis.positive + axis.negative)
        own = vectors if has_words else axis.vectors
        table = _pole_table(own, vocabulary_of(own), axis.positive, axis.negative, trim)
        poles = Poles(table, own, direction)
    else:
        raise ConnoteError("A scale needs either both positive= and negative=, or axis=.")
    weighting = Weighting(vectors, frequencies, smoothing, normalize)
    scale = Scale(corpus, poles, weighting, method, threads)
    _report_gaps(scale, vectors)
    return scale


def checked_method(
    method: Method | None, smoothing: float | None, trim: float, *, on_axis: bool
) -> Method:
    """The method asked for, or the default, once it is known to suit the other options."""
    method = method or ("axis" if on_axis else "ratio")
    check_choice("method", method, Method)
    positive = isinstance(smoothing, numbers.Real) and 0 < float(smoothing) < math.inf
    if smoothing is not None and not positive:
        raise ConnoteError(
            f"smoothing is {smoothing!r}, but must be above 0, or None for equal weights."
        )
    if trim != 0:
        check_share("trim", trim)
    if on_axis and (method != "axis" or trim):
        raise ConnoteError("The ratio and trim need positive and negative lists, not an axis.")
    return method


def _check_spelled_alike(corpus: Corpus, frequencies: Corpus) -> None:
    own, other = corpus.settings, frequencies.settings
    if GIVEN in (own["tokenizer"], other["tokenizer"]):
        return
    if differing := [name for name in ("keep_case", "stem") if own[name] != other[name]]:
        raise ConnoteError(
            f"corpus and frequencies differ in {listing(differing)}, so their words do not match. "
            "Read both with the same options."
        )


def _pole_table(
    vectors: Vectors, vocabulary: Vocabulary, positive: Words, negative: Words, trim: float
) -> pd.DataFrame:
    """Each word's cosine with its pole's centre, best first, and whether `trim` keeps it."""
    tables = []
    for pole, words in (("positive", positive), ("negative", negative)):
        matches = vocabulary.matches(words, f"{pole} words")
        rows = [(pole, entry, word) for entry, found in matches.items() for word in found]
        table = pd.DataFrame(rows, columns=["pole", "entry", "word"]).drop_duplicates("word")
        points = unit_vectors(vectors, table["word"])
        table["estimate"] = points @ unit_length(points.mean(axis=0))
        table = table.sort_values("estimate", ascending=False, kind="stable")
        table["kept"] = np.arange(len(table)) < len(table) - int(trim * len(table))
        tables.append(table)
    high, low = (table["word"][table["kept"]] for table in tables)
    check_apart(high, low)
    return pd.concat(tables, ignore_index=True)


def _report_gaps(scale: Scale, vectors: Vectors) -> None:
    corpus, missing = scale.corpus, np.isnan(scale.scores)
    if scale.coverage < _LOW_COVERAGE or missing.all():
        counts = np.where(rows_for_text(vectors, corpus.words) < 0, corpus.counts, 0)
        commonest = [corpus.words[i] for i in np.argsort(-counts, kind="stable")[:5] if counts[i]]
        message = (
            f"Only {scale.coverage:.0%} of the corpus's tokens have a vector; {listing(commonest)} "
            "have none. Check that corpus and vectors agree in language, case and stemming."
        )
        if missing.all():
            raise ConnoteError(f"No document can be scored. {message}")
        warn(message)
    if missing.any():
        warn(
            f"{missing.sum():,} of {len(scale):,} documents have no word with a vector, so their "
            f"scores are missing (doc_id {listing(corpus.meta['doc_id'][missing], 5)})."
        )
