"""A regression for every common word, ranked, with false-discovery control."""

from typing import Any

import numpy as np
import pandas as pd

from connote.encode.encoder import Encoder
from connote.encode.replicate_encoders import as_encoder
from connote.errors import ConnoteError, check_count, check_share, listing, warn
from connote.files.columns import plain_name
from connote.methods.term_sizes import COLUMNS, Term, term_size
from connote.model import reference
from connote.model.background import Background
from connote.model.clusters import Cluster, chosen_cluster, cluster_rows
from connote.model.embedder import Embedder
from connote.model.formula import RightSide
from connote.model.language import SEARCHED, could_be_searched, is_searched_for
from connote.model.layout import Layout
from connote.model.word_fits import for_each_word
from connote.text.corpus import Corpus
from connote.text.metadata import time_column
from connote.words.lookup import Vocabulary, Words

_OWN = ["own", "own_low", "own_high", "own_p_value"]


def scan(
    formula: str,
    corpus: Corpus,
    alc: Encoder,
    *,
    term: str | None = None,
    words: Words | None = None,
    n_words: int = 5_000,
    min_count: int = 50,
    yardstick: bool = True,
    window: int | None = None,
    cluster: Cluster = None,
    conf_level: float = 0.95,
    threads: int | None = None,
    client: Any = None,
) -> pd.DataFrame:
    """Rank words by their own difference with one term of a right side.

    `estimate` is the debiased squared distance between the term's groups, as a share of the word's
    own squared length. `own` is the same, less the shift that all words share. For the order,
    noisy values are drawn toward the typical one, so that they neither lead nor trail.

    Args:
        formula: Such as `"party"` or `"party + year"`.
        corpus, alc, window, conf_level: As for `regress`.
        term: The term to test, by default the first. The others are controls.
        words: The words to scan; by default the `n_words` commonest with `min_count` uses.
        yardstick: False leaves out the percentiles, and so the 200 reference words around each
            of `words`.
        cluster: The column that groups dependent documents, "doc_id", or a list of two columns.
        threads: Cores to use; all by default.
        client: A Dask client to run on, in place of local threads.

    Returns:
        One row a `word`, with `own`, `own_low`, `own_high`, `own_p_value` and its
        `percentile` among words of like frequency. Then the total: `estimate`, `std_error`,
        `conf_low`, `conf_high`, `p_value`, `q_value` (adjusted for false discoveries) and the
        unscaled `distance`. Last, `n_uses`, `n_clusters` and a `note` on why values are missing.

    Example:
        >>> cn.scan("period", corpus, alc, n_words=100).head()
    """
    check_share("conf_level", conf_level)
    embedder = as_encoder(alc)._embedder(corpus, window)
    right = RightSide(formula, corpus.meta.columns)
    cluster = chosen_cluster(corpus, cluster, right.covariates.values())
    if cluster is False:
        raise ConnoteError(
            "A scan needs clusters: with uses treated as independent, nearly every common word "
            'would look significant. Name a column with cluster=, or "doc_id".'
        )
    time = time_column(corpus.time, corpus.meta)
    layout = Layout(corpus.meta, right, cluster_rows(cluster, corpus.meta), time, "document")
    name = _term_named(term, layout.covariates.terms)
    chosen = _listed(corpus, words) if words is not None else _commonest(corpus, n_words, min_count)

    ranked = reference.by_frequency(embedder)
    ranks = np.flatnonzero(np.isin(ranked, chosen))
    width = 1 + (reference.N_WORDS if yardstick else 0)
    bands = [reference.around(rank, len(ranked), width) for rank in ranks.tolist()]
    is_needed = np.zeros(len(ranked), bool)
    for band in bands:
        is_needed[band] = True
    question = _question(embedder, layout, name, chosen, conf_level)
    units, options = question.background.unit_of_document, {"threads": threads, "client": client}
    rows = for_each_word(
        term_size, question, embedder, ranked[is_needed], units, label="Scanning", **options
    )
    table = pd.DataFrame(rows, np.flatnonzero(is_needed), COLUMNS).reindex(range(len(ranked)))
    _void_searched(table, embedder, ranked)

    sizes = table["own"].to_numpy(float)
    others = (
        np.delete(sizes[band], rank - band.start) for rank, band in zip(ranks, bands, strict=True)
    )
    table = table.loc[ranks].astype({"n_uses": int, "n_clusters": int})
    table.insert(0, "word", [corpus.words[word] for word in ranked[ranks]])
    percentiles = [found[0] for found in map(reference.percentile, sizes[ranks], others)]
    table.insert(table.columns.get_loc("estimate"), "percentile", percentiles)
    unranked = table["own"].notna() & table["percentile"].isna() & yardstick
    table.loc[unranked, "note"] = reference.TOO_FEW_WORDS
    return _ranked(table, sizes[~np.isnan(sizes)])


def _question(
    embedder: Embedder, layout: Layout, name: str, words: np.ndarray, conf_level: float
) -> Term:
    table, covariates = layout.table, layout.covariates
    # Collinearity is not each word's fault.
    table.design(np.ones(len(layout.units)), absorb_crossed=True).check(covariates.names)
    units = layout.units.of_rows(len(embedder.corpus))
    background = Background.solve(embedder, units, table, layout.clustering, "cluster")
    columns = covariates.terms[name]
    distinct, level = np.unique(covariates.matrix[:, columns], axis=0, return_inverse=True)
    levels = np.zeros((len(distinct), len(covariates.names)))
    levels[:, columns] = distinct
    n_tokens = int(np.diff(embedder.corpus.offsets)[units >= 0].sum())
    two_way, tested = layout.is_two_way(name), frozenset(words.tolist())
    encoding = n_tokens, embedder.options.window, embedder.n_replicates
    return Term(background, levels, level.ravel(), two_way, tested, conf_level, *encoding)


def _void_searched(table: pd.DataFrame, embedder: Embedder, ranked: np.ndarray) -> None:
    """A word that the corpus was collected for has no own difference."""
    corpus, window = embedder.corpus, embedder.options.window
    for rank, word in enumerate(ranked.tolist()):
        if not could_be_searched(corpus, corpus.counts[word], window):
            break
        if pd.notna(table.loc[rank, "own"]) and is_searched_for(corpus, np.array([word]), window):
            table.loc[rank, _OWN] = np.nan
            table.loc[rank, "note"] = SEARCHED.partition(",")[0]


def _term_named(term: str | None, terms: dict[str, list[int]]) -> str:
    for name in terms:
        if term is None or plain_name(name) == plain_name(term):
            return name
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


def _ranked(table: pd.DataFrame, all_sizes: np.ndarray) -> pd.DataFrame:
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
    sizes = _shrunken(table, all_sizes).fillna(table["conf_low"])  # the total bounds what is own
    order = sizes.sort_values(ascending=False, kind="stable").index
    return table.loc[order].reset_index(drop=True)


def _shrunken(table: pd.DataFrame, all_sizes: np.ndarray) -> pd.Series:
    """Each own size, drawn toward the typical word's as its noise warrants, within its interval."""
    if len(all_sizes) < reference.MIN_WORDS:
        return table["own_low"]
    low, typical, high = np.quantile(all_sizes, [0.25, 0.5, 0.75])
    # For normal values, the middle 95% is 2.9 times as wide as the middle half.
    noise = ((table["own_high"] - table["own_low"]) / (2.9 * (high - low))) ** 2
    shrunken = typical + (table["own"] - typical) / (1 + noise)
    return shrunken.clip(table["own_low"], table["own_high"])


def _false_discovery(p_values: pd.Series) -> pd.Series:
    """Benjamini and Hochberg's adjustment. Importing scipy's would take a third of a second."""
    falling = p_values.dropna().sort_values(ascending=False)
    return (falling * len(falling) / np.arange(len(falling), 0, -1)).cummin()
