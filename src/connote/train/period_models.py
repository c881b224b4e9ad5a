"""Models of consecutive periods, and the series that can be read across them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, check_share, check_type, listing, warn
from connote.files.archive import Archive, open_archive, save_archive
from connote.files.atomic import PathLike
from connote.model.periods import Periods
from connote.model.tables import stacked
from connote.stats.replicates import excess_interval, replicate_interval
from connote.train.checks import naming_errors
from connote.vectors.alignment import align
from connote.vectors.axes import Axis, check_axis, direction_in
from connote.vectors.space import has_direction, unit_rows, vocabulary_of
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Vocabulary, Words

_KIND = "PeriodModels"
SHARING_COORDINATES = ("chronological", "aligned")

Chain = list[Vectors | None]
"""One model a period; None where there is no text."""


class PeriodModels:
    """A model for each period, from `train_periods` or `PeriodModels.from_vectors`.

    `models[1995]` is the `Vectors` of the period that holds 1995, trained on all its documents.

    Every series has `period, word, estimate, std_error, conf_low, conf_high, n_uses, n_models`.
    With replicates, `estimate` is their mean and `std_error` their standard deviation. `n_models`
    counts those that have the words, and an estimate is missing unless half of them do.

    Attributes:
        design: "chronological", "naive", "overlapping" or "aligned".
    """

    def __init__(
        self,
        periods: Periods,
        design: str,
        models: Chain,
        replicates: Sequence[Chain] = (),
        counts: Sequence[pd.Series] | None = None,
        kept: list[str] | None = None,
        placebos: Sequence[Chain] = (),
    ) -> None:
        self._calendar, self.design, self._models = periods, design, models
        self._replicates, self._counts, self._kept = replicates, counts, kept
        self._placebos = placebos

    @classmethod
    def from_vectors(cls, models: Mapping[Any, Vectors], *, aligned: bool = True) -> "PeriodModels":
        """Take models trained elsewhere, keyed by the year or date at which each period starts.

        Args:
            models: Such as `{1900: vectors, 1910: ...}`.
            aligned: Whether to rotate each onto the one before, which only `drift` needs.
        """
        check_type("models", models, Mapping, "Give a dict such as {1900: vectors, 1910: ...}.")
        for model in models.values():
            check_vectors(model)
        periods = Periods.starting_at(list(models))
        listed = list(models.values())
        chain: Chain = [listed[place] for place in np.argsort(periods.codes)]
        if aligned:
            return cls(periods, "aligned", list(aligned_chain(chain, periods.labels)))
        return cls(periods, "naive", chain)

    def __getitem__(self, time: Any) -> Vectors:
        place = self._calendar.locate(time)
        if (model := self._models[place]) is None:
            raise ConnoteError(f"The period {self._calendar.labels[place]} has no text or model.")
        return model

    def __iter__(self) -> Iterator[Any]:
        """The periods that have a model."""
        return (self._calendar.starts[place] for place, model in enumerate(self._models) if model)

    def __repr__(self) -> str:
        table = self.periods.to_string(index=False, max_rows=30)
        return f"Period models, {self.design}, with {len(self._replicates):,} replicates\n{table}"

    @property
    def periods(self) -> pd.DataFrame:
        """`period, label, n_tokens, n_words`, the `baseline` and, if aligned, the `fit`.

        The baseline is the mean cosine of two random words, against which others must be read.
        """
        tokens = np.nan if self._counts is None else [counts.sum() for counts in self._counts]
        return self._calendar.table().assign(
            n_tokens=tokens,
            n_words=[len(model or ()) for model in self._models],
            baseline=[_baseline(model) for model in self._models],
            fit=[model.info.get("fit", np.nan) if model else np.nan for model in self._models],
        )

    def similarity(self, target: str, words: Words, *, conf_level: float = 0.95) -> pd.DataFrame:
        """A series of the target's cosine with each word. `n_uses` counts the target.

        Args:
            target: One word.
            words: A word list, as `Vectors.known` takes.
            conf_level: The level of the intervals, between 0 and 1.
        """
        target = self._one_word("target", target)
        known = self._known(words)
        self._check_kept([target])

        def read(chain: Chain) -> list[np.ndarray]:
            return [_units(model, known) @ _units(model, [target])[0] for model in chain]

        return self._series(known, [target] * len(known), read, conf_level)

    def project(self, axis: Axis, words: Words, *, conf_level: float = 0.95) -> pd.DataFrame:
        """A series of each word's position on an axis.

        Args:
            axis: It is built anew in every model, from the pole words that all periods have.
            words: A word list, as `Vectors.known` takes.
            conf_level: The level of the intervals, between 0 and 1.
        """
        known, shared = self._known(words), self._shared(axis)

        def read(chain: Chain) -> list[np.ndarray]:
            return [_units(model, known) @ _direction(shared, model) for model in chain]

        return self._series(known, known, read, conf_level)

    def angles(
        self, axis: Axis, others: Axis | Sequence[Axis], *, conf_level: float = 0.95
    ) -> pd.DataFrame:
        """A series of the cosine between an axis and each of the others, named in `word`.

        Args:
            axis: It is built anew in every model, from the pole words that all periods have.
            others: One axis or several, built likewise.
            conf_level: The level of the intervals, between 0 and 1.
        """
        others = list(others) if isinstance(others, Iterable) else [others]
        first, *rest = map(self._shared, [axis, *others])

        def cosines(model: Vectors | None) -> np.ndarray:
            direction = _direction(first, model)
            return np.array([direction @ _direction(other, model) for other in rest])

        names = [other.name for other in others]
        return self._series(names, None, lambda chain: list(map(cosines, chain)), conf_level)

    def drift(self, words: Words, base: Any = None, *, conf_level: float = 0.95) -> pd.DataFrame:
        """A series of how far each word moved from the base period, beyond what noise gives.

        `raw` is its cosine distance from itself. `noise` is the mean distance in models trained
        with the periods shuffled, and `estimate` is `raw` less that, so it can be below zero.
        Models with no such placebos (from `reps=0`, `from_vectors` or connote 0.1.0) give the
        plain distance, with a warning and no interval.

        Args:
            words: A word list, as `Vectors.known` takes.
            base: A year, date or label of the base period; the first period by default.
            conf_level: The level of the intervals, between 0 and 1.
        """
        if self.design not in SHARING_COORDINATES:
            raise ConnoteError(
                f"These {self.design} models do not share their coordinates, so a word cannot be "
                'compared with itself across them. Use design="aligned" or "chronological".'
            )
        known = self._known(words)
        base = next(iter(self)) if base is None else base
        self[base].known(known, "words in the base period")
        place = self._calendar.locate(base)

        def read(chain: Chain) -> list[np.ndarray]:
            in_base = _units(chain[place], known)
            cosines = [(_units(model, known) * in_base).sum(axis=1) for model in chain]
            return [np.round(1 - own, 12) for own in cosines]  # so that the base is exactly 0

        table = self._series(known, known, read, conf_level, limits=(0, 2))
        if not self._placebos:
            warn(
                "These distances include training noise, which moves every word, and nothing here "
                "measures it. Use train_periods with reps, or compare with stable words."
            )
            unknown = dict.fromkeys(["std_error", "conf_low", "conf_high"], np.nan)
            return table.assign(**unknown, raw=table["estimate"], noise=np.nan)
        [raw] = _readings([self._models], read)
        raw[table["estimate"].isna()] = np.nan
        placebos, replicates = _readings(self._placebos, read), _readings(self._replicates, read)
        widening = self._extra_noise(known, place) if self.design == "aligned" else 1
        interval, noise = excess_interval(
            raw, np.array(placebos) * widening, replicates, conf_level
        )
        return table.assign(**interval._asdict(), raw=raw, noise=noise)

    def neighbors(self, word: str, n: int = 10, *, min_count: int = 5) -> pd.DataFrame:
        """A word's nearest words in each period: `period, word, rank, estimate`.

        Args:
            word: One word.
            n: How many for each period.
            min_count: Only words that the period uses this often count, if its counts are known.
        """
        word = self._one_word("word", word)
        check_count("n", n)
        check_count("min_count", min_count)
        blocks: list[dict[str, Any]] = []
        for place, model in enumerate(self._models):
            if model is None or word not in model:
                blocks.append({"word": [None], "rank": None, "estimate": np.nan})
                continue
            common = _common_words(model, self._counts[place], min_count) if self._counts else None
            found = model.neighbors({word: model[word]}, n + 1, candidates=common)
            found = found[found["word"] != word][:n]
            ranks = np.arange(1, len(found) + 1)
            blocks.append({"word": found["word"], "rank": ranks, "estimate": found["estimate"]})
        return stacked(self._calendar.table()[["period"]], blocks).astype({"rank": "Int64"})

    def save(self, path: PathLike) -> None:
        """Write the models and their replicates to `path`, which `read_period_models` opens."""
        chains = [self._models, *self._replicates]
        about: dict[str, Any] = {
            "time": self._calendar.name,
            "design": self.design,
            "kept": self._kept,
        }
        about["placebos"] = len(self._placebos)
        parts: dict[str, Any] = {
            "models.json": about | {"chains": len(chains), "counted": self._counts is not None},
            "periods.parquet": self._calendar.table(),
            "edges.parquet": pd.DataFrame({"edge": self._calendar.edges}),
        }
        for place, counts in enumerate(self._counts or ()):
            parts[f"counts/{place}.json"] = counts.to_dict()
        for number, chain in enumerate([*chains, *self._placebos]):
            for place, model in enumerate(chain):
                if model:
                    parts[f"{number}/{place}.json"] = {"words": model.words, "info": model.info}
                    parts[f"{number}/{place}.npy"] = model.matrix
        save_archive(path, _KIND, parts)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        models = [model for model in self._models if model]
        words = dict.fromkeys(word for model in models for word in model)
        return Vocabulary(list(words), stem=vocabulary_of(models[0]).stem)

    def _known(self, words: Words) -> list[str]:
        """Those of the words that some period has."""
        known = self._vocabulary.known(words)
        self._check_kept(known)
        return known

    def _one_word(self, name: str, word: str) -> str:
        check_type(name, word, str, "Give one word.")
        known = self._vocabulary.known([word])
        if len(known) > 1:
            raise ConnoteError(f"{name} must be one word, but {word!r} fits {listing(known, 5)}.")
        return known[0]

    def _shared(self, axis: Axis) -> Axis:
        check_axis(axis)
        shared = axis.shared_by([model for model in self._models if model], "periods")
        self._check_kept(shared.positive + shared.negative)
        return shared

    def _check_kept(self, words: list[str]) -> None:
        if self._kept is None or not self._replicates:
            return
        if lost := sorted(set(words) - set(self._kept)):
            raise ConnoteError(
                f"The replicates did not keep {listing(lost)}. Train again with them in keep=."
            )

    def _series(
        self,
        names: list[str],
        counted: list[str] | None,
        read: Callable[[Chain], list[np.ndarray]],
        conf_level: float,
        limits: tuple[int, int] = (-1, 1),
    ) -> pd.DataFrame:
        """The interval over replicates of `read`, which gives each period a value for each name."""
        check_share("conf_level", conf_level)
        chains = self._replicates or [self._models]
        draws = _readings(chains, read)
        interval, n_models = replicate_interval(draws, conf_level, limits, fewest=len(chains) / 2)
        table = stacked(self._calendar.table()[["period"]], [{"word": names}] * len(self._models))
        table = table.assign(**interval._asdict(), n_uses=self._uses(counted), n_models=n_models)
        gaps = table[table["estimate"].isna()]
        if len(gaps):
            shown = listing(map("{} ({})".format, gaps["word"], gaps["period"]), 5)
            warn(f"Values are missing for {shown}, where a word is too rare to have a vector.")
        return table

    def _extra_noise(self, words: list[str], base: int) -> np.ndarray:
        """A word that one period seldom uses is noisier there than in placebos, which even it out.

        Models trained apart show this about as the root of the ratio of the counts' reciprocals.
        """
        uses = self._uses(words).reshape(-1, len(words)).clip(1)
        tokens = np.array([max(counts.sum(), 1) for counts in self._counts or ()])
        even = np.outer(tokens / tokens.sum(), uses.sum(axis=0))
        ratio = (1 / uses + 1 / uses[base]) / (1 / even + 1 / even[base])
        return np.sqrt(ratio.clip(1)).ravel()

    def _uses(self, words: list[str] | None) -> Any:
        if words is None or self._counts is None:
            return np.nan
        return np.concatenate([counts.reindex(words, fill_value=0) for counts in self._counts])


def read_period_models(path: PathLike) -> PeriodModels:
    """Open the file at `path`, which `PeriodModels.save` wrote."""
    with open_archive(path, _KIND) as archive:
        about, table = archive.json("models.json"), archive.table("periods.parquet")
        edges, places = archive.table("edges.parquet")["edge"], range(len(table))
        starts, labels = pd.Index(table["period"]), table["label"].tolist()
        calendar = Periods(about["time"], starts, labels, pd.Index(edges), edges[:0])
        chains = [
            [_saved_model(archive, f"{number}/{place}") for place in places]
            for number in range(about["chains"] + about.get("placebos", 0))  # none in version 1
        ]
        (models, *replicates), placebos = chains[: about["chains"]], chains[about["chains"] :]
        counts = None
        if about["counted"]:
            counts = [pd.Series(archive.json(f"counts/{p}.json"), dtype=int) for p in places]
        design, kept = about["design"], about["kept"]
        return PeriodModels(calendar, design, models, replicates, counts, kept, placebos)


def _saved_model(archive: Archive, name: str) -> Vectors | None:
    if f"{name}.json" not in archive:
        return None
    about = archive.json(f"{name}.json")
    # Copied, since each mapped array would hold a file descriptor, and there can be thousands.
    return Vectors(about["words"], archive.array(f"{name}.npy"), info=about["info"])


def aligned_chain(models: Iterable[Vectors | None], labels: list[str]) -> Iterator[Vectors | None]:
    """Each model rotated onto the last, with the `fit` in its `info`."""
    last = None
    for model, label in zip(models, labels, strict=True):
        if model and last:
            with naming_errors(f"In the period {label}"):
                model = align(model, last).vectors
        last = model or last
        yield model


def _readings(
    chains: Sequence[Chain], read: Callable[[Chain], list[np.ndarray]]
) -> list[np.ndarray]:
    return [np.concatenate(read(chain)) for chain in chains]


def _units(model: Vectors | None, words: list[str]) -> np.ndarray:
    """Unit vectors. Without a model there is one missing column, which broadcasts as any width."""
    matrix = np.full((len(words), model.dim if model else 1), np.nan)
    if model:
        rows = model.rows(words)
        found = has_direction(model, rows)
        matrix[found] = unit_rows(model, rows[found])
    return matrix


def _direction(axis: Axis, model: Vectors | None) -> np.ndarray:
    return direction_in(axis, model) if model else np.full(1, np.nan)


def _baseline(model: Vectors | None) -> float:
    """The mean cosine over all pairs of words, which is the squared length of their mean."""
    if model is None:
        return np.nan
    scales = np.divide(1, model.norms, out=np.zeros(len(model)), where=model.norms > 0)
    total = scales @ model.matrix
    return float(total @ total / len(model) ** 2)


def _common_words(model: Vectors, counts: pd.Series, min_count: int) -> list[str]:
    if counts.max() < min_count:
        raise ConnoteError(f"In some period no word has min_count={min_count:,} uses. Lower it.")
    return [word for word in counts.index[counts >= min_count] if word in model]
