"""Which window, dimensions and algorithm suit a corpus."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.stats.sums import row_dots
from connote.text.corpus import Corpus
from connote.train.replicates import Algorithm
from connote.train.vocabulary import MIN_COUNT, choose_vocabulary
from connote.validate import agreement
from connote.validate.grid import ALGORITHMS, DIMS, WINDOWS, Grid, Setting
from connote.validate.lists import Lists, Source, human_lists
from connote.validate.models import (
    Cues,
    choose_cues,
    cosines_with_all,
    row_of,
    shared_words,
)
from connote.validate.summaries import mean_and_error
from connote.validate.word_scores import score_analogies, score_similarity
from connote.validate.word_sets import analogy_questions, rated_pairs
from connote.vectors.vectors import Vectors, check_vectors

_NEIGHBORS = 10
_COMMON_WORDS = 20_000
Score = tuple[float, float]  # a measure, and the share of its material that the model covers


@dataclass(frozen=True)
class _Yardsticks:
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
            yield "log_rank_deviation", (mean_and_error(values)[0], coverage.mean())
            cues = [cue for cue in self.associations if row_of(model, cue) >= 0]
            sources = [Source.of(model), Source("human", self.associations)]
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
        algorithms: Of "skipgram", "cbow" and "glove".
        seeds: Models for each combination. Stability needs two or more.
        cues: The words on which models are compared, or how many to draw at random.
        reference: Vectors to correlate with, such as pretrained ones.
        associations: People's word lists, as for `log_rank_deviation`.
        similarity: Rated pairs, as for `score_similarity`.
        analogies: Questions, as for `score_analogies`.
        training: Further settings, such as `{"min_count": 10}`, for the algorithms that have them.
        threads: Cores to use; all by default.
        client: A `distributed.Client`, to train on its workers instead.

    Returns:
        `algorithm, window, dim, measure, estimate, std_error, coverage`. The measures are
        "stability" and "neighbor_stability" between seeds, "agreement" with the other combinations,
        the last epoch's "loss", and those for any yardsticks given. `std_error` is over cues for
        the first three, and over seeds for the rest.
    """
    grid = Grid.plan(corpus, algorithms, windows, dims, seeds, seed, training)
    counting = (grid.training.get("min_count", MIN_COUNT), grid.training.get("weights"))
    words = choose_vocabulary(corpus, *counting).words
    yardsticks = _Yardsticks(
        choose_cues(cues, words, seed),
        reference,
        None if associations is None else human_lists(associations),
        None if similarity is None else rated_pairs(similarity),
        None if analogies is None else analogy_questions(analogies),
    )
    yardsticks.check(words)
    measured, profiles = zip(*grid.run(_measure, yardsticks, threads, client), strict=True)
    rows = [
        (*setting, name, *values)
        for setting, own, shared in zip(grid.settings, measured, _agreements(profiles), strict=True)
        for name, values in (shared | own).items()
    ]
    columns = [*Setting._fields, "measure", "estimate", "std_error", "coverage"]
    return pd.DataFrame(rows, columns=columns)


def _measure(
    setting: Setting, grid: Grid, yardsticks: _Yardsticks, threads: int
) -> tuple[dict[str, tuple[float, ...]], np.ndarray]:
    """One setting's measures, and its cues' mean cosines with the commonest words."""
    models, scores, cues = [], [], yardsticks.cues
    for model in grid.models(setting, threads):
        scores.append({"loss": (model.info["loss"][-1], np.nan), **dict(yardsticks.scores(model))})
        models.append(Vectors(model.words, model.matrix, copy=False))  # without training's state
    measures: dict[str, tuple[float, ...]] = {}
    if len(models) > 1:
        correlations = agreement.mean_correlations(models, shared_words(models)[1], cues)
        overlaps = agreement.mean_overlaps(list(map(Source.of, models)), cues, _NEIGHBORS)
        measures["stability"] = (*mean_and_error(correlations), np.nan)
        measures["neighbor_stability"] = (*mean_and_error(overlaps), np.nan)
    for name, (_, coverage) in scores[0].items():
        measures[name] = (*mean_and_error([score[name][0] for score in scores]), coverage)
    cosines: Any = sum(cosines_with_all(m, m.rows(cues), _COMMON_WORDS) for m in models)
    return measures, agreement.standardized(cosines).astype(np.float32)


def _agreements(profiles: tuple[np.ndarray, ...]) -> list[dict[str, tuple[float, ...]]]:
    """Each setting's mean correlation with the others."""
    if len(profiles) == 1:
        return [{}]
    total = sum(profiles, np.zeros(profiles[0].shape))
    means = (row_dots(own, total - own) / (len(profiles) - 1) for own in profiles)
    return [{"agreement": (*mean_and_error(values), np.nan)} for values in means]
