"""The right side of a formula: parsed, checked against the metadata, and made into columns."""

import math
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Factor
from formulaic.transforms import TRANSFORMS
from formulaic.utils.stateful_transforms import stateful_eval

from connote.errors import ConnoteError, listing
from connote.files.columns import find_column
from connote.model.expressions import EXTRA_FUNCTIONS, columns_in
from connote.stats.design import check_width

_MAX_CHARACTERS = 2_000
_MAX_TERMS = 1_000
_FUNCTIONS = {name: getattr(np, name) for name in EXTRA_FUNCTIONS}


class RightSide:
    """Covariates, then optionally `|` and fixed effects to absorb.

    Attributes:
        covariates: The metadata column for each name that the covariates use.
        effects: The columns whose combinations make up each absorbed effect.
    """

    def __init__(self, text: str, columns: Collection[str]) -> None:
        self.text = text.strip().removeprefix("~").strip() if isinstance(text, str) else ""
        self.terms, absorbed = _parse(self.text)
        self.names_by_factor = {
            factor.expr: _names_of(factor) for term in self.terms for factor in term.factors
        }
        self.covariates = {
            name: find_column(name, columns)
            for names in self.names_by_factor.values()
            for name in names
        }
        self.effects = [
            [find_column(factor.expr, columns) for factor in term.factors]
            for term in absorbed
            if str(term) != "1"
        ]
        if not self.covariates:
            raise ConnoteError(
                f"The formula's right side, {self.text!r}, has no covariate. "
                "Name a metadata column, as in 'immigration ~ party'."
            )
        if "1" not in map(str, self.terms):
            raise ConnoteError(
                f"{self.text!r} removes the intercept, but sizes are differences from it. "
                "For each group's own vector, use uses.by(column)."
            )

    @property
    def columns(self) -> list[str]:
        """Every metadata column that the formula needs."""
        absorbed = (column for effect in self.effects for column in effect)
        return list(dict.fromkeys([*self.covariates.values(), *absorbed]))


class Covariates:
    """A right side's design matrix for some rows, and the recipe to encode other rows alike.

    Attributes:
        frame: The rows' values, under the names that the formula uses.
        matrix, names: The columns, without the intercept.
        terms: Each term's column numbers.
        categorical: The names in `frame` that enter as factors.
    """

    def __init__(self, right: RightSide, rows: pd.DataFrame) -> None:
        self._text = right.text
        self.frame = pd.DataFrame(
            {name: as_covariate(rows[column]) for name, column in right.covariates.items()}
        ).reset_index(drop=True)
        for name in self.frame.columns[self.frame.nunique() < 2]:
            raise ConnoteError(
                f"{name!r} is constant among these uses (always {self.frame[name].iloc[0]}), so it "
                "has no effect to estimate. Remove it, or choose a target that more groups use."
            )
        with _explained(self._text):
            widths = {
                expr: self._width(expr, names) for expr, names in right.names_by_factor.items()
            }
            terms = [math.prod(widths[f.expr] for f in term.factors) for term in right.terms]
            check_width(len(rows), sum(terms))
            matrix = right.terms.get_model_matrix(
                self.frame, context=_FUNCTIONS, output="numpy", na_action="ignore"
            )
        self._spec = matrix.model_spec
        self.names = list(self._spec.column_names[1:])
        self.matrix = self._checked(matrix)
        self.terms = {
            str(term): [index - 1 for index in indices]
            for term, indices in list(self._spec.term_indices.items())[1:]
        }
        for term in (term for term, indices in self.terms.items() if not indices):
            raise ConnoteError(
                f"{term!r} is constant among these uses. Remove it from the formula."
            )
        self.categorical = {
            name
            for expr, (kind, _) in self._spec.encoder_state.items()
            if kind is Factor.Kind.CATEGORICAL
            for name in right.names_by_factor[expr]
        } | set(self.frame.select_dtypes(["category", "bool"]))

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        with _explained(self._text):
            return self._checked(self._spec.get_model_matrix(frame, context=_FUNCTIONS))

    def _width(self, expr: str, names: list[str]) -> int:
        """How many columns a factor gives, found without building its dummies."""
        if not names:
            return 1
        known = {**TRANSFORMS, **_FUNCTIONS, **dict(self.frame.items())}
        values = self.frame[expr] if names == [expr] else stateful_eval(expr, known, {}, {}, None)
        marked = getattr(getattr(values, "__formulaic_metadata__", None), "kind", None)
        if marked is Factor.Kind.CATEGORICAL or str(getattr(values, "dtype", "")) == "category":
            return max(len(pd.unique(np.asarray(values))) - 1, 1)
        return len(values) if isinstance(values, dict) else math.prod(np.shape(values)[1:])

    def _checked(self, matrix: Any) -> np.ndarray:
        values = np.asarray(matrix, dtype=float)[:, 1:]
        if len(broken := np.flatnonzero(~np.isfinite(values).all(axis=0))):
            raise ConnoteError(
                f"{listing(self.names[j] for j in broken)} is not a finite number for some uses, "
                "as with the log of zero. Change the formula or leave those documents out."
            )
        return values


def as_covariate(column: pd.Series) -> pd.Series:
    """Numbers as floats or integers, dates as years with a fraction, and the rest as levels."""
    column = column.infer_objects()
    if pd.api.types.is_bool_dtype(column) and not isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(bool)
    if pd.api.types.is_datetime64_any_dtype(column):
        return column.dt.year + (column.dt.dayofyear - 1) / (365 + column.dt.is_leap_year)
    if pd.api.types.is_integer_dtype(column):
        return column.astype("int64")
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64")
    return column.astype("category").cat.remove_unused_categories()


def _parse(text: str) -> tuple[Any, Any]:
    """The covariates' terms and the absorbed ones."""
    if len(text) > _MAX_CHARACTERS:
        raise ConnoteError(f"The formula has {len(text):,} characters; the limit is 2,000.")
    if text == ".":
        raise ConnoteError("'.' on the right side would take ids too. Name the covariates.")
    with _explained(text):
        if _count_terms(DefaultFormulaParser().get_ast(text)) > _MAX_TERMS:
            raise ConnoteError(
                f"{text!r} would expand to more than {_MAX_TERMS:,} terms. Drop some interactions."
            )
        formula: Any = Formula(text)
    parts: Any = (
        (formula, []) if isinstance(formula, SimpleFormula) else getattr(formula, "root", ())
    )
    if len(parts) != 2:
        raise ConnoteError(
            f"Cannot read the right side {text!r}. Give covariates, then at most one '|' and the "
            "fixed effects, as in 'party + gender | year'."
        )
    return parts


def _count_terms(node: Any) -> float:
    """An upper bound, taken before the parser multiplies anything out."""
    if not isinstance(node, ASTNode):
        return 1
    counts = [_count_terms(argument) for argument in node.args]
    if node.operator.symbol in ("**", "^"):
        power = str(node.args[1])
        return max(counts[0], 2) ** min(int(power), 64) if power.isdigit() else counts[0]
    if node.operator.symbol == "*":
        return math.prod(count + 1 for count in counts) - 1
    return math.prod(counts) if node.operator.symbol == ":" else sum(counts)


def _names_of(factor: Factor) -> list[str]:
    if factor.eval_method is Factor.EvalMethod.PYTHON:
        return columns_in(factor.expr)
    return [factor.expr] if factor.eval_method is Factor.EvalMethod.LOOKUP else []


@contextmanager
def _explained(text: str) -> Iterator[None]:
    """Whatever formulaic objects to, in parsing or evaluating, comes from the user's formula."""
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            # It only warns of values outside a factor's stated levels, and codes them as the base.
            warnings.filterwarnings("error", message=".*categories outside")
            yield
    except ConnoteError:
        raise
    except Exception as error:
        reason = str(error).strip().split("\n")[0] or type(error).__name__
        raise ConnoteError(f"Cannot use the formula {text!r}: {reason}") from error
