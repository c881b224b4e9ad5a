"""Whether a text and a transform can tell words apart. Shuffled text fails these checks.

A high cosine between words' own and induced vectors does not show it. All of them can point one
way, and vectors trained on a text have learnt its contexts by heart, even random ones.
"""

import numpy as np

from connote.errors import warn
from connote.stats.sums import row_cosines
from connote.text.corpus import Corpus

CHECKED_WORDS = 500
FEWEST_WORDS = 100  # with fewer, chance alone finds a good share of them
# Real text reaches these at about 15,000 and 150,000 tokens.
NOISE, THIN = 0.2, 0.6
_FEW_FOUND = 0.1
_FEW_USES = 20
_SAMPLE_STRETCHES = 5_000
_STRETCH = 100
_DISTANCES = (1, 2)


def commonest(counts: np.ndarray) -> np.ndarray:
    """The places of the words that the checks use."""
    return np.argsort(-counts, kind="stable")[: min(CHECKED_WORDS, np.count_nonzero(counts))]


def split_half(corpus: Corpus) -> float:
    """How far two halves of the text agree on which common words stand together; 0 if shuffled.

    It is the mean correlation between a word's pair counts in each half, beyond what frequency
    gives. It uses no vectors. A long text is sampled.
    """
    words = commonest(corpus.counts)
    size = len(words) + 1
    code_of = np.full(len(corpus.words) + 1, size - 1)  # the last code serves all others, and gaps
    code_of[words] = np.arange(len(words))
    length = min(_STRETCH, len(corpus.ids) // 2)
    if length <= max(_DISTANCES):
        return 0.0
    stretches = corpus.ids[: len(corpus.ids) // length * length].reshape(-1, length)
    size_of_sample = min(len(stretches), _SAMPLE_STRETCHES)
    taken = np.random.default_rng(0).choice(len(stretches), size_of_sample, replace=False)
    codes = code_of[stretches[taken]]
    return float(row_cosines(*(_surplus(codes[half::2], size) for half in (0, 1))).mean())


def _surplus(codes: np.ndarray, size: int) -> np.ndarray:
    """Pearson's residuals of the pair counts, damped where few pairs are expected."""
    cells = ((codes[:, :-gap] * size + codes[:, gap:]).ravel() for gap in _DISTANCES)
    counts = np.bincount(np.concatenate(list(cells)), minlength=size**2).reshape(size, size)
    counts = counts + counts.T
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=1) / counts.sum())
    return ((counts - expected) / np.sqrt(expected + 1))[:-1, :-1]


def share_found(induced: np.ndarray, own: np.ndarray) -> float:
    """The share of words whose induced vector is nearer their own vector than any other's."""
    cosines = induced @ (own / np.linalg.norm(own, axis=1, keepdims=True).clip(1e-30)).T
    return float(np.mean(cosines.argmax(axis=1) == np.arange(len(own))))


def is_too_short(corpus: Corpus, agreement: float) -> bool:
    """A long text that agrees as little may be bags of words, whose topics can still be learnt."""
    counts = corpus.counts[commonest(corpus.counts)]
    return bool(agreement < NOISE and len(counts) and np.median(counts) < _FEW_USES)


def text_verdict(agreement: float, n_tokens: int) -> str:
    return (
        f"Two halves of this text ({n_tokens:,} tokens) agree at {agreement:.2f} on which words "
        f"stand together; shuffled text gives 0, and enough text {THIN} or more."
    )


def warn_if_thin(agreement: float, n_tokens: int) -> None:
    if agreement < THIN:
        warn(
            f"{text_verdict(agreement, n_tokens)} Vectors or a transform fitted on it are "
            f"{'noise' if agreement < NOISE else 'rough'}. Fit them on more text of its kind, or "
            "use pretrained ones."
        )


def warn_if_weak(recovery: dict[str, float], n_tokens: int, n_words: int) -> None:
    warn_if_thin(recovery["split_half"], n_tokens)
    if (
        recovery["split_half"] >= THIN
        and n_words >= FEWEST_WORDS
        and recovery["found"] < _FEW_FOUND
    ):
        warn(
            f"The transform finds only {recovery['found']:.0%} of common words from their "
            "contexts, so these vectors do not suit this text. Check its language, case and "
            "stemming, or train vectors on it."
        )
