"""Made-up word lists, and simulated raters whose preferences are known."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

CHOICE = "choice_1_or_2"


def word_lists(n_cues=3, n=10, shared=4):
    """A candidate's lists and a baseline's. Words that start with "both" are in each."""
    cues = [f"cue{letter}" for letter in "abcdefghij"[:n_cues]]
    letters = "abcdefghijklmnopqrstuvwxyz"[:n]
    return tuple(
        {
            cue: [("both" if at < shared else own) + cue[-1] + x for at, x in enumerate(letters)]
            for cue in cues
        }
        for own in ("model", "human")
    )


def filled(test, number, prefer=1.0, checks=True):
    """A sheet whose rater takes the candidate's word in the first `prefer` of the triads."""
    key = test.key[test.key["sheet"] == number].reset_index(drop=True)
    is_triad = key["kind"] == "triad"
    hits = np.where(is_triad, is_triad.cumsum() <= prefer * is_triad.sum(), checks)
    return test.sheet(number).assign(**{CHOICE: np.where(hits, key["target"], 3 - key["target"])})


class Population:
    """People who pick the word that seems better, through a probit.

    Words differ in appeal, pairs have quirks, and each person leans toward or away from the words
    that only the candidate has. `advantage` is the average person's lean.
    """

    def __init__(self, test, advantage, random, *, words=0.6, pairs=0.3, people=0.5):
        self.test, self.random, self.people = test, random, people
        candidate, baseline = (rows for _, rows in test.lists.groupby("source", sort=False))
        table = candidate.merge(baseline, on="cue", suffixes=("", "_other"))
        appeal = {word: random.normal(0, words) for word in dict.fromkeys(test.lists["word"])}
        self.pairs = table.assign(
            exposure=1 - (table["shared"].astype(int) + table["shared_other"]) / 2,
            gap=table["word"].map(appeal) - table["word_other"].map(appeal),
        )
        self.pairs["gap"] += random.normal(0, pairs, len(table))
        self.pairs["gap"] += advantage * self.pairs["exposure"]

    def truth(self):
        """Twice the share of all pairs that the candidate wins, a tie being half a win."""
        pairs = self.pairs
        wins = ndtr(pairs["gap"] / np.hypot(1, self.people * pairs["exposure"]))
        wins = wins.mask(pairs["word"] == pairs["word_other"], 0.5)
        by_cue = 2 * wins.groupby(pairs["cue"], sort=False).mean()
        return np.array([*by_cue, by_cue.mean()])

    def answer(self, sheets):
        """One rater for each of these sheet numbers, all in one table."""
        raters = pd.DataFrame({"sheet": sheets, "rater": [f"r{at}" for at in range(len(sheets))]})
        raters["lean"] = self.random.normal(0, self.people, len(raters))
        rows = raters.merge(self.test.key, on="sheet")
        first = rows["target"] == 1
        rows["word"] = rows["word_1"].where(first, rows["word_2"])
        rows["word_other"] = rows["word_2"].where(first, rows["word_1"])
        rows = rows.merge(self.pairs, on=["cue", "word", "word_other"], how="left")
        felt = rows["gap"] + rows["lean"] * rows["exposure"] + self.random.normal(size=len(rows))
        hits = (felt > 0) | (rows["kind"] == "check")
        rows[CHOICE] = np.where(hits, rows["target"], 3 - rows["target"])
        return rows[["item", "cue", "word_1", "word_2", CHOICE, "rater"]]
