"""Join words that go together, such as new_york, by word2phrase's score."""

import numbers
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, check_count, warn
from connote.runtime.jit import kernel, read_only
from connote.text.corpus import Corpus, check_corpus
from connote.text.tokens import Tokens

# Pairs are counted for a range of first words at a time, which bounds the memory needed.
_PAIRS_AT_ONCE = 1 << 27


def detect_phrases(
    corpus: Corpus, *, threshold: float = 100, min_count: int = 5, passes: int = 1
) -> Corpus:
    """A corpus in which frequent pairs are single words; its `phrases` table lists them.

    Words a and b are joined, left to right and never across sentences, if
    `(n_ab - min_count) * N / (n_a * n_b)` exceeds `threshold`. Each further pass can join the
    phrases of the last, as in new_york_city.

    Args:
        corpus: The documents. It is left as it is.
        threshold: The score that a pair must exceed, above 0. Lower values join more.
        min_count: Pairs that occur this often or less are never joined.
        passes: How many times to look for pairs, from 1 to 10. n passes make phrases of up to
            2 ** n words.

    Returns:
        A new corpus. Its `phrases` has each `phrase` with its `count` and `score`, commonest first.

    Example:
        >>> cn.detect_phrases(corpus, passes=2).phrases.head()
    """
    check_corpus(corpus)
    check_count("min_count", min_count)
    check_count("passes", passes, maximum=10)
    if not isinstance(threshold, numbers.Real) or not threshold > 0:
        raise ConnoteError(f"threshold is {threshold!r}, but must be a number above 0.")
    tables = [] if corpus.phrases is None else [corpus.phrases]
    n_before = len(corpus.ids)
    for _ in range(passes):
        corpus, table = _join_once(corpus, float(threshold), min_count)
        tables.append(table)
    if len(corpus.ids) == n_before:
        warn(f"No pair of words scores above threshold={threshold:g}. Try a lower one.")
    phrases = pd.concat(tables).drop_duplicates("phrase")
    phrases["count"] = corpus.counts[[corpus.index[phrase] for phrase in phrases["phrase"]]]
    phrases = phrases[phrases["count"] > 0]
    return corpus._replace(
        phrases=phrases.sort_values("count", ascending=False, kind="stable", ignore_index=True)
    )


def _join_once(corpus: Corpus, threshold: float, min_count: int) -> tuple[Corpus, pd.DataFrame]:
    first, second, scores = _scored_pairs(corpus, threshold, min_count)
    names = [f"{corpus.words[a]}_{corpus.words[b]}" for a, b in zip(first, second, strict=True)]
    index = dict(corpus.index)
    joined = np.array([index.setdefault(name, len(index)) for name in names], np.int32)
    rows = np.searchsorted(first, np.arange(len(corpus.words) + 1))
    tokens = corpus._tokens.rewrite(partial(_join_pairs, rows, second, joined))
    table = pd.DataFrame({"phrase": pd.Series(names, dtype=str), "count": 0, "score": scores})
    return corpus._replace(**tokens._asdict(), words=list(index)), table


def _scored_pairs(corpus: Corpus, threshold: float, min_count: int) -> list[np.ndarray]:
    """The first ids, second ids and scores of the pairs that pass, sorted by their ids."""
    counts, total = corpus.counts, float(corpus.n_tokens)
    # n_ab is at most n_b, so a word commoner than this can be in no phrase.
    eligible = (counts > min_count) & (counts < total / threshold)
    offsets = np.append(0, np.cumsum(counts * eligible))
    sentences = corpus.boundaries(sentences=True)
    found: list[tuple[np.ndarray, ...]] = []
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _PAIRS_AT_ONCE))
    for low, high in pairwise([0, *cuts[1:], len(counts)]):
        starts = offsets[low : high + 1] - offsets[low]
        following, ends = np.empty(starts[-1], np.int32), starts[:-1].copy()
        _gather(corpus.ids, sentences, np.append(eligible, False), low, ends, following)
        found.append(_score(following, starts, ends, low, counts, total, threshold, min_count))
    first, second, scores = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((second, first))
    return [first[order], second[order], scores[order]]


def _join_pairs(rows: np.ndarray, second: np.ndarray, joined: np.ndarray, part: Tokens) -> Tokens:
    ids, kept = part.ids.copy(), np.ones(len(part.ids), bool)
    _join(ids, read_only(part.sentences), rows, second, joined, kept)
    return part._replace(ids=ids).keep(kept)


@kernel()
def _gather(
    ids: np.ndarray,
    sentences: np.ndarray,
    eligible: np.ndarray,
    low: int,
    ends: np.ndarray,
    following: np.ndarray,
) -> None:
    """List the words that follow each word from id `low` on, moving its entry in `ends` along."""
    for sentence in range(len(sentences) - 1):
        for at in range(sentences[sentence], sentences[sentence + 1] - 1):
            row = ids[at] - low
            if eligible[ids[at]] & eligible[ids[at + 1]] and 0 <= row < len(ends):
                following[ends[row]] = ids[at + 1]
                ends[row] += 1


@kernel()
def _score(
    following: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    low: int,
    counts: np.ndarray,
    total: float,
    threshold: float,
    min_count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    together = np.zeros(len(counts), np.int64)
    first, second, scores = [], [], []
    for row in range(len(ends)):
        for word in following[starts[row] : ends[row]]:
            together[word] += 1
        for word in following[starts[row] : ends[row]]:
            score = (together[word] - min_count) * total / counts[low + row] / counts[word]
            together[word] = 0
            if score > threshold:
                first.append(low + row)
                second.append(word)
                scores.append(score)
    return np.array(first), np.array(second), np.array(scores)


@kernel()
def _join(
    ids: np.ndarray,
    sentences: np.ndarray,
    rows: np.ndarray,
    second: np.ndarray,
    joined: np.ndarray,
    kept: np.ndarray,
) -> None:
    for sentence in range(len(sentences) - 1):
        for at in range(sentences[sentence], sentences[sentence + 1] - 1):
            word = ids[at]
            if word >= 0 and kept[at]:
                for pair in range(rows[word], rows[word + 1]):
                    if second[pair] == ids[at + 1]:
                        ids[at], kept[at + 1] = joined[pair], False
                        break
