"""What a printed fit says of its sample and its tests."""

import pandas as pd

from connote.model.layout import Layout
from connote.model.printing import interval_text, number, p_text
from connote.stats.units import Weighting

_WEIGHTS = {"unit": "units", "use": "uses", "cluster": "clusters"}
_MAX_LEVELS_SHOWN = 15


def sample_lines(layout: Layout, weights: Weighting) -> list[str]:
    """The numbers of uses and clusters, in all and in each level."""
    units, clustering, frame = layout.units, layout.clustering, layout.covariates.frame
    clusters = pd.Series(units.clusters)
    if clustering.column is None:
        lines = [f"{len(units.rows):,} uses, treated as independent"]
    else:
        lines = [
            f"{len(units.rows):,} uses, {clustering} ({clusters.nunique():,} clusters, "
            f"{len(units):,} units); {_WEIGHTS[weights]} weigh equally"
        ]
    for name in (name for name in frame if name in layout.covariates.categorical):
        counts = clusters.groupby(frame[name], observed=True).nunique()
        shown = ", ".join(f"{level} {count:,}" for level, count in counts.items())
        if len(counts) > _MAX_LEVELS_SHOWN:
            shown = f"{counts.min():,} to {counts.max():,} in each of {len(counts):,} levels"
        lines.append(f"{'Clusters' if clustering.column else 'Uses'} by {name}: {shown}")
    return lines


def coefficient_table(table: pd.DataFrame, conf_level: float) -> pd.DataFrame:
    intervals = map(interval_text, table["conf_low"], table["conf_high"])
    return pd.DataFrame(
        {
            "term": table["term"],
            "estimate": table["estimate"].map(number),
            f"{conf_level * 100:g}% interval": list(intervals),
            "std_error": table["std_error"].map(number),
            "raw": table["raw"].map(number),
            "p_value": table["p_value"].map(p_text),
            "df": table["df"].map(lambda df: "" if pd.isna(df) else f"{df:.1f}"),
        }
    )


def joint_test_lines(tests: pd.DataFrame) -> list[str]:
    return [
        f"Joint test of {term} ({count} coefficients): p = {p_text(p_value)}"
        for term, count, p_value in tests[tests["n_coefficients"] > 1].itertuples(index=False)
    ]
