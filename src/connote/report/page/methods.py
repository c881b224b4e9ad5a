"""The methods paragraph: settings, counts, versions and whom to cite."""

import platform
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import PureWindowsPath

import connote
from connote.model.embedder import Origin
from connote.model.fit import Fit
from connote.model.printing import counted
from connote.model.use_table import drop_sentences
from connote.report.wording import in_words, percent, quoted
from connote.text.corpus import Corpus
from connote.text.tokenizer import BUILT_IN, GIVEN, SEGMENTERS, Tokenizer

_REFERENCES = {
    "Green et al. 2025": (
        "Green, Hobbs, Avila, Rodriguez, Spirling and Stewart (2025). “Measuring Distances in High "
        "Dimensional Spaces.” Political Analysis 33(3): 266–273. doi:10.1017/pan.2024.22"
    ),
    "Khodak et al. 2018": (
        "Khodak, Saunshi, Liang, Ma, Stewart and Arora (2018). “A La Carte Embedding: Cheap but "
        "Effective Induction of Semantic Feature Vectors.” ACL. doi:10.48550/arXiv.1805.05388"
    ),
    "Mikolov et al. 2013": (
        "Mikolov, Sutskever, Chen, Corrado and Dean (2013). “Distributed Representations of Words "
        "and Phrases and Their Compositionality.” Neural Information Processing Systems 26."
    ),
    "Pennington et al. 2014": (
        "Pennington, Socher and Manning (2014). “GloVe: Global Vectors for Word Representation.” "
        "EMNLP: 1532–1543. doi:10.3115/v1/D14-1162"
    ),
    "Rodriguez et al. 2023": (
        "Rodriguez, Spirling and Stewart (2023). “Embedding Regression: Models for "
        "Context-Specific Description and Inference.” American Political Science Review 117(4): "
        "1255–1274. doi:10.1017/S0003055422001228"
    ),
}
_WEIGHTS = {
    "unit": "Uses were averaged within each cluster and combination of covariates, and these "
    "{units:,} units weighed equally.",
    "use": "Each use weighed equally.",
    "cluster": "Each cluster weighed equally, and each use equally within it.",
}
_INTERVALS = {"inverted": "invert a z test", "jackknife": "come from a jackknife over clusters"}


def methods_paragraph(fit: Fit, origin: Origin, is_ranked: bool = False) -> str:
    """A line each for the text, the regression, the own difference and the software.

    `is_ranked` says whether percentiles were worked out.
    """
    text = [*_texts(origin.corpus), *_embedding(fit, origin)]
    parts = text, _inference(fit), _own_differences(fit, origin, is_ranked)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas"))
    software = (
        f"The software was connote {connote.__version__} on Python {platform.python_version()} "
        f"({libraries})."
    )
    return "\n".join([*map(" ".join, parts), software])


def references(paragraph: str) -> list[str]:
    return [entry for citation, entry in _REFERENCES.items() if citation in paragraph]


def _texts(corpus: Corpus) -> Iterator[str]:
    tokenizer, n_phrases = corpus._tokenizer, corpus.settings["phrases"]
    yield f"The corpus has {counted(len(corpus), 'document')} and {corpus.n_tokens:,} tokens."
    if tokenizer.tokenizer == GIVEN:
        yield "Its tokens were taken as given."
        steps, removals = [], []
    else:
        removals = list(_removals(tokenizer))
        steps = [*_splitting(tokenizer), *removals]
    if tokenizer.stem:
        steps.append(f"stemmed (Snowball, {tokenizer.stem})")
    if n_phrases:
        verb = "was" if n_phrases == 1 else "were"
        steps.append(f"searched for phrases ({n_phrases:,} {verb} joined)")
    if steps:
        yield f"Texts were {in_words(steps, len(steps))}."
    if removals and tokenizer.gaps:
        yield "Removed words kept their places in windows."


def _splitting(tokenizer: Tokenizer) -> Iterator[str]:
    kind, _, name = tokenizer.tokenizer.partition(":")
    if kind in SEGMENTERS:
        yield f"segmented as {kind.title()}"
    elif kind == "spacy":
        # A pipeline can be named by its folder, and the page holds no path.
        yield f"split into words by spaCy ({PureWindowsPath(name).name})"
    elif kind == "function":
        yield "split into tokens by a custom function"
    if not tokenizer.keep_case:
        yield "lower-cased"
    if kind != "function":  # whatever that returns is kept
        yield "stripped of punctuation"
    if kind == BUILT_IN and tokenizer.split_apostrophes:
        yield "split at apostrophes"


def _removals(tokenizer: Tokenizer) -> Iterator[str]:
    if tokenizer.stopwords:
        yield f"stripped of {counted(len(tokenizer.stopwords), 'stop word')}"
    if tokenizer.min_length > 1:
        yield f"stripped of words under {tokenizer.min_length} characters"
    if tokenizer.min_count > 1:
        yield f"stripped of words seen under {tokenizer.min_count} times"
    if tokenizer.parts_of_speech:
        yield f"limited to the tags {', '.join(sorted(tokenizer.parts_of_speech))}"


def _embedding(fit: Fit, origin: Origin) -> Iterator[str]:
    target = None if origin.is_whole_documents else quoted(origin.target)
    yield from origin.embedder.describe(target)
    if not origin.is_complete:
        yield "Only a subset of the uses was analysed."
    yield from drop_sentences(fit.dropped)


def _inference(fit: Fit) -> Iterator[str]:
    inference, cluster = fit._inference, fit._layout.clustering.column
    sample = "treated as independent"
    if cluster is not None:
        sample = f"in {fit.n_clusters:,} clusters by {cluster}"
    yield (
        f"The embedding regression (Rodriguez et al. 2023) was {fit.formula}, on "
        f"{fit.n_uses:,} uses {sample}."
    )
    if cluster is not None:
        yield from _second_clustering(fit)
        yield _WEIGHTS[inference.weights].format(units=fit.n_units)
    yield (
        "Estimates are the coefficients' squared norms less the trace of their "
        f"{inference.vcov} variance, which removes the bias from noise (compare Green et al. 2025)."
    )
    yield (
        f"The {percent(inference.conf_level)} intervals {_INTERVALS[inference.interval]}, and "
        f"p-values come from a wild cluster bootstrap with {inference.reps:,} draws (seed "
        f"{inference.seed})."
    )


def _second_clustering(fit: Fit) -> Iterator[str]:
    layout, crossed = fit._layout, fit._regression.two_way_terms
    labels = {each.term: each.term_label for each in layout.covariates.coefficients}
    if crossed:
        others = in_words(label for term, label in labels.items() if term not in crossed)
        yield (
            f"Variances for {in_words(labels[term] for term in crossed)} were clustered two ways, "
            f"by {layout.clustering.column} and by {layout.clustering.crossing} "
            f"({layout.n_periods:,} clusters)"
            + (others and f"; those for {others} by {layout.clustering.column} alone")
            + "."
        )


def _own_differences(fit: Fit, origin: Origin, is_ranked: bool) -> Iterator[str]:
    if fit._table["own"].isna().all():
        reason = max(fit._table["own_note"], key=len).partition(". ")[0]
        yield f"No own difference was estimated: {reason}."
        return
    text = "the corpus"
    if origin.background is not None:
        text = f"a background corpus of {counted(len(origin.background.corpus), 'document')}"
    yield (
        f"The same regression was run on the mean over all words of {text}. The word's own "
        "difference is each coefficient less its projection on that background coefficient; its "
        "size, interval and test allow for the noise in both."
    )
    if is_ranked:
        yield (
            "Its percentile is the rank of that size, as a share of the word's squared length, "
            f"among the {fit._yardstick['n_words'].max():,} words nearest in frequency that could "
            "be measured under the same regression."
        )
        if any(len(columns) > 1 for columns in fit._layout.covariates.terms.values()):
            yield "A term with several coefficients was ranked on Fisher's combination of theirs."
