"""Several targets in one table, with their percentiles and any comparison words."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from connote.encode.encoder import Encoder
from connote.encode.replicate_encoders import as_encoder
from connote.errors import ConnoteError, ConnoteWarning, warn
from connote.model.clusters import Cluster, chosen_cluster
from connote.model.description import described, method_sentences
from connote.model.embedder import Origin
from connote.model.fit import Fit
from connote.model.formula import RightSide
from connote.model.target import describe
from connote.model.uses import columns_of_uses, embed_uses
from connote.runtime.progress import progress
from connote.text.corpus import Corpus, check_corpus
from connote.text.patterns import Pattern
from connote.words.lookup import word_list

MAX_USES = 300_000
_MIN_DOCUMENTS = 500


def regress_many(
    targets: Iterable[Pattern],
    formula: str,
    corpus: Corpus,
    alc: Encoder,
    *,
    yardstick: bool | Iterable[str] = True,
    window: int | None = None,
    cluster: Cluster = None,
    **options: Any,
) -> pd.DataFrame:
    """One regression a target on the same right side, such as `"party + gender"`, as one table.

    Args:
        targets: Words, phrases, globs, regexes, or lists of them.
        formula: The right side.
        corpus, alc, window, cluster: As for `regress`.
        yardstick: True ranks each own difference among words of like frequency, and False spares
            the time. A list of comparison words adds their regressions too, in the documents that
            hold a target.
        **options: As for `Uses.regress`.

    Returns:
        `target`, its `role` ("target", or "yardstick" for a comparison word), the columns of
        `Fit.tidy`, the `percentile`, `n_words` and `note` of `Fit.yardstick`, `n_uses` and
        `n_clusters`. Then, for `fit_table`: the coefficient's `label`, `term_label`, `level` and
        `reference`, the `joint_p_value` of a term with several, its `df`, what it is
        `clustered_by`, and the `method`.
    """
    check_corpus(corpus)
    alc = as_encoder(alc)
    right = RightSide(formula, columns_of_uses(corpus))
    cluster = chosen_cluster(corpus, cluster, right.covariates.values())
    targets = [targets] if isinstance(targets, str) else list(targets)
    if not targets:
        raise ConnoteError("targets is empty. Give at least one word, phrase or glob.")

    def fitted(pattern: Pattern) -> Fit:
        try:
            return alc.embed(corpus, pattern, window, cluster=cluster).regress(formula, **options)
        except ConnoteError as error:
            raise ConnoteError(f"For {describe(pattern)}: {error}") from error

    fits = map(fitted, progress(targets, label="Regressing", unit="targets"))
    return beside_yardstick(fits, yardstick, for_tables=True)


def beside_yardstick(
    fits: Fit | Iterable[Fit], words: bool | Iterable[str] = True, *, for_tables: bool = False
) -> pd.DataFrame:
    """The fits' rows, then the same regression's for each comparison word, told apart by `role`.

    A word that cannot be regressed is left out with a warning. `for_tables` adds what
    `fit_table` needs.
    """
    if not isinstance(words, bool | Iterable):
        raise ConnoteError(f"yardstick is {words!r}, but must be a list of words, True or False.")
    tables, documents = [], []
    for fit in [fits] if isinstance(fits, Fit) else fits:  # one at a time: each holds its uses
        tables.append(_rows(fit, "target", words is not False, for_tables))
        if isinstance(words, bool):
            continue
        if (origin := fit.uses._origin) is None:
            raise ConnoteError(
                "Comparison words need a corpus to be found in, but these uses come from an array. "
                "Leave yardstick= out."
            )
        documents.append(_documents(fit, origin))
    targets = pd.concat(tables, ignore_index=True)
    if isinstance(words, bool) or origin is None:
        return targets
    for word in _comparison_words(origin.corpus, words):
        try:
            if word not in set(targets["target"]):
                other = _refit(fit, origin, documents, word)
                if set(other._names) != set(targets["term"]):
                    raise ConnoteError("Some of the groups never use it.")
                tables.append(_rows(other, "yardstick", False, for_tables))
        except ConnoteError as error:
            warn(f"Left out the comparison word {word!r}: {error}")
    return pd.concat(tables, ignore_index=True)


def _comparison_words(corpus: Corpus, words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(word_list(words, corpus.index, "yardstick")))


def _rows(fit: Fit, role: str, ranked: bool, for_tables: bool) -> pd.DataFrame:
    table = fit.tidy()
    if ranked:
        table = table.join(fit.yardstick()[["percentile", "n_words", "note"]])
    else:
        table = table.assign(percentile=np.nan, n_words=0, note=fit._table["own_note"])
    table = table.assign(n_uses=fit.n_uses, n_clusters=fit.n_clusters)
    if for_tables:
        method = " ".join(method_sentences(fit._regression, is_score=False))
        table = table.join(described(fit._regression)).assign(method=method)
    table.insert(0, "target", fit.target)
    table.insert(1, "role", role)
    return table


def _documents(fit: Fit, origin: Origin) -> pd.DataFrame:
    """The distinct covariates and cluster of the fit's uses, indexed by their document's number."""
    named = [*fit._layout.right.columns, *fit._layout.clustering.columns, fit.uses._time]
    columns = list(dict.fromkeys(filter(None, named)))
    return _distinct(fit.uses.meta[columns].set_axis(origin.documents).iloc[fit._layout.units.rows])


def _distinct(meta: pd.DataFrame) -> pd.DataFrame:
    return meta[~pd.MultiIndex.from_arrays([meta.index, *map(meta.get, meta)]).duplicated()]


def _refit(fit: Fit, origin: Origin, documents: Sequence[pd.DataFrame], word: str) -> Fit:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConnoteWarning)  # they would read as being about the target
        corpus = _comparable(origin.corpus, pd.concat(documents), word, fit._inference.seed)
        uses = embed_uses(origin.embedder.on(corpus), word, fit._layout.clustering.as_given)
        if origin.background is not None:
            uses = uses._with_background(origin.background.corpus)
        return Fit(uses, fit._layout.right.text, None, fit._inference)


def _comparable(corpus: Corpus, meta: pd.DataFrame, word: str, seed: int) -> Corpus:
    """The documents behind the fits: a random sample of them, if the word is very common.

    In all documents, a word of the 1990s would be measured against two centuries of style.
    """
    meta = _distinct(meta).sort_index()
    if not meta.index.is_unique:
        raise ConnoteError("The covariates vary within documents, so only the target has them.")
    number = corpus.index.get(corpus.normalize(word))
    rate = 0 if number is None else corpus.counts[number] / len(corpus.ids)
    expected = rate * np.diff(corpus.offsets)[meta.index].sum()
    if expected > MAX_USES and len(meta) > _MIN_DOCUMENTS:
        size = max(_MIN_DOCUMENTS, int(len(meta) * MAX_USES / expected))
        meta = meta.sample(size, random_state=np.random.default_rng(seed)).sort_index()
    part = corpus if len(meta) == len(corpus) else corpus.take(meta.index.to_numpy())
    meta = meta.reset_index(drop=True).assign(doc_id=part.meta["doc_id"].array)
    return part._replace(meta=meta, cluster=None, time=corpus.time)
