"""Models of consecutive periods, and the series that can be read across them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from connote.errors import ConnoteError, check_share, check_type, listing, warn
from connote.files.atomic import PathLike
from connote.model.periods import Periods
from connote.model.tables import stacked
from connote.train import period_readings as readings
from connote.vectors.alignment import align
from connote.vectors.axes import Axis
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Words, report_unknown, word_list

Chain = list[Vectors | None]
"""One model a period; None where there is no text."""


class PeriodModels:
    """A model for each period, from `train_periods` or `PeriodModels.from_vectors`.

    `models[1995]` is the `Vectors` of the period that holds 1995, trained on all its documents.

    Every series has `period, word, estimate, std_error, conf_low, conf_high, n_uses, n_models`.
    With replicates, `estimate` is their mean and `std_error` their standard deviation. `n_models`
    counts those that have the words, and an estimate is missing unless half of them do.
    """

    def __init__(
        self,
        periods: Periods,
        design: str,
        models: Chain,
        replicates: Sequence[Chain] = (),
        counts: Sequence[pd.Series] | None = None,
        kept: list[str] | None = None,
    ) -> None:
        self.calendar, self.design, self.models = periods, design, models
        self.replicates, self.counts, self.kept = replicates, counts, kept

    @classmethod
    def from_vectors(cls, models: Mapping[Any, Vectors], *, aligned: bool = True) -> "PeriodModels":
        """Take models trained elsewhere, keyed by the year or date at which each period starts.

        Each is rotated onto the one before, which only `drift` needs, unless `aligned` is False.
        """
        check_type("models", models, Mapping, "Give a dict such as {1900: vectors, 1910: ...}.")
        for model in models.values():
            check_vectors(model)
        periods = Periods.starting_at(list(models))
        chain: Chain = [list(models.values())[place] for place in np.argsort(periods.codes)]
        if aligned:
            return cls(periods, "aligned", list(aligned_chain(chain, periods.labels)))
        return cls(periods, "naive", chain)

    def __getitem__(self, time: Any) -> Vectors:
        if (model := self.models[place := self.calendar.locate(time)]) is None:
            raise ConnoteError(f"The period {self.calendar.labels[place]} has no text or model.")
        return model

    def __iter__(self) -> Iterator[Any]:
        """The periods that have a model."""
        return (self.calendar.starts[place] for place, model in enumerate(self.models) if model)

    def __repr__(self) -> str:
        table = self.periods.to_string(index=False, max_rows=30)
        return f"Period models, {self.design}, with {len(self.replicates):,} replicates\n{table}"

    @property
    def periods(self) -> pd.DataFrame:
        """`period, label, n_tokens, n_words`, the `baseline` and, if aligned, the `fit`.

        The baseline is the mean cosine of two random words, against which others must be read.
        """
        tokens = np.nan if self.counts is None else [counts.sum() for counts in self.counts]
        return self.calendar.table().assign(
            n_tokens=tokens,
            n_words=[len(model or ()) for model in self.models],
            baseline=[readings.baseline(model) for model in self.models],
            fit=[model.info.get("fit", np.nan) if model else np.nan for model in self.models],
        )

    def similarity(self, target: str, words: Words, *, conf_level: float = 0.95) -> pd.DataFrame:
        """The target's cosine with each word, within each period. `n_uses` counts the target."""
        check_type("target", target, str, "Give one word.")
        [target], known = self._known([target]), self._known(words)
        read = partial(readings.similarity, target=target, words=known)
        return self._series(known, [target] * len(known), _each(read), conf_level)

    def project(self, axis: Axis, words: Words, *, conf_level: float = 0.95) -> pd.DataFrame:
        """Each word's position on an axis, which is built anew from its poles in every model."""
        known = self._known(words)
        read = partial(readings.projection, poles=self._poles(axis), words=known)
        return self._series(known, known, _each(read), conf_level)

    def angles(
        self, axis: Axis, others: Axis | Sequence[Axis], *, conf_level: float = 0.95
    ) -> pd.DataFrame:
        """The cosine between an axis and each of the others, all built anew in every model."""
        others = list(others) if isinstance(others, Iterable) else [others]
        first, *rest = map(self._poles, [axis, *others])
        read = partial(readings.axis_cosines, poles=first, others=rest)
        return self._series([other.name for other in others], None, _each(read), conf_level)

    def drift(self, words: Words, base: Any = None, *, conf_level: float = 0.95) -> pd.DataFrame:
        """Each word's cosine distance from itself in the first period, or that holding `base`.

        Training noise counts as distance, so compare with words that you expect to be stable.
        """
        if self.design not in ("chronological", "aligned"):
            raise ConnoteError(
                f"These {self.design} models do not share their coordinates, so a word cannot be "
                'compared with itself across them. Use design="aligned" or "chronological".'
            )
        known, base = self._known(words), next(iter(self)) if base is None else base
        self[base].known(known, "words in the base period")
        first = self.calendar.locate(base)

        def read(chain: Chain) -> list[np.ndarray]:
            units = [readings.units(model, known) for model in chain]
            return [np.round(1 - (own * units[first]).sum(axis=1), 12) for own in units]

        return self._series(known, known, read, conf_level, (0, 2))

    def neighbors(self, word: str, n: int = 10, *, min_count: int = 5) -> pd.DataFrame:
        """`period, word, rank, estimate`, among the words used `min_count` times in the period."""
        check_type("word", word, str, "Give one word.")
        [word], blocks = self._known([word], replicated=False), []
        for place, model in enumerate(self.models):
            if model is None or word not in model:
                blocks.append({"word": [None], "rank": None, "estimate": np.nan})
                continue
            pool = readings.common_words(model, self.counts and self.counts[place], min_count)
            found = model.neighbors({word: model[word]}, n + 1, candidates=pool)
            found = found[found["word"] != word][:n].assign(rank=lambda f: np.arange(len(f)) + 1)
            blocks.append(found[["word", "rank", "estimate"]].to_dict("list"))
        return stacked(self.calendar.table()[["period"]], blocks).astype({"rank": "Int64"})

    def save(self, path: PathLike) -> None:
        """Write one file, with the replicates, which `read_period_models` opens."""
        from connote.train.period_saving import save_period_models

        save_period_models(self, path)

    @cached_property
    def _vocabulary(self) -> dict[str, None]:
        return dict.fromkeys(word for model in self.models for word in model or ())

    def _known(self, words: Words, replicated: bool = True) -> list[str]:
        """Those of the words that some period has."""
        vocabulary, given = self._vocabulary, word_list(words, self._vocabulary)
        spelt = (w if w in vocabulary or w.lower() not in vocabulary else w.lower() for w in given)
        listed = list(dict.fromkeys(spelt))
        report_unknown([w for w in listed if w not in vocabulary], len(listed), vocabulary, "words")
        known = [word for word in listed if word in vocabulary]
        lost = [] if self.kept is None else [word for word in known if word not in self.kept]
        if lost and replicated and self.replicates:
            raise ConnoteError(
                f"The replicates did not keep {listing(lost)}. Train again with them in keep=."
            )
        return known

    def _poles(self, axis: Axis) -> readings.Poles:
        poles = readings.Poles.shared(axis, [model for model in self.models if model])
        self._known([*poles.positive, *poles.negative])
        return poles

    def _series(
        self,
        names: list[str],
        counted: list[str] | None,
        read: Callable[[Chain], list[np.ndarray]],
        conf_level: float,
        limits: tuple[int, int] = (-1, 1),
    ) -> pd.DataFrame:
        check_share("conf_level", conf_level)
        chains = self.replicates or [self.models]
        draws = pd.DataFrame([np.concatenate(read(chain)) for chain in chains])
        # Each replicate is a draw of the result itself, so the spread is not divided by root n.
        enough = 2 * draws.count() >= len(chains)
        estimate, error = draws.mean().where(enough), draws.std().where(enough)
        reach = special.stdtrit(draws.count() - 1, (1 + conf_level) / 2) * error
        table = stacked(
            self.calendar.table()[["period"]], [{"word": names}] * len(self.models)
        ).assign(
            estimate=estimate,
            std_error=error,
            conf_low=(estimate - reach).clip(*limits),
            conf_high=(estimate + reach).clip(*limits),
            n_uses=self._uses(counted),
            n_models=draws.count(),
        )
        if len(gaps := table[estimate.isna()]):
            shown = listing(map("{} ({})".format, gaps["word"], gaps["period"]), 5)
            warn(f"Values are missing for {shown}, where a word is too rare to have a vector.")
        return table

    def _uses(self, words: list[str] | None) -> Any:
        if words is None or self.counts is None:
            return np.nan
        return np.concatenate([counts.reindex(words, fill_value=0) for counts in self.counts])


def _each(read: Callable[[Vectors | None], np.ndarray]) -> Callable[[Chain], list[np.ndarray]]:
    return lambda chain: list(map(read, chain))


def aligned_chain(models: Iterable[Vectors | None], labels: list[str]) -> Iterator[Vectors | None]:
    """Each model rotated onto the last, with the `fit` in its `info`."""
    last = None
    for model, label in zip(models, labels, strict=True):
        if model and last:
            with naming_period(label):
                model = align(model, last).vectors
        last = model or last
        yield model


@contextmanager
def naming_period(label: str) -> Iterator[None]:
    try:
        yield
    except ConnoteError as error:
        raise ConnoteError(f"In the period {label}: {error}") from error
