"""Counting each person once, though they sent a sheet twice or saved it half way.

People who share a sheet can agree throughout, so equal answers alone do not make them one.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from connote.errors import ConnoteError

_PAGE_TAG = re.compile(r"-([0-9a-z]{4})$")  # what the rating page adds to a name
_COPY_MARK = re.compile(r"( ?\(\d+\)|[ _-]+copy( \d+)?)+$", re.IGNORECASE)


@dataclass
class Submission:
    """One person's answers to one sheet, in one file.

    Attributes:
        rater: From the column `rater` if `is_named`, or else from the file's name.
        choices: 1, 2 or None for each item.
    """

    source: str
    rater: str
    is_named: bool
    sheet: str
    choices: dict[str, int | None]

    @cached_property
    def answers(self) -> dict[str, int]:
        return {item: choice for item, choice in self.choices.items() if choice}

    @cached_property
    def original(self) -> PurePath:
        """The file that this would be a copy of, without its ending."""
        path = PurePath(self.source)
        return path.parent / _COPY_MARK.sub("", path.stem)

    @cached_property
    def tag(self) -> str:
        """The page's own file name keeps the tag, even if a spreadsheet replaced the whole cell."""
        name = self.original.name
        found = _PAGE_TAG.search(name if name.startswith("answers-") else "")
        found = found or _PAGE_TAG.search(self.rater.lower())
        return found[1] if found else ""

    @cached_property
    def bare_name(self) -> str:
        """What is left of a name after a wrong encoding, or after it was taken for a number."""
        return re.sub("[^A-Za-z0-9]", "", self.rater).lower().lstrip("0")

    def is_part_of(self, other: "Submission") -> bool:
        return bool(self.answers) and self.answers.items() <= other.answers.items()


def without_repeats(
    submissions: list[Submission], n_sheets: int
) -> tuple[list[Submission], list[str]]:
    """Each person's fullest file for each sheet, in the order that they came; and notes."""
    by_sheet: dict[str, list[Submission]] = defaultdict(list)
    for each in sorted(submissions, key=lambda each: (-len(each.answers), not each.is_named)):
        by_sheet[each.sheet].append(each)
    repeats, notes = set(), []
    for on_sheet in by_sheet.values():
        is_shared = n_sheets == 1 or any(
            each.answers and not each.is_part_of(on_sheet[0]) for each in on_sheet
        )
        kept: list[Submission] = []
        for each in on_sheet:
            fuller = next((other for other in kept if _same_person(each, other, is_shared)), None)
            if fuller is None:
                kept.append(each)
                continue
            notes += _absorb(each, fuller)
            repeats.add(id(each))
    return [each for each in submissions if id(each) not in repeats], notes


def _same_person(one: Submission, fuller: Submission, is_shared: bool) -> bool:
    if one.source == fuller.source:
        return False
    if one.rater == fuller.rater:
        return True
    if not (one.is_named and fuller.is_named):
        return (not is_shared or one.original == fuller.original) and one.is_part_of(fuller)
    same_tag = one.tag == fuller.tag != ""
    same_name = one.bare_name == fuller.bare_name != ""
    return (same_tag and same_name) or ((same_tag or same_name) and one.is_part_of(fuller))


def _absorb(one: Submission, fuller: Submission) -> list[str]:
    """Add what only `one` answers to `fuller`, whose own answers stand if it is the later save."""
    changed = [item for item, side in one.answers.items() if fuller.answers.get(item, side) != side]
    if changed and not one.answers.keys() < fuller.answers.keys():
        raise ConnoteError(
            f"The rater {fuller.rater!r} answers item {changed[0]} both ways, in {one.source} and "
            f"{fuller.source}. Keep only their latest file or, if these are different people, tell "
            "them apart in the column `rater`."
        )
    fuller.answers = one.answers | fuller.answers
    fuller.choices |= fuller.answers
    if changed:
        return [f"{fuller.source} completes and corrects {one.source}, so its answers count."]
    if one.rater == fuller.rater:
        return []
    return [
        f"{one.source} repeats {fuller.source}, so they count as one rater. If they are two "
        "people, name them in a column `rater`."
    ]
