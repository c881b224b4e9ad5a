"""The settings that turn text into words. Texts, targets and stop words all pass through them."""

import os
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Literal, TypedDict

import numpy as np

from connote.errors import ConnoteError, check_choice, check_count, listing, suggestion
from connote.files.atomic import as_path
from connote.text import segmenters, unspaced, version_1
from connote.text.spellings import as_list
from connote.text.splitting import scan_text
from connote.text.word_rules import WILDCARD_LETTERS, WordRules
from connote.words.lookup import names_file, word_list
from connote.words.spelling import fold_all, has_wildcard, stem_language, stems

BUILT_IN, GIVEN = "words", "given"
SEGMENTERS = ("japanese", "chinese")
PartOfSpeech = Literal[
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "SCONJ", "SYM", "VERB", "X",
]  # fmt: skip

_HIDE_WILDCARDS = str.maketrans("*?", WILDCARD_LETTERS)
_SHOW_WILDCARDS = str.maketrans(WILDCARD_LETTERS, "*?")


class TokenOptions(TypedDict, total=False):
    """The options of `read_corpus` and `Corpus.from_frame` that decide what a word is."""

    keep_case: bool
    split_apostrophes: bool
    stopwords: Iterable[str] | str | os.PathLike[str] | None
    min_length: int
    min_count: int
    gaps: bool
    stem: str | None
    tokenizer: str | Callable[[str], Any] | None
    parts_of_speech: Iterable[str] | str | None


@dataclass(frozen=True)
class Tokenizer:
    """`tokenizer` names the splitter; `function` is the user's own, which a saved corpus lacks.

    `rules` is the format version whose rules for words the corpus was made with.
    """

    tokenizer: str = BUILT_IN
    keep_case: bool = False
    split_apostrophes: bool = False
    stopwords: frozenset[str] = frozenset()
    min_length: int = 1
    min_count: int = 1
    gaps: bool = False
    stem: str | None = None
    parts_of_speech: frozenset[str] = frozenset()
    rules: int = 2
    function: Any = field(default=None, compare=False)

    @classmethod
    def from_options(cls, options: TokenOptions) -> "Tokenizer":
        known = TokenOptions.__annotations__
        for name in options:
            if name not in known:
                hint = suggestion(name, known) or f" The options for words are {listing(known)}."
                raise ConnoteError(f"There is no option {name!r}.{hint}")
        given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
        for name in given.keys() & {"keep_case", "split_apostrophes", "gaps"}:
            check_choice(name, given[name], Literal[True, False])
        for name in given.keys() & {"min_length", "min_count"}:
            check_count(name, given[name], minimum=0)
            given[name] = max(1, int(given[name]))
        stopwords = _stop_list(given.pop("stopwords", ()))
        given["tokenizer"], given["function"] = _splitter(given.get("tokenizer", BUILT_IN))
        given["parts_of_speech"] = _tags(given.get("parts_of_speech", ()), given["tokenizer"])
        given["stem"] = stem_language(given.get("stem"))
        bare = cls(**given)
        folded = {bare.fold(word).lower() for word in stopwords}
        if bare.tokenizer == BUILT_IN:  # lists write "l'" and "'s" for the words "l" and "s"
            folded = {word.strip("'") or word for word in folded}
        return replace(bare, stopwords=frozenset(folded))

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Tokenizer":
        values: dict[str, Any] = {
            name: frozenset(value) if isinstance(value, list) else value
            for name, value in settings.items()
        }
        return cls(**values, function=None)

    @property
    def settings(self) -> dict[str, Any]:
        """All but the function, as plain JSON data."""
        values = {item.name: getattr(self, item.name) for item in fields(self)}
        del values["function"]
        values["stopwords"] = sorted(self.stopwords)
        values["parts_of_speech"] = sorted(self.parts_of_speech)
        return values

    def portable(self) -> "Tokenizer":
        """Without a function, such as a lambda, that cannot be sent to another process."""
        try:
            pickle.dumps(self.function)
        except (pickle.PicklingError, AttributeError, TypeError):
            return replace(self, function=None)
        return self

    @property
    def locator(self) -> segmenters.Locator | None:
        """The splitter, unless it is the built-in one or is no longer at hand."""
        if self.tokenizer in SEGMENTERS:
            return partial(unspaced.locate_segments, self.tokenizer)
        if self.tokenizer.startswith("spacy:"):
            pipeline = self.function or self.tokenizer.removeprefix("spacy:")
            return partial(segmenters.locate_tagged, pipeline, self.parts_of_speech)
        if self.function is None:
            return None
        return partial(segmenters.locate_with, self.function)

    @property
    def word_rules(self) -> WordRules:
        return WordRules(self.split_apostrophes, self.stopwords)

    def locate_words(self, text: str) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The built-in splitter's words, and the characters at which each starts and stops."""
        if self.rules == 1:
            return version_1.locate_words(text, self.split_apostrophes)
        shard, starts, stops = scan_text(text, self.word_rules)
        return as_list(shard.spellings.take(shard.ids)), starts, stops

    def fold(self, word: str) -> str:
        """The word's one spelling, short of its stem. Tokens that were given stay as they are."""
        return self._fold_all([word])[0]

    def _fold_all(self, words: list[str]) -> list[str]:
        if self.tokenizer == GIVEN:
            return words
        if self.rules == 1:
            return [version_1.fold(word, self.keep_case) for word in words]
        return fold_all(words, self.keep_case)

    def normalize(self, word: str) -> str:
        return stems([self.fold(word.strip())], self.stem)[0]

    def why_removed(self, folded: str) -> str | None:
        """Why a word is removed whatever its count, if it is."""
        if self.stopwords and folded.lower() in self.stopwords:
            return "as a stop word"
        if len(folded) < self.min_length:
            return f"by min_length={self.min_length}"
        return None

    def words(self, spellings: list[str]) -> list[str | None]:
        """The word that each spelling becomes, or None if it is removed."""
        folded = self._fold_all(spellings)
        if not self.stopwords and self.min_length <= 1:
            return list(stems(folded, self.stem))
        pairs = zip(folded, stems(folded, self.stem), strict=True)
        return [None if self.why_removed(word) else stem for word, stem in pairs]

    def split_target(self, target: str) -> list[list[str]]:
        """The ways in which the text may hold a target, as folded words that keep their wildcards.

        Segmenters split by context, so with them a target may also stand as it was typed.
        """
        if self.tokenizer == BUILT_IN:
            words, _, _ = self.locate_words(target.translate(_HIDE_WILDCARDS))
            splits = [[word.translate(_SHOW_WILDCARDS) for word in words]]
        elif self.tokenizer == GIVEN:
            splits = [target.split(), [target]]
        elif has_wildcard(target):
            splits = [target.split()]
        else:
            splits = [target.split(), self._segmented(target)]
        return [[self.fold(word) for word in split] for split in splits if split]

    def _segmented(self, target: str) -> list[str]:
        locate = replace(self, parts_of_speech=frozenset()).locator
        words = [word for _, _, word in locate(target) if word] if locate else []
        # A function that drops words would turn "the state" into a search for every "state".
        return words if len(words) >= len(target.split()) else []


AS_GIVEN = Tokenizer(GIVEN, keep_case=True, min_length=0, gaps=True)


def _stop_list(stopwords: Any) -> list[str]:
    if isinstance(stopwords, str) and not names_file(stopwords):
        stopwords = as_path(stopwords)  # never one word: "english" must not pass for a list
        if not stopwords.exists():
            raise ConnoteError(
                f"stopwords must be a list of words or a file of them, but there is no file "
                f"{stopwords}. connote has no stop lists of its own."
            )
    return [word.strip() for word in word_list(stopwords, name="stopwords")]


def _splitter(tokenizer: Any) -> tuple[str, Any]:
    """The name under which a `tokenizer=` is saved, and the user's own object if it is one."""
    if hasattr(tokenizer, "pipe_names"):
        return f"spacy:{tokenizer.meta['lang']}_{tokenizer.meta['name']}", tokenizer
    if callable(tokenizer):
        return f"function:{getattr(tokenizer, '__name__', type(tokenizer).__name__)}", tokenizer
    if str(tokenizer).lower() in (BUILT_IN, *SEGMENTERS):
        return tokenizer.lower(), None
    if str(tokenizer).startswith("spacy:"):
        return tokenizer, None
    raise ConnoteError(
        f"tokenizer is {tokenizer!r}, but must be a function from a text to its words, "
        '"japanese", "chinese" or a spaCy pipeline, such as "spacy:en_core_web_sm". '
        "Languages that put spaces between words need none."
    )


def _tags(tags: Any, tokenizer: str) -> frozenset[str]:
    listed = [tags] if isinstance(tags, str) or not isinstance(tags, Iterable) else tags
    wanted = frozenset(str(tag).upper() for tag in listed)
    for tag in wanted:
        check_choice("A part of speech", tag, PartOfSpeech)
    if wanted and not tokenizer.startswith("spacy:"):
        raise ConnoteError(
            'parts_of_speech needs a spaCy pipeline: add tokenizer="spacy:en_core_web_sm", '
            "or the one for your language."
        )
    return wanted
