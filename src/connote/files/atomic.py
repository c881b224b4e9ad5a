"""Paths as users give them, and writing that never leaves half a file."""

import atexit
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from connote.errors import ConnoteError, suggestion

PathLike = str | os.PathLike[str]


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ConnoteError(f"A file's path was needed, but a {type(path).__name__} came.")
    return Path(path).expanduser()


def existing_file(path: PathLike) -> Path:
    """The path of a file that can be read, or an error that says why it cannot."""
    file = as_path(path)
    if file.is_fifo() or file.is_socket() or str(file) in ("-", "/dev/stdin"):
        return _copy_of_pipe(file)
    if file.is_dir():
        raise ConnoteError(f"{file} is a folder, but a file was needed.")
    if not file.exists():
        beside = [other.name for other in file.parent.glob("*")]
        raise ConnoteError(f"There is no file {file}." + suggestion(file.name, beside))
    if not os.access(file, os.R_OK):
        raise ConnoteError(f"You do not have permission to read {file}.")
    return file


def _copy_of_pipe(pipe: Path) -> Path:
    """Readers look at a file's start and then open it again, but a pipe can be read only once."""
    folder = tempfile.mkdtemp(prefix="connote-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    is_stdin = str(pipe) in ("-", "/dev/stdin")
    copy = Path(folder, "stdin" if is_stdin else pipe.name)
    try:
        with (
            nullcontext(sys.stdin.buffer) if is_stdin else pipe.open("rb") as source,
            copy.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
    except OSError as error:
        raise ConnoteError(f"Cannot copy {pipe} to {folder}: {error.strerror or error}.") from error
    return copy


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a draft path, with the same suffixes, that takes `path`'s place once it is complete."""
    target = as_path(path).resolve()
    if target.exists() and not target.is_file():
        raise ConnoteError(f"Cannot write {path}: it is not an ordinary file. Give a file name.")
    draft = target.with_name(f".draft-{secrets.token_hex(4)}-{target.name}")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        _put_in_place(draft, target)
    except OSError as error:
        raise ConnoteError(
            f"Cannot write {path}: {error.strerror or error}. Any earlier file is unchanged."
        ) from error
    finally:
        draft.unlink(missing_ok=True)


def _put_in_place(draft: Path, target: Path) -> None:
    try:
        draft.replace(target)
    except PermissionError as error:
        raise ConnoteError(
            f"Cannot replace {target}: {error.strerror}. On Windows that means that it is open, in "
            "another program or as a large corpus or vectors. Close it, or use another name."
        ) from error


def write_text(path: PathLike, text: str, encoding: str = "utf-8") -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding=encoding, newline="")
