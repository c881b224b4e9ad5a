"""From a fit to the page, and from the page to a file."""

import base64
import hashlib
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from connote.errors import ConnoteError, ConnoteWarning, check_count, check_type
from connote.files.atomic import PathLike, as_path, write_text
from connote.files.columns import find_column
from connote.methods.yardstick import beside_yardstick
from connote.model.fit import Fit
from connote.model.neighbors import default_min_count
from connote.model.periods import Period
from connote.model.printing import counted, p_text, percentile_text
from connote.report import plot
from connote.report.page.groups import group_section
from connote.report.page.methods import methods_paragraph, references
from connote.report.page.parts import PageContext, Picture, picture
from connote.report.page.passages import PassageIndex
from connote.report.page.timeline import Time, time_column, time_section
from connote.report.plot.canvas import off_screen
from connote.report.plot.regressions import MAX_SEPARATE, draw_coefficients
from connote.report.plot.style import FontWarning
from connote.report.verdicts import findings
from connote.report.wording import in_words, percent, quoted, signed, slope_names, term_names

MAX_WORDS = 25
MAX_PASSAGES = 10
_MAX_DRAWN_TERMS = 30
_MAX_RANKED_TERMS = 4
_MAX_LISTED_TERMS = 500


def write_report(
    fit: Fit,
    path: PathLike | None = None,
    *,
    by: str | None = None,
    time: Time = None,
    period: Period = None,
    n: int = 10,
    min_count: int | None = None,
    yardstick: bool | Iterable[str] = True,
    passages: int = 3,
) -> Path:
    """Write one HTML page that explains a fit and needs no network. Returns the file's path.

    The page quotes the corpus, so share it only with people who may read those texts.

    Args:
        fit: From `regress`, on uses that come from a corpus.
        path: A name that ends in `.html`. By default it is made from the target, as in
            `freedom-report.html`, and is numbered rather than replace a different file.
        by: The column whose groups' words to list; by default, the formula's first.
        time: The column for the slider; by default the corpus's `time`, or one of dates, or
            one named `date` or `year`. False leaves time out.
        period: As for `trend`; by default, a round length that gives at most 24 periods.
        n: Words in each list, from 1 to 25.
        min_count: List only words that the corpus has this often; by default, 20 in a million
            tokens, up to 100.
        yardstick: True ranks each own difference among words of like frequency, and False spares
            the time. A list of comparison words adds their regressions too.
        passages: How many stand behind each word, up to 10. With 0, the page quotes no text.

    Example:
        >>> fit = cn.regress("energy ~ party + period", corpus, alc)
        >>> cn.write_report(fit, "energy.html", by="period", time="year", period=20)
    """
    check_type("fit", fit, Fit, "Make one with regress.")
    check_options(path, n, min_count, passages)
    origin = fit.uses._origin
    if origin is None:
        raise ConnoteError(
            "A report needs uses that come from a corpus, but these came from an array. "
            "connote.plot draws their figures."
        )
    meta, layout = fit.uses.meta, fit._layout
    by = layout.right.columns[0] if by is None else find_column(by, meta.columns)
    when = time_column(meta, origin.corpus.time if time is None else time, period)
    if min_count is None:
        min_count = default_min_count(origin.corpus)
    shown = dict.fromkeys(filter(None, [by, layout.clustering.column, when, "doc_id"]))
    index = PassageIndex(fit.uses, origin, list(shown), passages)
    page = PageContext(fit, n, min_count, index, is_ranked=yardstick is not False)

    beside = beside_yardstick(fit, yardstick)
    is_ranked = bool(beside["percentile"].notna().any())
    paragraph = methods_paragraph(fit, origin, is_ranked)
    with off_screen(), _only_font_warnings():
        groups = group_section(page, by)
        sizes = [*_size_pictures(fit, beside), *_yardstick_pictures(fit, beside)]
        timeline = None if when is None else time_section(page, when, period, groups)
    html = _render(
        fit=fit,
        target=quoted(fit.target),
        covariates=in_words(dict.fromkeys(layout.right.covariates.values()), 4),
        cluster=layout.clustering.column,
        left_out=in_words(f"{n:,} more for {reason}" for reason, n in layout.dropped.items()),
        has_effects=bool(layout.right.effects),
        n_listed=_MAX_LISTED_TERMS if len(layout.covariates.names) > _MAX_LISTED_TERMS else None,
        level=percent(page.conf_level),
        min_count=counted(min_count, "time"),
        findings=findings(fit, beside),
        sizes=sizes,
        table=_table(fit, beside[beside["role"] == "target"]),
        has_own=bool(beside["own"].notna().any()),
        is_ranked=is_ranked,
        groups=groups,
        timeline=timeline,
        methods=paragraph,
        references=references(paragraph),
        data=page.passages.data(),
    )
    file = _free_name(fit.target, html) if path is None else as_path(path)
    write_text(file, html)
    return file


def check_name(path: PathLike | None) -> None:
    # The ending also keeps a slip of the hand from overwriting a corpus or a manuscript.
    if path is not None and as_path(path).suffix.lower() not in (".html", ".htm"):
        raise ConnoteError(f"A report is a web page, so its name must end in .html, unlike {path}.")


def check_options(path: PathLike | None, n: int, min_count: int | None, passages: int) -> None:
    check_name(path)
    check_count("n", n, maximum=MAX_WORDS)
    check_count("passages", passages, minimum=0, maximum=MAX_PASSAGES)
    if min_count is not None:
        check_count("min_count", min_count)


@contextmanager
def _only_font_warnings() -> Iterator[None]:
    """The page tells of drops and gaps itself, beside the groups that they concern."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore", ConnoteWarning)
        warnings.simplefilter("default", FontWarning)
        yield
    for each in caught:
        warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


def _size_pictures(fit: Fit, beside: pd.DataFrame) -> list[Picture]:
    """Among many coefficients, slopes get a figure of their own, since their unit differs."""
    slopes = beside["term"].isin(slope_names(fit))
    if beside["term"].nunique() <= MAX_SEPARATE or slopes.all() or not slopes.any():
        return [_size_picture("coefficients", fit, beside)]
    return [
        _size_picture("coefficients", fit, beside[~slopes]),
        _size_picture("slopes", fit, beside[slopes]),
    ]


def _size_picture(name: str, fit: Fit, beside: pd.DataFrame) -> Picture:
    terms = beside["term"].unique()
    drawn = beside[beside["term"].isin(terms[:_MAX_DRAWN_TERMS])]
    caption = (
        f"Estimates with {percent(fit._inference.conf_level)} intervals. Zero is no difference."
    )
    others = beside[beside["role"] == "yardstick"].drop_duplicates("target")
    if len(others):
        counts = in_words(
            f"{quoted(row.target)} ({row.n_uses:,} uses)" for row in others.itertuples()
        )
        caption += (
            f" For comparison, the same regression was run in the same documents on {counts}."
        )
    if len(terms) > _MAX_DRAWN_TERMS:
        caption += f" The first {_MAX_DRAWN_TERMS} of {len(terms):,} coefficients are drawn."
    return picture(name, draw_coefficients(drawn, fit), caption)


def _yardstick_pictures(fit: Fit, beside: pd.DataFrame) -> list[Picture]:
    ranked = beside.dropna(subset="percentile")
    if ranked.empty:
        return []
    drawn = ranked.nlargest(_MAX_RANKED_TERMS, "percentile").sort_index()
    caption = (
        f"The own difference of {quoted(fit.target)} among those of words that are about as "
        "common, under the same regression. One word in twenty lies beyond the dashed line."
    )
    if len(drawn) < len(ranked):
        caption += (
            f" Of {len(ranked):,} coefficients, the {len(drawn)} that rank highest are drawn."
        )
    return [picture("yardstick", plot.yardstick(fit, drawn["term"]), caption)]


def _table(fit: Fit, targets: pd.DataFrame) -> list[list[str]]:
    """A row for each total, then one for its own part."""
    names, rows = term_names(fit), []
    for row in targets.head(_MAX_LISTED_TERMS).itertuples():
        total = _cells(row.estimate, row.conf_low, row.conf_high, row.p_value)
        rows.append([names[row.term], *total])
        if pd.notna(row.own):
            rank = percentile_text(row.percentile)
            name = "↳ the word's own" + (rank and f", at percentile {rank}")
            rows.append([name, *_cells(row.own, row.own_low, row.own_high, row.own_p_value)])
    return rows


def _cells(estimate: float, low: float, high: float, p_value: float) -> list[str]:
    if pd.isna(estimate):
        return ["not estimable", "", ""]
    return [signed(estimate), f"{signed(low)} to {signed(high)}", p_text(p_value)]


def _render(**content: Any) -> str:
    template, style, script = (
        files(__package__).joinpath(f"report.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["sha256"] = _sha256
    return environment.from_string(template).render(style=style, script=script, **content)


def _sha256(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _free_name(target: str, html: str) -> Path:
    """A name in this folder that is unused, or that holds this very page."""
    stem = "-".join([*re.findall(r"\w+", target[:40]), "report"])
    file, number = Path(f"{stem}.html"), 1
    while _holds_other(file, html.encode()):
        number += 1
        file = Path(f"{stem}-{number}.html")
    return file


def _holds_other(file: Path, content: bytes) -> bool:
    if file.is_symlink():
        return True
    if not file.exists():
        return False
    try:
        return file.stat().st_size != len(content) or file.read_bytes() != content
    except OSError:
        return True
