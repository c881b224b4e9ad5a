"""A robustness appendix: the same question under other reasonable choices."""

import inspect
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from connote.encode.encoder import Encoder
from connote.encode.fitting import fit_alc
from connote.encode.replicate_encoders import as_encoder
from connote.errors import ConnoteError, ConnoteWarning, check_choice, check_count, listing
from connote.model.clusters import Cluster, chosen_cluster
from connote.model.embedder import MAX_WINDOW
from connote.model.fit import Fit
from connote.model.formula import RightSide
from connote.model.printing import Summary, number
from connote.model.target import describe
from connote.model.uses import Uses, columns_of_uses
from connote.model.word_fits import mean_length
from connote.runtime.progress import progress
from connote.stats.units import Weighting
from connote.text.corpus import Corpus, check_corpus
from connote.text.metadata import resolve_cluster, select_rows
from connote.text.patterns import Pattern
from connote.validate import specifications
from connote.validate.specifications import CHOICES, Specification
from connote.vectors.vectors import Vectors

MAIN = "main"
_SIZES = ["estimate", "conf_low", "conf_high", "own", "own_low", "own_high"]
_COLUMNS = [
    *("target", "term", "label", "specification", *CHOICES),
    *("estimate", "conf_low", "conf_high", "p_value"),
    *("own", "own_low", "own_high", "own_p_value", "percentile"),
    *("differs", "unusual", "n_uses", "n_clusters", "note"),
]
SCALE = (
    "Sizes are debiased squared distances as a share of the word's squared length, so that they "
    "can be compared between rows."
)


@dataclass(frozen=True, eq=False)
class Robustness:
    """Some targets' regressions under many specifications. Print it for a summary.

    Attributes:
        formula: The right side.
        main: The main specification, in words.
        conf_level: The level of the intervals and tests.
    """

    formula: str
    main: str
    conf_level: float
    _table: pd.DataFrame

    def tidy(self) -> pd.DataFrame:
        """All that was tried: one row for each target, coefficient and specification.

        Returns:
            `target`, `term`, its `label`, and the `specification`, whose changes also stand under
            `window`, `weights`, `cluster`, `sample`, `definition` and `vectors`. Then the total
            (`estimate`, `conf_low`, `conf_high`, `p_value`) and the own difference (`own`,
            `own_low`, `own_high`, `own_p_value`, `percentile`), as shares of the word's squared
            length; whether it `differs` and is `unusual`; `n_uses`, `n_clusters`, and a `note` on
            why values are missing.
        """
        return self._table.copy()

    def summary(self) -> pd.DataFrame:
        """For each `target` and `term`: of `n_tried` specifications and `n_estimated`, in how many
        it `differs` and is `unusual`, and the range of its size (`estimate_min` to `own_max`)."""
        return self._table.groupby(["target", "term"], sort=False, as_index=False).agg(
            n_tried=("specification", "size"),
            n_estimated=("estimate", "count"),
            differs=("differs", "sum"),
            unusual=("unusual", "sum"),
            **{f"{c}_{end}": (c, end) for c in ("estimate", "own") for end in ("min", "max")},
        )

    def __repr__(self) -> str:
        table = self.summary()
        of = " of " + table["n_estimated"].astype(str)
        shown = table[["target", "term"]].assign(differs=table["differs"].astype(str) + of)
        if self._table["percentile"].notna().any():
            shown["unusual"] = table["unusual"].astype(str) + of
        for name in ("estimate", "own"):
            ends = table[[f"{name}_min", f"{name}_max"]].map(number).to_numpy()
            shown[name] = [f"{low} to {high}" if low else "" for low, high in ends]
        failed = self._table[self._table["estimate"].isna()]
        notes = [
            f"Not estimated for {target}, {name}: {note}"
            for target, name, note in failed[["target", "specification", "note"]].values
        ]
        notes = list(dict.fromkeys(notes))
        if len(notes) > 5:
            notes[5:] = [f"tidy() gives the reasons for {len(notes) - 5:,} more."]
        title, facts = f"Robustness of ~ {self.formula}", [f"Main specification: {self.main}"]
        return str(Summary(title, facts, [shown], [*notes, SCALE]))


def robustness(
    targets: Iterable[Pattern],
    formula: str,
    corpus: Corpus,
    alc: Encoder,
    *,
    windows: Iterable[int] | None = None,
    weightings: Iterable[Weighting] | None = None,
    clusters: Iterable[Cluster] | None = None,
    samples: Mapping[str, Any] | None = None,
    definitions: Mapping[str, Iterable[Pattern]] | None = None,
    vectors: Mapping[str, Vectors | Encoder] | None = None,
    crossed: bool = False,
    yardstick: bool = True,
    **options: Any,
) -> Robustness:
    """Repeat each target's regression under other choices, one at a time. It trains nothing.

    Each kind of choice has the alternatives below unless you give yours; an empty list tries none.
    A specification that cannot be estimated keeps its rows, with the reason.

    Args:
        targets, formula, corpus, alc: As for `regress_many`.
        windows: By default, half and twice the main one.
        weightings: By default, the other two kinds of `weights`.
        clusters: Values for `cluster`. By default, the main one together with time.
        samples: Named conditions for `Corpus.subset`, as in `{"modern": {"period": "since 1945"}}`,
            or masks. By default, the text without the 5% of clusters that use the target most and,
            unless a term varies by time, its earlier and later halves.
        definitions: For a target, other patterns for it. By default, a word's glob, or the
            commonest form of a glob or list.
        vectors: Named encoders, or word vectors, to which a transform is fitted. By default, the
            same vectors with their transform refitted, words being weighted by another rule.
        crossed: Try every combination of the alternatives, up to 2,000 for a target.
        yardstick: False leaves out the percentiles, which take most of the time.
        **options: The main specification's, as for `regress`: `window`, `cluster`, `weights`,
            `background`, `vcov`, `interval`, `reps`, `conf_level` and `seed`.

    Example:
        >>> cn.robustness(["energy"], "period", corpus, alc, windows=[3], yardstick=False)
    """
    check_corpus(corpus)
    alc = as_encoder(alc)
    right = RightSide(formula, columns_of_uses(corpus))
    targets = [targets] if isinstance(targets, str) else list(targets)
    if not targets:
        raise ConnoteError("targets is empty. Give at least one word, phrase or glob.")
    _check_options(options)
    windows, weightings, clusters = map(_listed, (windows, weightings, clusters))
    _check_alternatives(corpus, windows, weightings, clusters)
    masks = None if samples is None else _masks(corpus, samples)
    defined = _by_target(definitions, targets)

    cluster = chosen_cluster(corpus, options.pop("cluster", None), right.covariates.values())
    window, weights = options.pop("window", None) or alc.window, options.pop("weights", "cluster")
    runner = _Runner(corpus, right.text, yardstick, options)
    first = Specification(".", alc, window, weights, resolve_cluster(cluster, corpus.meta))
    mains = [runner.main(replace(first, pattern=target)) for target in targets]
    if vectors is None:
        vectors = specifications.usual_encoders(alc, corpus)
    encoders = _encoders(corpus, vectors, window)

    tables = []
    for target, fit in zip(targets, mains, strict=True):
        main = replace(first, pattern=target)
        own_samples = specifications.usual_samples(fit, corpus) if masks is None else masks
        patterns = defined.get(describe(target))
        if patterns is None:
            patterns = specifications.usual_definitions(fit, target, corpus)
        alternatives = {
            "window": specifications.window_options(main, windows),
            "weights": specifications.weight_options(main, weightings),
            "cluster": specifications.cluster_options(main, clusters, fit),
            "sample": {name: {"sample": mask} for name, mask in own_samples.items()},
            "definition": specifications.definition_options(patterns),
            "vectors": {name: {"encoder": each} for name, each in encoders.items()},
        }
        others = list(main.varied(alternatives, crossed))
        tried = progress(others, label=f"Varying {fit.target}", unit="fits")
        rows = pd.concat([runner.rows(main, fit, fit), *(runner.tried(s, fit) for s in tried)])
        tables.append(rows.sort_index(kind="stable"))

    clustering, level = mains[0]._layout.clustering, mains[0]._inference.conf_level
    described = f"all documents, window {window}, {weights}s weigh equally, {clustering}"
    if clustering.crossing is not None and not clustering.is_named_crossing:
        described += f" and, for terms that vary by time, by {clustering.crossing}"
    return Robustness(right.text, described, level, pd.concat(tables, ignore_index=True))


@dataclass(frozen=True)
class _Runner:
    corpus: Corpus
    formula: str
    yardstick: bool
    options: dict[str, Any]

    def main(self, specification: Specification) -> Fit:
        try:
            return self._fit(specification)
        except ConnoteError as error:
            raise ConnoteError(f"For {describe(specification.pattern)}: {error}") from error

    def tried(self, specification: Specification, main: Fit) -> pd.DataFrame:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConnoteWarning)  # the main fit has given its own
            try:
                return self.rows(specification, main, self._fit(specification))
            except ConnoteError as error:
                return self.rows(specification, main, None, str(error))

    def rows(
        self, specification: Specification, main: Fit, fit: Fit | None, note: str = ""
    ) -> pd.DataFrame:
        """One for each of the main fit's coefficients."""
        coefficients = main._layout.covariates.coefficients
        table = pd.DataFrame({"term": main._names, "label": [each.label for each in coefficients]})
        if fit is not None:
            # With another reference level, a coefficient of the same name would mean another thing.
            labels = [each.label for each in fit._layout.covariates.coefficients]
            table = table.merge(self._results(fit).assign(label=labels), how="left")
            note = "This sample lacks one of its groups."
        changed = dict(specification.changed)
        named = {"target": main.target, "specification": "; ".join(changed.values()) or MAIN}
        table = table.assign(**named, **{choice: changed.get(choice, "") for choice in CHOICES})
        table = table.reindex(columns=_COLUMNS)
        flags = {name: table[name].eq(True) for name in ("differs", "unusual")}
        counts = {name: table[name].astype("Int64") for name in ("n_uses", "n_clusters")}
        return table.assign(**flags, **counts, note=table["note"].astype(object).fillna(note))

    def _fit(self, chosen: Specification) -> Fit:
        corpus = self.corpus if chosen.sample is None else self.corpus.subset(chosen.sample)
        uses = chosen.encoder.embed(corpus, chosen.pattern, chosen.window, cluster=chosen.cluster)
        return uses.regress(self.formula, weights=chosen.weights, **self.options)

    def _results(self, fit: Fit) -> pd.DataFrame:
        table, answers = fit.tidy(), fit._answers(ranked=self.yardstick)
        length = mean_length(fit._model)
        table[_SIZES] /= length if length > 0 else np.nan
        notes = fit.yardstick()["note"] if self.yardstick else fit._table["own_note"]
        notes = notes.mask(table["p_value"].isna(), "It rests on one cluster.")
        return table.assign(
            percentile=[answer.percentile for answer in answers],
            differs=[answer.differs for answer in answers],
            unusual=[answer.is_unusual for answer in answers],
            n_uses=fit.n_uses,
            n_clusters=fit.n_clusters,
            note=notes if length > 0 else "The word's mean is no longer than its noise.",
        )


def _listed(values: Any) -> list[Any] | None:
    if values is None:
        return None
    return list(values) if pd.api.types.is_list_like(values) else [values]


def _check_options(options: Mapping[str, Any]) -> None:
    known = ["window", *list(inspect.signature(Uses.regress).parameters)[2:]]
    if unknown := [name for name in options if name not in known]:
        raise ConnoteError(
            f"robustness has no option {listing(unknown)}. The main specification takes "
            f"{listing(known)}."
        )
    if isinstance(options.get("weights"), list | tuple):
        raise ConnoteError(
            f"weights is the main specification's, one of {listing(get_args(Weighting))}. List "
            "others to try in weightings=."
        )


def _check_alternatives(corpus: Corpus, windows: Any, weightings: Any, clusters: Any) -> None:
    """A slip of the pen is refused now; only what the data cannot give keeps a row."""
    for window in windows or []:
        check_count("Each of windows", window, maximum=MAX_WINDOW)
    for weighting in weightings or []:
        check_choice("Each of weightings", weighting, Weighting)
    for cluster in clusters or []:
        resolve_cluster(cluster, corpus.meta)


def _named(name: str, values: Any, example: str) -> Mapping[Any, Any]:
    if isinstance(values, Mapping):
        return values
    if isinstance(values, list | tuple) and not values:
        return {}
    raise ConnoteError(f"{name} must be a dict, as in {example}, not {type(values).__name__}.")


def _masks(corpus: Corpus, samples: Any) -> dict[str, np.ndarray]:
    masks = {}
    for name, sample in _named("samples", samples, '{"modern": {"year": [2000, 2001]}}').items():
        mask, conditions = (None, sample) if isinstance(sample, Mapping) else (sample, {})
        masks[str(name)] = np.zeros(len(corpus), bool)
        if conditions or np.any(mask):  # an empty sample keeps its row
            masks[str(name)][select_rows(corpus.meta, mask, conditions)] = True
    return masks


def _by_target(definitions: Any, targets: Iterable[Pattern]) -> dict[str, list[Pattern]]:
    names = [describe(target) for target in targets]
    if definitions is None:
        return {}
    given = _named("definitions", definitions, '{"tax": ["tax*", ["tax", "levy"]]}')
    if not given:
        return {name: [] for name in names}
    found = {
        key if key in names else describe(key): _listed(own) or [] for key, own in given.items()
    }
    if unknown := [name for name in found if name not in names]:
        raise ConnoteError(
            f"definitions has {listing(unknown)}, but the targets are {listing(names)}."
        )
    return found


def _encoders(corpus: Corpus, vectors: Any, window: int) -> dict[str, Encoder]:
    return {
        str(name): fit_alc(corpus, each, window) if isinstance(each, Vectors) else as_encoder(each)
        for name, each in _named("vectors", vectors, '{"GloVe": vectors}').items()
    }
