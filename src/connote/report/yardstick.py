"""A fit's own regression, run again on function words in the same documents."""

import dataclasses
import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, ConnoteWarning, warn
from connote.model.contexts import Origin
from connote.model.fit import Fit
from connote.studies.yardstick import function_words
from connote.text.corpus import Corpus

MAX_USES = 300_000
_MIN_DOCUMENTS = 500


def beside_yardstick(fit: Fit, words: bool | Iterable[str] = True) -> pd.DataFrame:
    """The fit's estimates, then each function word's, told apart by `target` and `role`.

    A word that cannot be regressed is left out with a warning.
    """
    tables, origin = [_rows(fit, "target")], fit.uses.origin
    if words is False or origin is None or (words is True and fit.target == "."):
        return tables[0]
    if not isinstance(words, bool | Iterable):
        raise ConnoteError(f"yardstick is {words!r}, but must be a list of words, True or False.")
    chosen = function_words(origin.corpus) if isinstance(words, bool) else words
    for word in [chosen] if isinstance(chosen, str) else dict.fromkeys(chosen):
        try:
            if word != fit.target:
                tables.append(_rows(_refit(fit, origin, word), "yardstick"))
        except ConnoteError as error:
            warn(f"Left out the yardstick word {word!r}: {error}")
    return pd.concat(tables, ignore_index=True)


def _rows(fit: Fit, role: str) -> pd.DataFrame:
    table = fit.tidy()[["term", "estimate", "conf_low", "conf_high"]]
    return table.assign(target=fit.target, role=role, n_uses=fit.n_uses)


def _refit(fit: Fit, origin: Origin, word: str) -> Fit:
    settings = {"keep_target": origin.keeps_target, "transform": origin.transformed}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConnoteWarning)  # they would read as being about the target
        corpus, cluster = _comparable(fit, origin, word), fit.clustering.column or False
        uses = origin.alc.embed(corpus, word, origin.window, cluster=cluster, **settings)
        other = Fit(uses, fit.right.text, None, dataclasses.replace(fit.inference, reps=1))
    if other.covariates.names != fit.covariates.names:
        raise ConnoteError("Some of the groups never use it.")
    return other


def _comparable(fit: Fit, origin: Origin, word: str) -> Corpus:
    """The documents behind the fit: a random sample of them, if the word is very common.

    In all documents, a word of the 1990s would be measured against two centuries of style.
    """
    corpus = origin.corpus
    columns = list(dict.fromkeys(filter(None, [*fit.right.columns, fit.clustering.column])))
    document = np.searchsorted(corpus.offsets, origin.windows.start, "right") - 1
    meta = fit.uses.meta[columns].set_axis(document).iloc[fit.units.rows]
    if (meta.groupby(level=0).nunique() > 1).any(axis=None):
        raise ConnoteError("The covariates vary within documents, so only the target has them.")
    meta = meta[~meta.index.duplicated()].sort_index()

    number = corpus.index.get(corpus.normalize(word))
    rate = 0 if number is None else corpus.counts[number] / len(corpus.ids)
    expected = rate * np.diff(corpus.offsets)[meta.index].sum()
    if expected > MAX_USES and len(meta) > _MIN_DOCUMENTS:
        size = max(_MIN_DOCUMENTS, int(len(meta) * MAX_USES / expected))
        meta = meta.sample(
            size, random_state=np.random.default_rng(fit.inference.seed)
        ).sort_index()
    part = corpus if len(meta) == len(corpus) else corpus.take(meta.index.to_numpy())
    meta = meta.reset_index(drop=True).assign(doc_id=part.meta["doc_id"].array)
    return part.replace(meta=meta, cluster=None)
