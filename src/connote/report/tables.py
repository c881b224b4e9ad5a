"""Several fits side by side, as Markdown, LaTeX or CSV."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

import pandas as pd

from connote.errors import ConnoteError, check_choice, check_type
from connote.files.writing import to_csv_text
from connote.model.fit import Fit
from connote.model.printing import interval_text, number, p_text
from connote.report.wording import check_term_labels, percent

TableFormat = Literal["markdown", "latex", "csv"]

_LATEX = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        # A row that starts with [ or * would be read as an option of the line break before it.
        **{mark: "{" + mark + "}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "''",
        "`": r"\textasciigrave{}",
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]|$~]|[<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def fit_table(
    fits: Fit | Iterable[Fit] | Mapping[str, Fit],
    format: TableFormat = "markdown",
    *,
    labels: Mapping[str, str] | None = None,
) -> str:
    """A table with one column a fit, ready to paste.

    Args:
        fits: One fit or several. Columns are headed by a mapping's keys, or else by the targets.
        format: "markdown"; "latex", which needs the booktabs package; or "csv", which holds the
            unrounded `tidy()` rows of each fit, with `model`, `n_uses` and `n_clusters`.
        labels: New names for terms, such as `{"party[T.R]": "Republican"}`.

    Example:
        >>> fits = [cn.regress(f"{word} ~ period", corpus, alc) for word in ("energy", "freedom")]
        >>> print(cn.fit_table(fits, "latex"))
    """
    check_choice("format", format, TableFormat)
    named = _named(fits)
    tidy = {name: fit.tidy() for name, fit in named.items()}
    terms = list(dict.fromkeys(term for table in tidy.values() for term in table["term"]))
    labels = labels or {}
    check_term_labels(labels, terms)
    if format == "csv":
        return _csv(named, labels)

    body = []
    for term in terms:
        columns = [_cells(table[table["term"] == term]) for table in tidy.values()]
        estimates, intervals, p_values = zip(*columns, strict=True)
        body += [[labels.get(term, term), *estimates], ["", *intervals], ["", *p_values]]
    render = _latex if format == "latex" else _markdown
    return render(["", *named], body, _footer(list(named.values())))


def _named(fits: Fit | Iterable[Fit] | Mapping[str, Fit]) -> dict[str, Fit]:
    if isinstance(fits, Mapping):
        given = list(fits.values())
    else:
        given = list(fits) if isinstance(fits, Iterable) else [fits]
    if not given:
        raise ConnoteError("fits is empty. Give one or more; make them with regress.")
    for fit in given:
        check_type("Each fit", fit, Fit, "Make one with regress.")
    if isinstance(fits, Mapping):
        return {str(name): fit for name, fit in fits.items()}
    return {f"({place}) {fit.target}": fit for place, fit in enumerate(given, 1)}


def _csv(fits: dict[str, Fit], labels: Mapping[str, str]) -> str:
    tables = {
        name: fit.tidy().assign(n_uses=fit.n_uses, n_clusters=fit.n_clusters)
        for name, fit in fits.items()
    }
    table = pd.concat(tables, names=["model"]).reset_index("model")
    return to_csv_text(table.assign(term=[labels.get(term, term) for term in table["term"]]))


def _cells(rows: pd.DataFrame) -> tuple[str, str, str]:
    if rows.empty:
        return "", "", ""
    row = rows.iloc[0]
    if pd.isna(row["estimate"]):
        return "not estimable", "", ""
    interval = interval_text(row["conf_low"], row["conf_high"])
    return number(row["estimate"]), interval, f"p = {p_text(row['p_value'])}"


def _footer(fits: list[Fit]) -> list[list[str]]:
    effects = [", ".join(map(":".join, fit._layout.right.effects)) for fit in fits]
    rows = [
        ["Uses", *(f"{fit.n_uses:,}" for fit in fits)],
        ["Clusters", *(f"{fit.n_clusters:,}" for fit in fits)],
        ["Clustered by", *(fit._layout.clustering.column or "none" for fit in fits)],
        ["Interval", *(percent(fit._inference.conf_level) for fit in fits)],
    ]
    return [["Fixed effects", *effects], *rows] if any(effects) else rows


def _markdown(head: list[str], body: list[list[str]], foot: list[list[str]]) -> str:
    def escaped(mark: re.Match[str]) -> str:
        return _ENTITIES.get(mark[0], "\\" + mark[0])

    def line(cells: list[str]) -> str:
        texts = (_MARKDOWN.sub(escaped, _flat(cell)) for cell in cells)
        return "| " + " | ".join(texts) + " |\n"

    rule = "|:--|" + "--:|" * (len(head) - 1) + "\n"
    return line(head) + rule + "".join(map(line, body + foot))


def _latex(head: list[str], body: list[list[str]], foot: list[list[str]]) -> str:
    def lines(rows: list[list[str]]) -> str:
        return "".join(
            " & ".join(_flat(c).translate(_LATEX) for c in row) + " \\\\\n" for row in rows
        )

    return (
        f"\\begin{{tabular}}{{l{'c' * (len(head) - 1)}}}\n\\toprule\n{lines([head])}\\midrule\n"
        f"{lines(body)}\\midrule\n{lines(foot)}\\bottomrule\n\\end{{tabular}}\n"
    )


def _flat(cell: str) -> str:
    return " ".join(str(cell).split())
