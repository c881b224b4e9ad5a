"""What a printed fit says of its sample and its tests."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from connote.errors import listing
from connote.model.answers import Answer
from connote.model.layout import Layout
from connote.model.printing import coverage_sentence, interval_text, number, p_text, percentile_text
from connote.model.timing import MIN_PERIODS
from connote.model.use_table import UseTable
from connote.stats.units import Weighting

_MAX_LEVELS_SHOWN = 15


def sample_lines(layout: Layout, weights: Weighting, noun: str = "use") -> list[str]:
    """The numbers of uses and clusters, in all and in each level, and what slopes are per."""
    units, clustering, frame = layout.units, layout.clustering, layout.covariates.frame
    clusters = pd.Series(units.clusters)
    if clustering.column is None:
        lines = [f"{len(units.rows):,} {noun}s, treated as independent"]
    else:
        lines = [
            f"{len(units.rows):,} {noun}s, {clustering} ({clusters.nunique():,} clusters, "
            f"{layout.n_units:,} units); {noun if weights == 'use' else weights}s weigh equally"
        ]
    for name in (name for name in frame if name in layout.covariates.categorical):
        counts = clusters.groupby(frame[name], observed=True).nunique()
        shown = ", ".join(f"{level} {count:,}" for level, count in counts.items())
        if len(counts) > _MAX_LEVELS_SHOWN:
            shown = f"{counts.min():,} to {counts.max():,} in each of {len(counts):,} levels"
        lines.append(
            f"{'Clusters' if clustering.column else f'{noun.title()}s'} by {name}: {shown}"
        )
    slopes = {each.term: each.unit for each in layout.covariates.coefficients if each.unit}
    return lines + [f"Slope of {term}: {unit}" for term, unit in slopes.items()]


def coverage_lines(uses: UseTable) -> list[str]:
    return [] if uses.coverage is None else [coverage_sentence(uses.coverage)]


def clustering_lines(layout: Layout, two_way: Iterable[str]) -> list[str]:
    """How each term was clustered, and what that lets it show. `two_way` names some terms."""
    clustering, terms, lines = layout.clustering, list(layout.covariates.terms), []
    crossed = [term for term in terms if term in set(two_way)]
    single = [term for term in terms if term not in crossed]
    if crossed:
        both = f"{clustering.column} and by {clustering.crossing} ({layout.n_periods:,} of them)"
        lines.append(f"Clustered by {both}: {', '.join(crossed)}.")
    if crossed and single:
        lines.append(f"Clustered by {clustering.column} alone: {', '.join(single)}.")
    if fixed := [term for term in single if layout.varies_by_time(term)]:
        lines.append(
            f"{listing(fixed)} describes these particular periods: a level is one period, or there "
            f"are fewer than {MIN_PERIODS}. Any periods differ somewhat, so its test does not show "
            "that what sets them apart is the cause."
        )
    columns = layout.covariates.term_columns
    if slow := [term for term in terms if not clustering.persistent.isdisjoint(columns[term])]:
        lines.append(
            f"{listing(slow)} changes slowly with time, so steady drift alone would give it a "
            "difference. To ask whether something happened at a date, use trend(...).test(at=)."
        )
    return lines


def coefficient_table(table: pd.DataFrame, conf_level: float) -> pd.DataFrame:
    intervals = map(interval_text, table["conf_low"], table["conf_high"])
    return pd.DataFrame(
        {
            "term": table["term"],
            "estimate": table["estimate"].map(number),
            f"{conf_level * 100:g}% interval": list(intervals),
            "std_error": table["std_error"].map(number),
            "raw": table["raw"].map(number),
            "p_value": table["p_value"].map(p_text),
            "df": table["df"].map(lambda df: "" if pd.isna(df) else f"{df:.1f}"),
        }
    )


def own_table(table: pd.DataFrame, answers: Sequence[Answer], conf_level: float) -> pd.DataFrame:
    intervals = map(interval_text, table["own_low"], table["own_high"])
    shown = pd.DataFrame(
        {
            "term": table["term"],
            "own": table["own"].map(number),
            f"{conf_level * 100:g}% interval": list(intervals),
            "own_p_value": table["own_p_value"].map(p_text),
            "percentile": [percentile_text(answer.percentile, 1) for answer in answers],
        }
    )
    return shown if shown["percentile"].any() else shown.drop(columns="percentile")


def answer_lines(layout: Layout, answers: Mapping[str, Answer]) -> list[str]:
    """One for each term."""
    lines = []
    for term, (first, *others) in layout.covariates.terms.items():
        coefficient = layout.covariates.coefficients[first]
        name = f"{coefficient.term_label}, as a whole" if others else coefficient.label
        lines.append(f"{name}. {' '.join(answers[term].sentences())}")
    return lines


def joint_test_lines(tests: pd.DataFrame) -> list[str]:
    return [
        f"Joint test of {term} ({count} coefficients): p = {p_text(p_value)}"
        for term, count, p_value in tests[tests["n_coefficients"] > 1].itertuples(index=False)
    ]
