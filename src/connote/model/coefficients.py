"""What each coefficient of a formula stands for, so that nobody need parse its printed name."""

from dataclasses import dataclass
from typing import Any

from connote.model.printing import level_text


@dataclass(frozen=True)
class Part:
    """One variable's share in a coefficient. An interaction has several.

    Attributes:
        variable: A column as the user typed it, or what is computed from some: `log(gdp)`.
        column: The metadata column, if the variable is just that column.
        level: A factor's level, as the column holds it. None for other variables.
        reference: The level that it is set against. None if there is no single one.
        unit: What a slope is per, such as `per 1 year`. Empty for other variables.
        detail: What else a reader needs, such as `spline 2`.
    """

    variable: str
    column: Any = None
    level: Any = None
    reference: Any = None
    unit: str = ""
    detail: str = ""

    @property
    def label(self) -> str:
        text = self.variable
        if self.level is not None:
            text += f": {level_text(self.level)}"
        if self.reference is not None:
            text += f" vs {level_text(self.reference)}"
        return f"{text} ({self.detail})" if self.detail else text


@dataclass(frozen=True)
class Coefficient:
    """One column of a design.

    Attributes:
        name: As formulaic would name it, and as results show it: `party[T.R]:year`.
        term: The name of the formula's term that it belongs to: `party:year`.
    """

    name: str
    term: str
    parts: tuple[Part, ...]

    @property
    def label(self) -> str:
        """For readers: `party: R vs D × year`."""
        return " × ".join(part.label for part in self.parts)

    @property
    def term_label(self) -> str:
        """Its term, for readers: `party × year`."""
        return " × ".join(part.variable for part in self.parts)

    def is_of_term(self, typed: str) -> bool:
        """Whether a user means its term: `C(party):year` can also be typed `year:party`."""
        names = {name.strip(" `").casefold() for name in str(typed).split(":")}
        variables = {part.variable.casefold() for part in self.parts}
        return typed in (self.term, self.term_label) or names == variables

    @property
    def is_condition(self) -> bool:
        """Whether it sets the rows where something holds against the rest: `I(year >= 1990)`."""
        part, *others = self.parts
        return not (others or part.unit or part.detail) and part.level is None

    @property
    def unit(self) -> str:
        """What its slopes are per; empty if it has none."""
        return " and ".join(part.unit for part in self.parts if part.unit)
