"""A regression for every common word, ranked, with false-discovery control."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from connote.encode.alc import ALC, check_alc
from connote.errors import ConnoteError, check_count, check_share, listing, warn
from connote.methods.scan.layout import Layout
from connote.methods.scan.words import RESULTS, Scanner, scan_batch
from connote.model.clusters import Cluster
from connote.runtime.parallel import run_jobs
from connote.runtime.progress import progress
from connote.text.corpus import Corpus
from connote.words.lookup import Words, unknown_report, word_list

_MIN_USES_A_BATCH = 300_000
_MAX_USES_A_BATCH = 8_000_000
_BATCHES = 24


def scan(
    formula: str,
    corpus: Corpus,
    alc: ALC,
    *,
    term: str | None = None,
    words: Words | None = None,
    n_words: int = 5_000,
    min_count: int = 50,
    window: int | None = None,
    cluster: Cluster = None,
    conf_level: float = 0.95,
    threads: int | None = None,
    client: Any = None,
) -> pd.DataFrame:
    """Rank words by how much their meaning differs with one term of a right side.

    `estimate` is the debiased squared distance between the term's groups, as a share of the word's
    own squared length. Words are ranked by `conf_low`, so that noisy ones do not lead.

    Args:
        formula: Such as `"party"` or `"party + year"`.
        term: The term to test, by default the first. The others are controls.
        words: The words to scan; by default the `n_words` commonest with `min_count` uses.
        client: A Dask client to run on, in place of local threads.
    """
    check_alc(alc)
    check_share("conf_level", conf_level)
    context = alc.context_vectors(corpus)
    layout = Layout.of(corpus.meta, formula, term, corpus.cluster if cluster is None else cluster)
    chosen = _listed(corpus, words) if words is not None else _commonest(corpus, n_words, min_count)
    scanner = Scanner(
        ids=corpus.ids,
        counts=corpus.counts,
        offsets=corpus.offsets,
        bounds=corpus.boundaries(alc.sentences),
        context=context,
        transform=alc.matrix,
        window=alc.checked_window(window),
        pooling=alc.pooling,
        layout=layout,
        conf_level=conf_level,
    )
    batches, rows = _batches(chosen, corpus.counts), []
    # Each word's matrices are small: threads do better on separate words than inside BLAS.
    with threadpool_limits(1), progress(label="Scanning", total=len(chosen), unit="words") as bar:
        for batch in run_jobs(scan_batch, batches, scanner, threads=threads, client=client):
            rows += batch
            bar.update(len(batch))
    table = pd.DataFrame(rows, columns=RESULTS).astype({"n_uses": int, "n_clusters": int})
    table.insert(0, "word", [corpus.words[word] for word in chosen])
    return _ranked(table)


def _commonest(corpus: Corpus, n_words: int, min_count: int) -> np.ndarray:
    check_count("n_words", n_words)
    check_count("min_count", min_count)
    chosen = np.argsort(-corpus.counts, kind="stable")[:n_words]
    if corpus.counts[chosen[0]] < min_count:
        raise ConnoteError(
            f"No word has min_count={min_count:,} uses; the commonest has "
            f"{corpus.counts[chosen[0]]:,}. Lower min_count."
        )
    return chosen[corpus.counts[chosen] >= min_count]


def _listed(corpus: Corpus, words: Words) -> np.ndarray:
    listed = word_list(words, corpus.index)
    ids = {word: corpus.index.get(corpus.normalize(word), -1) for word in listed}
    absent = [word for word, number in ids.items() if number < 0 or not corpus.counts[number]]
    if len(absent) == len(ids):
        raise ConnoteError(f"None of the words occurs: {unknown_report(absent, corpus.words)}")
    if absent:
        warn(f"Left out words that never occur: {unknown_report(absent, corpus.words)}")
    return np.setdiff1d(list(ids.values()), [ids[word] for word in absent])


def _batches(words: np.ndarray, counts: np.ndarray) -> Iterator[np.ndarray]:
    """Runs of words with a similar number of uses. Each run costs one pass over the corpus."""
    size = np.clip(counts[words].sum() // _BATCHES, _MIN_USES_A_BATCH, _MAX_USES_A_BATCH)
    # A word's statistics take about as long as pooling this many of its uses.
    costs = np.cumsum(counts[words] + 3_000)
    yield from np.split(words, np.flatnonzero(np.diff(costs // size)) + 1)


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    failed = table[table["p_value"].isna()]
    if len(failed) == len(table):
        raise ConnoteError(
            f"No word could be tested: {listing(failed['note'].unique(), 3)}. Each group needs "
            "uses from two or more clusters."
        )
    if len(failed):
        warn(f"{len(failed):,} of {len(table):,} words could not be tested; `note` says why.")
    table.insert(
        table.columns.get_loc("p_value") + 1, "q_value", _false_discovery(table["p_value"])
    )
    return table.sort_values(["conf_low", "p_value"], ascending=[False, True], ignore_index=True)


def _false_discovery(p_values: pd.Series) -> pd.Series:
    """Benjamini and Hochberg's adjusted p-values."""
    falling = p_values.dropna().sort_values(ascending=False)
    return (falling * len(falling) / np.arange(len(falling), 0, -1)).cummin()
