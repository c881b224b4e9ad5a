"""Regression tables as journals take them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_choice, check_type
from connote.files.atomic import PathLike, as_path
from connote.files.writing import to_csv_text, write_table
from connote.model.printing import number, percentile_text
from connote.model.regression import FEW_DEGREES
from connote.report.results import Choices, Fits, Result, of_fits, of_many
from connote.report.typeset import ENDINGS, Row, Sheet
from connote.report.wording import in_words

TableFormat = Literal["markdown", "latex", "csv"]
_MANY = 1_000
_UNTESTED = "untested"


def fit_table(
    fits: Fits,
    format: TableFormat = "markdown",
    *,
    labels: Mapping[str, str] | None = None,
    keep: str | Iterable[str] | None = None,
    pairwise: str | None = None,
    percentiles: bool = True,
) -> str:
    """A table with labels in words, joint tests, counts and a note on method, ready to paste.

    Args:
        fits: From `regress` or `regress_scores`: one, with a row a coefficient, or several, with
            a column each that is headed by a mapping's keys or else by the targets. Or the table
            from `regress_many`, with a row a target.
        format: "markdown"; "latex", which needs the booktabs package; or "csv", which holds the
            same unrounded, one row a `model` and `term`. For Word, use `write_fit_table`.
        labels: New names for coefficients, such as `{"party[T.R]": "Republican"}`, or for a fit's
            variables and clusters wherever they appear, such as `{"post": "After 2001"}`.
        keep: The terms to show. The others are listed as controls.
        pairwise: A term whose pairs of groups to show, as from `Fit.pairwise`, in place of the
            coefficients.
        percentiles: False spares the time that `Fit.yardstick` takes.

    Example:
        >>> fits = [cn.regress(f"{word} ~ period", corpus, alc) for word in ("energy", "freedom")]
        >>> print(cn.fit_table(fits, "latex"))
    """
    if str(format).lower() in ("word", "docx"):
        raise ConnoteError("A Word table is a file, not text: write_fit_table(fits, 'table.docx').")
    check_choice("format", format, TableFormat)
    results = _results(fits, labels, keep, pairwise, percentiles)
    return to_csv_text(_frame(results)) if format == "csv" else _sheet(results, fits).text(format)


def write_fit_table(
    fits: Fits,
    path: PathLike,
    *,
    labels: Mapping[str, str] | None = None,
    keep: str | Iterable[str] | None = None,
    pairwise: str | None = None,
    percentiles: bool = True,
) -> None:
    """Write the table of `fit_table` to a file.

    Args:
        path: Its ending names the format: .tex, .md, .csv, or .docx for Word, which needs the
            extra `documents`.
        fits, labels, keep, pairwise, percentiles: As for `fit_table`.

    Example:
        >>> cn.write_fit_table(cn.regress("energy ~ period", corpus, alc), "energy.tex")
    """
    check_table_path(path)
    results = _results(fits, labels, keep, pairwise, percentiles)
    if as_path(path).suffix.lower() == ".csv":
        write_table(_frame(results), path)
    else:
        _sheet(results, fits).save(path)


def check_table_path(path: PathLike) -> None:
    if as_path(path).suffix.lower() not in (*ENDINGS, ".csv"):
        raise ConnoteError(f"Cannot write {path}. A table's name ends in .tex, .docx, .md or .csv.")


def _results(
    fits: Fits, labels: Any, keep: Any, pairwise: str | None, percentiles: bool
) -> list[Result]:
    labels = {} if labels is None else labels
    check_type("labels", labels, Mapping, 'Give one such as {"party[T.R]": "Republican"}.')
    if keep is not None and pairwise is not None:
        raise ConnoteError("Give either keep= or pairwise=, which shows just one term.")
    if keep is not None:
        keep = list(keep) if pd.api.types.is_list_like(keep) else [keep]
    names = {old: str(new) for old, new in labels.items()}
    choices = Choices(names, keep, pairwise, percentiles)
    return of_many(fits, choices) if hasattr(fits, "columns") else of_fits(fits, choices)


def _frame(results: list[Result]) -> pd.DataFrame:
    tables = [each.rows.assign(model=each.name, method=" ".join(each.method)) for each in results]
    table = pd.concat(tables, ignore_index=True)
    return table[["model", *table.columns.drop(["model", "method"]), "method"]]


def _sheet(results: list[Result], fits: Fits) -> Sheet:
    if hasattr(fits, "columns"):
        return _by_target(results)
    return _by_coefficient(results[0]) if len(results) == 1 else _by_fit(results)


def _by_coefficient(result: Result) -> Sheet:
    """One fit: a row a coefficient, and a column a quantity."""
    cells = _cells(result.rows)
    body: list[Row] = []
    for term, rows in result.rows.groupby("term_label", sort=False):
        heading, labels = _under_heading(rows)
        body += [*heading, *([label, *cells.loc[place]] for place, label in labels.items())]
        if joint := _joint(rows):
            label = " Joint test" if heading else f"{term}: joint test"
            body.append([label, *(joint * (name == "p") for name in cells)])
    names = [name.removeprefix("Own ") for name in cells]
    return Sheet([result.name.removeprefix("(1) "), *names], body, note=_note([result], True))


def _under_heading(rows: pd.DataFrame) -> tuple[list[Row], pd.Series]:
    """A factor with several levels is named once, above them. Gives that row, and their labels."""
    if len(rows) == 1 or not all(rows["level"]):
        return [], rows["label"]
    term, reference = rows[["term_label", "reference"]].iloc[0]
    if rows["reference"].nunique() == 1:
        return [[f"{term} (reference: {reference})"]], " " + rows["level"]
    return [[term]], " " + rows["level"] + " vs " + rows["reference"]


def _by_target(results: list[Result]) -> Sheet:
    """Under each coefficient, a row a target."""
    table = _frame(results)
    cells = _cells(table).assign(
        Uses=_counts(table["n_uses"]), Clusters=_counts(table["n_clusters"])
    )
    body: list[Row] = []
    for term, of_term in table.groupby("term_label", sort=False):
        for label, rows in of_term.groupby("label", sort=False):
            body.append([label])
            body += [[f" {name}", *cells.loc[place]] for place, name in rows["model"].items()]
        tests = {name: _joint(rows) for name, rows in of_term.groupby("model", sort=False)}
        if any(tests.values()):
            body.append([f"{term}: joint test"])
            body += [[f" {name}", *(p * (c == "p") for c in cells)] for name, p in tests.items()]
    names = [name.removeprefix("Own ") for name in cells]
    return Sheet(["", *names], body, note=_note(results))


def _by_fit(results: list[Result]) -> Sheet:
    """A column a fit, with several rows for each coefficient."""
    table = _frame(results)
    lines = _stacked(_cells(table))
    names = [result.name for result in results]
    body: list[Row] = []
    for term, of_term in table.groupby("term_label", sort=False):
        for label, rows in of_term.groupby("label", sort=False):
            # Users' labels can repeat, and each coefficient must keep its rows.
            for _, once in rows.groupby(rows.groupby("model").cumcount()):
                block = lines.loc[once.index].set_axis(once["model"]).reindex(names, fill_value="")
                block = block.set_axis([label, *block.columns[1:]], axis=1)
                body += [[name, *cells] for name, cells in block.items() if any(cells)]
        tests = [_joint(of_term[of_term["model"] == name]) for name in names]
        if any(tests):
            body.append([f"{term}: joint test", *map(_stated, tests)])
    facts = pd.DataFrame(map(_facts, results))
    foot = [[name, *cells] for name, cells in facts.items() if any(cells)]
    errors = " Standard errors are in parentheses." * any(each.is_score for each in results)
    return Sheet(["", *names], body, foot, _note(results, shows_facts=False) + errors)


def _cells(rows: pd.DataFrame) -> pd.DataFrame:
    """Each quantity as text, leaving out those that no row has."""
    rows = rows.rename(columns=_shown_p_values(rows))

    def column(name: str) -> pd.Series:
        return rows.reindex(columns=[name])[name].astype(float)

    def intervals(low: str, high: str) -> list[str]:
        ends = zip(column(low).map(_figure), column(high).map(_figure), strict=True)
        return [start and f"[{start}, {stop}]" for start, stop in ends]

    is_score = column("n_rows").notna()
    few = np.where(column("df") <= FEW_DEGREES, "†", "")
    cells = pd.DataFrame(
        {
            "Estimate" if is_score.any() else "Total": column("estimate").map(_figure),
            "SE": column("std_error").where(is_score).map(_figure),
            "Interval": intervals("conf_low", "conf_high"),
            "p": column("p_value").map(_p).replace("", _UNTESTED) + few,
            "Own": column("own").map(_figure),
            "Own Interval": intervals("own_low", "own_high"),
            "Own p": column("own_p_value").map(_p),
            "Percentile": column("percentile").map(lambda rank: percentile_text(rank, 1)),
        }
    )
    return cells[[name for name in cells if any(cells[name])]]


def _shown_p_values(rows: pd.DataFrame) -> dict[str, str]:
    """Pairs show their adjusted p-values."""
    if "p_adjusted" not in rows:
        return {}
    plain = {"p_value": "unadjusted", "own_p_value": "own_unadjusted"}
    return plain | {"p_adjusted": "p_value", "own_p_adjusted": "own_p_value"}


def _stacked(cells: pd.DataFrame) -> pd.DataFrame:
    """The same, worded to stand one beneath another. Its columns' names head the rows."""
    heads = {"Interval": "", "p": "", "Own": " Own difference", "Own Interval": "", "Own p": ""}
    worded = {name: cells[name].map(_stated) for name in ("p", "Own p") if name in cells}
    if "SE" in cells:
        worded["Estimate"] = cells["Estimate"] + cells["SE"].map(lambda se: se and f" ({se})")
    lines = cells.assign(**worded).drop(columns="SE", errors="ignore")
    return lines.rename(columns=heads | {"Percentile": " Percentile"})


def _facts(result: Result) -> dict[str, str]:
    first = result.rows.iloc[0]
    count = f"{first['n_rows' if result.is_score else 'n_uses']:,}"
    return {
        "Controls": ", ".join(result.controls),
        "Fixed effects": result.effects,
        "Mean of the score": _figure(result.mean),
        "Observations": count if result.is_score else "",
        "Uses": "" if result.is_score else count,
        "Clusters": f"{first['n_clusters']:,}",
        "Clustered by": min(result.rows["clustered_by"], key=len),
    }


def _note(results: list[Result], shows_counts: bool = False, *, shows_facts: bool = True) -> str:
    """Each sentence once. One that does not hold for all the results says for which."""
    holders: dict[str, list[str]] = {}
    for result in results:
        for sentence in _sentences(result, shows_counts, shows_facts):
            holders.setdefault(sentence, []).append(result.name)
    shared: dict[tuple[str, ...], list[str]] = {}
    for sentence, names in holders.items():
        shared.setdefault(() if len(names) == len(results) else tuple(names), []).append(sentence)
    common = [*shared.pop((), []), *_legend(_frame(results))]
    particular = [f"For {in_words(names, _MANY)}: {' '.join(own)}" for names, own in shared.items()]
    return " ".join([*common, *particular])


def _sentences(result: Result, shows_counts: bool, shows_facts: bool) -> Iterator[str]:
    facts, rows = _facts(result), result.rows
    yield from result.method
    if shows_facts and result.controls:
        yield f"Controls: {facts['Controls']}."
    clusters = facts["Clustered by"]
    sample = f"{facts['Observations']} observations" if result.is_score else f"{facts['Uses']} uses"
    if shows_counts and clusters == "none":
        yield f"There are {sample}, treated as independent."
    elif shows_counts:
        yield f"There are {sample} in {facts['Clusters']} clusters, by {clusters}."
    elif shows_facts:
        yield (
            "Uses are taken as independent." if clusters == "none" else f"Clustered by {clusters}."
        )
    for both, own in rows[rows["clustered_by"] != clusters].groupby("clustered_by"):
        yield f"Clustered by both {both}: {in_words(own['term_label'].unique(), _MANY)}."
    if shows_counts and result.is_score:
        yield f"The score's mean is {facts['Mean of the score']}."
    if not result.is_score and rows["own"].isna().all() and rows["p_value"].notna().any():
        yield "The own difference could not be measured."


def _legend(table: pd.DataFrame) -> Iterator[str]:
    present = table.reindex(columns=["own", "percentile"]).notna().any()
    if present["own"]:
        yield "The own difference is the total less the shift that all words share."
    if present["percentile"]:
        counts = table["n_words"][table["percentile"].notna()]
        span = " to ".join(dict.fromkeys(_counts([counts.min(), counts.max()])))
        yield f"Its percentile is among {span} words of like frequency; 95 or more is unusual."
    if table["label"].astype(str).str.contains(" vs ").any():
        yield "A level is compared with its reference, which follows any “vs”."
    if (table["df"] <= FEW_DEGREES).any():
        yield "† Four or fewer degrees of freedom: the test is weak and the interval rough."
    if table["p_value"].isna().any():
        yield f"What is {_UNTESTED} rests on a single cluster."


def _joint(rows: pd.DataFrame) -> str:
    return _p(rows["joint_p_value"].min())


def _counts(values: Iterable[float]) -> list[str]:
    return [f"{value:,.0f}" for value in values]


def _figure(value: float) -> str:
    """Journals prefer 0.0000123 to 1.23e-05."""
    text = number(value)
    exponent = text.partition("e-")[2]
    return f"{value:.{int(exponent) + 2}f}" if exponent and int(exponent) < 9 else text


def _p(value: float) -> str:
    return "" if pd.isna(value) else "< 0.001" if value < 0.0009995 else f"{value:.3f}"


def _stated(p: str) -> str:
    return f"p {p}" if p.startswith("<") else f"p = {p}" if p[:1].isdigit() else p
