"""Find the uses of words, phrases, globs and regular expressions."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from connote.errors import ConnoteError, listing, suggestion, warn
from connote.text.corpus import Corpus, check_corpus
from connote.text.tokens import GAP, positions_of
from connote.words.regexes import search_words
from connote.words.spelling import glob, has_wildcard, stems


@dataclass(frozen=True)
class Verbatim:
    """One of the corpus's own words, which is not split, stemmed or read as a glob again."""

    pattern: str


Target = str | re.Pattern[str] | Verbatim
Pattern = Target | Iterable[Target]
# For each position of a match, the ids that may stand there.
Template = list[np.ndarray]


@dataclass(frozen=True)
class Spans:
    """Matches in corpus order: `corpus.ids[start[i]:stop[i]]`, in document number `doc[i]`."""

    start: np.ndarray
    stop: np.ndarray
    doc: np.ndarray
    whole_documents: bool = False

    def __len__(self) -> int:
        return len(self.start)

    def matches(self, corpus: Corpus) -> pd.Categorical:
        """The words of each span, joined by spaces; "." for whole documents."""
        codes = np.zeros(len(self), np.int64)
        if self.whole_documents:
            return pd.Categorical.from_codes(codes, ["."])
        # Number the distinct runs of ids a position at a time, and spell out one example of each.
        lengths, labels = self.stop - self.start, []
        for step in range(lengths.max(initial=0)):
            ids = np.where(step < lengths, corpus.ids.take(self.start + step, mode="clip"), GAP)
            codes, _ = pd.factorize(codes * (len(corpus.words) + 1) + ids + 1)
        example = np.empty(codes.max(initial=-1) + 1, np.int64)
        example[codes] = np.arange(len(self))
        for row in example:
            ids = corpus.ids[self.start[row] : self.stop[row]]
            labels.append(" ".join(corpus.words[word] for word in ids if word != GAP))
        return pd.Categorical(labels).take(codes)


def find(corpus: Corpus, pattern: Pattern) -> Spans:
    """Where a pattern occurs. A span counts once, and not at all inside a longer match."""
    check_corpus(corpus)
    targets = _as_targets(pattern)
    if targets == ["."]:
        return Spans(corpus.offsets[:-1], corpus.offsets[1:], np.arange(len(corpus)), True)
    found, words, phrases = set(), [], []
    for target in targets:
        for template in _templates(corpus, target):
            if len(template) == 1:
                found.add(target)
                words.append(template[0])
            else:
                phrases.append((target, template))
    start = _occurrences(corpus, words)
    spans = [(start, start + 1)]
    phrase_starts = _phrase_starts(corpus, [template for _, template in phrases])
    for (target, template), start in zip(phrases, phrase_starts, strict=True):
        if len(start):
            found.add(target)
            spans.append((start, start + len(template)))
    _report_absent(corpus, [target for target in targets if target not in found], bool(found))
    start, stop = _outermost(spans) if phrases else spans[0]
    return Spans(start, stop, corpus.documents_at(start))


def _as_targets(pattern: Any) -> list[Target]:
    several = isinstance(pattern, Iterable) and not isinstance(pattern, str | bytes)
    targets = list(pattern) if several else [pattern]
    for target in targets or [pattern]:  # an empty list is refused as itself
        if not isinstance(getattr(target, "pattern", target), str):
            raise ConnoteError(
                'A target must be a word, a phrase, a glob such as "immigr*", a compiled regular '
                f'expression, a list of these, or "." for whole documents; not {target!r}.'
            )
    targets = list(dict.fromkeys(t.strip() if isinstance(t, str) else t for t in targets))
    if "." in targets and len(targets) > 1:
        raise ConnoteError('"." means whole documents, so it cannot be listed with other targets.')
    return targets


def _templates(corpus: Corpus, target: Target) -> Iterator[Template]:
    """The runs of words that the target could be, if all of those words occur."""
    if isinstance(target, Verbatim):
        yield [np.array([corpus.index[target.pattern]])]
        return
    if isinstance(target, re.Pattern):
        if len(ids := _in_use(corpus, search_words(target, corpus.words))):
            yield [ids]
        return
    for split in _splits(corpus, target):
        words = _normalized(corpus, split)
        if words[0] is None or words[-1] is None:
            continue
        if not corpus._tokenizer.gaps:
            words = [word for word in words if word]
        yield from _groupings(corpus, words)


def _splits(corpus: Corpus, target: str) -> list[list[str]]:
    splits = corpus._tokenizer.split_target(_with_inclusive_forms(corpus, target))
    if corpus.phrases is not None and "_" in target:
        splits += corpus._tokenizer.split_target(target.replace("_", " "))
    return splits


def _with_inclusive_forms(corpus: Corpus, target: str) -> str:
    """The asterisk of "Bürger*innen" is no wildcard in a corpus that has that form."""

    def respell(form: re.Match[str]) -> str:
        with_colon = form[0].replace("*", ":")
        return with_colon if corpus.normalize(with_colon) in corpus.index else form[0]

    return re.sub(r"(?i)\b\w+\*in\w*", respell, target)


def _normalized(corpus: Corpus, split: list[str]) -> list[str | None]:
    """Each word as the corpus holds it; None if removed. Globs are matched against the stems."""
    pairs = zip(split, corpus._tokenizer.words(split), strict=True)
    return [typed if has_wildcard(typed) else word for typed, word in pairs]


def _groupings(corpus: Corpus, words: list[str | None]) -> Iterator[Template]:
    """The words one by one and, if phrases were detected, joined in each way that occurs."""
    partial: list[tuple[int, Template]] = [(0, [])]
    while partial:
        done, template = partial.pop()
        if done == len(words):
            yield template
            continue
        furthest = done + 1 if corpus.phrases is None else len(words)
        for stop in range(done + 1, furthest + 1):
            if len(ids := _ids_of(corpus, words[done:stop])):
                partial.append((stop, [*template, ids]))


def _ids_of(corpus: Corpus, group: list[str | None]) -> np.ndarray:
    """The ids that can stand for these words or globs in one position, joined if several."""
    if None in group:
        return np.array([GAP] if len(group) == 1 else [], np.int64)
    word = "_".join(map(str, group))
    exact = {word}
    if word.endswith("*") and not has_wildcard(word[:-1]):
        # immigration* must find the stem immigr, which is shorter.
        exact.update(stems([word[:-1]], corpus._tokenizer.stem))
    known = [corpus.index[spelling] for spelling in exact if spelling in corpus.index]
    ids = np.array([i for i in known if corpus.counts[i]], np.int64)
    if not has_wildcard(word):
        return ids
    matching = _matching(corpus, word)
    if len(group) > 1:  # a wildcard stands for part of one word, not for further words
        matching = matching[[corpus.words[i].count("_") == word.count("_") for i in matching]]
    return np.union1d(ids, matching)


def _matching(corpus: Corpus, pattern: str) -> np.ndarray:
    """The words in use that fit a glob. Its longest literal part is quicker to test for."""
    literal, fits = max(re.split(r"[*?]", pattern), key=len), glob(pattern).match
    found = [i for i, word in enumerate(corpus.words) if literal in word and fits(word)]
    return _in_use(corpus, found)


def _in_use(corpus: Corpus, found: list[int]) -> np.ndarray:
    ids = np.array(found, np.int64)
    return ids[corpus.counts[ids] > 0]


def _occurrences(corpus: Corpus, id_sets: list[np.ndarray]) -> np.ndarray:
    if not id_sets:
        return np.empty(0, np.int64)
    wanted = np.zeros(len(corpus.words), bool)
    wanted[np.concatenate(id_sets)] = True
    return positions_of(corpus.ids, wanted, corpus.counts)


def _phrase_starts(corpus: Corpus, templates: list[Template]) -> Iterator[np.ndarray]:
    """One pass finds every phrase's rarest word; its other words are checked only there."""
    anchors = [_rarest_position(template, corpus.counts) for template in templates]
    rarest = [template[anchor] for template, anchor in zip(templates, anchors, strict=True)]
    positions = _occurrences(corpus, rarest)
    order = np.argsort(corpus.ids[positions], kind="stable")
    positions, sorted_ids = positions[order], corpus.ids[positions[order]]
    for template, anchor in zip(templates, anchors, strict=True):
        ids = template[anchor].astype(np.int32)
        runs = zip(sorted_ids.searchsorted(ids), sorted_ids.searchsorted(ids + 1), strict=True)
        start = np.concatenate([positions[low:high] for low, high in runs]) - anchor
        start = start[(start >= 0) & (start + len(template) <= len(corpus.ids))]
        for step, allowed in enumerate(template):
            start = start[np.isin(corpus.ids[start + step], allowed)]
        document_end = corpus.offsets[corpus.documents_at(start) + 1]
        yield start[start + len(template) <= document_end]


def _rarest_position(template: Template, counts: np.ndarray) -> int:
    totals = [np.inf if ids[0] == GAP else counts[ids].sum() for ids in template]
    return int(np.argmin(totals))


def _outermost(spans: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """The starts and stops in order, without spans that lie inside another."""
    start, stop = map(np.concatenate, zip(*spans, strict=True))
    order = np.lexsort((-stop, start))
    start, stop = start[order], stop[order]
    reaches_further = stop > np.append(-1, np.maximum.accumulate(stop)[:-1])
    return start[reaches_further], stop[reaches_further]


def _report_absent(corpus: Corpus, absent: list[Target], others_found: bool) -> None:
    if not absent:
        return
    names = listing(getattr(target, "pattern", target) for target in absent)
    verb = "occurs" if len(absent) == 1 else "occur"
    message = f"{names} never {verb} in the corpus.{_why_absent(corpus, absent[0])}"
    if not others_found:
        raise ConnoteError(message)
    warn(f"{message} The other targets were found.")


def _why_absent(corpus: Corpus, target: Target) -> str:
    tokenizer = corpus._tokenizer
    if not isinstance(target, str):
        case = "" if tokenizer.keep_case else ", in lower case"
        return f" A regular expression is searched in one word at a time{case}."
    splits = _splits(corpus, target)
    if not splits:
        return (
            " It holds no word: punctuation, tags, links and addresses are dropped from the text."
        )
    for typed, word in zip(splits[0], _normalized(corpus, splits[0]), strict=True):
        if word is None:
            if typed in (splits[0][0], splits[0][-1]):
                return f" {typed!r} was removed {tokenizer.why_removed(typed)}."
        elif not len(_ids_of(corpus, [word])):
            in_use = np.argsort(-corpus.counts, kind="stable")[: np.count_nonzero(corpus.counts)]
            hint = suggestion(word.strip("*?"), [corpus.words[i] for i in in_use.tolist()])
            if tokenizer.min_count > 1:
                hint += f" Words rarer than min_count={tokenizer.min_count} were removed."
            if tokenizer.parts_of_speech:
                hint += f" Only {listing(sorted(tokenizer.parts_of_speech))} words were kept."
            return hint
    return " Its words occur, but never in this order."
