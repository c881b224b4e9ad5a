"""Targets beside function words, which show how large a dull difference is."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from connote.encode.encoder import Encoder, check_encoder
from connote.errors import ConnoteError, ConnoteWarning, warn
from connote.model.clusters import Cluster, chosen_cluster
from connote.model.embedder import Origin
from connote.model.fit import Fit
from connote.model.formula import RightSide
from connote.model.target import describe
from connote.model.uses import columns_of_uses, embed_uses
from connote.runtime.progress import progress
from connote.text.corpus import Corpus, check_corpus
from connote.text.patterns import Pattern

MAX_USES = 300_000
_MIN_DOCUMENTS = 500
_ENGLISH_YARDSTICK = ("and", "but", "also")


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
        yardstick: Function words to regress too, in the documents that hold a target. By default
            "and", "but" and "also" or, in other languages, the corpus's three commonest words.
        **options: As for `Uses.regress`.

    Returns:
        `target`, its `role` ("target" or "yardstick"), the columns of `Fit.tidy`, `n_uses` and
        `n_clusters`.
    """
    check_corpus(corpus)
    check_encoder(alc)
    RightSide(formula, columns_of_uses(corpus))
    cluster = chosen_cluster(corpus, cluster)
    targets = [targets] if isinstance(targets, str) else list(targets)
    if not targets:
        raise ConnoteError("targets is empty. Give at least one word, phrase or glob.")

    def fitted(pattern: Pattern) -> Fit:
        try:
            return alc.embed(corpus, pattern, window, cluster=cluster).regress(formula, **options)
        except ConnoteError as error:
            raise ConnoteError(f"For {describe(pattern)}: {error}") from error

    fits = map(fitted, progress(targets, label="Regressing", unit="targets"))
    return beside_yardstick(fits, yardstick)


def beside_yardstick(fits: Fit | Iterable[Fit], words: bool | Iterable[str] = True) -> pd.DataFrame:
    """The fits' rows, then the same regression's for each function word, told apart by `role`.

    A word that cannot be regressed is left out with a warning.
    """
    if not isinstance(words, bool | Iterable):
        raise ConnoteError(f"yardstick is {words!r}, but must be a list of words, True or False.")
    tables, documents = [], []
    for fit in [fits] if isinstance(fits, Fit) else fits:  # one at a time: each holds its uses
        tables.append(_rows(fit, "target"))
        if (origin := fit.uses._origin) and words is not False:
            documents.append(_documents(fit, origin))
    targets = pd.concat(tables, ignore_index=True)
    if not (origin and documents) or (words is True and set(targets["target"]) == {"."}):
        return targets
    chosen = function_words(origin.corpus) if isinstance(words, bool) else words
    for word in [chosen] if isinstance(chosen, str) else dict.fromkeys(chosen):
        try:
            if word not in set(targets["target"]):
                other = _refit(fit, origin, documents, word)
                if set(other._names) != set(targets["term"]):
                    raise ConnoteError("Some of the groups never use it.")
                tables.append(_rows(other, "yardstick"))
        except ConnoteError as error:
            warn(f"Left out the yardstick word {word!r}: {error}")
    return pd.concat(tables, ignore_index=True)


def function_words(corpus: Corpus) -> list[str]:
    by_count = np.argsort(-corpus.counts, kind="stable")[:20]
    commonest = [corpus.words[word] for word in by_count if corpus.counts[word]]
    ids = [corpus.index.get(word) for word in _ENGLISH_YARDSTICK]
    # Other languages' corpora hold these too, in quotations, but not among their commonest words.
    if "and" in commonest and all(word is not None and corpus.counts[word] for word in ids):
        return list(_ENGLISH_YARDSTICK)
    return commonest[:3]


def _rows(fit: Fit, role: str) -> pd.DataFrame:
    table = fit.tidy().assign(n_uses=fit.n_uses, n_clusters=fit.n_clusters)
    table.insert(0, "target", fit.target)
    table.insert(1, "role", role)
    return table


def _documents(fit: Fit, origin: Origin) -> pd.DataFrame:
    """The distinct covariates and cluster of the fit's uses, indexed by their document's number."""
    columns = list(
        dict.fromkeys(filter(None, [*fit._layout.right.columns, fit._layout.clustering.column]))
    )
    return _distinct(fit.uses.meta[columns].set_axis(origin.documents).iloc[fit._layout.units.rows])


def _distinct(meta: pd.DataFrame) -> pd.DataFrame:
    return meta[~pd.MultiIndex.from_arrays([meta.index, *map(meta.get, meta)]).duplicated()]


def _refit(fit: Fit, origin: Origin, documents: Sequence[pd.DataFrame], word: str) -> Fit:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConnoteWarning)  # they would read as being about the target
        corpus = _comparable(origin.corpus, pd.concat(documents), word, fit._inference.seed)
        cluster: Cluster = fit._layout.clustering.column or False
        uses = embed_uses(origin.embedder.on(corpus), word, cluster)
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
    return part._replace(meta=meta, cluster=None)
