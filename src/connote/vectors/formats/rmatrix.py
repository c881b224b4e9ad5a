"""A matrix that R saved with saveRDS() or save()."""

import warnings
from typing import Any

import numpy as np

from connote.errors import ConnoteError, listing
from connote.files.atomic import PathLike, existing_file
from connote.files.streams import open_bytes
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
    try:
        saved = _convert(content)
    except Exception as error:  # rdata raises many kinds, for damage and for what it cannot convert
        raise ConnoteError(
            f"{file} is damaged or holds an R object that cannot be read ({error!r:.200}). "
            "In R, save a plain matrix: saveRDS(as.matrix(x), file)."
        ) from error
    objects = saved if isinstance(saved, dict) else {"": saved}
    found = {str(name): table for name, item in objects.items() if (table := _table(item))}
    if len(found) != 1:
        holds = f"the matrices {listing(found)}" if found else "no numeric matrix"
        raise ConnoteError(
            f"{file} holds {holds}, but exactly one was needed. In R: saveRDS(as.matrix(x), file)."
        )
    return next(iter(found.values()))


def _convert(content: bytes) -> Any:
    import rdata

    extension = ".rda" if content.startswith(_RDA_STARTS) else ".rds"
    with warnings.catch_warnings():
        # A matrix with a class of its own, as wordVectors has, is read as the plain matrix.
        warnings.filterwarnings("ignore", "Missing constructor")
        parsed = rdata.parser.parse_data(content, extension=extension)
        return rdata.conversion.convert(parsed, default_encoding="utf-8")


def _table(item: Any) -> tuple[np.ndarray, list[str] | None] | None:
    if getattr(item, "ndim", 0) != 2:
        return None
    names = None
    if hasattr(item, "columns"):
        item = by_word(item)
        if any(dtype.kind not in "fiu" for dtype in item.dtypes):
            return None
        names = None if item.index.dtype.kind in "iu" else item.index
        item = item.to_numpy(np.float64, na_value=np.nan)
    elif item.dtype.kind not in "fiu":
        return None
    elif hasattr(item, "coords") and item.dims[0] in item.coords:
        names = item.coords[item.dims[0]].values
    matrix = np.ma.filled(np.ma.asarray(item, np.float64), np.nan)
    return np.ascontiguousarray(matrix), None if names is None else [str(name) for name in names]
