"""What a formula may compute. formulaic hands its factors to `eval`, so they are checked first."""

import ast
from collections.abc import Iterator

from formulaic.utils.code import sanitize_variable_names

from connote.errors import ConnoteError

_MATH = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
_SPLINES = ("bs", "cr", "cs", "cc", "poly")
_STATEFUL = (*_SPLINES, "center", "scale", "standardize")
_CODINGS = ("Treatment", "Sum", "Helmert", "Diff", "Poly")
_CONTRASTS = (*_CODINGS, *(f"contr.{name.lower()}" for name in _CODINGS))
_SHOWN = ("C", "I", "center", "scale", *_SPLINES, *_MATH, "contr.treatment")
_FUNCTIONS = {*_SHOWN, *_CONTRASTS, *_STATEFUL, *(f"np.{name}" for name in _MATH)}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.BitAnd, ast.BitOr)
_MAX_DEGREE = 50

# NumPy's functions that formulaic does not offer under their short names.
EXTRA_FUNCTIONS = ("log1p", "sqrt", "abs")


def columns_in(expression: str) -> list[str]:
    """The column names in a factor's code, which may hold only what a formula is allowed."""
    aliases: dict[str, str] = {}
    try:
        tree = ast.parse(sanitize_variable_names(expression, {}, aliases), mode="eval")
        return [aliases.get(name, name) for name in _names(tree.body)]
    except (SyntaxError, ValueError, TypeError, IndexError, RecursionError) as error:
        raise ConnoteError(
            f"The formula cannot hold {expression!r}. It may hold only columns, literals, "
            f"arithmetic, comparisons and these functions: {', '.join(_SHOWN)}."
        ) from error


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
        case ast.Call(func=function) if ast.unparse(function) in _FUNCTIONS:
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
            yield from _names(setting)
        elif ast.unparse(setting) not in _CONTRASTS:
            _require(_is_literal(setting))
        if function in _SPLINES and name in ("df", "degree"):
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
