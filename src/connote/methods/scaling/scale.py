"""Documents' scores, and the ways to look into them."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, listing
from connote.methods.scaling.recipe import Recipe
from connote.methods.scaling.sums import document_cosines
from connote.model.tables import beside
from connote.text.corpus import GAP, Corpus


class Scale:
    """Documents scored between two poles. Make one with `scale_documents`.

    Attributes:
        corpus: The documents.
        scores: One for each document, in the corpus's order; missing if it has no known word.
        neutral: The score that favours neither pole: 1 for the ratio, 0 for an axis.
        coverage: The share of the corpus's tokens that have a vector.
    """

    def __init__(self, corpus: Corpus, recipe: Recipe, threads: int | None) -> None:
        self.corpus, self._recipe, self._threads = corpus, recipe, threads
        self._rows, self._weights = recipe.weighted(corpus.words)
        self._cosines, self._counts = document_cosines(
            corpus, recipe.vectors.matrix, self._rows, self._weights, recipe.directions(), threads
        )
        self.scores, self.neutral = recipe.scores(self._cosines), recipe.neutral
        self.scores.flags.writeable = False
        self.coverage = float(self._counts.sum() / max(1, corpus.n_tokens))

    def __len__(self) -> int:
        return len(self.scores)

    def __repr__(self) -> str:
        poles, scored = self.poles().query("kept"), self.scores[~np.isnan(self.scores)]
        low, median, high = np.quantile(scored, [0, 0.5, 1])
        lines = [
            f"Scale of {len(self):,} documents",
            f"method: {self._recipe.method}, neutral at {self.neutral:g}",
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
        poles = self._recipe.poles.copy()
        poles.insert(3, "count", self._recipe.counts(list(poles["word"])))
        return poles

    def drivers(self, doc_id: Any, n: int | None = 10) -> pd.DataFrame:
        """The words that moved a document's score most, either way: `word, count, estimate`.

        With `n=None`, all its words; their `estimate`s add up to the score minus `neutral`.
        """
        if n is not None:
            check_count("n", n)
        document = self._position(doc_id)
        start, stop = self.corpus.offsets[document : document + 2]
        ids, counts = np.unique(self.corpus.ids[start:stop], return_counts=True)
        known = (ids != GAP) & (self._rows[ids] >= 0)
        ids, counts = ids[known], counts[known]
        parts = (
            self._recipe.vectors.matrix[self._rows[ids]] * (counts * self._weights[ids])[:, None]
        )
        words = [self.corpus.words[word] for word in ids]
        table = pd.DataFrame(
            {"word": words, "count": counts, "estimate": self._recipe.shares(parts)}
        )
        return table.sort_values("estimate", key=abs, ascending=False, ignore_index=True)[:n]

    def compare(self) -> pd.DataFrame:
        """Score again with `normalize` switched, and say in one row how far the two agree.

        `same_side` is the share of documents on the same side of neutral. `largest_shift` is the
        furthest that one moves, in percentiles, and `doc_id` is that document.
        """
        recipe = replace(self._recipe, normalize=not self._recipe.normalize)
        other = Scale(self.corpus, recipe, self._threads)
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

    def _position(self, doc_id: Any) -> int:
        ids = self.corpus.meta["doc_id"]
        found = np.flatnonzero(ids.astype(str) == str(doc_id))
        if not len(found):
            raise ConnoteError(f"No document has doc_id {doc_id!r}. They are {listing(ids, 5)}.")
        if np.isnan(self.scores[found[0]]):
            raise ConnoteError(f"Document {doc_id!r} has no score: none of its words has a vector.")
        return int(found[0])
