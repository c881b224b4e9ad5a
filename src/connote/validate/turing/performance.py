"""Relative performance and its interval, from judgements between two different words."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from connote.validate.summaries import ALL, wilson

Overlap = Literal["exact", "published"]


def performance_table(judged: pd.DataFrame, overlap: Overlap, conf_level: float) -> pd.DataFrame:
    """One row a cue, then their mean.

    `judged` has `rater, cue, candidate_word, baseline_word, won`, and the cue's `n_candidate,
    n_baseline, n_shared`.
    """
    pairs = judged["n_candidate"] * judged["n_baseline"]
    shared = judged["n_shared"]
    by_cue = judged.groupby("cue", sort=False)["won"]
    table = judged.assign(
        overlap=shared / pairs if overlap == "exact" else (shared / judged["n_candidate"]) ** 2,
        n_pairs=pairs - shared,
        n=by_cue.transform("size"),
        residual=judged["won"] - by_cue.transform("mean"),
    )
    table["pair_variance"] = _variance_from_pairs(table)
    groups = [*table.groupby("cue", sort=False), (ALL, table)]
    return pd.DataFrame([{"cue": cue, **_summary(rows, conf_level)} for cue, rows in groups])


def _variance_from_pairs(table: pd.DataFrame) -> pd.Series:
    """What a cue's win share owes to the luck of the deal, beyond what shows between raters.

    Raters who share a sheet agree about its pairs, and that says nothing of the pairs left out.
    The term is zero if each rater has different pairs, or all pairs are judged equally often.
    """
    pairs = table.assign(square=table["residual"] ** 2).groupby(
        ["cue", "candidate_word", "baseline_word"]
    )
    sums = pairs.agg(size=("won", "size"), total=("residual", "sum"), squares=("square", "sum"))
    couples = (sums["size"] * (sums["size"] - 1)).sum()
    if not couples:
        return pd.Series(0.0, table.index)
    cues = table.groupby("cue")[["n", "n_pairs"]].first()
    concentration = (sums["size"] ** 2).groupby("cue").sum() / cues["n"] ** 2
    # Residuals are taken from the cue's own mean, which absorbs part of each pair's effect.
    kept = 1 - np.average(concentration, weights=cues["n"])
    covariance = (sums["total"] ** 2 - sums["squares"]).sum() / couples
    between_pairs = np.clip(covariance / kept, 0, 0.25) if kept > 0 else 0.25
    excess = (concentration - 1 / cues["n_pairs"] - 1 / cues["n"]).clip(lower=0)
    return table["cue"].map(between_pairs * excess)


def _summary(rows: pd.DataFrame, conf_level: float) -> dict[str, Any]:
    """Cues weigh equally in 1 + (1 - overlap) (2 win_share - 1), which is linear in the wins."""
    n_cues, n_raters = rows["cue"].nunique(), rows["rater"].nunique()
    equal = 1 / (n_cues * rows["n"])
    room = equal @ (1 - rows["overlap"])
    weights = equal * (1 - rows["overlap"]) / room if room > 0 else equal
    share = float(np.clip(weights @ rows["won"], 0, 1))
    spread, level = share * (1 - share), (1 + conf_level) / 2

    # Never claim more precision than independent judgements would give.
    variance = spread * (weights @ weights)
    if n_raters > 1:
        by_rater = (weights * rows["residual"]).groupby(rows["rater"]).sum()
        variance = max(variance, by_rater @ by_rater * n_raters / (n_raters - 1))
    variance += (weights**2 * rows["n"]) @ rows["pair_variance"]
    size = spread / variance if spread > 1e-12 else n_raters if n_raters > 1 else len(rows)
    low, high = wilson(share, size, stdtrit(n_raters - 1, level) if n_raters > 1 else ndtri(level))
    return {
        "estimate": 1 + room * (2 * share - 1),
        "std_error": 2 * room * variance**0.5,
        "conf_low": 1 + room * (2 * low - 1),
        "conf_high": 1 + room * (2 * high - 1),
        "win_share": equal @ rows["won"],
        "overlap": equal @ rows["overlap"],
        "n_judgements": len(rows),
        "n_raters": n_raters,
    }
