"""Arithmetic on words, such as `"king" - "man" + "woman"`: parsed here, never run as code."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from connote.errors import ConnoteError
from connote.vectors.spans import ROUNDING, basis_of
from connote.words.lookup import spelling, unit_rows, unknown_report

if TYPE_CHECKING:
    from connote.vectors.vectors import Vectors

MAX_DEPTH = 50

# A hyphen or apostrophe inside a bare word belongs to it, so "anti-war" is never anti minus war.
_TOKEN = re.compile(
    r"""
    ["“](?P<quoted>[^"”]*)["”] | ['‘](?P<single>.*?)['’](?!\w)
    | (?P<sign>[-−–+*/^()\[\],]) | (?P<bare>[^\s+*/^()\[\],"“”]+) | (?P<stray>\S)
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(e-?\d+)?")
_FUNCTIONS = {"log": np.log, "sqrt": np.sqrt}
_SPAN_FUNCTIONS = ("project", "reject")
_SCALING = {("sign", sign) for sign in "*/^"}
_END = ("end", "")


def evaluate(vectors: Vectors, text: str, normalize: bool) -> tuple[np.ndarray, list[int]]:
    """The float64 vector that `text` stands for, and the rows of the words in it."""
    parser = _Parser(vectors, text, normalize)
    with np.errstate(all="ignore"):
        value = parser.word(text) if spelling(vectors, text) in vectors else parser.whole()
    return value, parser.rows


class _Parser:
    """Recursive descent: sums of products of signed powers of words, numbers and brackets."""

    def __init__(self, vectors: Vectors, text: str, normalize: bool) -> None:
        self.vectors, self.text, self.normalize = vectors, text, normalize
        self.tokens = [_END, *map(_token, _TOKEN.finditer(text)), _END]
        self.at = 1
        self.depth = 0
        self.rows: list[int] = []

    def whole(self) -> np.ndarray:
        value = self.sum()
        if self.tokens[self.at] != _END:
            self.fail("+ or -")
        if not self.rows:
            raise ConnoteError(f"The query {self.text!r:.80} holds no word.")
        return value

    def sum(self) -> Any:
        value = self.product()
        while sign := self.take("+-"):
            value = value + self.product() if sign == "+" else value - self.product()
        return value

    def product(self) -> Any:
        value = self.power()
        while sign := self.take("*/"):
            value = value * self.power() if sign == "*" else value / self.power()
        return value

    def power(self) -> Any:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise ConnoteError(f"A query can nest {MAX_DEPTH} deep at most.")
        if sign := self.take("+-"):
            value = self.power() if sign == "+" else -self.power()
        else:
            value = self.atom()
            value = value ** self.power() if self.take("^") else value
        self.depth -= 1
        return value

    def atom(self) -> Any:
        if self.take("("):
            return self.bracket(")")
        if self.take("["):
            return self.bracket("]")
        kind, text = self.tokens[self.at]
        if kind not in ("bare", "quoted"):
            self.fail("a word")
        is_number = kind == "bare" and _NUMBER.fullmatch(text) and self.beside_scaling()
        self.at += 1
        if is_number:
            return np.float64(text)
        if kind == "bare" and text in _FUNCTIONS and self.take("("):
            return _FUNCTIONS[text](self.bracket(")"))
        if kind == "bare" and text in _SPAN_FUNCTIONS and self.take("("):
            return self.split(text, self.listed(")"))
        return self.word(text)

    def split(self, function: str, values: list[Any]) -> np.ndarray:
        """The first value's part inside (project) or outside (reject) the span of the others."""
        if len(values) < 2 or not all(np.ndim(v) and np.isfinite(v).all() for v in values):
            raise ConnoteError(
                f"{function} needs a word and one or more others, as in {function}(bank, money)."
            )
        basis = basis_of(np.array(values[1:]))
        inside = values[0] @ basis.T @ basis
        part = inside if function == "project" else values[0] - inside
        return part * (np.linalg.norm(part) > ROUNDING * np.linalg.norm(values[0]))

    def beside_scaling(self) -> bool:
        """Digits are a number next to * / or ^, and otherwise a word, as in `1990 - 1980`."""
        before = self.tokens[self.at - 1]
        if before == ("sign", "-"):
            before = self.tokens[self.at - 2]
        return before in _SCALING or self.tokens[self.at + 1] in _SCALING

    def bracket(self, closing: str) -> Any:
        """What stands in brackets: one value, or the mean of a list."""
        values = self.listed(closing)
        return sum(values) / len(values)

    def listed(self, closing: str) -> list[Any]:
        values = [self.sum()]
        while self.take(","):
            values.append(self.sum())
        if not self.take(closing):
            self.fail(closing)
        return values

    def word(self, word: str) -> np.ndarray:
        word = spelling(self.vectors, word)
        if word not in self.vectors:
            hint = " To subtract, put spaces around the minus sign." if "-" in word else ""
            report = unknown_report([word], self.vectors.words)
            raise ConnoteError(f"There is no vector for {report}{hint}")
        rows = self.vectors.rows([word])
        self.rows.append(int(rows[0]))
        if self.normalize:
            return unit_rows(self.vectors, rows)[0]
        return self.vectors[word].astype(np.float64)

    def take(self, signs: str) -> str:
        kind, text = self.tokens[self.at]
        if kind != "sign" or text not in signs:
            return ""
        self.at += 1
        return text

    def fail(self, needed: str) -> NoReturn:
        token = self.tokens[self.at]
        found = "it ends" if token == _END else f"{token[1]!r:.40} stands"
        raise ConnoteError(
            f"{self.text!r:.80} is neither a known word nor arithmetic: {found} where {needed} was "
            'needed. Write it like: king - man + woman, or 0.5 * "new york" + [london, paris].'
        )


def _token(match: re.Match[str]) -> tuple[str, str]:
    kind = str(match.lastgroup)
    text = match[kind]
    if kind == "sign" and text in "−–":
        text = "-"
    return "quoted" if kind == "single" else kind, text
