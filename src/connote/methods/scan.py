"""A regression for every common word, ranked, with false-discovery control."""

from typing import Any

import numpy as np
import pandas as pd

from connote.encode.encoder import Encoder, check_encoder
from connote.errors import ConnoteError, check_count, check_share, listing, warn
from connote.files.columns import plain_name
from connote.model.clusters import Cluster, chosen_cluster, cluster_rows
from connote.model.formula import RightSide
from connote.model.layout import Layout
from connote.model.word_sizes import word_sizes
from connote.text.corpus import Corpus
from connote.words.lookup import Vocabulary, Words


def scan(
    formula: str,
    corpus: Corpus,
    alc: Encoder,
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
        corpus, alc, window, conf_level: As for `regress`.
        term: The term to test, by default the first. The others are controls.
        words: The words to scan; by default the `n_words` commonest with `min_count` uses.
        cluster: The column that groups dependent documents, or "doc_id".
        threads: Cores to use; all by default.
        client: A Dask client to run on, in place of local threads.

    Returns:
        One row a `word`: `estimate`, `std_error`, `conf_low`, `conf_high`, `p_value`, `q_value`
        (adjusted for false discoveries), the unscaled `distance`, `n_uses`, `n_clusters`, and a
        `note` on why it could not be tested.

    Example:
        >>> cn.scan("period", corpus, alc, n_words=100).head()
    """
    check_encoder(alc)
    check_share("conf_level", conf_level)
    embedder = alc._embedder(corpus, window)
    right, cluster = RightSide(formula, corpus.meta.columns), chosen_cluster(corpus, cluster)
    if cluster is False:
        raise ConnoteError(
            "A scan needs clusters: with uses treated as independent, nearly every common word "
            'would look significant. Name a column with cluster=, or "doc_id".'
        )
    layout = Layout(corpus.meta, right, cluster_rows(cluster, corpus.meta), "document")
    columns = _columns_of(term, layout.covariates.terms)
    chosen = _listed(corpus, words) if words is not None else _commonest(corpus, n_words, min_count)
    table = word_sizes(embedder, chosen, layout, columns, conf_level, threads, client)
    table.insert(0, "word", [corpus.words[word] for word in chosen])
    return _ranked(table)


def _columns_of(term: str | None, terms: dict[str, list[int]]) -> list[int]:
    for name, columns in terms.items():
        if term is None or plain_name(name) == plain_name(term):
            return columns
    raise ConnoteError(f"The formula has no term {term!r}. Its terms are {listing(terms)}.")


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
    in_use = [corpus.words[number] for number in np.flatnonzero(corpus.counts).tolist()]
    known = Vocabulary(in_use, normalize=corpus.normalize).known(words, lack="a use")
    return np.sort([corpus.index[word] for word in known])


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
    from scipy.stats import false_discovery_control

    tested = p_values.dropna()
    return pd.Series(false_discovery_control(tested), tested.index)
