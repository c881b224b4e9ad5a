"""The settings that turn text into words. Texts, targets and stop words all pass through them."""

import os
import pickle
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Literal, TypedDict

from connote.errors import ConnoteError, check_choice, check_count, listing, suggestion
from connote.text import segmenters
from connote.text.scanner import APOSTROPHES
from connote.text.splitting import scan_text

BUILT_IN, GIVEN = "words", "given"
SEGMENTERS = ("japanese", "chinese")
PartOfSpeech = Literal[
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN",
    "SCONJ", "SYM", "VERB", "X",
]  # fmt: skip

_SAME_SPELLING = str.maketrans(
    {
        **dict.fromkeys(APOSTROPHES, "'"),
        **dict.fromkeys("\u00ad\u200e\u200f\u2060\ufeff", ""),
        **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
        **{chr(0xFEE0 + code): chr(code) for code in range(128) if chr(code).isalnum() and code},
    }
)
# Caseless letters that stand in for * and ? while a target is split.
_HIDE_WILDCARDS, _SHOW_WILDCARDS = str.maketrans("*?", "ꟻꟼ"), str.maketrans("ꟻꟼ", "*?")
has_wildcard = re.compile(r"[*?]").search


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
    """`tokenizer` names the splitter; `function` is the user's own, which a saved corpus lacks."""

    tokenizer: str = BUILT_IN
    keep_case: bool = False
    split_apostrophes: bool = False
    stopwords: frozenset[str] = frozenset()
    min_length: int = 1
    min_count: int = 1
    gaps: bool = False
    stem: str | None = None
    parts_of_speech: frozenset[str] = frozenset()
    function: Any = field(default=None, compare=False)

    @classmethod
    def from_options(cls, options: TokenOptions) -> "Tokenizer":
        for name in options.keys() - TokenOptions.__annotations__.keys():
            known = TokenOptions.__annotations__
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
        return replace(bare, stopwords=frozenset(bare.fold(word).lower() for word in stopwords))

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Tokenizer":
        values: dict[str, Any] = {
            name: frozenset(value) if isinstance(value, list) else value
            for name, value in settings.items()
        }
        return cls(**values, function=None)

    @property
    def settings(self) -> dict[str, Any]:
        values = {item.name: getattr(self, item.name) for item in fields(self) if item.compare}
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in values.items()}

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
            return partial(segmenters.locate_segments, self.tokenizer)
        if self.tokenizer.startswith("spacy:"):
            pipeline = self.function or self.tokenizer.removeprefix("spacy:")
            return partial(segmenters.locate_tagged, pipeline, self.parts_of_speech)
        return self.function and partial(segmenters.locate_with, self.function)

    def fold(self, word: str) -> str:
        """One spelling for all that differ only in case, apostrophe or how accents are encoded."""
        if self.tokenizer == GIVEN:
            return word
        if not word.isascii() or "`" in word:
            word = unicodedata.normalize("NFC", word.translate(_SAME_SPELLING))
        return word if self.keep_case else word.replace("İ", "i").lower()

    def removal(self, folded: str) -> str | None:
        """Why a word is removed whatever its count, if it is."""
        if self.stopwords and folded.lower() in self.stopwords:
            return "as a stop word"
        if len(folded) < self.min_length:
            return f"by min_length={self.min_length}"
        return None

    def stems(self, folded: list[str]) -> list[str]:
        if self.stem is None:
            return folded
        import Stemmer

        stems = Stemmer.Stemmer(self.stem, 0).stemWords(folded)
        return [stem or word for stem, word in zip(stems, folded, strict=True)]

    def words(self, spellings: list[str]) -> list[str | None]:
        """The word that each spelling becomes, or None if it is removed."""
        folded = [self.fold(spelling) for spelling in spellings]
        pairs = zip(folded, self.stems(folded), strict=True)
        return [None if self.removal(word) else stem for word, stem in pairs]

    def readings(self, target: str) -> list[list[str]]:
        """The ways in which the text may hold a target, as folded words that keep their wildcards.

        Segmenters split by context, so with them a target may also stand as it was typed.
        """
        readings = [target.split()]
        if self.tokenizer == BUILT_IN:
            shard, _, _ = scan_text(target.translate(_HIDE_WILDCARDS), self.split_apostrophes)
            readings = [[shard.spellings[i].translate(_SHOW_WILDCARDS) for i in shard.ids]]
        elif self.tokenizer == GIVEN:
            readings.append([target])
        elif not has_wildcard(target):
            readings.append(self._split_elsewhere(target))
        return [[self.fold(word) for word in reading] for reading in readings if reading]

    def _split_elsewhere(self, target: str) -> list[str]:
        locate = replace(self, parts_of_speech=frozenset()).locator
        words = [word for _, _, word in locate(target) if word] if locate else []
        # A function that drops words would turn "the state" into a search for every "state".
        return words if len(words) >= len(target.split()) else []


def _stop_list(stopwords: Any) -> list[str]:
    if isinstance(stopwords, str | os.PathLike):
        from connote.files.wordlists import read_words

        if not os.path.exists(os.path.expanduser(stopwords)):  # noqa: PTH110, PTH111
            raise ConnoteError(
                f"stopwords must be a list of words or a file of them, but there is no file "
                f"{stopwords}. connote has no stop lists of its own."
            )
        return read_words(stopwords)
    words = list(stopwords) if isinstance(stopwords, Iterable) else [stopwords]
    for word in words:
        if not isinstance(word, str):
            raise ConnoteError(f"stopwords must be a list of words, but holds {word!r}.")
    return [word.strip() for word in words]


def _splitter(tokenizer: Any) -> tuple[str, Any]:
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


def stem_language(stem: object) -> str | None:
    if stem is None or stem is False:
        return None
    import Stemmer

    if str(stem).lower() not in Stemmer.algorithms():
        raise ConnoteError(
            f"stem is {stem!r}, but must name a language: {listing(Stemmer.algorithms(), 50)}."
        )
    return str(stem).lower()
