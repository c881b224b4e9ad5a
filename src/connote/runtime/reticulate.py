"""Being called from R: mending what reticulate's conversions get wrong, in both directions."""

import functools
import inspect
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

# R stores a missing integer as this, and reticulate passes it on as a number.
_NA_INTEGER = -(2**31)


def is_running() -> bool:
    """reticulate builds this module into the Python that it starts."""
    return "rpycall" in sys.builtin_module_names


def adapt(module: ModuleType) -> None:
    """Convert what goes into, and comes out of, a module's public functions and classes."""
    for name in module.__all__:
        public = getattr(module, name)
        if inspect.isfunction(public):
            setattr(module, name, _converting(public))
        elif inspect.ismodule(public):
            adapt(public)
        elif inspect.isclass(public) and not issubclass(public, Exception):
            _adapt_class(public)


def _adapt_class(owner: Any) -> None:
    owner.__getattribute__, owner.__init__ = _attribute, _converting(owner.__init__)
    for name, method in list(vars(owner).items()):
        if isinstance(method, classmethod):
            setattr(owner, name, classmethod(_converting(method.__func__)))


def _attribute(instance: object, name: str) -> Any:
    value = object.__getattribute__(instance, name)
    if name.startswith("_") or _is_called_by_connote():
        return value
    return _converting(value) if inspect.ismethod(value) else _for_r(value)


def _converting(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        if _is_called_by_connote():
            return function(*arguments, **options)
        return _for_r(function(*map(_from_r, arguments), **_from_r(options)))

    return call


def _is_called_by_connote() -> bool:
    """Asked of the function that calls this one."""
    caller = sys._getframe(1).f_back
    return caller is not None and caller.f_globals.get("__name__", "").startswith("connote.")


def _from_r(value: Any) -> Any:
    """R's `5` comes as 5.0, its vectors as lists of one type, and its named lists as dicts."""
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        return _frame_from_r(value)
    if type(value) is dict:
        return {name: _from_r(each) for name, each in value.items()}
    if type(value) is list and value and all(map(_is_whole, value)):
        return list(map(int, value))
    if type(value) is list and value and type(value[0]) is int:
        return [None if each == _NA_INTEGER else each for each in value]
    return int(value) if _is_whole(value) else value


def _frame_from_r(frame: Any) -> Any:
    table = frame.copy(deep=False)
    for place, (_, column) in enumerate(frame.items()):
        if column.dtype == "int32":
            table.isetitem(place, column.mask(column == _NA_INTEGER))
    return table


def _is_whole(value: Any) -> bool:
    return type(value) is float and value.is_integer() and abs(value) <= 2**53


def _for_r(value: Any) -> Any:
    """Text as plain objects, which reticulate makes a character vector of."""
    import pandas as pd

    if not isinstance(value, pd.DataFrame | pd.Series):
        return value
    table = value.copy(deep=False)
    if isinstance(table.index.dtype, pd.StringDtype):
        table.index = table.index.astype(object)
    for name, column in value.items() if isinstance(value, pd.DataFrame) else ():
        if isinstance(column.dtype, pd.StringDtype):
            table[name] = column.astype(object).where(column.notna(), None)
        elif column.dtype == "Int64" and not (column.abs() > 2**53).any():
            table[name] = column.astype(float)
        elif isinstance(column.dtype, pd.CategoricalDtype):
            levels = pd.Index(map(str, column.cat.categories), dtype=object)
            table[name] = pd.Categorical.from_codes(column.cat.codes, levels, column.cat.ordered)
    return table
