"""The entry point of document scaling: check the inputs, then score."""

import math
import numbers

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_share, check_type, listing, warn
from connote.methods.scaling.recipe import Method, Recipe
from connote.methods.scaling.scale import Scale
from connote.text.corpus import Corpus, check_corpus
from connote.text.tokenizer import GIVEN
from connote.vectors.axes import Axis
from connote.vectors.axis_checks import lies_in
from connote.vectors.poles import check_apart
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lexicon import Lexicon
from connote.words.lookup import Words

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
    """
    frequencies = corpus if frequencies is None else frequencies
    check_corpus(corpus)
    check_corpus(frequencies, "frequencies")
    check_vectors(vectors)
    method = checked_method(method, smoothing, trim, on_axis=axis is not None)
    _check_spelled_alike(corpus, frequencies)
    if axis is None and positive is not None and negative is not None:
        poles = _poles(Lexicon(corpus, vectors), positive, negative, trim)
    elif axis is not None and positive is None and negative is None:
        _check_axis(axis, vectors)
        poles = _poles(Lexicon(corpus, vectors, as_written=True), axis.positive, axis.negative, 0)
    else:
        raise ConnoteError("A scale needs either both positive= and negative=, or axis=.")
    direction = None if axis is None else axis.direction
    recipe = Recipe(vectors, poles, direction, method, normalize, smoothing, frequencies)
    scale = Scale(corpus, recipe, threads)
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


def _check_axis(axis: Axis, vectors: Vectors) -> None:
    check_type("axis", axis, Axis, "Make one with cn.axis, or give positive= and negative=.")
    if not lies_in(axis, vectors):
        raise ConnoteError("The axis was built on other vectors. Build it again from these.")


def _poles(lexicon: Lexicon, positive: Words, negative: Words, trim: float) -> pd.DataFrame:
    high, low = lexicon.pole(positive, "positive", trim), lexicon.pole(negative, "negative", trim)
    check_apart(list(high["word"][high["kept"]]), list(low["word"][low["kept"]]))
    poles = pd.concat({"positive": high, "negative": low}, names=["pole"])
    return poles.reset_index("pole").reset_index(drop=True)


def _report_gaps(scale: Scale, vectors: Vectors) -> None:
    corpus, missing = scale.corpus, np.isnan(scale.scores)
    if scale.coverage < _LOW_COVERAGE or missing.all():
        counts = np.where(vectors.rows(corpus.words) < 0, corpus.counts, 0)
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
