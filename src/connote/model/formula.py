"""The right side of a formula: parsed, checked against the metadata, and made into columns."""

import itertools
import math
import pickle
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FactorEvaluationError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Factor, Term
from formulaic.transforms import TRANSFORMS
from formulaic.utils.cast import as_columns
from formulaic.utils.stateful_transforms import stateful_eval

from connote.errors import ConnoteError, listing
from connote.files.columns import find_column, plain_name
from connote.files.values import check_unambiguous
from connote.model.coefficients import Coefficient, Part
from connote.model.expressions import CONTEXT, Aliases
from connote.model.variables import Variable
from connote.stats.design import check_width

_MAX_CHARACTERS = 2_000
_MAX_TERMS = 1_000
_MAX_CODES = 12
_LARGEST_CODE = 999


class RightSide:
    """Covariates, then optionally `|` and fixed effects to absorb.

    Attributes:
        covariates: The metadata column for each name that the covariates use.
        effects: The columns whose combinations make up each absorbed effect.
        terms: Each term but the intercept, by its name, with the variables that it multiplies.
    """

    def __init__(self, text: str, columns: Collection[str], *, controls: bool = False) -> None:
        """Mere `controls` may be fixed effects alone: `| country`."""
        self.text = text.strip().removeprefix("~").strip() if isinstance(text, str) else ""
        self._aliases = Aliases()
        terms, absorbed = self._parse(columns)
        self.terms: dict[str, list[Variable]] = {}
        for term in (term for term in terms if str(term) != "1"):
            variables = list(map(self._variable, term.factors))
            self.terms[":".join(variable.term_text for variable in variables)] = variables
        self.covariates = {
            name: find_column(name, columns) for each in self.variables for name in each.names
        }
        self.effects = [
            [find_column(self._absorbed_name(factor), columns) for factor in term.factors]
            for term in absorbed
            if str(term) != "1"
        ]
        if not (self.covariates or (controls and self.effects)):
            raise ConnoteError(
                f"The formula's right side, {self.text!r}, has no covariate. "
                "Name a metadata column, as in 'immigration ~ party'."
            )
        if "1" not in map(str, terms):
            raise ConnoteError(
                f"{self.text!r} removes the intercept, but sizes are differences from it. "
                "For each group's own vector, use uses.by(column)."
            )

    @property
    def columns(self) -> list[str]:
        """Every metadata column that the formula needs."""
        absorbed = (column for effect in self.effects for column in effect)
        return list(dict.fromkeys([*self.covariates.values(), *absorbed]))

    @property
    def variables(self) -> list[Variable]:
        return list({each.code: each for term in self.terms.values() for each in term}.values())

    def _parse(self, columns: Collection[str]) -> tuple[Any, Any]:
        """The covariates' terms and the absorbed ones."""
        text = self.text
        if len(text) > _MAX_CHARACTERS:
            raise ConnoteError(f"The formula has {len(text):,} characters; the limit is 2,000.")
        if text == ".":
            raise ConnoteError("'.' on the right side would take ids too. Name the covariates.")
        code = "1 " * text.startswith("|") + self._aliases.disguise(text, columns)
        with self._explained():
            if _count_terms(DefaultFormulaParser().get_ast(code)) > _MAX_TERMS:
                raise ConnoteError(
                    f"{text!r} would expand to more than {_MAX_TERMS:,} terms. "
                    "Drop some interactions."
                )
            formula: Any = Formula(code)
        parts: Any = (
            (formula, []) if isinstance(formula, SimpleFormula) else getattr(formula, "root", ())
        )
        if len(parts) != 2:
            raise ConnoteError(
                f"Cannot read the right side {text!r}. Give covariates, then at most one '|' and "
                "the fixed effects, as in 'party + gender | year'."
            )
        return parts

    def _variable(self, factor: Factor) -> Variable:
        variable = Variable(
            factor.expr, factor.eval_method is Factor.EvalMethod.LOOKUP, self._aliases
        )
        if not variable.names:
            raise ConnoteError(
                f"{variable.text!r} in the formula names no column. To rescale one, write "
                "I(2 * year)."
            )
        return variable

    def _absorbed_name(self, factor: Factor) -> str:
        variable = self._variable(factor)
        if not (variable.is_bare or factor.expr == f"C({variable.identifiers[0]})"):
            raise ConnoteError(
                f"After '|', the formula has {variable.text!r}, but a fixed effect is a column or "
                "a combination, as in '| state^year'. Add that to the metadata as a column first."
            )
        return variable.names[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Whatever formulaic objects to, in parsing or evaluating, comes from the formula."""
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings():
                # It only warns of values outside a factor's stated levels, and codes them as base.
                warnings.filterwarnings("error", message=".*categories outside")
                yield
        except ConnoteError:
            raise
        except Exception as error:
            # This wrapper quotes our rewritten code, which the user has never seen.
            cause = (error.__cause__ if isinstance(error, FactorEvaluationError) else None) or error
            reason = str(cause).strip().split("\n")[0] or type(cause).__name__
            raise ConnoteError(
                f"Cannot use the formula {self.text!r}: {self._aliases.as_typed(reason)}"
            ) from error


class Covariates:
    """A right side's design matrix for some rows, and the recipe to encode other rows alike.

    Attributes:
        frame: The rows' values, under the names that the formula uses.
        matrix, names: The columns, without the intercept.
        coefficients: What each of those columns stands for.
        terms: Each term's column numbers.
        term_columns: The metadata columns that each term uses.
        categorical: The names in `frame` that enter as factors.
    """

    def __init__(self, right: RightSide, rows: pd.DataFrame) -> None:
        self._right = right
        self.frame = pd.DataFrame(
            {name: as_covariate(rows[column]) for name, column in right.covariates.items()}
        ).reset_index(drop=True)
        for name in self.frame.columns[self.frame.nunique() < 2]:
            raise ConnoteError(
                f"{name!r} is constant among these uses (always {self.frame[name].iloc[0]}), so it "
                "has no effect to estimate. Remove it, or choose a target that more groups use."
            )
        self._kinds = {
            name: "M" if rows[column].dtype.kind == "M" else self.frame[name].dtype.kind
            for name, column in right.covariates.items()
        }
        self._refuse_codes()
        with right._explained():
            data = self._under_aliases(self.frame)
            values = {variable.code: _evaluated(variable, data) for variable in right.variables}
            widths = {code: _width(each) for code, each in values.items()}
            terms = [math.prod(widths[each.code] for each in term) for term in right.terms.values()]
            check_width(len(rows), 1 + sum(terms))
            matrix = _formula(right).get_model_matrix(
                data, context=CONTEXT, output="numpy", na_action="ignore"
            )
        self._spec = matrix.model_spec
        self.coefficients = list(self._describe(values))
        self.names = [coefficient.name for coefficient in self.coefficients]
        self._kept: slice | list[int] = slice(None)
        self.matrix = self._checked(matrix)
        self.terms: dict[str, list[int]] = {term: [] for term in right.terms}
        for number, coefficient in enumerate(self.coefficients):
            self.terms[coefficient.term].append(number)
        for term in (term for term, indices in self.terms.items() if not indices):
            raise ConnoteError(
                f"{term!r} is constant among these uses. Remove it from the formula."
            )
        self.term_columns = {
            term: list(dict.fromkeys(right.covariates[n] for each in variables for n in each.names))
            for term, variables in right.terms.items()
        }
        self.categorical = {
            name for each in right.variables if _is_factor(values[each.code]) for name in each.names
        } | set(self.frame.select_dtypes(["category", "bool"]))

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """The columns for other rows, whose values are under the same names as in `frame`."""
        with self._right._explained():
            data = self._under_aliases(frame)
            return self._checked(self._spec.get_model_matrix(data, context=CONTEXT))

    @property
    def encoding(self) -> tuple[tuple[str, ...], bytes]:
        """Equal for two sets of rows if one formula encodes new rows alike for both."""
        return tuple(self.names), pickle.dumps(self._spec.transform_state)

    def is_computed(self, name: str) -> bool:
        """Whether the column enters only through what is computed from it: `I(year > 1945)`."""
        column = self._right.covariates[name]
        return all(part.column != column for each in self.coefficients for part in each.parts)

    def leave_out(self, terms: Collection[str]) -> None:
        """Drop these terms' columns, leaving the others coded as they are."""
        if not terms:
            return
        kept = [place for place, each in enumerate(self.coefficients) if each.term not in terms]
        self._kept, self.matrix = kept, self.matrix[:, kept]
        self.coefficients = [self.coefficients[place] for place in kept]
        self.names = [coefficient.name for coefficient in self.coefficients]
        self.terms = {
            term: list(map(kept.index, places))
            for term, places in self.terms.items()
            if term not in terms
        }

    def _under_aliases(self, frame: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {
                identifier: frame[name]
                for variable in self._right.variables
                for identifier, name in zip(variable.identifiers, variable.names, strict=True)
            }
        )

    def _refuse_codes(self) -> None:
        """A few small whole numbers may be groups or amounts, and a wrong guess would not show."""
        variables = self._right.variables
        declared = {name for each in variables if not each.is_bare for name in each.names}
        for name, column in self.frame.items():
            if name in declared or self._kinds[name] not in "if" or plain_name(name) == "year":
                continue
            values = np.unique(column)
            # Lists of codes start at 0, 1, 10 or 100; ages and days of the year seldom do.
            is_small = np.abs(values).max() <= _LARGEST_CODE and not (values % 1).any()
            if is_small and (values[0] <= 10 or values[0] == 100) and 2 < len(values) <= _MAX_CODES:
                typed = name if name.isidentifier() else f"`{name}`"
                raise ConnoteError(
                    f"{name!r} holds only {listing(values.astype(int))}, which could be codes for "
                    f"groups or amounts. Write C({typed}) to compare the groups, or I({typed}) "
                    "for a slope."
                )

    def _describe(self, values: dict[str, Any]) -> Iterator[Coefficient]:
        """In the order of formulaic's columns, where an interaction's first part runs fastest."""
        variables = {variable.code: variable for variable in self._right.variables}
        for term, structure in zip(self._right.terms, self._spec.structure[1:], strict=True):
            for scoped in structure.scoped_terms:
                parts = [
                    self._parts(variables[each.factor.expr], values[each.factor.expr], each.reduced)
                    for each in scoped.factors
                ]
                for backward in itertools.product(*(each.items() for each in reversed(parts))):
                    names, chosen = zip(*reversed(backward), strict=True)
                    yield Coefficient(":".join(names), term, chosen)

    def _parts(self, variable: Variable, values: Any, reduced: bool) -> dict[str, Part]:
        columns = self._right.covariates
        if _is_factor(values):
            coding = self._spec.encoder_state[variable.code][1]["contrasts"]
            return variable.levels(coding, reduced, columns)
        if isinstance(fields := as_columns(values), dict):
            return variable.basis(list(fields)[int(reduced) :], columns)
        return variable.slope(self._kinds, columns)

    def _checked(self, matrix: Any) -> np.ndarray:
        values = np.asarray(matrix, dtype=float)[:, 1:][:, self._kept]
        if len(broken := np.flatnonzero(~np.isfinite(values).all(axis=0))):
            raise ConnoteError(
                f"{listing(self.names[j] for j in broken)} is not a finite number for some uses, "
                "as with the log of zero. Change the formula or leave those documents out."
            )
        return values


def as_covariate(column: pd.Series) -> pd.Series:
    """Numbers as floats or integers, dates as years with a fraction, and the rest as levels."""
    column = column.infer_objects()
    check_unambiguous(column)
    if pd.api.types.is_bool_dtype(column) and not isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype(bool)
    if pd.api.types.is_datetime64_any_dtype(column):
        return column.dt.year + (column.dt.day_of_year - 1) / (365 + column.dt.is_leap_year)
    if pd.api.types.is_integer_dtype(column):
        return column.astype("int64")
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64")
    return column.astype("category").cat.remove_unused_categories()


def _formula(right: RightSide) -> SimpleFormula:
    terms = [
        Term(Factor(variable.code, eval_method="python") for variable in variables)
        for variables in right.terms.values()
    ]
    return SimpleFormula([Term([Factor("1", eval_method="literal")]), *terms], _ordering="none")


def _evaluated(variable: Variable, data: pd.DataFrame) -> Any:
    """A variable's values; a factor's are not yet dummies."""
    return stateful_eval(variable.code, {**TRANSFORMS, **CONTEXT, **data}, {}, {}, None)


def _is_factor(values: Any) -> bool:
    marked = getattr(getattr(values, "__formulaic_metadata__", None), "kind", None)
    return marked is Factor.Kind.CATEGORICAL or str(getattr(values, "dtype", "")) == "category"


def _width(values: Any) -> int:
    if _is_factor(values):
        return max(len(pd.unique(np.asarray(values))) - 1, 1)
    return len(values) if isinstance(values, dict) else math.prod(np.shape(values)[1:])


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
