"""The choices behind a regression, and the alternatives to each that a robustness check tries."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from connote.encode.alc import ALC
from connote.encode.encoder import Encoder
from connote.encode.fitting import fit_alc
from connote.errors import ConnoteError
from connote.model.clusters import Cluster, level_codes
from connote.model.fit import Fit
from connote.model.target import describe
from connote.model.times import read_times
from connote.stats.units import Weighting
from connote.text.corpus import Corpus
from connote.text.patterns import Pattern

CHOICES = ("window", "weights", "cluster", "sample", "definition", "vectors")
MAX_SPECIFICATIONS = 2_000
_TALKATIVE_SHARE = 0.05
_COMMON_WORD = 20

Alternatives = dict[str, dict[str, dict[str, Any]]]
"""For each choice and each label, the fields of a `Specification` that change."""


@dataclass(frozen=True)
class Specification:
    """One way to run a target's regression.

    Attributes:
        sample: True for each document that is kept; None for all.
        changed: The label of each choice that differs from the main specification.
    """

    pattern: Pattern
    encoder: Encoder
    window: int
    weights: Weighting
    cluster: Cluster
    sample: np.ndarray | None = None
    changed: tuple[tuple[str, str], ...] = ()

    def varied(self, alternatives: Alternatives, crossed: bool) -> Iterator["Specification"]:
        """Each alternative in turn or, if `crossed`, every combination of them."""
        options = [[(choice, label) for label in own] for choice, own in alternatives.items()]
        sets: Iterable[Any] = ([each] for each in itertools.chain(*options))
        if crossed:
            if (count := np.prod([1.0 + len(own) for own in options])) > MAX_SPECIFICATIONS:
                raise ConnoteError(
                    f"Crossing these choices gives {count:,.0f} specifications for a target; the "
                    f"limit is {MAX_SPECIFICATIONS:,}. Give fewer, such as windows=[]."
                )
            product = itertools.product(*([None, *own] for own in options))
            sets = (list(filter(None, each)) for each in itertools.islice(product, 1, None))
        for chosen in sets:
            fields = [alternatives[choice][label].items() for choice, label in chosen]
            yield replace(self, **dict(itertools.chain(*fields)), changed=tuple(chosen))


def window_options(main: Specification, windows: Iterable[int] | None) -> dict[str, dict[str, Any]]:
    windows = [max(main.window // 2, 1), 2 * main.window] if windows is None else windows
    return {f"window {each}": {"window": each} for each in windows if each != main.window}


def weight_options(main: Specification, weights: Iterable[str] | None) -> dict[str, dict[str, Any]]:
    weights = ["cluster", "unit", "use"] if weights is None else weights
    return {f"{each}s weigh equally": {"weights": each} for each in weights if each != main.weights}


def cluster_options(
    main: Specification, clusters: Iterable[Cluster] | None, fit: Fit
) -> dict[str, dict[str, Any]]:
    """By default, every term by time as well, unless all are already."""
    if clusters is None:
        time = None if all(fit._regression.two_way) else fit.uses._time
        has_two = isinstance(main.cluster, str) and time not in (None, main.cluster)
        clusters = [[str(main.cluster), str(time)]] if has_two else []

    def label(cluster: Any) -> str:
        names = [cluster] if isinstance(cluster, str) else cluster
        return f"clustered by {' and '.join(map(str, names))}" if cluster else "no clusters"

    return {label(each): {"cluster": each} for each in clusters if each != main.cluster}


def usual_samples(fit: Fit, corpus: Corpus) -> dict[str, np.ndarray]:
    """Without the clusters that use the target most and, unless a term needs both, each half of
    the time."""
    clustering, samples = fit._layout.clustering, {}
    if clustering.column in corpus.meta:
        counts = fit.uses.meta[clustering.column].value_counts(sort=False).sort_index()
        most = counts.nlargest(max(round(_TALKATIVE_SHARE * fit.n_clusters), 1)).index
        kept = ~corpus.meta[clustering.column].isin(most)
        samples[f"without the top {_TALKATIVE_SHARE:.0%} of its users"] = kept.to_numpy()
    if (time := fit.uses._time) is not None and not clustering.timed:
        try:
            order = level_codes(read_times(corpus.meta[time], None))[0]
        except ConnoteError:  # times that cannot be put in order have no halves
            return samples
        middle = np.median(order[order >= 0])
        if (order > middle).any():
            samples["earlier half"] = (order >= 0) & (order <= middle)
            samples["later half"] = order > middle
    return samples


def usual_definitions(fit: Fit, pattern: Pattern, corpus: Corpus) -> list[Pattern]:
    """For a target of several forms, the commonest alone. For one word, all that start with it."""
    if fit.target == ".":
        return []
    forms = fit.uses.meta["match_" if "match" in corpus.meta else "match"].value_counts()
    commonest = str(forms.index[0])
    if (forms > 0).sum() > 1:
        return [commonest]
    is_word = isinstance(pattern, str) and re.fullmatch(r"\w+", pattern)
    longer = (word for word in corpus.words if word.startswith(commonest) and word != commonest)
    return [f"{commonest}*"] if is_word and any(longer) else []


def definition_options(definitions: Iterable[Pattern]) -> dict[str, dict[str, Any]]:
    return {f"as {describe(pattern)}": {"pattern": pattern} for pattern in definitions}


def usual_encoders(encoder: Encoder, corpus: Corpus) -> dict[str, Encoder]:
    """What needs no training: the same vectors, with a transform fitted here by another rule."""
    if not isinstance(encoder, ALC):
        return {}
    weighting: Any = _COMMON_WORD if encoder.info.get("weighting") == "log" else "log"
    options: dict[str, Any] = {"pooling": encoder.pooling, "sentences": encoder.sentences}
    try:
        refitted = fit_alc(corpus, encoder.vectors, encoder.window, weighting=weighting, **options)
    except ConnoteError:  # too little text to fit one on
        return {}
    return {"transform refitted": refitted}
