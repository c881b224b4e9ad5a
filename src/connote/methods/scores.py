"""A signed regression of any score, such as a document's emotionality or a use's sentiment."""

import os
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing
from connote.files.columns import plain_name
from connote.files.tables import as_frame, read_table
from connote.methods.scaling.scale import Scale
from connote.model.clusters import Cluster, cluster_rows, default_cluster, level_codes
from connote.model.formula import Covariates, RightSide
from connote.model.layout import Layout
from connote.model.regression import Inference
from connote.model.score_fit import ScoreFit
from connote.model.use_table import complete_rows
from connote.stats.least_squares import Vcov
from connote.stats.units import Weighting
from connote.text.metadata import Time, resolve_time, time_column

# Our own tables of scores have these. Their values repeat, but they name no speaker.
_NEVER_SPEAKERS = ["n_scored", "match", "position"]


def regress_scores(
    formula: str,
    table: Any,
    *,
    cluster: Cluster = None,
    weights: Weighting = "use",
    time: Time = None,
    vcov: Vcov = "CR2",
    reps: int = 999,
    conf_level: float = 0.95,
    seed: int = 0,
) -> ScoreFit:
    """Regress a column of numbers on covariates, with errors and tests that allow for clusters.

    Args:
        formula: Such as `"estimate ~ party + year"` or `"scale(score) ~ region * post | iso3"`.
            The right side is as for `regress`.
        table: A frame or a file with one row a document or use, as `uses.project` and
            `uses.sentiment` give; or a `Scale`, which brings its corpus's cluster and time.
        cluster: The column that groups dependent rows, "doc_id", a list of two columns, or False
            for none. Terms that vary by time are clustered by time too.
        weights: What counts equally: each row ("use"), as in R's `lm_robust`; each whole
            "cluster"; or each "unit" (a cluster at one combination of covariates).
        time: The column of years or dates, or False for none. By default it is found as for
            `read_corpus`.
        vcov: How errors are estimated: "CR2", or Stata's "CR1".
        reps: Draws of the wild cluster bootstrap behind each p-value.
        conf_level: The level of the intervals.
        seed: Fixes the draws.

    Example:
        >>> scale = cn.scale_documents(corpus, vectors, positive="fear*", negative="reason*")
        >>> cn.regress_scores("estimate ~ party + year", scale).tidy()
    """
    inference = Inference(weights, vcov, "inverted", reps, conf_level, seed)
    if not isinstance(formula, str) or "~" not in formula:
        raise ConnoteError(f"The formula {formula!r} has no '~'. Write it as in 'score ~ party'.")
    if isinstance(table, Scale):
        cluster = table.corpus.cluster if cluster is None else cluster
        time = table.corpus.time if time is None else time
    meta = _as_table(table)
    left_text, _, right_text = formula.partition("~")
    left, right = _left_side(left_text.strip(), meta.columns), RightSide(right_text, meta.columns)
    scored = list(left.covariates.values())
    if both := [column for column in right.columns if column in scored]:
        raise ConnoteError(f"{listing(both)} is on both sides of the formula. Remove it from one.")

    meta = meta.assign(**{column: _numbers(meta[column]) for column in scored})
    rows, dropped = complete_rows({name: level_codes(meta[name])[0] for name in scored}, "row")
    meta, time = meta.iloc[rows].reset_index(drop=True), resolve_time(time, meta)
    if cluster is None:
        cluster = _default_cluster(meta, time, scored, right.covariates.values())
    layout = Layout(meta, right, cluster_rows(cluster, meta), time_column(time, meta), "row")
    scores = np.full(len(meta), np.nan)
    scores[layout.units.rows] = _scores(left, meta.iloc[layout.units.rows])
    return ScoreFit(left.variables[0].text, scores, layout, inference, dropped)


def _as_table(table: Any) -> pd.DataFrame:
    """With a `doc_id`, which uses of one document share."""
    if isinstance(table, str | os.PathLike):
        table = read_table(table)
    meta = as_frame(table.tidy() if isinstance(table, Scale) else table).reset_index(drop=True)
    if meta.empty:
        raise ConnoteError("The table has no rows. Give one for each document or use.")
    if "doc_id" in meta:
        return meta
    ids = [name for name in meta if plain_name(name) == "doc_id"]
    return meta.assign(doc_id=meta[ids[0]] if ids else np.arange(1, len(meta) + 1))


def _left_side(text: str, columns: Collection[str]) -> RightSide:
    """A score is read as a covariate would be, so that `log(score)` and `scale(score)` work."""
    if text:
        left = RightSide(text, columns)
        if len(left.variables) == 1 and not left.effects:
            return left
    raise ConnoteError(
        f"The formula's left side is {text!r}, but must be one score, as in 'estimate ~ party' or "
        "'I(high - low) ~ party'."
    )


def _numbers(column: pd.Series) -> np.ndarray:
    present = column.dropna().astype(object).infer_objects()
    if len(present) and present.dtype.kind not in "biuf":
        strays = present[pd.to_numeric(present, errors="coerce").isna()]
        shown = (strays if len(strays) else present).drop_duplicates()
        raise ConnoteError(
            f"The score {column.name!r} must be numbers, but holds {listing(shown.astype(str), 3)} "
            f"as {'dates' if present.dtype.kind == 'M' else 'text'}. Correct those cells, or name "
            "another column. To regress a word's meaning, use regress."
        )
    return present.astype(float).reindex(column.index).to_numpy()


def _scores(left: RightSide, rows: pd.DataFrame) -> np.ndarray:
    [variable], columns = left.variables, rows[list(left.covariates.values())]
    if variable.is_bare or (columns.nunique() == 1).all():
        values = columns.iloc[:, :1].to_numpy()
    else:
        values = Covariates(left, rows).matrix
    if values.shape[1] != 1:
        raise ConnoteError(
            f"{variable.text!r} gives {values.shape[1]} columns, but a score is one."
        )
    if np.ptp(values) <= 1e-14 * np.abs(values).max():
        raise ConnoteError(
            f"The score {variable.text!r} is the same in all {len(values):,} rows, so there is "
            "nothing to explain. Check how it was made, or name another column."
        )
    return values[:, 0]


def _default_cluster(
    meta: pd.DataFrame, time: Time, scored: list[str], covariates: Collection[str]
) -> str:
    """The document, or the question of which column holds the speaker."""
    documents = meta.drop_duplicates("doc_id")
    amounts = [
        name for name, column in documents.select_dtypes(float).items() if (column % 1).any()
    ]
    ruled_out = {*scored, *amounts, *_NEVER_SPEAKERS} - {time}
    return default_cluster(documents.drop(columns=ruled_out, errors="ignore"), time, covariates)
