"""The saved format: an uncompressed zip of JSON, NumPy arrays and Parquet. See docs/formats.md."""

import io
import json
import struct
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import connote
from connote.errors import ConnoteError
from connote.files.atomic import PathLike, existing_file, replacing

FORMAT_VERSION = 2
# A mapped file cannot be replaced on Windows, and kills its reader if it is overwritten in place.
# So only files that are large enough to gain by it are mapped.
MAPPED_ABOVE_BYTES = 256 << 20
_MANIFEST = "connote.json"
_ALIGNMENT = 64
_PIECE_BYTES = 1 << 20
_LOCAL_HEADER_BYTES = 30
_ZIP64_EXTRA_BYTES = 20
_PADDING_FIELD = 0xD935  # the id that Android's zipalign registered for alignment padding


def save_archive(path: PathLike, kind: str, parts: Mapping[str, Any]) -> None:
    """Save parts by name: `x.npy` is an array, `x.parquet` a pandas frame, `x.json` plain data."""
    manifest = {"kind": kind, "format_version": FORMAT_VERSION, "connote": connote.__version__}
    with replacing(path) as draft, draft.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
        for name, part in {_MANIFEST: manifest, **parts}.items():
            with archive.open(_aligned_entry(name, file.tell()), "w", force_zip64=True) as member:
                if name.endswith(".npy"):
                    array = np.asarray(part, order="C")
                    np.lib.format.write_array(member, array, version=(1, 0), allow_pickle=False)
                elif name.endswith(".parquet"):
                    member.write(part.to_parquet(index=False))
                else:
                    member.write(json.dumps(part).encode())


def _aligned_entry(name: str, position: int) -> zipfile.ZipInfo:
    """An entry padded so that its data, once mapped, is aligned for vector instructions."""
    entry = zipfile.ZipInfo(name)
    header_bytes = _LOCAL_HEADER_BYTES + len(name) + _ZIP64_EXTRA_BYTES + struct.calcsize("<HH")
    padding = -(position + header_bytes) % _ALIGNMENT
    entry.extra = struct.pack("<HH", _PADDING_FIELD, padding) + bytes(padding)
    return entry


def is_archive(path: Path) -> bool:
    """Whether connote saved this file, even if it has been cut short since."""
    with path.open("rb") as file:
        start = file.read(_LOCAL_HEADER_BYTES + len(_MANIFEST))
    return start.startswith(b"PK") and start.endswith(_MANIFEST.encode())


class Archive:
    """The parts of a saved file. Arrays are read-only, and memory-mapped if the file is large."""

    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self._path, self._size = path, path.stat().st_size
        self._zip = archive
        self.manifest = self.json(_MANIFEST)

    def __contains__(self, name: str) -> bool:
        return name in self._zip.namelist()

    def json(self, name: str) -> Any:
        return json.loads(self._zip.read(name))

    def table(self, name: str) -> Any:
        import pandas as pd

        return pd.read_parquet(io.BytesIO(self._zip.read(name)))

    def array(self, name: str, *, verify: bool = True) -> np.ndarray:
        """Read or map an array. `verify=False` spares a mapped one the pass for its checksum."""
        entry = self._zip.getinfo(name)
        if entry.compress_type != zipfile.ZIP_STORED:
            raise ValueError("it has been zipped again with compression")
        with self._zip.open(entry) as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            header_bytes = member.tell()
            size = int(np.prod(shape)) * dtype.itemsize
            is_whole = header_bytes + size == entry.file_size <= self._size
            if dtype.hasobject or not is_whole:
                raise ValueError(f"{name} does not hold what its header says")
            if self._size <= MAPPED_ABOVE_BYTES:
                return _read_array(member, shape, dtype)
            while verify and member.read(_PIECE_BYTES):
                pass
        with self._path.open("rb") as file:
            file.seek(entry.header_offset + _LOCAL_HEADER_BYTES - 4)
            name_and_extra_bytes = sum(struct.unpack("<HH", file.read(4)))
            start = file.tell() + name_and_extra_bytes + header_bytes
            return np.asarray(np.memmap(file, dtype, "r", start, shape))


def _read_array(member: Any, shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    array = np.empty(shape, dtype)
    raw = array.reshape(-1).view(np.uint8)
    for start in range(0, len(raw), _PIECE_BYTES):
        raw[start : start + _PIECE_BYTES] = np.frombuffer(member.read(_PIECE_BYTES), np.uint8)
    array.flags.writeable = False
    return array


@contextmanager
def open_archive(path: PathLike, *kinds: str) -> Iterator[Archive]:
    """Open a saved file of one of these kinds. Damage found in the block becomes a ConnoteError."""
    file = existing_file(path)
    try:
        with zipfile.ZipFile(file) as zipped:
            archive = Archive(file, zipped)
            manifest = archive.manifest
            if manifest["format_version"] > FORMAT_VERSION:
                raise ConnoteError(
                    f"{file} has format version {manifest['format_version']}, but this connote "
                    f"reads up to version {FORMAT_VERSION}. Upgrade connote to open it."
                )
            if manifest["kind"] not in kinds:
                raise ConnoteError(
                    f"{file} holds a saved {manifest['kind']}, but a saved {kinds[0]} was needed."
                )
            yield archive
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise ConnoteError(
            f"{file} is damaged or was not saved by connote ({error}). Copy or save it again."
        ) from error
