"""A matrix that R saved with saveRDS() or save()."""

from pathlib import Path
from typing import Any

import numpy as np

from connote.errors import ConnoteError, listing
from connote.files.atomic import PathLike, existing_file
from connote.files.rows import ReadOptions
from connote.files.streams import open_bytes, parsing
from connote.vectors.frames import by_word

_RDA_STARTS = (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n")
_RDS_STARTS = (b"X\n\0\0\0", b"A\n2\n", b"A\n3\n")


def is_r_data(start: bytes) -> bool:
    """Whether a file whose uncompressed content starts like this is an .rds or .rda."""
    return start.startswith(_RDA_STARTS + _RDS_STARTS)


def read_r_matrix(path: PathLike, member: str | None = None) -> tuple[np.ndarray, list[str] | None]:
    """The one numeric matrix or data frame in an .rds or .rda, as float64, and its row names."""
    file = existing_file(path)
    with open_bytes(file, member) as stream:
        content = stream.read()
    if not is_r_data(content):
        raise ConnoteError(f"{file} was not saved by R's saveRDS() or save().")
    from connote.files.rframes import RObject

    with parsing(file, "an R data"):
        saved = RObject.all_in(file, content, None)
        if "" in saved and saved[""].kind == "VEC" and not saved[""].classes:
            saved = saved[""].fields()
        found = {name: table for name, item in saved.items() if (table := _table(file, item))}
    if len(found) != 1:
        holds = f"the matrices {listing(found)}" if found else "no numeric matrix"
        raise ConnoteError(
            f"{file} holds {holds}, but exactly one was needed. In R: saveRDS(as.matrix(x), file)."
        )
    return next(iter(found.values()))


def _table(file: Path, item: Any) -> tuple[np.ndarray, list[str] | None] | None:
    from connote.files.rframes import as_table

    if (matrix := item.matrix()) is not None:
        names = (
            item.attributes["dimnames"].items()[0].strings()
            if "dimnames" in item.attributes
            else []
        )
        return np.ascontiguousarray(matrix), [str(name) for name in names] or None
    if "data.frame" not in item.classes:
        return None
    frame: Any = as_table(file, item, ReadOptions())
    table = by_word(frame.set_index("doc_id") if "doc_id" in frame else frame)
    if any(dtype.kind not in "fiu" for dtype in table.dtypes):
        return None
    names = [] if table.index.dtype.kind in "iu" else table.index
    matrix = np.ascontiguousarray(table.to_numpy(np.float64, na_value=np.nan))
    return matrix, [str(name) for name in names] or None
