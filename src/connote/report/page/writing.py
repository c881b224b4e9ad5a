"""From a fit to the page, and from the page to a file."""

import base64
import hashlib
import itertools
import re
import warnings
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from connote.errors import ConnoteError, ConnoteWarning, check_count, check_type
from connote.files.atomic import PathLike, as_path, write_text
from connote.files.columns import find_column
from connote.methods.yardstick import beside_yardstick
from connote.model.fit import Fit
from connote.model.periods import Period
from connote.model.printing import p_text
from connote.report.page.cards import Reader
from connote.report.page.figures import Picture, picture
from connote.report.page.findings import findings, signed
from connote.report.page.groups import group_section
from connote.report.page.methods import methods, references
from connote.report.page.passages import Passages
from connote.report.page.timeline import Time, time_column, time_section
from connote.report.plot.canvas import off_screen
from connote.report.plot.regressions import MAX_SEPARATE, draw_coefficients, is_slope
from connote.report.wording import in_words, quoted, term_names

MAX_WORDS = 25
MAX_PASSAGES = 10
_MAX_DRAWN_TERMS = 30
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
        path: A name that ends in `.html`. By default it is made from the target, as in
            `freedom-report.html`, and is numbered rather than replace a different file.
        by: The column whose groups' words to list; by default, the formula's first.
        time: The column for the slider; by default one of dates, or named `date` or `year`.
            False leaves time out.
        period: As for `trend`; by default, a round length that gives at most 24 periods.
        n: Words in each list.
        min_count: List only words that the corpus has this often; by default, 20 in a million
            tokens, up to 100.
        yardstick: The function words to set beside the target, or False for none.
        passages: How many stand behind each word. With 0, the page quotes no text.
    """
    check_type("fit", fit, Fit, "Make one with regress.")
    check_options(path, n, min_count, passages)
    if (origin := fit.uses._origin) is None:
        raise ConnoteError(
            "A report needs uses that come from a corpus, but these came from an array. "
            "connote.plot draws their figures."
        )
    meta = fit.uses.meta
    by = fit._layout.right.columns[0] if by is None else find_column(by, meta.columns)
    when = time_column(meta, time, period)
    if min_count is None:
        min_count = int(np.clip(origin.corpus.n_tokens // 50_000, 1, 100))
    shown = dict.fromkeys(filter(None, [by, fit._layout.clustering.column, when, "doc_id"]))
    reader = Reader(fit, n, min_count, Passages(fit.uses, origin, list(shown), passages))

    beside, paragraph = beside_yardstick(fit, yardstick), methods(fit, origin)
    with off_screen(), warnings.catch_warnings():
        # The page says these things itself, beside the groups that they concern.
        warnings.filterwarnings(
            "ignore", "Dropped|Some values|.*could not be tested", ConnoteWarning
        )
        groups = group_section(reader, by)
        page = _render(
            fit=fit,
            reader=reader,
            target=quoted(fit.target),
            covariates=in_words(dict.fromkeys(fit._layout.right.covariates.values()), 4),
            findings=findings(fit, beside),
            sizes=_sizes(fit, beside),
            table=_table(fit),
            groups=groups,
            timeline=when and time_section(reader, when, period, groups),
            methods=paragraph,
            references=references(paragraph),
            data=reader.passages.data(),
        )
    file = _free_name(fit.target, page) if path is None else as_path(path)
    write_text(file, page)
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


def _sizes(fit: Fit, beside: pd.DataFrame) -> list[Picture]:
    """Among many coefficients, slopes get a figure of their own, since their unit differs."""
    apart = beside["term"].map(is_slope) & (beside["term"].nunique() > MAX_SEPARATE)
    names = iter(["coefficients", "slopes"])
    return [_size_picture(next(names), fit, part) for _, part in beside.groupby(apart)]


def _size_picture(name: str, fit: Fit, beside: pd.DataFrame) -> Picture:
    terms = beside["term"].unique()
    drawn = beside[beside["term"].isin(terms[:_MAX_DRAWN_TERMS])]
    caption = (
        f"Estimates with {fit._inference.conf_level * 100:g}% intervals. Zero is no difference."
    )
    if len(others := beside[beside["role"] == "yardstick"].drop_duplicates("target")):
        counts = in_words(
            f"{quoted(w)} ({n:,} uses)" for w, n in others[["target", "n_uses"]].values
        )
        caption += f" The yardstick is the same regression, in the same documents, on {counts}."
    if len(terms) > _MAX_DRAWN_TERMS:
        caption += f" The first {_MAX_DRAWN_TERMS} of {len(terms):,} coefficients are drawn."
    return picture(name, draw_coefficients(drawn, fit), caption)


def _table(fit: Fit) -> list[list[str]]:
    names = term_names(fit)
    return [
        [names[term], "not estimable", "", ""]
        if pd.isna(estimate)
        else [names[term], signed(estimate), f"{signed(low)} to {signed(high)}", p_text(p_value)]
        for term, estimate, low, high, p_value in fit.tidy()[
            ["term", "estimate", "conf_low", "conf_high", "p_value"]
        ].to_numpy()[:_MAX_LISTED_TERMS]
    ]


def _render(**content: Any) -> str:
    template, style, script = (
        files(__package__).joinpath(f"report.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters["sha256"] = lambda text: base64.b64encode(
        hashlib.sha256(text.encode()).digest()
    ).decode()
    return environment.from_string(template).render(style=style, script=script, **content)


def _free_name(target: str, page: str) -> Path:
    """A name in this folder that is unused, or that holds this very page."""
    stem = "-".join([*re.findall(r"\w+", target[:40]), "report"])
    names = (Path(f"{stem}{f'-{i}' * (i > 1)}.html") for i in itertools.count(1))
    return next(file for file in names if not _holds_other(file, page.encode()))


def _holds_other(file: Path, content: bytes) -> bool:
    if file.is_symlink() or not file.exists():
        return file.is_symlink()
    try:
        return file.stat().st_size != len(content) or file.read_bytes() != content
    except OSError:
        return True
