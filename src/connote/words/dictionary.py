"""Word lists by category, in LIWC's .dic format."""

import os
import re
from pathlib import Path

from connote.errors import ConnoteError, listing, suggestion, warn
from connote.files.atomic import PathLike, existing_file
from connote.files.streams import open_text

_REFERENCE = re.compile(r"(?P<file>.+\.dic)(:(?P<category>[^/\\]+))?", re.IGNORECASE)
_CATEGORY = re.compile(r"(\d{1,9})[\s,;]+([^\t,;(]+).*")
_CONDITION = re.compile(r"[(<]\s*\w[^)>(<]*[)>]")
_NUMBER = re.compile(r"\d{1,9}")
_FIELD_BREAK = re.compile(r"[\s,;]+")


def read_dictionary(path: PathLike, *, encoding: str | None = None) -> dict[str, list[str]]:
    """Each category's entries, wildcards and all, from a .dic file.

    Between two lines of `%` stand the categories, each a number and a name. Each later line is an
    entry and the numbers of its categories. Wherever a word list is taken, `"file.dic:category"`
    names one category.

    Args:
        path: The file.
        encoding: Its encoding, such as "cp1250", if that cannot be told.

    Returns:
        A dict from each category's name to its entries.
    """
    file = existing_file(path)
    with open_text(file, encoding) as stream:
        lines = [(n, line.strip().strip("\t ,;")) for n, line in enumerate(stream, 1)]
    lines = [(n, line) for n, line in lines if line]
    marks = [i for i, (_, line) in enumerate(lines) if line == "%"]
    if len(marks) < 2:
        raise ConnoteError(
            f"{file} is not a .dic file, which lists its categories between two lines of %."
        )
    names = dict(_category(file, *line) for line in lines[marks[0] + 1 : marks[1]])
    entries: dict[str, list[str]] = {name: [] for name in names.values()}
    conditional = []
    for number, line in lines[marks[1] + 1 :]:
        if _CONDITION.search(line):
            conditional.append(line.split("\t")[0])
            continue
        entry, categories = _entry(line)
        if not categories or not names.keys() >= set(categories):
            raise ConnoteError(
                f"Line {number:,} of {file} is {line!r:.60}, but should be a word and then numbers "
                f"of categories, which are {listing(names)}."
            )
        for category in categories:
            entries[names[category]].append(entry)
    if conditional:
        warn(f"Left out {listing(conditional)} in {file}: their categories depend on nearby words.")
    return entries


def names_category(path: PathLike) -> bool:
    """Whether this is written as `file.dic` or `file.dic:category`."""
    return bool(_REFERENCE.fullmatch(os.fspath(path)))


def category_entries(reference: PathLike) -> list[str]:
    """The entries of `file.dic:category`. A dictionary of one category needs no name."""
    match = _REFERENCE.fullmatch(os.fspath(reference))
    assert match is not None
    file, wanted = match["file"], (match["category"] or "").strip().lower()
    dictionary = read_dictionary(file)
    found = [entries for name, entries in dictionary.items() if wanted in ("", name.lower())]
    if len(found) != 1:
        raise ConnoteError(
            f"Name one category of {file}, as in '{file}:name'. It has "
            f"{listing(dictionary, 40)}.{suggestion(wanted, dictionary)}"
        )
    return found[0]


def _category(file: Path, number: int, line: str) -> tuple[int, str]:
    if not (match := _CATEGORY.fullmatch(line)):
        raise ConnoteError(
            f"Line {number:,} of {file} is {line!r:.60}, not a category's number and name."
        )
    return int(match[1]), match[2].strip()


def _entry(line: str) -> tuple[str, list[int]]:
    """A tab ends the entry if there is one. Otherwise the numbers at the line's end do."""
    entry, tab, rest = line.partition("\t")
    fields = _FIELD_BREAK.split(rest.strip() if tab else line)
    if tab:
        numeric = all(map(_NUMBER.fullmatch, fields))
        return entry.strip(), list(map(int, fields)) if numeric else []
    end = len(fields)
    while end > 1 and _NUMBER.fullmatch(fields[end - 1]):
        end -= 1
    return " ".join(fields[:end]), [int(field) for field in fields[end:]]
