"""What a user may give for a point or direction, turned into labelled vectors.

Arithmetic on words, such as `king - man + woman`, is parsed here and never run as code.
"""

import numbers
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, NoReturn

import numpy as np

from connote.errors import ConnoteError, listing
from connote.vectors.space import ROUNDING, Space, basis_of, required_rows, unit_rows, vocabulary_of
from connote.words.dictionary import names_category
from connote.words.lookup import names_file, unknown_report, word_list
from connote.words.spelling import has_wildcard

# Arithmetic that cancels leaves rounding error, which would pose as a direction.
_NO_LENGTH = 1e-12
# A * between words multiplies them, so only one at an end of a query is a wildcard.
_GLOB = re.compile(r"\*?[\w'’?-]+\*?")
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


class Queries(NamedTuple):
    labels: list[str]
    matrix: np.ndarray
    rows: list[list[int]]  # of the words that each query names

    def unit(self) -> np.ndarray:
        return self.matrix / np.linalg.norm(self.matrix, axis=1, keepdims=True)


def resolve(space: Space, query: Any, normalize: bool = True) -> Queries:
    """Read a word, arithmetic, a vector or an axis; or a list, matrix, dict or file of them."""
    if normalize and query in space:  # the usual case, which needs none of the checks below
        rows = space.rows([query])
        return Queries([str(query)], unit_rows(space, rows), [rows.tolist()])
    if isinstance(query, Mapping):
        labelled = [(str(label), item) for label, item in query.items()]
    else:
        labelled = []
        for number, item in enumerate(_listed(space, query), 1):
            if isinstance(item, str):
                words = space.known([item], "queries") if _is_glob(item) else [str(item)]
                labelled += [(word, word) for word in words]
            else:
                labelled.append((getattr(item, "name", f"vector {number}"), item))
    return resolve_labelled(space, labelled, normalize)


def resolve_labelled(space: Space, labelled: list[tuple[str, Any]], normalize: bool) -> Queries:
    """One vector for each label and query."""
    if not labelled:
        raise ConnoteError("The list of queries is empty. Give at least one word.")
    # Name all unknown words at once, and not just the first.
    words = (item for _, item in labelled if isinstance(item, str) and item.isalpha())
    required_rows(space, list(map(vocabulary_of(space).spelling, words)))
    points = [_point(space, item, normalize) for _, item in labelled]
    labels = [label for label, _ in labelled]
    matrix = np.array([point for point, _ in points])
    with np.errstate(over="ignore"):
        lengths = np.linalg.norm(matrix, axis=1)
    if len(bad := np.flatnonzero(~np.isfinite(lengths) | (lengths < _NO_LENGTH))):
        raise ConnoteError(
            f"The query {listing(labels[i] for i in bad)} comes to zero or holds values that are "
            "not finite, so it has no direction."
        )
    return Queries(labels, matrix, [rows for _, rows in points])


def _listed(space: Space, query: Any) -> list[Any]:
    if names_file(query, space) and names_category(query):
        return space.known(query)  # no vectors have all of a dictionary's words
    if names_file(query, space) or "word" in getattr(query, "columns", ()):
        return word_list(query, space)
    if isinstance(query, str) or not isinstance(query, Iterable) or np.isscalar(query):
        return [query]
    items = list(np.asarray(query) if hasattr(query, "columns") else query)
    is_one_vector = items and isinstance(items[0], numbers.Real)
    return [items] if is_one_vector else items


def _is_glob(query: str) -> bool:
    return has_wildcard(query) and bool(_GLOB.fullmatch(query))


def _point(space: Space, item: Any, normalize: bool) -> tuple[np.ndarray, list[int]]:
    """The float64 vector that a query stands for, and the rows of the words in it."""
    if isinstance(item, str):
        parser = _Parser(space, item, normalize)
        is_word = vocabulary_of(space).spelling(item) in space
        with np.errstate(all="ignore"):
            return parser.word(item) if is_word else parser.whole(), parser.rows
    try:
        point = np.asarray(getattr(item, "direction", item), np.float64)
    except (TypeError, ValueError):
        point = np.empty(())
    if point.shape != (space.dim,):
        came = f"an array of shape {point.shape}" if point.ndim else f"{item!r:.60}"
        raise ConnoteError(
            f"A query must be a word, arithmetic on words, an axis or {space.dim} numbers, but "
            f"{came} came. For the mean of several words, use vectors.mean(words)."
        )
    return point, []


class _Parser:
    """Recursive descent: sums of products of signed powers of words, numbers and brackets."""

    def __init__(self, space: Space, text: str, normalize: bool) -> None:
        self.space, self.text, self.normalize = space, text, normalize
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
        is_rounding = np.linalg.norm(part) <= ROUNDING * np.linalg.norm(values[0])
        return np.zeros_like(part) if is_rounding else part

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
        word = vocabulary_of(self.space).spelling(word)
        if word not in self.space:
            hint = " To subtract, put spaces around the minus sign." if "-" in word else ""
            report = unknown_report([word], self.space.words)
            raise ConnoteError(f"There is no vector for {report}{hint}")
        rows = self.space.rows([word])
        self.rows.append(int(rows[0]))
        if self.normalize:
            return unit_rows(self.space, rows)[0]
        return self.space[word].astype(np.float64)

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
    if kind == "single":
        return "quoted", text
    if kind == "sign" and text in "−–":
        return "sign", "-"
    return kind, text
