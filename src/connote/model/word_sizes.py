"""The size of one term for many words, each as a share of the word's own squared length."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from connote.errors import ConnoteError
from connote.model.embedder import Embedder, UnitMeans
from connote.model.layout import Layout, UnitTable
from connote.runtime.parallel import run_jobs
from connote.runtime.progress import progress
from connote.stats.norms import squared_norm
from connote.stats.sign_test import SignTest

_RESULTS = [
    *("estimate", "std_error", "conf_low", "conf_high", "p_value"),
    *("distance", "n_uses", "n_clusters", "note"),
]
_MAX_SIGNS = 128
_MIN_USES_A_BATCH = 300_000
_MAX_USES_A_BATCH = 8_000_000
_BATCHES = 24


@dataclass(frozen=True)
class _Question:
    """The design that all words share. A word's regression takes the units that use it.

    Attributes:
        tested: The tested term's distinct rows of the design; `level` gives each unit's.
    """

    unit_of_document: np.ndarray
    table: UnitTable
    tested: np.ndarray
    level: np.ndarray
    controls: np.ndarray
    conf_level: float

    def among(self, units: np.ndarray) -> UnitTable | None:
        """A design whose coefficients' squared norms add up to the mean squared distance between
        the term's levels, among these units. None if they all have one level."""
        levels = self.tested[np.unique(self.level[units])]
        if len(levels) < 2:
            return None
        _, spread, directions = np.linalg.svd(levels - levels.mean(axis=0), full_matrices=False)
        kept = spread > 1e-9 * spread[0]
        whitening = directions[kept].T / spread[kept] * np.sqrt((len(levels) - 1) / 2)
        return replace(
            self.table,
            clusters=self.table.clusters[units],
            covariates=self.tested[self.level[units]] @ whitening,
            names=["the term"] * int(kept.sum()),
            controls=self.controls[units],
            effects=[effect[units] for effect in self.table.effects],
        )


def word_sizes(
    embedder: Embedder,
    words: np.ndarray,
    layout: Layout,
    columns: list[int],
    conf_level: float,
    threads: int | None,
    client: Any,
) -> pd.DataFrame:
    """A row for each word id. `layout` is of the documents, and `columns` are the term's."""
    layout.table.design(np.ones(len(layout.units)))  # collinearity is not each word's fault
    matrix = layout.covariates.matrix
    tested, level = np.unique(matrix[:, columns], axis=0, return_inverse=True)
    controls = np.delete(matrix, columns, axis=1)
    question = _Question(
        layout.unit_of_row, layout.table, tested, level.ravel(), controls, conf_level
    )
    batches, rows = _batches(words, embedder.corpus.counts), []
    worker = embedder if client is None else embedder.for_workers()
    # Each word's matrices are small: threads do better on separate words than inside BLAS.
    with threadpool_limits(1), progress(label="Scanning", total=len(words), unit="words") as bar:
        for batch in run_jobs(_sizes, batches, worker, question, threads=threads, client=client):
            rows += batch
            bar.update(len(batch))
    return pd.DataFrame(rows, columns=_RESULTS).astype({"n_uses": int, "n_clusters": int})


def _batches(words: np.ndarray, counts: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of words with a similar number of uses. Each run costs one pass over the corpus."""
    size = np.clip(counts[words].sum() // _BATCHES, _MIN_USES_A_BATCH, _MAX_USES_A_BATCH)
    # A word's statistics take about as long as pooling this many of its uses.
    costs = np.cumsum(counts[words] + 3_000)
    yield from np.split(words, np.flatnonzero(np.diff(costs // size)) + 1)


def _sizes(words: np.ndarray, embedder: Embedder, question: _Question) -> list[dict[str, Any]]:
    return [_size(word, question) for word in embedder.word_means(words, question.unit_of_document)]


def _size(word: UnitMeans, question: _Question) -> dict[str, Any]:
    clusters = np.unique(question.table.clusters[word.units])
    row = {"n_uses": int(word.sizes.sum()), "n_clusters": len(clusters)}
    table = question.among(word.units)
    if table is None:
        return {**row, "note": "used by one group only"}
    try:
        fit = table.solve(word.means.__getitem__, word.sizes, "unit")
    except ConnoteError:
        return {**row, "note": "too few units to tell the term from the controls"}
    parts, mean = list(map(fit.estimate, fit.design.coefficients)), fit.estimate(fit.design.mean)
    if any(part.rests_on_one_cluster for part in parts):
        return {**row, "note": "a group rests on one cluster"}
    length = mean.value @ mean.value - mean.noise
    if fit.is_exact or not length > 0:
        return {**row, "note": "too little variation" if fit.is_exact else "too noisy"}
    value, scores = np.hstack([p.value for p in parts]), np.hstack([p.scores for p in parts])
    size = squared_norm(value, scores, question.conf_level)
    return {
        **row,
        **{name: figure / length for name, figure in size._asdict().items()},
        "p_value": SignTest(fit, fit.design.coefficients, _MAX_SIGNS).saddlepoint_p(),
        "distance": size.estimate,
        "note": "",
    }
