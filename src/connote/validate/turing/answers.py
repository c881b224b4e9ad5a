"""Reading raters' answers back, and holding them to the key."""

import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing
from connote.validate.turing.building import CHOICE, SHOWN, TuringTest
from connote.validate.turing.repeats import Submission, without_repeats
from connote.validate.turing.returns import returned_sheets
from connote.validate.word_tables import as_shown, text_table

Answer = tuple[str, str, int | None]
"""A rater's name, if given; an item; and the choice."""

_COUNTS = ["target", "n_candidate", "n_baseline", "n_shared", "cue_order"]
_PLACE = re.compile(r"(?:word[ _]?)?([12])(?:[.,]0*)?").fullmatch


def read_key(key: Any) -> pd.DataFrame:
    """A test's key, indexed by item."""
    columns = [*SHOWN, "sheet", "kind", *_COUNTS, "candidate", "baseline"]
    table = text_table(key.key if isinstance(key, TuringTest) else key, *columns, what="the key")
    table = table.assign(
        **{name: table[name].map(as_shown) for name in [*SHOWN, "kind"]},
        **{name: pd.to_numeric(table[name], errors="coerce") for name in _COUNTS},
    ).drop_duplicates(columns)
    smaller = table[["n_candidate", "n_baseline"]].min(axis=1, skipna=False)
    is_triad = (table["kind"] == "triad") & (smaller >= 1) & table["n_shared"].between(0, smaller)
    sound = table["target"].isin([1, 2]) & ((table["kind"] == "check") | is_triad)
    if len(bad := table["item"][~sound | table["item"].duplicated()]):
        raise ConnoteError(
            f"The key's rows for {listing(bad, 3)} have been changed. Use the key as it was "
            "written; building the test again with the same arguments gives the same key."
        )
    if (count := table.groupby(["candidate", "baseline"]).ngroups) != 1:
        raise ConnoteError(f"The key holds {count} tests. Score each test with its own key.")
    return table.set_index("item")


def read_answers(
    answers: Any, key: pd.DataFrame, key_source: Any
) -> tuple[pd.DataFrame, list[str]]:
    """`rater, item, choice` for every row that counts, and notes on the files that do not.

    `choice` is 1, 2 or missing.
    """
    sheets, strays = returned_sheets(answers, key_source)
    expected = dict(zip(key.index, key[SHOWN[1:]].to_numpy().tolist(), strict=True))
    known = {word for words in expected.values() for word in words}
    sheet_of = dict(key["sheet"])
    stems = Counter(Path(name).stem for name, _ in sheets)
    submissions = []
    for name, table in sheets:
        stem, given = Path(name).stem, _sheet_answers(table, name, expected, known)
        submissions += _submissions(name, stem if stems[stem] == 1 else name, given, sheet_of)
    submissions, repeats = without_repeats(submissions, key["sheet"].nunique())
    rows = [(each.rater, *answer) for each in submissions for answer in each.choices.items()]
    table = pd.DataFrame(rows, columns=["rater", "item", "choice"]).astype({"choice": float})
    return table, strays + repeats


def _submissions(
    name: str, unnamed: str, rows: list[Answer], sheet_of: dict[str, str]
) -> list[Submission]:
    """A file's rows by rater and sheet. A row that is there twice counts once."""
    found: dict[tuple[str, str], dict[str, int | None]] = defaultdict(dict)
    for rater, item, choice in rows:
        choices = found[rater, sheet_of[item]]
        if choice and choices.get(item) not in (None, choice):
            raise ConnoteError(
                f"In {name}, one rater answers item {item} both ways. Keep only their latest "
                "answers or, if these are different people, tell them apart in a column `rater`."
            )
        choices[item] = choice or choices.get(item)
    return [
        Submission(name, rater or unnamed, bool(rater), sheet, choices)
        for (rater, sheet), choices in found.items()
    ]


def _sheet_answers(
    table: pd.DataFrame, name: str, expected: dict[str, list[str]], known: set[str]
) -> list[Answer]:
    if "target" in table and "kind" in table:
        raise ConnoteError(f"{name} is a key, not an answer sheet. Keep it apart from the answers.")
    if not (columns := [column for column in (CHOICE, "choice") if column in table]):
        raise ConnoteError(
            f"{name} has no column {CHOICE!r} for the answers. It has {listing(table.columns)}."
        )
    rows = []
    filled = table.reindex(columns=[*SHOWN, columns[0]], fill_value="").to_numpy().tolist()
    for who, (item, *words, typed) in zip(_raters(table, name), filled, strict=True):
        if not (item or typed):
            continue
        if (item := item.lower()) not in expected:
            raise ConnoteError(
                f"{name} has the item {item!r}, which is not in the key (whose items start "
                f"{next(iter(expected))!r}). Is this the key to another test, or was the column "
                "`item` changed?"
            )
        if _is_moved(words, expected[item], known):
            raise ConnoteError(
                f"In {name}, item {item} shows {listing(words)}, but was handed out as "
                f"{listing(expected[item])}. If only some columns were sorted, the answers no "
                "longer match their items: undo that, or leave the file out."
            )
        rows.append((who, item, _choice(typed, expected[item][1:], f"In {name}, item {item}")))
    return rows


def _raters(table: pd.DataFrame, name: str) -> list[str]:
    """The column `rater`, in which a single name need be written only once."""
    names = list(table.get("rater", [""] * len(table)))
    named = set(names) - {""}
    if len(named) <= 1:
        return [next(iter(named), "")] * len(table)
    if any(item and not who for item, who in zip(table["item"], names, strict=True)):
        raise ConnoteError(f"{name} names several raters, but not in every row. Fill in `rater`.")
    return names


def _is_moved(seen: list[str], own: list[str], known: set[str]) -> bool:
    """Whether a cell holds another of the test's words. One that a spreadsheet rewrote does not."""
    return seen != own and any(
        as_shown(cell) in known and as_shown(cell) != word
        for cell, word in zip(seen, own, strict=True)
    )


def _choice(typed: str, words: list[str], where: str) -> int | None:
    text = as_shown(typed)
    if place := _PLACE(text):
        return int(place[1])
    if text in words:
        return words.index(text) + 1
    if text in ("", "na", "nan", "n/a", "#n/a", "-", "?"):
        return None
    raise ConnoteError(
        f"{where} has the answer {typed!r}. It must be 1, 2, one of the words {listing(words)}, "
        "or empty."
    )
