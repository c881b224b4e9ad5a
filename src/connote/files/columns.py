"""Column names as users type them."""

from collections.abc import Collection
from typing import Any

from connote.errors import ConnoteError, check_column, listing


def find_column(name: object, columns: Collection[Any]) -> Any:
    """The column that `name` means: itself, or the one that differs only in case or spacing."""
    if isinstance(name, str) and name not in list(columns):
        alike = [column for column in columns if plain_name(column) == plain_name(name)]
        if len(alike) == 1:
            return alike[0]
        if alike:
            raise ConnoteError(f"{name!r} could be any of the columns {listing(alike)}. Say which.")
    check_column(name, columns)
    return name


def plain_name(name: object) -> str:
    """`Doc ID `, `doc-id` and `doc_id` are one name."""
    return "_".join(str(name).casefold().replace("-", " ").split())
