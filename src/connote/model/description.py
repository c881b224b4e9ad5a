"""What a reader of a published table must be told of a regression, beside its numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from connote.model.coefficients import Coefficient, Part
from connote.model.printing import level_text
from connote.model.regression import Regression

DESCRIPTIONS = ["label", "term_label", "level", "reference", "joint_p_value", "df", "clustered_by"]
_NO_NAMES: Mapping[str, str] = {}
_WEIGHTS = {
    "cluster": "Each cluster has the same weight.",
    "unit": "Each cluster has the same weight at each combination of covariates.",
}


def described(
    regression: Regression,
    coefficients: Sequence[Coefficient] | None = None,
    names: Mapping[str, str] = _NO_NAMES,
) -> pd.DataFrame:
    """`DESCRIPTIONS` for each coefficient. Only a term with several has a `joint_p_value`.

    Args:
        coefficients: Others than the regression's own, made of its terms. They get no `df`.
        names: New names for variables and columns.
    """
    covariates, rows = regression.layout.covariates, []
    tests = regression.joint_tests.set_index("term")["p_value"]
    for each in coefficients or covariates.coefficients:
        each = replace(each, parts=tuple(_renamed(part, names) for part in each.parts))
        joint = tests[each.term] if len(covariates.terms[each.term]) > 1 else np.nan
        clusters = _clusters(regression, each.term, names)
        rows.append((each.label, each.term_label, *_sides(each), joint, np.nan, clusters))
    table = pd.DataFrame(rows, columns=DESCRIPTIONS)
    return table if coefficients else table.assign(df=regression.degrees_of_freedom)


def _renamed(part: Part, names: Mapping[str, str]) -> Part:
    """A condition reads better by its name alone than as `True vs False`."""
    part = replace(part, variable=names.get(part.variable, part.variable))
    is_condition = isinstance(part.level, bool | np.bool_) and part.reference is not None
    return replace(part, level=None, reference=None) if is_condition and part.level else part


def _sides(coefficient: Coefficient) -> tuple[str, str]:
    """The level and its reference, if they are all that the label adds to the term's."""
    parts = [part for part in coefficient.parts if part.level is not None or part.detail]
    if len(parts) != 1 or parts[0].reference is None:
        return "", ""
    return level_text(parts[0].level), level_text(parts[0].reference)


def _clusters(regression: Regression, term: str, names: Mapping[str, str]) -> str:
    clustering = regression.layout.clustering
    ways = [clustering.column or "none"]
    if term in regression.two_way_terms:
        ways.append(str(clustering.crossing))
    return " and ".join(names.get(way, way) for way in ways)


def _crossed(variables: Iterable[str], names: Mapping[str, str]) -> str:
    return " × ".join(names.get(variable, variable) for variable in variables)


def fixed_effects(regression: Regression, names: Mapping[str, str]) -> str:
    return ", ".join(_crossed(effect, names) for effect in regression.layout.right.effects)


def method_sentences(
    regression: Regression, is_score: bool, names: Mapping[str, str] = _NO_NAMES
) -> list[str]:
    inference, layout = regression.inference, regression.layout
    level = f"{inference.conf_level * 100:g}%"
    if is_score:
        sentences = [
            f"Least squares, with {inference.vcov} standard errors (SE) and {level} intervals from "
            "a t distribution with Satterthwaite degrees of freedom."
        ]
    else:
        kind = "jackknife " if inference.interval == "jackknife" else ""
        sentences = [
            "Embedding regression. The total is a coefficient's squared norm less what noise adds "
            f"({inference.vcov}), with a {level} {kind}interval; near zero means no difference."
        ]
    sentences.append(
        f"The p-values come from a wild cluster bootstrap with {inference.reps:,} draws."
    )
    if layout.clustering.column is not None:
        each = "observation" if is_score else "use"
        sentences.append(_WEIGHTS.get(inference.weights, f"Each {each} has the same weight."))
    if effects := fixed_effects(regression, names):
        absorbed = [
            _crossed((variable.text for variable in layout.right.terms[term]), names)
            for term in layout.absorbed_terms
        ]
        lost = f", which absorb {' and '.join(absorbed)}" if absorbed else ""
        sentences.append(f"There are fixed effects for {effects}{lost}.")
    for term, columns in layout.covariates.terms.items():
        if layout.varies_by_time(term) and term not in regression.two_way_terms:
            parts = layout.covariates.coefficients[columns[0]].parts
            label = _crossed((part.variable for part in parts), names)
            sentences.append(f"The test of {label} holds for these particular periods only.")
    return sentences
