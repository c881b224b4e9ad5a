"""Dealing pairs of words into blinded sheets."""

import hashlib
import itertools
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from connote.errors import ConnoteError

# With no vowels, a code is neither a word nor anything that a spreadsheet reads as a date.
_CONSONANTS = "bcdfghjklmnpqrstvwxz"
_NONSENSE_LETTERS = "qxzjkvw"


class Item(NamedTuple):
    """One question. `target` is the candidate's word, or in a check the right answer."""

    kind: str
    cue: str
    target: str
    other: str


class CueLists(NamedTuple):
    cue: str
    candidate: list[str]
    baseline: list[str]

    def sizes(self) -> dict[str, int]:
        """What the overlap adjustment needs."""
        return {
            "n_candidate": len(self.candidate),
            "n_baseline": len(self.baseline),
            "n_shared": len(set(self.candidate) & set(self.baseline)),
        }


def deal_key(
    lists: Sequence[CueLists],
    names: Sequence[str],
    sheets: int,
    per_cue: int,
    checks: int | Sequence[Item],
    seed: int,
) -> pd.DataFrame:
    """Every sheet's items in the order shown, with what raters must not see."""
    # With the seed alone, anyone could deal a test of the same shape and read off its key.
    random = np.random.default_rng([seed, *hashlib.sha256(json.dumps(lists).encode()).digest()])
    decks = [_deck(cue_lists, per_cue, random) for cue_lists in lists]
    sizes = {cue_lists.cue: cue_lists.sizes() for cue_lists in lists}
    rows = []
    for sheet in range(1, sheets + 1):
        triads = [item for deck in decks for item in next(deck)]
        tests = _nonsense_checks(lists, checks, random) if isinstance(checks, int) else checks
        placed = [*_with_sides(triads, random), *_with_sides(tests, random)]
        for item, side in (placed[at] for at in random.permutation(len(placed))):
            first, second = (item.target, item.other) if side == 1 else (item.other, item.target)
            words = {"cue": item.cue, "word_1": first, "word_2": second}
            counts = sizes[item.cue] if item.kind == "triad" else {}
            rows.append({"sheet": sheet, **words, "kind": item.kind, "target": side, **counts})
    key = pd.DataFrame(rows).astype(dict.fromkeys(lists[0].sizes(), "Int64"))
    code = _code(key)
    key.insert(0, "item", [f"{code}{number}" for number in range(1, len(key) + 1)])
    order = {cue: at for at, cue in enumerate(sizes, 1)}
    cue_order = key["cue"].map(order).where(key["kind"] == "triad").astype("Int64")
    return key.assign(cue_order=cue_order, candidate=names[0], baseline=names[1])


def _deck(lists: CueLists, per_cue: int, random: np.random.Generator) -> Iterator[list[Item]]:
    """Hands of distinct pairs. Every pair is dealt once before any is dealt again.

    The page holds every sheet, so nothing in the order may depend on which list is whose.
    """
    sides = [
        [words[at] for at in random.permutation(len(words))]
        for words in (lists.candidate, lists.baseline)
    ]
    turn = random.choice([1, -1])
    rows, columns = sides[::turn]
    # Along the diagonals of the table of pairs, so that a hand seldom repeats a word.
    pairs = [
        Item("triad", lists.cue, *(rows[at], columns[(at + shift) % len(columns)])[::turn])
        for shift in random.permutation(len(columns))
        for at in random.permutation(len(rows))
    ]
    pairs = [pair for pair in pairs if pair.target != pair.other]
    if not pairs:
        raise ConnoteError(
            f"For {lists.cue!r} the lists hold no two different words, so there is nothing to "
            "choose between. Raise n, or leave that cue out."
        )
    cycle = itertools.cycle(pairs)
    while True:
        yield list(itertools.islice(cycle, min(per_cue, len(pairs))))


def _nonsense_checks(lists: Sequence[CueLists], n: int, random: np.random.Generator) -> list[Item]:
    """A cue's best word against a jumble of letters, which is an easy choice in any language."""
    checks = []
    for at in np.resize(random.permutation(len(lists)), n).tolist():
        cue, *sides = lists[at]
        first, second = (sides[side] for side in random.permutation(2))  # or it would betray one
        best = next((word for word in first if word in second), first[0])
        checks.append(Item("check", cue, best, "".join(random.permutation([*_NONSENSE_LETTERS]))))
    return checks


def _with_sides(items: Sequence[Item], random: np.random.Generator) -> list[tuple[Item, int]]:
    """Half the targets come first, so that a rater's habit of choosing one side cancels."""
    sides = random.permutation((np.arange(len(items)) + random.integers(2)) % 2 + 1)
    return list(zip(items, sides.tolist(), strict=True))


def _code(key: pd.DataFrame) -> str:
    """Starts each item's name, so that answers cannot be scored with another test's key."""
    digest = hashlib.sha256(key.to_csv(lineterminator="\n").encode()).digest()
    return "".join(_CONSONANTS[byte % len(_CONSONANTS)] for byte in digest[:5])
