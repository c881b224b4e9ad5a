"""A Turing test, ready to hand to raters."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, check_count, listing
from connote.files.atomic import PathLike, as_path, write_text
from connote.files.writing import to_csv_text
from connote.validate.cues import Associates, Cues, common_cues, read_associates
from connote.validate.turing.design import CueLists, Item, deal_key
from connote.validate.word_tables import as_shown
from connote.words.lookup import strings

CHOICE = "choice_1_or_2"
SHOWN = ["item", "cue", "word_1", "word_2"]
QUESTION = "Which word is closer in meaning to the cue?"
PAGE = "rate.html"
MAX_ITEMS = 1_000_000
MAX_LIST = 1_000


@dataclass(frozen=True, eq=False)
class TuringTest:
    """Blinded triads of a cue and two words. Make one with `turing_test`.

    Attributes:
        key: Every item with its sheet and, in `target`, the place (1 or 2) of the candidate's word
            or of an attention check's right answer. Raters must not see it.
        lists: The words compared: `source, cue, rank, word, shared`.
    """

    key: pd.DataFrame
    lists: pd.DataFrame

    @property
    def n_sheets(self) -> int:
        """How many different sheets there are."""
        return int(self.key["sheet"].max())

    def sheet(self, number: int = 1) -> pd.DataFrame:
        """The sheet with this `number`, from 1: `item, cue, word_1, word_2, choice_1_or_2`."""
        check_count("number", number, maximum=self.n_sheets)
        return _blank(self.key[self.key["sheet"] == number])

    def save(
        self,
        folder: PathLike,
        key: PathLike,
        *,
        question: str = QUESTION,
        separator: str = ",",
    ) -> None:
        """Write `rate.html` and `sheet-01.csv`, ... to a folder for raters, and the key apart.

        A sheet or key that is there already, and differs, is never replaced: it may hold answers,
        or be needed to score them.

        Args:
            folder: Made if need be. All that it gets is safe to hand out.
            key: A .csv file outside that folder.
            question: What the rating page asks.
            separator: Use ";" for raters whose Excel writes decimals with a comma.
        """
        place, key_file = as_path(folder), as_path(key)
        _check_places(place, key_file)
        if separator not in (",", ";"):
            raise ConnoteError(f'separator is {separator!r}, but must be "," or ";".')
        digits = max(2, len(str(self.n_sheets)))
        tables = {key_file: to_csv_text(self.key)} | {
            place / f"sheet-{number:0{digits}}.csv": to_csv_text(_blank(rows), separator=separator)
            for number, rows in self.key.groupby("sheet")
        }
        # Without the byte-order mark, Excel garbles accents.
        texts = {file: text if text.isascii() else "\ufeff" + text for file, text in tables.items()}
        _check_nothing_lost(texts)
        page = _rating_page(self.key, str(question))
        try:
            place.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ConnoteError(f"Cannot make the folder {place}: {error.strerror}.") from error
        for file, text in (texts | {place / PAGE: page}).items():
            write_text(file, text)

    def __repr__(self) -> str:
        first = self.key[self.key["sheet"] == 1]
        candidate, baseline = first[["candidate", "baseline"]].iloc[0]
        n_checks = int((first["kind"] == "check").sum())
        cues, sheets = _count(self.lists["cue"].nunique(), "cue"), _count(self.n_sheets, "sheet")
        items = f"{_count(len(first) - n_checks, 'triad')} and {_count(n_checks, 'check')}"
        return f"Turing test of {candidate} against {baseline}: {cues}, {sheets} of {items}"


def turing_test(
    candidate: Any,
    baseline: Any,
    cues: Cues | None = None,
    *,
    n: int = 10,
    sheets: int = 20,
    per_cue: int = 5,
    checks: int | Iterable[Sequence[str]] = 3,
    names: Sequence[str] | None = None,
    seed: int = 0,
) -> TuringTest:
    """Pair a candidate's words with a baseline's, for people to judge blind.

    Args:
        candidate: The model under test: `Vectors`, word lists as `tally_associations` takes them,
            or a file of either. `"lists.csv:glove"` picks one `source` from a table.
        baseline: People's associations, or a second model, in any of those forms.
        cues: The words to ask about, or how many to draw at random. By default, those of the word
            lists; two models need them named.
        n: How many words each side offers for a cue.
        sheets: How many different sheets to deal. One for each rater is best.
        per_cue: Triads for each cue on a sheet.
        checks: Attention checks on a sheet: a number, or your own as (cue, right, wrong).
        names: What to call the candidate and the baseline in results.
        seed: Fixes the pairs, their order and their sides.

    Example:
        >>> people = {"taxes": [["money", "income", "refund"], ["income", "forms", "burden"]]}
        >>> test = cn.turing_test(vectors, people, n=3, sheets=12, checks=0)
        >>> test.save("raters", key="key.csv")
    """
    check_count("n", n, maximum=MAX_LIST)
    check_count("sheets", sheets, maximum=10_000)
    check_count("per_cue", per_cue)
    check_count("seed", seed, minimum=0)
    tests = _checks(checks)
    sources = [read_associates(candidate), read_associates(baseline)]
    if cues is None and not any(isinstance(source.words, dict) for source in sources):
        raise ConnoteError("Two models need cues. Give a list of words, or a number to draw.")
    chosen = list({as_shown(cue): cue for cue in common_cues(sources, cues, n, seed)}.values())
    n_checks = tests if isinstance(tests, int) else len(tests)
    size = sheets * (len(chosen) * min(per_cue, n * n) + n_checks)
    if size > MAX_ITEMS:
        raise ConnoteError(
            f"These sheets would hold {size:,} items, past the limit of {MAX_ITEMS:,}. Use fewer "
            "cues or sheets, or a lower per_cue."
        )
    labels = _names(names, sources)
    tops = zip(chosen, sources[0].top(chosen, n), sources[1].top(chosen, n), strict=True)
    lists = [CueLists(as_shown(cue), ours, theirs) for cue, ours, theirs in tops]
    key = deal_key(lists, labels, sheets, per_cue, tests, seed)
    rows = [
        (label, cue, rank, word, word in other)
        for cue, ours, theirs in lists
        for label, words, other in zip(labels, (ours, theirs), (theirs, ours), strict=True)
        for rank, word in enumerate(words, 1)
    ]
    return TuringTest(key, pd.DataFrame(rows, columns=["source", "cue", "rank", "word", "shared"]))


def _count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _blank(items: pd.DataFrame) -> pd.DataFrame:
    return items[SHOWN].assign(**{CHOICE: None}).reset_index(drop=True)


def _names(names: Sequence[str] | None, sources: Sequence[Associates]) -> list[str]:
    if names is None:
        own = [source.name for source in sources]
        return own if own[0] != own[1] else ["candidate", "baseline"]
    given = strings(names, "names")
    if len(given) != 2 or given[0] == given[1] or not all(given):
        raise ConnoteError(f"names is {names!r}, but must be two different names, candidate first.")
    return given


def _checks(checks: Any) -> int | list[Item]:
    if isinstance(checks, str) or not isinstance(checks, Iterable):
        check_count("checks", checks, minimum=0, maximum=100)
        return int(checks)
    triples = [list(map(as_shown, strings(check, "Each check"))) for check in checks]
    if bad := [triple for triple in triples if len(triple) != 3 or triple[1] == triple[2]]:
        raise ConnoteError(
            f"A check is a cue, a right word and a wrong word, but {listing(bad[0])} came."
        )
    return [Item("check", *triple) for triple in triples]


def _check_places(folder: Path, key: Path) -> None:
    if key.resolve().is_relative_to(folder.resolve()):
        raise ConnoteError(
            f"The key {key} would be in {folder}, which goes to raters. Put it somewhere else."
        )
    if key.suffix.lower() != ".csv":
        raise ConnoteError(f"The key is written as CSV, so end its name with .csv, not {key.name}.")


def _check_nothing_lost(texts: dict[Path, str]) -> None:
    differing = [f for f, text in texts.items() if f.is_file() and f.read_bytes() != text.encode()]
    if differing:
        raise ConnoteError(
            f"Nothing was written, as it would replace {listing(differing, 3)}, which may hold "
            "answers or be needed to score them. Use new names, or delete those files."
        )


def _rating_page(key: pd.DataFrame, question: str) -> str:
    """One file that needs no network, and knows nothing of the key but what raters see."""
    import jinja2

    template, style, script = (
        files(__package__).joinpath(f"page.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    sheets = [rows[SHOWN].to_numpy().tolist() for _, rows in key.groupby("sheet")]
    return jinja2.Template(template, autoescape=True).render(
        question=question,
        n_items=len(sheets[0]),
        test={"header": [*SHOWN, CHOICE, "rater"], "sheets": sheets},
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
