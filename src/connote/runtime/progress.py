"""Progress bars, shown only on a terminal and only once a step has lasted a while."""

from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(
    steps: Iterable[Any] | None = None, *, label: str, total: float | None = None, unit: str = ""
) -> Any:
    """A tqdm bar over `steps`, or one to `update` by hand inside a `with` block."""
    return tqdm(
        steps,
        desc=label,
        total=total,
        unit=f" {unit}",
        unit_scale=total is None or total > 9_999,
        delay=0.7,
        leave=False,
        disable=None,
    )
