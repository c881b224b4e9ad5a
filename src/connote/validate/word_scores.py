"""Word-similarity and analogy scores, with how much of each set the model covers."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, check_share, listing
from connote.stats.shares import wilson
from connote.stats.sums import row_dots
from connote.validate.analogy_search import answered_rightly
from connote.validate.word_sets import analogy_questions, rated_pairs
from connote.validate.word_tables import ALL
from connote.vectors.ratings import correlation
from connote.vectors.space import unit_rows
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.spelling import fold

N_WORDS = 300_000
_FEWEST_PAIRS = 4


class _Caseless:
    """A model's first words, found whatever their case. Of "Bill" and "bill", the first counts.

    That is gensim's rule, which published scores follow. For their sake, nothing is stemmed.

    Attributes:
        first: For each row, the row that counts for its word; -1 where the vector is zero.
    """

    def __init__(self, vectors: Vectors, n_words: int | None) -> None:
        check_vectors(vectors)
        if n_words is not None:
            check_count("n_words", n_words)
        usable, words = vectors.norms[:n_words] > 0, vectors.words[:n_words]
        self.first = np.where(usable, np.arange(len(words)), -1).astype(np.int32)
        self._find: Callable[[Iterable[str]], Any] = vectors.rows
        if (text := "".join(words)) != text.lower():
            row_of: dict[str, int] = {}
            rows = np.flatnonzero(usable).tolist()
            self.first[usable] = [row_of.setdefault(words[row].lower(), row) for row in rows]
            self._find = lambda wanted: np.array([row_of.get(word, -1) for word in wanted], int)

    def rows(self, words: pd.DataFrame) -> np.ndarray:
        """Each cell's row, or -1."""
        codes, distinct = pd.factorize(words.to_numpy().ravel())
        rows = self._find(word.lower() for word in distinct)
        rows[rows < 0] = self._find("_".join(fold(word).split()) for word in distinct[rows < 0])
        found = np.append(self.first, -1)[np.minimum(rows, len(self.first))]
        return found.astype(np.int32)[codes].reshape(words.shape)


def score_similarity(
    vectors: Vectors, pairs: Any, *, n_words: int | None = N_WORDS, conf_level: float = 0.95
) -> pd.DataFrame:
    """Correlate a model's cosines with people's ratings of word pairs, ignoring case.

    Args:
        vectors: The model.
        pairs: A file such as WordSim-353 or SimLex-999, a frame or a list: two words and a rating.
        n_words: Use only the model's first words; None for all.
        conf_level: The level of the interval, between 0 and 1.

    Returns:
        Columns `method, estimate, std_error, conf_low, conf_high, n, coverage`, for "spearman" and
            "pearson". `n` pairs had both words in the model, and `coverage` is their share.

    Example:
        >>> cn.score_similarity(vectors, "SimLex-999.txt")  # doctest: +SKIP
    """
    check_share("conf_level", conf_level)
    table = rated_pairs(pairs)
    rows = _Caseless(vectors, n_words).rows(table[["a", "b"]])
    known = (rows >= 0).all(axis=1)
    if known.sum() < _FEWEST_PAIRS:
        raise ConnoteError(
            f"The model has both words of {known.sum()} of the {len(table):,} pairs, too few for "
            f"a correlation. Check its language and stemming: it has {listing(vectors.words[:5])}."
        )
    first, second = (unit_rows(vectors, side) for side in rows[known].T)
    cosines = pd.Series(row_dots(first, second))
    ratings = table["rating"][known].reset_index(drop=True)
    results = pd.DataFrame(
        {"method": method, **correlation(cosines, ratings, method, conf_level)}
        for method in ("spearman", "pearson")
    )
    return results.drop(columns=["rating", "p_value"]).assign(coverage=known.mean())


def score_analogies(
    vectors: Vectors,
    questions: Any,
    *,
    n_words: int | None = N_WORDS,
    conf_level: float = 0.95,
    threads: int | None = None,
) -> pd.DataFrame:
    """How often d is the nearest word to b - a + c, apart from those three, ignoring case.

    Args:
        vectors: The model.
        questions: A file such as questions-words.txt, a frame or a list: four words a question.
        n_words: Use only the model's first words, for questions and as answers; None for all.
        conf_level: The level of the interval, between 0 and 1.
        threads: Cores to use; all by default.

    Returns:
        Columns `section, estimate, conf_low, conf_high, n, coverage`, ending with "(all)". Of the
            `n` questions whose words the model has, `estimate` is the share right. `coverage` is
            their share of all the questions.

    Example:
        >>> cn.score_analogies(vectors, [": people", "man men woman women", "he his she her"])
    """
    check_share("conf_level", conf_level)
    table = analogy_questions(questions)
    vocabulary = _Caseless(vectors, n_words)
    rows = vocabulary.rows(table[["a", "b", "c", "d"]])
    known = (rows >= 0).all(axis=1)
    if not known.any():
        raise ConnoteError(
            f"The model has all four words of none of the {len(table):,} analogies. Check its "
            f"language and stemming: it has {listing(vectors.words[:5])}."
        )
    right = np.full(len(table), np.nan)
    right[known] = answered_rightly(vectors, vocabulary.first, rows[known], threads)
    scored = pd.DataFrame({"section": table["section"], "right": right})
    both = pd.concat([scored[scored["section"] != ""], scored.assign(section=ALL)])
    sums = both.groupby("section", sort=False)["right"].agg(["mean", "count", "size"])
    low, high = wilson(sums["mean"], sums["count"], conf_level)
    columns = {"estimate": sums["mean"], "conf_low": low, "conf_high": high, "n": sums["count"]}
    return pd.DataFrame({**columns, "coverage": sums["count"] / sums["size"]}).reset_index()
