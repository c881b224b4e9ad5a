"""Whether an embedding regression's finding survives the choice of model."""

import inspect
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from connote.encode.alc import ALC
from connote.encode.fitting import fit_alc
from connote.errors import ConnoteError, listing
from connote.methods.regression import regress
from connote.model.printing import aligned_text, number, p_text
from connote.text.corpus import Corpus
from connote.train.checks import naming_errors
from connote.train.replicates import (
    ALGORITHMS,
    DIMS,
    WINDOWS,
    Algorithm,
    Setting,
    plan_grid,
    run_grid,
)
from connote.vectors.vectors import Vectors, check_vectors

_RELATIVE = {"relative": "estimate", "relative_low": "conf_low", "relative_high": "conf_high"}


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """One regression under many models. Print it for a summary.

    Attributes:
        formula: The regression.
        notes: The regressions' drops and cautions, once each.
    """

    formula: str
    notes: list[str]
    _table: pd.DataFrame
    _alpha: float

    def tidy(self) -> pd.DataFrame:
        """`algorithm, window, dim, rep`, the columns of `Fit.tidy`, and `relative` with its ends.

        Each model has its own scale, so `estimate` cannot be compared between rows. `relative` can:
        it is the estimate over the total variance of the target's uses in that model.
        """
        return self._table.copy()

    def summary(self) -> pd.DataFrame:
        """For each term, in how many models it is significant, and the range of its size.

        Returns:
            Columns `term, n_models, n_significant, p_min, p_max, relative_min, relative_median,
                relative_max`.
        """
        table = self._table.assign(significant=self._table["p_value"] <= self._alpha + 1e-12)
        return table.groupby("term", sort=False, as_index=False).agg(
            n_models=("p_value", "count"),
            n_significant=("significant", "sum"),
            p_min=("p_value", "min"),
            p_max=("p_value", "max"),
            relative_min=("relative", "min"),
            relative_median=("relative", "median"),
            relative_max=("relative", "max"),
        )

    def __repr__(self) -> str:
        table = self.summary()
        formats = {name: p_text if name.startswith("p_") else number for name in table.columns[3:]}
        printed = pd.DataFrame({name: table[name].map(formats.get(name, str)) for name in table})
        legend = (
            f"n_significant: models with p <= {self._alpha:.3g}. relative: the estimate over the "
            "total variance of the target's uses, which puts all models on one scale."
        )
        notes = "\n".join(textwrap.fill(note, 100) for note in [*self.notes, legend])
        return f"{self.formula}, under each model\n\n{aligned_text(printed, ['term'])}\n\n{notes}"


def sensitivity(
    formula: str,
    corpus: Corpus,
    *,
    algorithms: Iterable[Algorithm] | Algorithm = ALGORITHMS,
    windows: Iterable[int] | int = WINDOWS,
    dims: Iterable[int] | int = DIMS,
    seeds: int = 1,
    pretrained: Mapping[str, Vectors] | None = None,
    training: Mapping[str, Any] | None = None,
    seed: int = 0,
    threads: int | None = None,
    client: Any = None,
    **options: Any,
) -> Sensitivity:
    """Repeat an embedding regression with vectors and a transform fitted for each combination.

    Args:
        formula: As for `regress`.
        corpus: The text, for both the training and the regression.
        algorithms: One or more of "skipgram", "cbow" and "glove".
        windows: Each serves for training, for the transform and for the target's contexts.
        dims: One number of dimensions or several.
        seeds: Models for each combination.
        pretrained: Named vectors to try as well, at each window.
        training: Further settings, such as `{"min_count": 10}`, for the algorithms that have them.
        seed: Fixes the models, and the regressions' tests.
        threads: Cores to use; all by default.
        client: A `distributed.Client`, to train on its workers instead.
        **options: For `regress`, such as `cluster` and `conf_level`.

    Example:
        >>> recent = corpus.subset(year=range(1977, 2001))
        >>> grid = {"algorithms": "glove", "windows": [2, 6], "dims": 50}
        >>> cn.sensitivity("energy ~ party", recent, **grid).summary()
    """
    grid = plan_grid(corpus, algorithms, windows, dims, seeds, seed, training)
    options = {**options, "seed": seed}
    _check_before_training(formula, corpus, options)
    if not isinstance(pretrained, Mapping | None):
        raise ConnoteError('pretrained must name its vectors, as in {"GloVe 6B": vectors}.')
    regress_under = partial(_regress_under, formula, corpus, options)
    ready = []
    for name, vectors in (pretrained or {}).items():
        check_vectors(vectors)
        for window in dict.fromkeys(setting.window for setting in grid):
            ready.append(regress_under(Setting(str(name), window, vectors.dim), [vectors], threads))
    results = [*run_grid(grid, seeds, regress_under, threads, client), *ready]
    table = pd.concat([table for table, _ in results], ignore_index=True)
    notes = list(dict.fromkeys(note for _, own in results for note in own))
    return Sensitivity(formula, notes, table, 1 - options.get("conf_level", 0.95))


def _regress_under(
    formula: str,
    corpus: Corpus,
    options: dict[str, Any],
    setting: Setting,
    models: Iterable[Vectors],
    threads: int | None,
) -> tuple[pd.DataFrame, list[str]]:
    """The regression's table under each of one setting's models, and their notes."""
    tables, notes = [], []
    for rep, vectors in enumerate(models):
        with naming_errors("With {}, window {} and {} dimensions".format(*setting)):
            alc = fit_alc(corpus, vectors, setting.window, threads=threads)
            fit = regress(formula, corpus, alc, **options)
        tidy, variance = fit.tidy(), fit.uses.matrix.var(axis=0, dtype=np.float64).sum()
        relative = {name: tidy[column] / variance for name, column in _RELATIVE.items()}
        tables.append(pd.DataFrame({**setting._asdict(), "rep": rep, **tidy, **relative}))
        notes += fit.notes
    return pd.concat(tables), notes


def _check_before_training(formula: str, corpus: Corpus, options: dict[str, Any]) -> None:
    """Run the regression once on arbitrary vectors, so that a slip shows before long training."""
    known = [name for name in list(inspect.signature(regress).parameters)[3:] if name != "window"]
    if unknown := [name for name in options if name not in known]:
        raise ConnoteError(
            f"sensitivity has no option {listing(unknown)}. It passes {listing(known)} to regress; "
            'settings for the models go in training={"epochs": 5}.'
        )
    matrix = np.random.default_rng(0).normal(size=(len(corpus.words), 2))
    regress(formula, corpus, ALC(Vectors(corpus.words, matrix), np.eye(2)), **options)
