"""An open vector file, whose first bytes have been read to tell its format."""

import io
from pathlib import Path
from typing import Any

START_BYTES = 1 << 22  # holds a whole line of the widest file
_COMPRESSION = 3


class Source:
    """Compressed data that is cut short ends like a plain file, so that errors can name the line.

    Attributes:
        size: About how many bytes the file holds once unpacked.
        cut: Whether reading has met such an end.
    """

    def __init__(self, file: Path, stream: Any) -> None:
        self.file, self._stream, self.cut = file, stream, False
        plain = isinstance(getattr(stream, "raw", None), io.FileIO)
        self.size = file.stat().st_size * (1 if plain else _COMPRESSION)
        self.start = self.read(START_BYTES)

    def read(self, size: int) -> bytes:
        parts = []
        try:
            while size and not self.cut and (part := self._stream.read1(size)):
                parts.append(part)
                size -= len(part)
        except EOFError:
            self.cut = True
        return b"".join(parts)
