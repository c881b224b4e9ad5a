"""A fit in readable form, for terminals and notebooks."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Collection
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from connote.model.fit import Fit

_WEIGHTS = {"unit": "units", "use": "uses", "cluster": "clusters"}
_MAX_LEVELS_SHOWN = 15


class Summary:
    """What was fitted, the coefficient table, joint tests and notes."""

    def __init__(self, fit: Fit) -> None:
        self.title = f"Embedding regression: {fit.formula}"
        self.facts = [_sample(fit), *_clusters_by_level(fit)]
        self.table = _coefficient_table(fit)
        self.notes = [*_joint_tests(fit), *fit.notes, _legend(fit)]

    def __repr__(self) -> str:
        facts, notes = (
            "\n".join(textwrap.fill(line, 100, subsequent_indent="  ") for line in lines)
            for lines in (self.facts, self.notes)
        )
        return f"{self.title}\n{facts}\n\n{aligned_text(self.table, ['term'])}\n\n{notes}"

    def _repr_html_(self) -> str:
        facts, notes = ("<br>".join(map(html.escape, lines)) for lines in (self.facts, self.notes))
        table = self.table.to_html(index=False, escape=True, border=0)
        # These classes stop a notebook from reading dollar signs in users' text as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore">'
            f"<p><b>{html.escape(self.title)}</b><br>{facts}</p>{table}<p>{notes}</p></div>"
        )


def number(value: float) -> str:
    """Three significant digits, in plain notation at every size that results have."""
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 99.95 else f"{value:#.3g}"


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


def _sample(fit: Fit) -> str:
    if fit.clustering.column is None:
        return f"{fit.n_uses:,} uses, treated as independent"
    return (
        f"{fit.n_uses:,} uses, {fit.clustering} ({fit.n_clusters:,} clusters, {fit.n_units:,} "
        f"units); {_WEIGHTS[fit.inference.weights]} weigh equally"
    )


def _clusters_by_level(fit: Fit) -> list[str]:
    lines, frame = [], fit.covariates.frame
    for name in (name for name in frame if name in fit.covariates.categorical):
        counts = pd.Series(fit.units.clusters).groupby(frame[name], observed=True).nunique()
        shown = ", ".join(f"{level} {count:,}" for level, count in counts.items())
        if len(counts) > _MAX_LEVELS_SHOWN:
            shown = f"{counts.min():,} to {counts.max():,} in each of {len(counts):,} levels"
        lines.append(f"{'Clusters' if fit.clustering.column else 'Uses'} by {name}: {shown}")
    return lines


def _coefficient_table(fit: Fit) -> pd.DataFrame:
    tidy = fit.tidy()
    intervals = map(interval_text, tidy["conf_low"], tidy["conf_high"])
    return pd.DataFrame(
        {
            "term": tidy["term"],
            "estimate": tidy["estimate"].map(number),
            f"{fit.inference.conf_level * 100:g}% interval": list(intervals),
            "std_error": tidy["std_error"].map(number),
            "raw": tidy["raw"].map(number),
            "p_value": tidy["p_value"].map(p_text),
            "df": fit.degrees_of_freedom()["df"].map(lambda df: "" if pd.isna(df) else f"{df:.1f}"),
        }
    )


def _joint_tests(fit: Fit) -> list[str]:
    tests = fit.joint_tests()
    return [
        f"Joint test of {term} ({count} coefficients): p = {p_text(p_value)}"
        for term, count, p_value in tests[tests["n_coefficients"] > 1].itertuples(index=False)
    ]


def _legend(fit: Fit) -> str:
    inference = fit.inference
    return (
        f"estimate: the coefficient's squared norm, less what noise adds ({inference.vcov}); near "
        f"0 means no difference. p_value: wild cluster bootstrap, {inference.reps:,} draws."
    )
