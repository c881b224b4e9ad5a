"""The one way that kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache


class _OptionalCache(FunctionCache):
    """numba's cache, except that a full disk costs only the next process a compilation."""

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            with suppress(OSError):  # the index is written first, and may now name older code
                self.flush()


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached on disk and releasing the GIL so that threads can share the work.

    numba compiles once for each mix of argument types, and counts a read-only array as its own
    type. Its cache does not notice edits to helpers in another file.
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
        with suppress(RuntimeError):  # neither the install nor the user's cache can be written
            compiled._cache = _OptionalCache(function)  # as `cache=True` does with numba's own
        return compiled

    return compile_lazily


def read_only(array: np.ndarray) -> np.ndarray:
    """numba compiles again for a writable array, so kernels are always given read-only ones."""
    view = array.view()
    view.flags.writeable = False
    return view
