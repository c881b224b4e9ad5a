"""The methods paragraph: settings, counts, versions and whom to cite."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import connote
from connote.model.embedder import Origin
from connote.model.fit import Fit
from connote.model.use_table import drop_sentences
from connote.report.page.cards import counted
from connote.report.wording import in_words, quoted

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
    "cluster": "Each cluster weighed equally.",
}
_INTERVALS = {"inverted": "invert a z test", "jackknife": "come from a jackknife over clusters"}


def methods(fit: Fit, origin: Origin) -> str:
    parts = _texts(origin), _embedding(fit, origin), _inference(fit)
    libraries = ", ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy", "pandas"))
    software = (
        f"The software was connote {connote.__version__} on Python {platform.python_version()} "
        f"({libraries})."
    )
    return " ".join([*(sentence for part in parts for sentence in part), software])


def references(paragraph: str) -> list[str]:
    return [entry for citation, entry in _REFERENCES.items() if citation in paragraph]


def _texts(origin: Origin) -> Iterator[str]:
    corpus, settings = origin.corpus, origin.corpus.settings
    yield f"The corpus has {counted(len(corpus), 'document')} and {corpus.n_tokens:,} tokens."
    if settings["tokenizer"] == "given":
        yield "Its tokens were taken as given."
        return
    segmented = settings["tokenizer"] in ("japanese", "chinese")
    steps = {
        f"segmented as {settings['tokenizer'].title()}": segmented,
        "lower-cased": not settings["keep_case"],
        "stripped of punctuation": True,
        f"stripped of {counted(len(settings['stopwords']), 'stop word')}": settings["stopwords"],
        f"stripped of words under {settings['min_length']} characters": settings["min_length"] > 1,
        f"stripped of words seen under {settings['min_count']} times": settings["min_count"] > 1,
        f"limited to the tags {', '.join(settings['parts_of_speech'])}": settings[
            "parts_of_speech"
        ],
        f"stemmed (Snowball, {settings['stem']})": settings["stem"],
        f"searched for phrases ({settings['phrases']:,} were joined)": settings["phrases"],
    }
    yield f"Texts were {in_words((step for step, taken in steps.items() if taken), 10)}."


def _embedding(fit: Fit, origin: Origin) -> Iterator[str]:
    yield from origin.embedder.describe(
        None if origin.is_whole_documents else quoted(origin.target)
    )
    if not origin.is_complete:
        yield "Only a subset of the uses was analysed."
    yield from drop_sentences(fit.dropped)


def _inference(fit: Fit) -> Iterator[str]:
    inference = fit._inference
    sample = "treated as independent"
    if fit._layout.clustering.column is not None:
        sample = f"in {fit.n_clusters:,} clusters by {fit._layout.clustering.column}"
    yield (
        f"The embedding regression (Rodriguez et al. 2023) was {fit.formula}, on "
        f"{fit.n_uses:,} uses {sample}."
    )
    if fit._layout.clustering.column is not None:
        yield _WEIGHTS[inference.weights].format(units=fit.n_units)
    yield (
        "Estimates are the coefficients' squared norms less the trace of their "
        f"{inference.vcov} variance, which removes the bias from noise (compare Green et al. 2025)."
    )
    yield (
        f"The {inference.conf_level * 100:g}% intervals {_INTERVALS[inference.interval]}, and "
        f"p-values come from a wild cluster bootstrap with {inference.reps:,} draws (seed "
        f"{inference.seed})."
    )
