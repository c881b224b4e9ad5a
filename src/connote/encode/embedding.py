"""From a target's places in a corpus to one vector each."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from connote.encode.pooling import ContextVectors, Pooling
from connote.errors import ConnoteError
from connote.model.clusters import Cluster
from connote.model.contexts import Origin, Windows
from connote.model.tables import beside
from connote.model.target import describe
from connote.model.uses import Uses
from connote.runtime.parallel import run_jobs
from connote.text.corpus import Corpus
from connote.text.patterns import Pattern, Spans, find

if TYPE_CHECKING:
    from connote.encode.alc import ALC

_USES_A_BATCH = 2_048


def embed(
    alc: ALC,
    corpus: Corpus,
    pattern: Pattern,
    window: int | None,
    cluster: Cluster,
    full_windows: bool,
    keep_target: bool,
    transform: bool,
) -> Uses:
    context, window = alc.context_vectors(corpus), alc.checked_window(window)
    if isinstance(pattern, Iterator):
        pattern = list(pattern)
    spans, target = find(corpus, pattern), describe(pattern)
    windows, kept, dropped = _windows(corpus, spans, window, alc.sentences, full_windows)
    keep_target = keep_target or spans.whole_documents

    pooled = windows.with_target() if keep_target else windows
    matrix, has_context = pool_each(context, corpus.ids, pooled, alc.pooling)
    dropped["no known context word"] = int(np.sum(~has_context))
    windows, kept = windows[has_context], kept[has_context]
    if transform:
        _transform_in_place(matrix, alc.matrix)

    origin = Origin(corpus, alc, windows, context.rows, target, window, keep_target, transform)
    cluster = corpus.cluster if cluster is None else cluster
    uses = Uses(matrix, _meta(corpus, spans, kept), alc.vectors, cluster, dropped, origin)
    if cluster is not None:
        uses.clustering()  # a misspelt column is refused now, not at the first analysis
    return uses


def pool_each(
    context: ContextVectors, ids: np.ndarray, windows: Windows, pooling: Pooling
) -> tuple[np.ndarray, np.ndarray]:
    """A float32 row for each window that holds a known word, and which windows those are."""
    matrix = np.empty((len(windows), context.matrix.shape[1]), np.float32)

    def pool_batch(start: int) -> tuple[np.ndarray, np.ndarray]:
        batch = windows[start : start + _USES_A_BATCH]
        totals, known = context.pool(ids, batch, np.arange(len(batch)), len(batch), pooling)
        return totals.astype(np.float32), known > 0

    starts, has_context, filled = range(0, len(windows), _USES_A_BATCH), [np.empty(0, bool)], 0
    for rows, known in run_jobs(pool_batch, starts, threads=None if len(starts) > 1 else 1):
        count = int(known.sum())
        matrix[filled : filled + count] = rows if count == len(rows) else rows[known]
        has_context.append(known)
        filled += count
    return matrix[:filled], np.concatenate(has_context)


def _windows(
    corpus: Corpus, spans: Spans, window: int, sentences: bool, full_windows: bool
) -> tuple[Windows, np.ndarray, dict[str, int]]:
    """The windows, which spans they belong to, and how many spans were dropped."""
    kept = np.arange(len(spans))
    if spans.whole_documents:
        if full_windows:
            raise ConnoteError("full_windows has no meaning for whole documents. Leave it out.")
        return Windows(spans.start, spans.start, spans.stop, spans.stop), kept, {}
    windows = Windows.around(spans.start, spans.stop, corpus.boundaries(sentences), window)
    if not full_windows:
        return windows, kept, {}
    full = (windows.start - windows.low == window) & (windows.high - windows.stop == window)
    for step in range(window):
        for positions in (windows.low + step, windows.stop + step):
            full &= corpus.ids.take(positions, mode="clip") >= 0
    return windows[full], kept[full], {"a window that is not full": int(np.sum(~full))}


def _transform_in_place(matrix: np.ndarray, transform: np.ndarray) -> None:
    right = transform.T.astype(np.float32)
    for start in range(0, len(matrix), 4 * _USES_A_BATCH):
        rows = matrix[start : start + 4 * _USES_A_BATCH]
        rows[:] = rows @ right


def _meta(corpus: Corpus, spans: Spans, kept: np.ndarray) -> pd.DataFrame:
    documents = spans.doc[kept]
    place = {
        "match": spans.matches(corpus)[kept],
        "position": spans.start[kept] - corpus.offsets[documents],
    }
    return beside(corpus.meta.take(documents), pd.DataFrame(place))


def columns_of_uses(corpus: Corpus) -> list[str]:
    return list(dict.fromkeys([*corpus.meta.columns, "match", "position"]))
