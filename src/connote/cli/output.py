"""Tables out: for reading, or as CSV or JSON for other programs."""

import io
import os
import re
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from connote.cli.options import text_option
from connote.errors import warn

if TYPE_CHECKING:
    from warnings import WarningMessage

    import pandas as pd

Format = Literal["table", "csv", "json"]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MAX_CELL = 90


@dataclass
class Output:
    format: Annotated[
        Format | None, Option(help="By default a table, or what the output's name says.")
    ] = None
    output: Annotated[
        str | None,
        text_option("Write the result here, not to the screen.", "FILE", "--output", "-o"),
    ] = None

    @property
    def is_readable(self) -> bool:
        """Whether the result is for a person, not a program."""
        return self.format == "table" or not (self.format or self.output)

    @property
    def paper_file(self) -> str | None:
        """The output, if its name asks for a table as journals set them."""
        from connote.report.typeset import ENDINGS

        is_for_paper = not self.format and str(self.output).lower().endswith(ENDINGS)
        return self.output if is_for_paper else None

    def repeat_warnings(self, caught: "Sequence[WarningMessage]", notes: Sequence[str]) -> None:
        """Warn again, but not of a fit's `notes` if its summary has shown them."""
        for message in (str(warning.message) for warning in caught):
            if not (self.is_readable and message in notes):
                warn(message)

    def show(
        self, table: "pd.DataFrame", readable: str | None = None, answers: Sequence[str] = ()
    ) -> None:
        """Print or write the table. `readable` stands in for it in the table format.

        `answers` say what it all comes to. They head that format, and are notes to the others.
        """
        from connote.files.atomic import write_text
        from connote.files.writing import to_csv_text, write_table

        for answer in () if self.is_readable else answers:
            warn(answer)
        is_json = self.format == "json" if self.format else str(self.output).endswith(".json")
        if self.is_readable:
            body = table_text(table) if readable is None else readable
            text = printable(f"{wrapped(answers)}\n\n{body}" if answers else body) + "\n"
        elif is_json:
            text = _json(table)
        elif self.output and not self.format:
            write_table(table, self.output)
            return
        else:
            text = to_csv_text(table)
        if self.output:
            write_text(self.output, text)
            return
        # As bytes, so that Windows does not change the line ends.
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
        sys.stdout.buffer.flush()


def set_encodings() -> None:
    """Files and pipes get UTF-8, not Windows's code page. A terminal gets what it can show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def discard_output() -> None:
    """After a failed write. Python would try again at exit, and print a traceback."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def printable(text: str) -> str:
    """Users' text must not be able to steer the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def wrapped(paragraphs: Sequence[str]) -> str:
    return "\n".join(textwrap.fill(each, 100, subsequent_indent="  ") for each in paragraphs)


def table_text(table: "pd.DataFrame") -> str:
    import pandas as pd

    from connote.model.printing import aligned_text, number, p_text, percentile_text

    def cell(value: Any, column: str) -> str:
        if pd.isna(value) is True:
            return ""
        if column in ("p_value", "own_p_value", "p_adjusted", "q_value"):
            return p_text(value)
        if column == "percentile" and isinstance(value, float):
            return percentile_text(value, 1)
        if isinstance(value, float):
            return str(int(value)) if value.is_integer() and abs(value) > 2 else number(value)
        text = " ".join(str(value).split()).removesuffix(" 00:00:00")
        return text if len(text) <= _MAX_CELL else text[: _MAX_CELL - 1] + "…"

    cells = {name: [cell(value, name) for value in column] for name, column in table.items()}
    left = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    return aligned_text(pd.DataFrame(cells, dtype=object), left)


def _json(table: "pd.DataFrame") -> str:
    import json

    import numpy as np

    finite = table.replace([np.inf, -np.inf], np.nan)
    records = finite.astype(object).where(finite.notna(), None).to_dict("records")
    return json.dumps(records, ensure_ascii=False, default=str) + "\n"
