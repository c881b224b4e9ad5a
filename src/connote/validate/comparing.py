"""Which window, dimensions and algorithm suit a corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.stats.replicates import mean_interval
from connote.stats.sums import row_dots
from connote.text.corpus import Corpus
from connote.train.replicates import (
    ALGORITHMS,
    DIMS,
    WINDOWS,
    Algorithm,
    Setting,
    plan_grid,
    run_grid,
    trained_words,
)
from connote.validate import agreement
from connote.validate.associations import Lists
from connote.validate.cues import Associates, Cues, choose_cues, human_lists, shared_words
from connote.validate.word_scores import score_analogies, score_similarity
from connote.validate.word_sets import analogy_questions, rated_pairs
from connote.vectors.vectors import Vectors, check_vectors

_NEIGHBORS = 10
_COMMON_WORDS = 20_000
Score = tuple[float, float]  # a measure, and the share of its material that the model covers


@dataclass(frozen=True)
class _Standards:
    """What each model is held against. All of it is read before any training."""

    cues: list[str]
    reference: Vectors | None
    associations: Lists | None
    similarity: pd.DataFrame | None
    analogies: pd.DataFrame | None

    def scores(self, model: Vectors) -> Iterator[tuple[str, Score]]:
        if self.reference is not None:
            pair = [model, self.reference]
            cues = [cue for cue in self.cues if cue in self.reference]
            values = agreement.mean_correlations(pair, shared_words(pair)[1], cues)
            yield "reference_correlation", (values.mean(), len(cues) / len(self.cues))
        if self.associations is not None:
            values, coverage = agreement.rank_deviations(model, self.associations)
            yield "log_rank_deviation", (float(mean_interval(values).estimate), coverage.mean())
            sources = [Associates("model", model), Associates("human", self.associations)]
            cues = [cue for cue in self.associations if sources[0].has(cue)]
            overlap = agreement.mean_overlaps(sources, cues, _NEIGHBORS).mean()
            yield "human_overlap", (overlap, len(cues) / len(self.associations))
        if self.similarity is not None:
            spearman = score_similarity(model, self.similarity).iloc[0]
            yield "similarity", (spearman["estimate"], spearman["coverage"])
        if self.analogies is not None:
            overall = score_analogies(model, self.analogies, threads=1).iloc[-1]
            yield "analogies", (overall["estimate"], overall["coverage"])

    def check(self, words: list[str]) -> None:
        """Raise now, on a stand-in with the corpus's words, what would follow long training."""
        stand_in = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 2)))
        if self.reference is not None:
            check_vectors(self.reference)
            shared_words([stand_in, self.reference])
            if not any(cue in self.reference for cue in self.cues):
                raise ConnoteError(f"The reference has none of the cues {listing(self.cues, 5)}.")
        if self.associations is not None:
            agreement.log_rank_deviation(stand_in, self.associations)
        list(self.scores(stand_in))


def compare_models(
    corpus: Corpus,
    *,
    algorithms: Iterable[Algorithm] | Algorithm = ALGORITHMS,
    windows: Iterable[int] | int = WINDOWS,
    dims: Iterable[int] | int = DIMS,
    seeds: int = 2,
    cues: Cues = 100,
    reference: Vectors | None = None,
    associations: Any = None,
    similarity: Any = None,
    analogies: Any = None,
    training: Mapping[str, Any] | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Any = None,
) -> pd.DataFrame:
    """Train every combination of algorithm, window and dimensions, and measure each.

    Args:
        corpus: The text.
        algorithms: One or more of "skipgram", "cbow" and "glove".
        windows: One window size or several.
        dims: One number of dimensions or several.
        seeds: Models for each combination. Stability needs two or more.
        cues: The words on which models are compared, or how many to draw at random.
        reference: Vectors to correlate with, such as pretrained ones.
        associations: People's word lists, as for `log_rank_deviation`.
        similarity: Rated pairs, as for `score_similarity`.
        analogies: Questions, as for `score_analogies`.
        training: Further settings, such as `{"min_count": 10}`, for the algorithms that have them.
        seed: Fixes the models and the draw of cues.
        threads: Cores to use; all by default.
        client: A `distributed.Client`, to train on its workers instead.

    Returns:
        Columns `algorithm, window, dim, measure, estimate, std_error, coverage`. The measures are
            "stability" and "neighbor_stability" between seeds, "agreement" with the other
            combinations, the last epoch's "loss", and those for the reference and sets given.
            `std_error` is over cues for the first three, and over seeds for the rest.

    Example:
        >>> recent = corpus.subset(year=range(2000, 2010))
        >>> cn.compare_models(recent, algorithms="glove", windows=[2, 6], dims=50)
    """
    grid = plan_grid(corpus, algorithms, windows, dims, seeds, seed, training)
    words = trained_words(next(iter(grid.values())))
    standards = _Standards(
        choose_cues(cues, words, seed, corpus._tokenizer.stem),
        reference,
        None if associations is None else human_lists(associations),
        None if similarity is None else rated_pairs(similarity),
        None if analogies is None else analogy_questions(analogies),
    )
    standards.check(words)
    results = run_grid(grid, seeds, partial(_measure, standards), threads, client)
    total = sum(profile.astype(np.float64) for _, profile in results)
    rows = []
    for setting, (measures, profile) in zip(grid, results, strict=True):
        if len(grid) > 1:
            with_others = row_dots(profile, total - profile) / (len(grid) - 1)
            measures = [_mean_row("agreement", with_others), *measures]
        rows += [(*setting, *measure) for measure in measures]
    columns = [*Setting._fields, "measure", "estimate", "std_error", "coverage"]
    return pd.DataFrame(rows, columns=columns)


def _measure(
    standards: _Standards, setting: Setting, trained: Iterator[Vectors], threads: int
) -> tuple[list[tuple[Any, ...]], np.ndarray]:
    """One setting's measures, and its cues' mean cosines with the commonest words."""
    models, scores, cues = [], [], standards.cues
    for model in trained:
        scores.append({"loss": (model.info["loss"][-1], np.nan), **dict(standards.scores(model))})
        models.append(Vectors(model.words, model.matrix, copy=False))  # without training's state
    measures = []
    if len(models) > 1:
        correlations = agreement.mean_correlations(models, shared_words(models)[1], cues)
        sides = [Associates("model", model) for model in models]
        overlaps = agreement.mean_overlaps(sides, cues, _NEIGHBORS)
        measures = [_mean_row("stability", correlations), _mean_row("neighbor_stability", overlaps)]
    for name, (_, coverage) in scores[0].items():
        measures.append(_mean_row(name, [score[name][0] for score in scores], coverage))
    cosines: Any = sum(agreement.cosines_with_all(m, m.rows(cues), _COMMON_WORDS) for m in models)
    return measures, agreement.standardized(cosines).astype(np.float32)


def _mean_row(measure: str, values: Any, coverage: float = np.nan) -> tuple[Any, ...]:
    mean = mean_interval(values)
    return measure, mean.estimate, mean.std_error, coverage
