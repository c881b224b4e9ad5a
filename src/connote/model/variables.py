"""The variables that a formula's terms multiply: their code, their columns and their wording."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from formulaic.transforms.contrasts import ContrastsState, PolyContrasts, TreatmentContrasts

from connote.model.coefficients import Part
from connote.model.expressions import SPLINES, Aliases, exact_code, names_in


class Variable:
    """A column, or an expression in some, such as `C(party)` or `log(gdp)`.

    Attributes:
        names: The columns in it, as the user typed them.
        code: What formulaic evaluates.
        text: As results name it.
        is_bare: Whether it is a column's name and no more.
    """

    def __init__(self, expression: str, is_bare: bool, aliases: Aliases) -> None:
        self.is_bare, self._aliases = is_bare, aliases
        expression = aliases.alias(aliases.as_read(expression)) if is_bare else expression
        self.identifiers = names_in(expression, aliases)
        self.names = [aliases.as_read(identifier) for identifier in self.identifiers]
        self.code = exact_code(expression)
        self.text = self.names[0] if is_bare else aliases.as_typed(expression)
        self._tree = ast.parse(expression, mode="eval").body

    @property
    def term_text(self) -> str:
        return f"`{self.text}`" if self.is_bare and ":" in self.text else self.text

    def levels(
        self, coding: ContrastsState, reduced: bool, columns: Mapping[str, Any]
    ) -> dict[str, Part]:
        """A factor's parts, by their names."""
        contrasts, levels = coding.contrasts, list(coding.levels)
        fields = contrasts.get_coding_column_names(levels, reduced)
        whole = self._part(_inside(self._tree, "I", "C"), columns)
        if not reduced:
            parts = [replace(whole, level=level) for level in fields]
        elif isinstance(contrasts, TreatmentContrasts):
            (reference,) = set(levels).difference(fields)
            parts = [replace(whole, level=level, reference=reference) for level in fields]
        else:
            kind = type(contrasts).__name__.removesuffix("Contrasts").lower()
            is_level = contrasts.FACTOR_FORMAT_REDUCED != PolyContrasts.FACTOR_FORMAT_REDUCED
            parts = [
                replace(whole, level=field, detail=f"{kind} coding")
                if is_level
                else replace(whole, detail=f"{kind} contrast {number}")
                for number, field in enumerate(fields, 1)
            ]
        pattern = contrasts.get_factor_format(levels, reduced)
        names = (pattern.format(name=self.text, field=field) for field in fields)
        return dict(zip(names, parts, strict=True))

    def basis(self, fields: list[Any], columns: Mapping[str, Any]) -> dict[str, Part]:
        """A spline's or a polynomial's parts, by their names."""
        whole = self._part(_inside(self._tree, "I", *SPLINES), columns)
        kind = "degree" if _function(self._tree) == "poly" else "spline"
        return {
            f"{self.text}[{field}]": replace(whole, detail=f"{kind} {number}")
            for number, field in enumerate(fields, 1)
        }

    def slope(self, kinds: Mapping[str, str], columns: Mapping[str, Any]) -> dict[str, Part]:
        """A number's or a condition's one part. `kinds` holds each column's NumPy dtype kind."""
        tree = _inside(self._tree, "I", "center")
        if _is_standardized(tree):
            part = self._part(_inside(tree, "scale", "standardize", "I", "center"), columns)
            unit = f"per standard deviation of {part.variable}"
            return {self.text: replace(part, unit=unit, detail="per standard deviation")}
        part = self._part(tree, columns)
        kind = kinds[part.variable] if isinstance(tree, ast.Name) else ""
        if kind == "b":
            part = replace(part, level=True, reference=False)
        elif kind == "M":
            part = replace(part, unit=f"per year of {part.variable}", detail="per year")
        elif not _is_condition(tree):
            part = replace(part, unit=f"per 1 {part.variable}")
        return {self.text: part}

    def _part(self, tree: ast.expr, columns: Mapping[str, Any]) -> Part:
        variable = self._aliases.as_read(ast.unparse(tree))
        return Part(variable, columns[variable] if isinstance(tree, ast.Name) else None)


def _function(tree: ast.expr) -> str:
    return ast.unparse(tree.func) if isinstance(tree, ast.Call) else ""


def _inside(tree: ast.expr, *functions: str) -> ast.expr:
    """The data within calls of these functions."""
    while isinstance(tree, ast.Call) and _function(tree) in functions:
        tree = tree.args[0]
    return tree


def _is_standardized(tree: ast.expr) -> bool:
    match tree:
        case ast.Call(ast.Name("scale" | "standardize"), [_], keywords):
            return all(keyword.arg == "ddof" for keyword in keywords)
    return False


def _is_condition(tree: ast.expr) -> bool:
    match tree:
        case ast.Compare() | ast.BinOp(op=ast.BitAnd() | ast.BitOr()) | ast.UnaryOp(ast.Invert()):
            return True
    return False
