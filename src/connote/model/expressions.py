"""What a formula may compute. formulaic hands its factors to `eval`, so they are checked first."""

import ast
import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from connote.errors import ConnoteError

_MATH = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
_NATURAL = ("cr", "cs", "cc")
SPLINES = ("bs", *_NATURAL, "poly")
_STATEFUL = (*SPLINES, "center", "scale", "standardize")
_CODINGS = ("Treatment", "Sum", "Helmert", "Diff", "Poly")
_CONTRASTS = (*_CODINGS, *(f"contr.{name.lower()}" for name in _CODINGS))
_SHOWN = ("C", "I", "center", "scale", *SPLINES, *_MATH, "contr.treatment")
_FUNCTIONS = {"C", "I", *_MATH, *_STATEFUL, *(f"np.{name}" for name in _MATH)}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr)
_MAX_DEGREE = 50

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_WORD = r"(?<![\w.])[^\W\d][\w.]*(?![\w.]|\s*\(|\s*=[^=])"
_TOKEN = re.compile(rf"{_QUOTED}|`(?P<ticked>[^`]*)`|(?P<word>{_WORD})|(?P<caret>\^\s*)")
_ALIAS = re.compile(r"\b_column_(\d+)_\b")


class Aliases:
    """Plain identifiers that stand in for column names while formulaic works.

    Its own stand-ins give `vote %` and `vote #` one state, and Python cannot read `C(class)`.
    """

    def __init__(self) -> None:
        self._names: list[str] = []
        self._ticked: set[str] = set()

    def disguise(self, text: str, columns: Collection[Any]) -> str:
        """The formula with aliases, and with `^` as R and fixest read it."""
        known = set(columns).difference(_CONTRASTS)

        def replacement(token: re.Match[str]) -> str:
            if token["caret"]:
                before, after = text[: token.start()], text[token.end() :]
                return ":" if "|" in before and not re.match(r"[\d(.-]", after) else "**"
            if token["ticked"] is not None:
                self._ticked.add(token["ticked"])
                return self.alias(token["ticked"])
            return self.alias(token["word"]) if token["word"] in known else token[0]

        return _TOKEN.sub(replacement, text)

    def alias(self, name: str) -> str:
        if name not in self._names:
            self._names.append(name)
        return f"_column_{self._names.index(name)}_"

    def as_read(self, code: str) -> str:
        """Code with the columns' names back in it."""
        return self._restored(code, ())

    def as_typed(self, code: str) -> str:
        """Likewise, with their backticks."""
        return self._restored(code, self._ticked)

    def _restored(self, code: str, ticked: Collection[str]) -> str:
        texts = {self.alias(name): f"`{name}`" if name in ticked else name for name in self._names}
        return _ALIAS.sub(lambda alias: texts.get(alias[0], alias[0]), code)


def names_in(expression: str, aliases: Aliases) -> list[str]:
    """The columns' identifiers in some code, which may hold only what a formula is allowed."""
    try:
        return list(dict.fromkeys(_names(ast.parse(expression, mode="eval").body)))
    except (SyntaxError, ValueError, TypeError, IndexError, RecursionError) as error:
        raise ConnoteError(
            f"The formula cannot hold {aliases.as_typed(expression)!r}. It may hold only columns, "
            f"literals, arithmetic, comparisons and these functions: {', '.join(_SHOWN)}."
        ) from error


def exact_code(expression: str) -> str:
    """Allowed code, rewritten to mean what a statistician takes it to."""
    return ast.unparse(_call("_as_float", _Exact().visit(ast.parse(expression, mode="eval").body)))


class _Exact(ast.NodeTransformer):
    """Arithmetic is done in floats, since integers overflow and NumPy's True + True is True."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if not isinstance(node.op, ast.BitAnd | ast.BitOr):
            node.left, node.right = _call("_as_float", node.left), _call("_as_float", node.right)
        return node

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.USub):
            node.operand = _call("_as_float", node.operand)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        function = ast.unparse(node.func)
        data = self.visit(node.args[0])
        if function == "C":
            data = data if isinstance(data, ast.Name) else _call("_as_whole", data)
        elif function != "I":
            data = _call("_as_float", data)
        node.args[0] = data
        # A natural spline's columns sum to the intercept, unless they are centred.
        if function in _NATURAL and all(k.arg != "constraints" for k in node.keywords):
            node.keywords.append(ast.keyword("constraints", ast.Constant("center")))
        return node


def _call(function: str, argument: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function), [argument], [])


def _as_float(values: Any) -> Any:
    is_whole = getattr(getattr(values, "dtype", None), "kind", "") in ("i", "u", "b")
    is_factor = hasattr(values, "__formulaic_metadata__")
    return values.astype(float) if is_whole and not is_factor else values


def _as_whole(values: Any) -> Any:
    """So that the levels of `C(year // 10)` read 199, not 199.0."""
    if values.dtype.kind == "f" and np.all((values % 1 == 0) & (np.abs(values) < 2**53)):
        return values.astype("int64")
    return values


# What rewritten code needs beyond formulaic's own functions.
CONTEXT = {
    **{name: getattr(np, name) for name in _MATH},
    "_as_float": _as_float,
    "_as_whole": _as_whole,
}


def _names(node: ast.expr) -> Iterator[str]:
    """Raises ValueError at anything that is not allowed."""
    match node:
        case ast.Name(id=name):
            yield name
        case ast.Constant(value=int() | float()):
            pass
        case ast.UnaryOp(operand=operand):
            yield from _names(operand)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            # Powers of bare integers could take for ever to compute.
            base = list(_names(left))
            _require(bool(base) and abs(ast.literal_eval(right)) <= _MAX_DEGREE)
            yield from base
        case ast.BinOp(left=left, op=operator, right=right) if isinstance(operator, _OPERATORS):
            yield from _names(left)
            yield from _names(right)
        case ast.Compare(left=left, comparators=comparators):
            for side in (left, *comparators):
                yield from () if _is_literal(side) else _names(side)
        case ast.Call(func=function, args=[_, *_]) if ast.unparse(function) in _FUNCTIONS:
            yield from _names_in_call(node, ast.unparse(function))
        case _:
            raise ValueError


def _names_in_call(call: ast.Call, function: str) -> Iterator[str]:
    """A function takes data first, and after that only settings."""
    # formulaic pastes these calls' text between double quotes, and parses that as code again.
    _require(function not in _STATEFUL or '"' not in ast.unparse(call))
    data = [] if function in _CONTRASTS else call.args[:1]
    settings = [("df", argument) for argument in call.args[len(data) :]]
    settings += [(keyword.arg or "_", keyword.value) for keyword in call.keywords]
    for name, setting in settings:
        _require(not name.startswith("_"))
        if isinstance(setting, ast.Call) and ast.unparse(setting.func) in _CONTRASTS:
            yield from _names_in_call(setting, ast.unparse(setting.func))
        elif ast.unparse(setting) not in _CONTRASTS:
            _require(_is_literal(setting))
        if function in SPLINES and name in ("df", "degree"):
            _require(ast.literal_eval(setting) <= _MAX_DEGREE)
    for argument in data:
        yield from _names(argument)


def _is_literal(node: ast.expr) -> bool:
    match node:
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return all(map(_is_literal, items))
        case ast.UnaryOp(operand=ast.Constant(value=int() | float())):
            return True
    return isinstance(node, ast.Constant)


def _require(allowed: bool) -> None:
    if not allowed:
        raise ValueError
