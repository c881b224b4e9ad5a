"""Reference words: those about as common as a target, among which its own difference is ranked."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd

from connote.model.background import Background
from connote.model.embedder import Embedder, Origin, UnitMeans
from connote.model.language import Language, window_share
from connote.model.layout import Layout
from connote.model.use_table import UseTable
from connote.model.word_fits import UntestableError, WordFit, for_each_word
from connote.stats.norms import debiased_square
from connote.stats.own import own_parts
from connote.stats.sums import group_sums
from connote.stats.units import Weighting

N_WORDS = 200
# With fewer, no word could pass the 95th percentile by beating them all.
MIN_WORDS = 20
TOO_FEW_SAMPLED = "the uses that were sampled for it are too few; raise the encoder's max_uses"
TOO_FEW_WORDS = f"fewer than {MIN_WORDS} words of like frequency could be measured"


def by_frequency(embedder: Embedder) -> np.ndarray:
    """The ids of the words in use, commonest first."""
    if "by frequency" not in embedder.memo:
        counts = embedder.corpus.counts
        order = np.argsort(-counts, kind="stable")
        embedder.memo["by frequency"] = order[: np.count_nonzero(counts)]
    return embedder.memo["by frequency"]


def around(rank: int, n_ranked: int, size: int = N_WORDS) -> slice:
    """So many ranks, as nearly centred on this one as the ends allow."""
    first = max(min(rank - size // 2, n_ranked - size), 0)
    return slice(first, min(first + size, n_ranked))


def reference_words(language: Language, origin: Origin, n_uses: int) -> np.ndarray:
    """The ids of words that these documents should use about as often, other than the target's."""
    corpus, ranked = language.embedder.corpus, by_frequency(language.embedder)
    ranked = ranked[~np.isin(ranked, origin.target_words(corpus))]
    count = n_uses * len(corpus.ids) / max(language.n_tokens, 1)
    falling = -corpus.counts[ranked]
    rank = (falling.searchsorted(-count) + falling.searchsorted(-count, side="right")) // 2
    return ranked[around(int(rank), len(ranked))]


def percentile(size: float, others: np.ndarray) -> tuple[float, int]:
    """The percentage of the others that are smaller, and how many could be measured."""
    measured = others[~np.isnan(others)]
    if np.isnan(size) or len(measured) < MIN_WORDS:
        return np.nan, len(measured)
    return 100 * (np.count_nonzero(measured < size) / len(measured)), len(measured)


def joint_percentile(sizes: np.ndarray, others: np.ndarray) -> tuple[float, int]:
    """One rank for several coefficients; `others` is words by coefficients.

    The best of several percentiles would pass 95 far too often. So each word's are combined as
    Fisher combines p-values, and the target is ranked by that.
    """
    table = pd.DataFrame(np.vstack([sizes, others])[:, ~np.isnan(sizes)])
    surprise = -np.log((table.rank(ascending=False) - 0.5) / table.count())
    # A word that lacks some coefficients has a noisier mean, so the sum is standardised.
    scores = ((surprise - 1).sum(axis=1, min_count=1) / np.sqrt(surprise.count(axis=1))).to_numpy()
    return percentile(scores[0], scores[1:])


class _Question(NamedTuple):
    background: Background
    weights: Weighting
    two_way: tuple[bool, ...]
    n_tokens: int
    window: int


def own_sizes(
    words: np.ndarray,
    background: Background,
    language: Language,
    weights: Weighting,
    two_way: Sequence[bool],
) -> np.ndarray:
    """Words by coefficients: each own size as a share of the word's squared length, or missing."""
    embedder, known, ways = language.embedder, background.word_sizes, tuple(two_way)
    question = _Question(background, weights, ways, language.n_tokens, embedder.options.window)
    new = np.array([word for word in words.tolist() if (word, ways) not in known], int)
    if len(new):
        units, label = background.unit_of_document, "Reference words"
        found = for_each_word(_own_sizes, question, embedder, new, units, label=label)
        known.update(zip(((word, ways) for word in new.tolist()), found, strict=True))
    return np.array([known[word, ways] for word in words.tolist()]).reshape(-1, len(ways))


def _sampled_means(uses: UseTable, unit_of_use: np.ndarray) -> UnitMeans | None:
    """A target's means on as few uses as a reference word gets, or None if that is all of them.

    Sizes from fewer uses are more spread out, so a size from all would seldom pass theirs.
    """
    assert uses._origin is not None
    rows = np.flatnonzero(unit_of_use >= 0)
    sampled = rows[uses._origin.embedder.sampled(uses._origin.windows.start[rows])]
    if len(sampled) == len(rows):
        return None
    units, slots, sizes = np.unique(unit_of_use[sampled], return_inverse=True, return_counts=True)
    means = group_sums(1 / sizes[slots], uses.matrix[sampled], slots, len(units))
    return UnitMeans(units, means, sizes.astype(float))


def sampled_sizes(
    uses: UseTable,
    layout: Layout,
    background: Background,
    language: Language,
    weights: Weighting,
    two_way: Sequence[bool],
) -> np.ndarray | None:
    """A target's sizes as a reference word's would be, or None if that takes all of its uses."""
    if (word := _sampled_means(uses, layout.units.of_rows(len(uses)))) is None:
        return None
    window = language.embedder.options.window
    question = _Question(background, weights, tuple(two_way), language.n_tokens, window)
    return _own_sizes(0, word, question, layout)


def _own_sizes(
    _: int, word: UnitMeans, question: _Question, layout: Layout | None = None
) -> np.ndarray:
    """The word's units are the background's, or else those of `layout`."""
    sizes, background = np.full(len(question.two_way), np.nan), question.background
    leak = window_share(word.sizes.sum() / question.n_tokens, question.window)
    try:
        fit = WordFit(word, (layout or background).table, question.weights)
    except UntestableError:
        return sizes
    recode = layout.clustering.recoding(background.clustering) if layout else None
    for column, chosen in enumerate(np.eye(len(sizes))[:, None]):
        if shared := background.parts(chosen, question.two_way[column]):
            with suppress(UntestableError):
                parts = fit.parts(chosen, question.two_way[column])
                own, _following = own_parts(parts, shared, leak, recode)
                sizes[column] = debiased_square(own) / fit.length
    return sizes
