"""Numbers and tables as text, for terminals and notebooks."""

import html
import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

UNUSUAL = 95  # the percentile from which a word's own difference is called so
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


@dataclass(frozen=True, repr=False)
class Summary:
    """A result in readable form: facts, tables of strings whose first column names, and notes.

    `answers` are the findings in plain words, which stand between the tables and the notes.
    """

    title: str
    facts: list[str]
    tables: Sequence[pd.DataFrame]
    notes: list[str]
    answers: Sequence[str] = ()

    def __repr__(self) -> str:
        facts, answers, notes = (
            "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)
            for lines in (self.facts, self.answers, self.notes)
        )
        tables = [aligned_text(table, table.columns[:1]) for table in self.tables]
        return "\n\n".join(filter(None, [f"{self.title}\n{facts}", *tables, answers, notes]))

    def _repr_html_(self) -> str:
        facts, answers, notes = (
            "<br>".join(map(html.escape, lines)) for lines in (self.facts, self.answers, self.notes)
        )
        tables = "".join(table.to_html(index=False, escape=True, border=0) for table in self.tables)
        after = "".join(f"<p>{lines}</p>" for lines in (answers, notes) if lines)
        # These classes stop a notebook from reading dollar signs in users' text as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{html.escape(self.title)}</b><br>{facts}</p>{tables}{after}</div>"
        )


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def number(value: float) -> str:
    """Three significant digits, in plain notation at every size that results have."""
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


def level_text(value: object) -> str:
    """A group's value on one line, without the zeros of `2019.0` or `2019-03-31 00:00:00`."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.6g}"
    return _UNPRINTABLE.sub(" ", str(value)).strip().removesuffix(" 00:00:00")


def p_text(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.3f}" if value >= 0.0009995 else f"{value:.1e}"


def interval_text(low: float, high: float) -> str:
    return "" if pd.isna(low) else f"[{number(low)}, {number(high)}]"


def aligned_text(table: pd.DataFrame, left: Collection[str]) -> str:
    """A table of strings, with the columns in `left` flush left and the others flush right."""
    columns = []
    for name, cells in table.items():
        texts = [str(name), *cells]
        width = max(map(len, texts))
        columns.append([(t.ljust if name in left else t.rjust)(width) for t in texts])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def coverage_sentence(coverage: float) -> str:
    return f"Word vectors cover {coverage:.1%} of the corpus's tokens."


def percentile_text(percentile: float, digits: int = 0) -> str:
    """Rounded, but never up to a mark that it has not reached."""
    if pd.isna(percentile):
        return ""
    caps = [mark - 10.0**-digits for mark in (UNUSUAL, 100) if percentile < mark]
    return f"{min([percentile, *caps]):.{digits}f}"
