"""Documents' scores, and the ways to look into them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, listing
from connote.methods.scaling.checks import agreement, document_ratings
from connote.methods.scaling.sums import document_cosines
from connote.model.clusters import cluster_rows
from connote.model.tables import beside
from connote.text.corpus import Corpus
from connote.text.tokens import GAP
from connote.vectors.space import has_direction, rows_for_text, unit_length
from connote.vectors.vectors import Vectors

Method = Literal["ratio", "axis"]


@dataclass(frozen=True, eq=False)
class Weighting:
    """How much each word's vector counts in a document's or a pole's, as `scale_documents` says."""

    vectors: Vectors
    frequencies: Corpus
    smoothing: float | None
    normalize: bool

    def counts(self, words: Sequence[str]) -> np.ndarray:
        if words is self.frequencies.words:
            return self.frequencies.counts
        index, fold = self.frequencies.index, self.frequencies._tokenizer.fold
        spelled = (word if word in index else fold(word) for word in words)
        ids = np.fromiter((index.get(word, -1) for word in spelled), np.int64, len(words))
        return np.where(ids >= 0, self.frequencies.counts[ids], 0)

    def rows_and_weights(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each word's row (-1 if its vector is absent or zero) and what to multiply it by."""
        rows = rows_for_text(self.vectors, words)
        usable = has_direction(self.vectors, rows)
        rows[~usable] = -1
        weights = np.ones(len(words))
        if self.smoothing is not None:
            shares = self.counts(words) / max(1, self.frequencies.n_tokens)
            weights = self.smoothing / (self.smoothing + shares)
        if self.normalize:
            weights[usable] /= self.vectors.norms[rows[usable]]
        return rows, weights

    def mean(self, words: Sequence[str]) -> np.ndarray:
        rows, weights = self.rows_and_weights(words)
        return weights @ self.vectors.matrix[rows] / len(rows)


@dataclass(frozen=True, eq=False)
class Poles:
    """A scale's two ends.

    Attributes:
        table: `pole, entry, word, estimate, kept`
        vectors: Those of its words.
        axis: An axis's direction, if one stands in for the difference between the ends.
    """

    table: pd.DataFrame
    vectors: Vectors
    axis: np.ndarray | None = None

    def directions(self, weighting: Weighting) -> np.ndarray:
        """Unit rows: the positive pole, the negative pole, and the axis between them."""
        kept, weighting = self.table[self.table["kept"]], replace(weighting, vectors=self.vectors)
        high = weighting.mean(list(kept["word"][kept["pole"] == "positive"]))
        low = weighting.mean(list(kept["word"][kept["pole"] == "negative"]))
        between = high - low if self.axis is None else self.axis
        directions = unit_length(np.array([high, low, between]))
        if np.isnan(directions).any():
            raise ConnoteError("The poles' vectors cancel out. Choose other words for them.")
        return directions


class Scale:
    """Documents scored between two poles. Make one with `scale_documents`.

    Attributes:
        corpus: The documents.
        scores: One for each document, in the corpus's order; missing if it has no known word.
        neutral: The score that favours neither pole: 1 for the ratio, 0 for an axis.
        coverage: The share of the corpus's tokens that have a vector.
    """

    def __init__(
        self,
        corpus: Corpus,
        poles: Poles,
        weighting: Weighting,
        method: Method,
        threads: int | None,
    ) -> None:
        self.corpus, self._poles, self._weighting = corpus, poles, weighting
        self._method, self._threads = method, threads
        self._directions = poles.directions(weighting)
        self._rows, self._weights = weighting.rows_and_weights(corpus.words)
        self._cosines, self._counts = document_cosines(
            corpus, weighting.vectors.matrix, self._rows, self._weights, self._directions, threads
        )
        up, down, along = self._cosines.T
        if method == "ratio":
            self.scores, self.neutral = (1 + up) / np.where(down > -1, 1 + down, np.nan), 1.0
        else:
            self.scores, self.neutral = along.copy(), 0.0
        self.scores.flags.writeable = False
        self.coverage = float(self._counts.sum() / max(1, corpus.n_tokens))

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        poles, scored = self.poles().query("kept"), self.scores[~np.isnan(self.scores)]
        low, median, high = np.quantile(scored, [0, 0.5, 1])
        lines = [
            f"Scale of {len(self):,} documents",
            f"method: {self._method}, neutral at {self.neutral:g}",
            f"scores: {low:.3f} to {high:.3f}, median {median:.3f}",
            *(
                f"{name}: {listing(pole.nlargest(len(pole), 'count')['word'], 5)}"
                for name, pole in poles.groupby("pole", sort=False)
            ),
            f"tokens with a vector: {self.coverage:.1%}",
            f"documents with no score: {len(self) - len(scored):,}",
        ]
        return "\n  ".join(lines)

    def tidy(self) -> pd.DataFrame:
        """The metadata, then `estimate, cosine_positive, cosine_negative, n_scored`.

        These are the score, the document's cosine with each pole, and the tokens behind them.
        """
        columns = {
            "estimate": self.scores,
            "cosine_positive": self._cosines[:, 0],
            "cosine_negative": self._cosines[:, 1],
            "n_scored": self._counts,
        }
        return beside(self.corpus.meta, pd.DataFrame(columns), keep="right")

    def poles(self) -> pd.DataFrame:
        """What the lists came to: `pole, entry, word, count, estimate, kept`.

        `estimate` is the word's cosine with its pole's centre; `kept` is false if it was trimmed.
        """
        poles = self._poles.table.copy()
        poles.insert(3, "count", self._weighting.counts(list(poles["word"])))
        return poles

    def drivers(self, doc_id: Any, n: int | None = 10) -> pd.DataFrame:
        """The words that moved a document's score most, either way: `word, count, estimate`.

        Args:
            doc_id: The document.
            n: How many words. With None, all, whose `estimate`s add up to the score less `neutral`.
        """
        if n is not None:
            check_count("n", n)
        document = self._position(doc_id)
        start, stop = self.corpus.offsets[document : document + 2]
        ids, counts = np.unique(self.corpus.ids[start:stop], return_counts=True)
        known = (ids != GAP) & (self._rows[ids] >= 0)
        ids, counts = ids[known], counts[known]
        weights = counts * self._weights[ids]
        parts = self._weighting.vectors.matrix[self._rows[ids]] * weights[:, None]
        # Each word's part of the document's three cosines
        up, down, along = self._directions @ parts.T / np.linalg.norm(parts.sum(axis=0))
        shares = (up - down) / (1 + down.sum()) if self._method == "ratio" else along
        words = [self.corpus.words[word] for word in ids]
        table = pd.DataFrame({"word": words, "count": counts, "estimate": shares})
        return table.sort_values("estimate", key=abs, ascending=False, ignore_index=True)[:n]

    def compare(self) -> pd.DataFrame:
        """Score again with `normalize` switched, and say in one row how far the two agree.

        Gives `n, pearson, spearman, same_side, largest_shift, doc_id`. `same_side` is the share of
        documents on the same side of neutral. `largest_shift` is the furthest that one moves, in
        percentiles, and `doc_id` is that document.
        """
        switched = replace(self._weighting, normalize=not self._weighting.normalize)
        other = Scale(self.corpus, self._poles, switched, self._method, self._threads)
        both = pd.DataFrame({"own": self.scores, "other": other.scores}).dropna()
        if both.nunique().min() < 2:
            raise ConnoteError("A comparison needs two or more documents with different scores.")
        ranks, above = both.rank(pct=True), both > self.neutral
        shifts = 100 * (ranks["own"] - ranks["other"]).abs()
        row = {
            "n": len(both),
            "pearson": both["own"].corr(both["other"]),
            "spearman": ranks["own"].corr(ranks["other"]),
            "same_side": (above["own"] == above["other"]).mean(),
            "largest_shift": shifts.max(),
            "doc_id": self.corpus.meta["doc_id"].iloc[shifts.idxmax()],
        }
        return pd.DataFrame([row])

    def validate(
        self,
        ratings: Any = None,
        columns: str | Sequence[str] | None = None,
        *,
        method: Literal["spearman", "pearson"] = "spearman",
        conf_level: float = 0.95,
    ) -> pd.DataFrame:
        """Correlate the scores with people's ratings of some documents, and with their length.

        Args:
            ratings: One or more columns of the metadata; or a frame or file with `doc_id`, in
                which several raters' rows are averaged. None checks length alone.
            columns: That table's ratings. By default, its numbers that the metadata lacks.
            method: "spearman", or "pearson", for which length is the log of the tokens.
            conf_level: The level of the intervals, which allow for the corpus's `cluster`.

        Returns:
            A row for each rating, one for length, and one for whether short documents score
            further from the median: `against`, the correlation as `estimate`, `std_error`,
            `conf_low`, `conf_high`, `p_value`, `n`, and `net_of_length`, the partial correlation.

        Example:
            >>> cn.scale_documents(corpus, vectors, positive="fear*", negative="reason*").validate()
        """
        rated = document_ratings(ratings, self.corpus.meta, columns)
        cluster, lengths = self.corpus.cluster, np.diff(self.corpus.offsets)
        clusters = cluster_rows(cluster, self.corpus.meta).codes if cluster else None
        return agreement(self.scores, lengths, rated, clusters, method, conf_level)

    def _position(self, doc_id: Any) -> int:
        ids = self.corpus.meta["doc_id"]
        found = np.flatnonzero(ids.astype(str) == str(doc_id))
        if not len(found):
            raise ConnoteError(f"No document has doc_id {doc_id!r}. They are {listing(ids, 5)}.")
        if np.isnan(self.scores[found[0]]):
            raise ConnoteError(f"Document {doc_id!r} has no score: none of its words has a vector.")
        return int(found[0])
