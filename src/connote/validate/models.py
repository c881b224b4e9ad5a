"""What two or more models have in common: words, cues, and their cosines."""

import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from connote.errors import ConnoteError, check_count, listing
from connote.validate.word_tables import shown
from connote.vectors.vectors import Vectors, check_vectors
from connote.words.lookup import Words, report_unknown, spelling, word_list

Cues = Words | int
"""Words, or how many to draw at random."""

_FEWEST_SHARED = 3


def several_models(models: Any) -> list[Vectors]:
    listed = (
        list(models) if isinstance(models, Iterable) and not isinstance(models, Vectors) else []
    )
    if len(listed) < 2:
        raise ConnoteError(
            "A list of two or more models was needed. Get one from train_replicates(corpus)."
        )
    for model in listed:
        check_vectors(model)
    return listed


def shared_words(models: Sequence[Vectors]) -> tuple[list[str], list[np.ndarray]]:
    """The words with a direction in every model, in the first one's order, and their rows."""
    words = models[0].words
    rows = [np.arange(len(words)) if m.words == words else m.rows(words) for m in models]
    usable = np.logical_and.reduce(
        [(at >= 0) & (model.norms[at] > 0) for model, at in zip(models, rows, strict=True)]
    )
    if usable.sum() < _FEWEST_SHARED:
        starts = "; ".join(listing(model.words[:4]) for model in models[:3])
        raise ConnoteError(
            f"The models share {usable.sum() or 'no'} words, too few to compare them. They start: "
            f"{starts}. Check that they have the same language, case and stemming."
        )
    return [words[at] for at in np.flatnonzero(usable).tolist()], [at[usable] for at in rows]


def choose_cues(cues: Cues, words: Sequence[str], seed: int) -> list[str]:
    """The cues that are among `words`, as spelled there, or a draw that avoids numbers."""
    if isinstance(cues, numbers.Number):
        check_count("cues (if not words)", cues)
        check_count("seed", seed, minimum=0)
        pool = sorted([word for word in words if word[:1].isalpha()] or words)
        return [pool[at] for at in np.random.default_rng(seed).permutation(len(pool))[:cues]]
    known = set(words)
    listed = word_list(cues, known, "cues")
    spelled = list(dict.fromkeys(_first_known(cue, known) for cue in listed))
    report_unknown([cue for cue in spelled if cue not in known], len(spelled), words, "cues")
    return [cue for cue in spelled if cue in known]


def _first_known(word: str, known: Any) -> str:
    plain = shown(word)
    forms = (word, plain, plain.replace(" ", "_"), plain.title().replace(" ", "_"), plain.upper())
    return next((form for form in forms if form in known), word)


def row_of(vectors: Vectors, word: str) -> int:
    """The row of a word as a person typed it, or -1 if it has no direction in this model."""
    [row] = vectors.rows([_first_known(spelling(vectors, word), vectors)])
    return int(row) if row >= 0 and vectors.norms[row] > 0 else -1


def cosines_with_all(vectors: Vectors, rows: np.ndarray, n: int | None = None) -> np.ndarray:
    """These rows by all words, or the first `n`. A zero vector gets -2, and so comes last."""
    norms = vectors.norms[:n]
    products = (vectors.matrix[rows] / vectors.norms[rows, None]) @ vectors.matrix[:n].T
    products /= np.where(norms > 0, norms, 1)
    products[:, norms == 0] = -2
    return products


def average_models(models: Iterable[Vectors]) -> Vectors:
    """Vectors whose cosines are the means of several models' cosines, for their shared words.

    Separately trained vectors cannot be averaged, as each model has its own axes. These set the
    models' unit vectors side by side, so they have as many dimensions as all the models together.
    """
    listed = several_models(models)
    words, rows = shared_words(listed)
    scale = np.float32(len(listed) ** 0.5)
    parts = [m.matrix[at] / (m.norms[at, None] * scale) for m, at in zip(listed, rows, strict=True)]
    return Vectors(words, np.hstack(parts), info={"averaged_models": len(listed)}, copy=False)
