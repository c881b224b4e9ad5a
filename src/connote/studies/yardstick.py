"""Many targets at once, beside function words that show how large a dull difference is."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from connote.alc.embedding import columns_of_uses
from connote.alc.transform import ALC, check_alc
from connote.errors import ConnoteError, warn
from connote.model.clusters import Cluster, default_cluster
from connote.model.formula import RightSide
from connote.model.target import describe
from connote.runtime.progress import progress
from connote.text.corpus import Corpus, check_corpus
from connote.text.patterns import Pattern

_ENGLISH_YARDSTICK = ("and", "but", "also")


def regress_many(
    targets: Iterable[Pattern],
    formula: str,
    corpus: Corpus,
    alc: ALC,
    *,
    yardstick: Iterable[str] | None = None,
    window: int | None = None,
    cluster: Cluster = None,
    **options: Any,
) -> pd.DataFrame:
    """One regression a target on the same right side, such as `"party + gender"`, as one table.

    Args:
        yardstick: Function words to set beside the targets. By default "and", "but" and "also" or,
            in a corpus that is not English or lacks them, its three commonest words.
        options: As for `Uses.regress`.
    """
    check_corpus(corpus)
    check_alc(alc)
    RightSide(formula, columns_of_uses(corpus))
    if cluster is None and corpus.cluster is None:
        cluster = default_cluster(corpus.meta)
    targets = [targets] if isinstance(targets, str) else list(targets)
    if not targets:
        raise ConnoteError("targets is empty. Give at least one word, phrase or glob.")
    yardstick = function_words(corpus) if yardstick is None else yardstick
    yardstick = [yardstick] if isinstance(yardstick, str) else yardstick
    jobs = [(target, "target") for target in targets]
    jobs += [(word, "yardstick") for word in yardstick if word not in targets]

    tables = []
    for pattern, role in progress(jobs, label="Regressing", unit="targets"):
        try:
            fit = alc.embed(corpus, pattern, window, cluster=cluster).regress(formula, **options)
        except ConnoteError as error:
            if role == "target":
                raise ConnoteError(f"For {describe(pattern)}: {error}") from error
            warn(f"Left out the yardstick word {pattern!r}: {error}")
            continue
        table = fit.tidy().assign(n_uses=fit.n_uses, n_clusters=fit.n_clusters)
        table.insert(0, "target", describe(pattern))
        table.insert(1, "role", role)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def function_words(corpus: Corpus) -> list[str]:
    by_count = np.argsort(-corpus.counts, kind="stable")[:20]
    commonest = [corpus.words[word] for word in by_count if corpus.counts[word]]
    ids = [corpus.index.get(word) for word in _ENGLISH_YARDSTICK]
    # Other languages' corpora hold these too, in quotations, but not among their commonest words.
    if "and" in commonest and all(word is not None and corpus.counts[word] for word in ids):
        return list(_ENGLISH_YARDSTICK)
    return commonest[:3]
