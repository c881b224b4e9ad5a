"""A t test for a table whose rows and columns are both samples, each from two lists.

It is Clark's (1973) quasi-F: the variances from rows and from columns add up, less the part that
both count, and the degrees of freedom are Satterthwaite's.
"""

import numpy as np

Part = tuple[float, int]  # a variance, and its degrees of freedom


def interaction_t(table: np.ndarray, first_rows: int, first_columns: int) -> tuple[float, float]:
    """t and its degrees of freedom, for the blocks' means as (top left - top right) - (bottom ...).

    It needs three or more rows, and three or more columns.
    """
    by_row, by_column = map(_contrast, table.shape, (first_rows, first_columns))
    rows, columns = _parts(table @ by_column, first_rows), _parts(by_row @ table, first_columns)
    halves = np.split(table, [first_rows])
    blocks = [block for half in halves for block in np.split(half, [first_columns], axis=1)]
    shared = [_residual_part(block) for block in blocks if min(block.shape) > 1]
    from_rows, from_columns, twice = (sum(v for v, _ in own) for own in (rows, columns, shared))
    variance = from_rows + from_columns - min(twice, from_rows, from_columns)
    if not variance:  # each list repeats one vector
        return float(np.copysign(np.inf, by_row @ table @ by_column)), np.inf
    df = variance**2 / sum(part**2 / own_df for part, own_df in rows + columns + shared)
    return float(by_row @ table @ by_column / np.sqrt(variance)), max(df, 1.0)


def _contrast(size: int, first: int) -> np.ndarray:
    return np.repeat([1 / first, -1 / (size - first)], [first, size - first])


def _parts(values: np.ndarray, first: int) -> list[Part]:
    """Welch's variances of two means. A list of one is taken to vary as the other does."""
    lists = [own for own in np.split(values, [first]) if len(own) > 1]
    lone = len(lists) == 1
    return [(own.var(ddof=1) * (1 / len(own) + lone), len(own) - 1) for own in lists]


def _residual_part(block: np.ndarray) -> Part:
    residuals = block - block.mean(axis=0) - block.mean(axis=1, keepdims=True) + block.mean()
    df = (block.shape[0] - 1) * (block.shape[1] - 1)
    return np.sum(residuals**2) / df / block.size, df
