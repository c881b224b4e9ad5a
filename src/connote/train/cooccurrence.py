"""How often words occur near each other."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from connote.errors import check_count
from connote.text.corpus import Corpus
from connote.train import checks
from connote.train.counting import Band, Counter
from connote.train.vocabulary import MIN_COUNT, Vocabulary, choose_vocabulary

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_WINDOW = 6


@dataclass(frozen=True, repr=False, eq=False)
class Cooccurrences:
    """Counts of words near each other, which `train_glove` can reuse.

    Attributes:
        words: The words, by falling count.
        info: The settings of the count and the size of the corpus.
    """

    words: list[str]
    info: dict[str, Any]
    _bands: list[Band]  # word r is in block r % len(_bands)

    @property
    def n_cells(self) -> int:
        """The number of counts that are not zero."""
        return sum(len(band.counts) for band in self._bands)

    @property
    def nbytes(self) -> int:
        """The memory that the counts take."""
        return sum(band.nbytes for band in self._bands)

    def to_sparse(self) -> "csr_array":
        """The symmetric matrix of counts, with rows and columns in the order of `words`."""
        from scipy.sparse import csr_array

        cells = np.concatenate([band.cells for band in self._bands])
        counts = np.concatenate([band.counts for band in self._bands], dtype=np.float64)
        return csr_array((counts, tuple(cells.T)), shape=(len(self.words),) * 2)

    def __repr__(self) -> str:
        window = self.info["settings"]["window"]
        return (
            f"<Cooccurrences: {len(self.words):,} words, {self.n_cells:,} cells, window {window}>"
        )


def count_cooccurrences(
    corpus: Corpus,
    *,
    window: int = _WINDOW,
    min_count: int = MIN_COUNT,
    distance_weights: bool = True,
    sentences: bool = False,
    weights: Any = None,
    threads: int | None = None,
) -> Cooccurrences:
    """Count the pairs of words that stand at most `window` positions apart in a document.

    A pair adds to both (a, b) and (b, a), so a pair of equal words adds twice to the diagonal.
    Gaps and words below `min_count` hold their positions and are not counted.

    Args:
        corpus: The text.
        window: The furthest distance that counts.
        min_count: Rarer words are left out.
        distance_weights: Whether a pair at distance d adds 1/d, as in GloVe, or 1.
        sentences: Whether windows stop at sentence ends.
        weights: How many times each document counts: a column's name, or one number a document.
        threads: Cores to use; all by default. The counts are the same for any number.
    """
    vocabulary = choose_vocabulary(corpus, min_count, weights)
    return count_vocabulary(corpus, vocabulary, window, distance_weights, sentences, threads)


def count_vocabulary(
    corpus: Corpus,
    vocabulary: Vocabulary,
    window: int = _WINDOW,
    distance_weights: bool = True,
    sentences: bool = False,
    threads: int | None = None,
) -> Cooccurrences:
    """`count_cooccurrences` for words that are already chosen."""
    check_count("window", window, maximum=checks.MAX_WINDOW)
    checks.check_flag("distance_weights", distance_weights)
    checks.check_flag("sentences", sentences)
    bands = Counter(corpus, vocabulary, int(window), distance_weights, sentences).bands(threads)
    settings = vocabulary.settings | {
        "window": int(window),
        "distance_weights": bool(distance_weights),
        "sentences": bool(sentences),
    }
    return Cooccurrences(vocabulary.words, {"settings": settings, "corpus": vocabulary.size}, bands)
