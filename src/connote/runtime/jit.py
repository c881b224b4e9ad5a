"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, cached on disk and releasing the GIL so that threads can share the work.

    numba compiles once for each mix of argument types, and counts a read-only array as its own
    type. Its cache does not notice edits to helpers in another file.
    """

    def compile_lazily(function: Callable[..., Any]) -> Any:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return numba.njit(cache=True, **settings)(function)
        except RuntimeError:  # neither the install nor the user's cache folder can be written
            return numba.njit(**settings)(function)

    return compile_lazily
