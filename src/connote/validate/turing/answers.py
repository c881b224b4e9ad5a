"""Reading raters' answers back, and holding them to the key."""

import glob
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.atomic import as_path, existing_file
from connote.files.formats import READERS
from connote.validate.turing.building import CHOICE, SHOWN, TuringTest
from connote.validate.word_tables import as_shown, is_path, text_table

_COUNTS = ["target", "n_candidate", "n_baseline", "n_shared", "cue_order"]
_PLACE = re.compile(r"(?:word[ _]?)?([12])(?:[.,]0*)?").fullmatch


def read_key(key: Any) -> pd.DataFrame:
    """A test's key, indexed by item."""
    columns = [*SHOWN, "kind", *_COUNTS, "candidate", "baseline"]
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


def read_answers(answers: Any, key: pd.DataFrame, key_source: Any) -> pd.DataFrame:
    """`rater, item, choice` for every row of every sheet; `choice` is 1, 2 or missing."""
    sources = list(_sheets(answers, key_source))
    if not sources:
        raise ConnoteError("No answers came. Give the raters' files, or the folder that has them.")
    names = Counter(source.stem for source in sources if isinstance(source, Path))
    expected = dict(zip(key.index, key[SHOWN[1:]].to_numpy().tolist(), strict=True))
    known = {word for words in expected.values() for word in words}
    rows = []
    for number, source in enumerate(sources, 1):
        name = str(source) if isinstance(source, Path) else f"table {number}"
        rater = source.stem if isinstance(source, Path) and names[source.stem] == 1 else name
        rows += _sheet_answers(source, name, rater, expected, known)
    table = pd.DataFrame(rows, columns=["rater", "item", "choice"]).astype({"choice": float})
    return _without_repeats(table)


def _sheets(answers: Any, key_source: Any) -> Iterator[Any]:
    """Each frame, and each file once, from files, folders and globs. The key is passed over."""
    several = isinstance(answers, Iterable) and not (
        is_path(answers) or isinstance(answers, dict) or hasattr(answers, "columns")
    )
    seen = {as_path(key_source).resolve()} if is_path(key_source) else set()
    for entry in answers if several else [answers]:
        if not is_path(entry):
            yield entry
            continue
        for file in _files(as_path(entry)):
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield file


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        found = [file for file in path.rglob("*") if file.suffix.lower() in READERS]
    elif not path.exists() and re.search(r"[*?[]", str(path)):
        found = list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    else:
        return [existing_file(path)]
    # Office and macOS leave lock and index files beside the real ones.
    files = sorted(f for f in found if f.is_file() and not f.name.startswith(("~$", ".")))
    if not files:
        raise ConnoteError(f"There are no answer sheets (.csv or .xlsx) in {path}.")
    return files


def _sheet_answers(
    source: Any, name: str, rater: str, expected: dict[str, list[str]], known: set[str]
) -> list[tuple[str, str, int | None]]:
    table = text_table(source, "item", what="an answer sheet")
    if "target" in table and "kind" in table:
        raise ConnoteError(f"{name} is a key, not an answer sheet. Keep it apart from the answers.")
    if not (columns := [column for column in (CHOICE, "choice") if column in table]):
        raise ConnoteError(
            f"{name} has no column {CHOICE!r} for the answers. It has {listing(table.columns)}."
        )
    rows = []
    filled = table.reindex(columns=[*SHOWN, columns[0]], fill_value="").to_numpy().tolist()
    for who, (item, *words, typed) in zip(_raters(table, rater, name), filled, strict=True):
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


def _raters(table: pd.DataFrame, default: str, name: str) -> list[str]:
    """The column `rater`, in which a single name need be written only once."""
    names = list(table.get("rater", [""] * len(table)))
    named = set(names) - {""}
    if len(named) <= 1:
        return [next(iter(named), default)] * len(table)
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


def _without_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """A file saved half way, or sent twice, repeats answers. Each counts once."""
    answered = table.dropna().drop_duplicates()
    if len(clash := answered[answered.duplicated(["rater", "item"])]):
        rater, item, _ = clash.iloc[0]
        raise ConnoteError(
            f"The rater {rater!r} answers item {item} both ways. Keep only their latest file or, "
            "if these are different people, tell them apart in a column `rater`."
        )
    filled_first = table.sort_values("choice", kind="stable", key=pd.isna)
    return filled_first.drop_duplicates(["rater", "item"]).sort_index()
