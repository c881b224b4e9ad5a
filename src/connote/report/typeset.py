"""A finished table of strings, set as Markdown, LaTeX or Word. Every cell stays plain text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from connote.errors import ConnoteError, import_extra, listing
from connote.files.atomic import PathLike, as_path, replacing, write_text
from connote.model.printing import level_text

Row = Sequence[str]
ENDINGS = (".md", ".tex", ".docx")

_LATEX = str.maketrans(
    {
        **{mark: "\\" + mark for mark in "&%$#_{}"},
        # A row that starts with [ or * would be read as an option of the line break before it.
        **{mark: "{" + mark + "}" for mark in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "''",
        "`": r"\textasciigrave{}",
        "“": "{``}",
        "”": "{''}",
        "−": "$-$",
        "×": r"$\times$",
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "†": r"\dag{}",
    }
)
_MARKDOWN = re.compile(r"[\\`*_\[\]|$~@^]|[<>&]")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_MINUS = re.compile(r"(?<![^\s\[(])-(?=\d)")
# Widths are in digits, two to the em. In small type, so many fit across LaTeX's default page and
# across one with one-inch margins, and so many rows fit down either.
_NARROW_PAGE, _WIDE_PAGE, _PAGE_ROWS = 74, 100, 36
_GAP, _INDENT = 2.2, 2
_LONGEST_WORD = 20


@dataclass(frozen=True)
class Sheet:
    """A table as journals set them: rules above, below and between its parts, and none within.

    Attributes:
        head: The columns' names.
        body, foot: Rows. A row of one cell is a heading, and a leading space indents a row.
        note: A paragraph beneath.
        n_left: How many columns hold words, and are flush left. The others are centred.
    """

    head: Row
    body: Sequence[Row]
    foot: Sequence[Row] = ()
    note: str = ""
    n_left: int = 1

    def text(self, format: Literal["markdown", "latex"]) -> str:
        return _latex(self) if format == "latex" else _markdown(self)

    def save(self, path: PathLike) -> None:
        """In the format that the name's ending says."""
        ending = as_path(path).suffix.lower()
        if ending not in ENDINGS:
            raise ConnoteError(f"Cannot write {path}. Its name must end in {listing(ENDINGS)}.")
        if ending == ".docx":
            with replacing(path) as draft:
                _word(self).save(str(draft))
        else:
            write_text(path, self.text("latex" if ending == ".tex" else "markdown"))


class _Widths:
    """Each column has the `least` that its longest word needs, and `shares` of the room left."""

    def __init__(self, sheet: Sheet) -> None:
        rows = [row for row in (sheet.head, *sheet.body, *sheet.foot) if len(row) > 1]
        columns = list(zip(*rows, strict=True))
        longest = [max(_width(word) for word in [*" ".join(c).split(), ""]) for c in columns]
        gaps = np.full(len(columns), _GAP)
        gaps[0] += _INDENT
        self.least = np.minimum(longest, _LONGEST_WORD) + gaps
        wanted = np.array([max(map(_width, cells)) for cells in columns]) + gaps
        self.unwrapped = wanted.sum()
        # Words should wrap before a number's interval does.
        words = wanted[: sheet.n_left]
        words *= np.clip((_WIDE_PAGE - wanted[sheet.n_left :].sum()) / words.sum(), 0.4, 1)
        extra = np.maximum(wanted - self.least, 0) + 0.5
        self.shares = extra / extra.sum()

    def across(self, room: float) -> np.ndarray:
        if room < self.least.sum():
            return self.least * room / self.least.sum()
        return self.least + self.shares * (room - self.least.sum())


def _width(text: str) -> float:
    wide = sum(char.isupper() or char in "-×<=" for char in text)
    return len(text) + 0.55 * wide - 0.35 * sum(char in " .,:[]()il" for char in text)


def _typeset(cell: str) -> str:
    """On one line, with true minus signs."""
    return _MINUS.sub("−", level_text(cell))


def _is_indented(cell: str) -> bool:
    return cell.startswith(" ")


def _begins_block(row: Row, above: Row | None) -> bool:
    """Whether it is a heading, or follows rows that belong to another."""
    if above is None:
        return False
    return len(row) == 1 or bool(row[0][:1].strip() and not above[0][:1].strip())


def _markdown(sheet: Sheet) -> str:
    def escaped(cell: str) -> str:
        return _MARKDOWN.sub(lambda mark: _ENTITIES.get(mark[0], "\\" + mark[0]), level_text(cell))

    def line(row: Row) -> str:
        cells = [escaped(cell) for cell in row]
        if len(row) == 1:
            cells = [f"*{cells[0]}*", *[""] * (len(sheet.head) - 1)]
        indent = "\N{EM SPACE}" if _is_indented(row[0]) else ""
        return f"| {indent}{' | '.join(cells)} |\n"

    rule = "|" + ":--|" * sheet.n_left + "--:|" * (len(sheet.head) - sheet.n_left) + "\n"
    note = f"\n*Note.* {escaped(sheet.note)}\n" if sheet.note else ""
    return line(sheet.head) + rule + "".join(map(line, [*sheet.body, *sheet.foot])) + note


def _latex_text(cell: str) -> str:
    return _typeset(cell).translate(_LATEX).replace("--", "-{}-")


def _latex(sheet: Sheet) -> str:
    """With no package but booktabs, and no float, so that it goes inside a journal's own."""
    widths, pages, n_columns = _Widths(sheet), _pages(sheet.body), len(sheet.head)
    # A wide table must suit a page whose width is unknown, and a long one's pages must line up.
    is_natural = widths.unwrapped <= _NARROW_PAGE and len(pages) == 1
    columns = "l" * sheet.n_left + "c" * (n_columns - sheet.n_left)
    if not is_natural:
        columns = "".join(
            f"\n  p{{\\dimexpr {share:.4f}\\linewidth{fixed / 2 - 0.01:+.2f}em-2\\tabcolsep}}"
            for share, fixed in zip(
                widths.shares, widths.least - widths.shares * widths.least.sum(), strict=True
            )
        )

    def line(row: Row) -> str:
        cells = [_latex_text(cell) for cell in row]
        if _is_indented(row[0]):
            cells[0] = "\\hspace*{1em}" + cells[0]
        if len(row) == 1:
            return f"\\multicolumn{{{n_columns}}}{{l}}{{\\emph{{{cells[0]}}}}} \\\\"
        if is_natural:
            return " & ".join(cells) + " \\\\"
        sides = ["\\raggedright\\hangindent=1em "] * sheet.n_left + ["\\centering "] * n_columns
        return " & ".join(map(str.__add__, sides, cells)) + " \\tabularnewline"

    def spaced(rows: Sequence[Row]) -> Iterator[str]:
        for row, above in zip(rows, [None, *rows], strict=False):
            yield "\\addlinespace\n" * _begins_block(row, above) + line(row)

    lines = ["{\\centering\\small\\setlength{\\tabcolsep}{4pt}"]
    for page in pages:
        foot = sheet.foot if page is pages[-1] else []
        lines += [f"\\begin{{tabular}}{{{columns}}}", "\\toprule", line(sheet.head), "\\midrule"]
        lines += [*spaced(page), *(["\\midrule"] if foot else []), *map(line, foot)]
        lines += ["\\bottomrule", "\\end{tabular}\\par\\nobreak\\smallskip"]
        lines += [] if page is pages[-1] else ["\\bigbreak"]
    if sheet.note:
        note = f"\\footnotesize\\emph{{Note.}} {_latex_text(sheet.note)}"
        lines.append(f"\\parbox{{\\linewidth}}{{{note}}}\\par")
    return "\n".join([*lines, "}\n"])


def _pages(rows: Sequence[Row]) -> list[list[Row]]:
    """Rows that continue the one above, or follow a heading, stay on its page."""
    pages: list[list[Row]] = [[]]
    for row in rows:
        page = pages[-1]
        begins = row[0][:1].strip() or len(page) >= 1.2 * _PAGE_ROWS
        if len(page) >= _PAGE_ROWS and begins and len(page[-1]) > 1:
            pages.append([])
        pages[-1].append(row)
    return pages


def _word(sheet: Sheet) -> Any:
    docx = import_extra("docx", "documents")
    from docx.enum.table import WD_TABLE_ALIGNMENT
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Inches, Pt

    document = docx.Document()
    document.core_properties.author = document.core_properties.comments = ""
    page, style = document.sections[0], document.styles["Normal"]
    page.left_margin = page.right_margin = Inches(1)
    style.font.name, style.font.size = "Times New Roman", Pt(9)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(1)
    style.paragraph_format.line_spacing = 1

    table = document.add_table(0, len(sheet.head))
    table.autofit, table.alignment = False, WD_TABLE_ALIGNMENT.CENTER
    widths = _Widths(sheet)
    room = min(_WIDE_PAGE, 1.25 * widths.unwrapped)
    for column, width in zip(table.columns, widths.across(room), strict=True):
        column.width = int(width / _WIDE_PAGE * (page.page_width - Inches(2)))
    rows = [sheet.head, *sheet.body, *sheet.foot]
    for number, texts in enumerate(rows):
        row = table.add_row()
        cells = row.cells
        is_spaced = 1 < number <= len(sheet.body) and _begins_block(texts, rows[number - 1])
        if len(texts) == 1:
            cells = [cells[0].merge(cells[-1])]
        for place, (cell, text) in enumerate(zip(cells, texts, strict=True)):
            [paragraph] = cell.paragraphs
            paragraph.add_run(_typeset(text)).italic = len(texts) == 1 or None
            if is_spaced:
                paragraph.paragraph_format.space_before = Pt(6)
            if place >= sheet.n_left:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
            elif _is_indented(text):
                paragraph.paragraph_format.left_indent = Pt(10)
            if number in (0, len(sheet.body), len(rows) - 1):
                _rule(cell, ["top", "bottom"] if number == 0 else ["bottom"])
        if number == 0:  # repeated on each page
            row._tr.get_or_add_trPr().append(docx.oxml.OxmlElement("w:tblHeader"))
    if sheet.note:
        paragraph = document.add_paragraph()
        paragraph.paragraph_format.space_before = Pt(4)
        paragraph.add_run("Note. ").italic = True
        paragraph.add_run(_typeset(sheet.note))
    return document


def _rule(cell: Any, sides: list[str]) -> None:
    """python-docx has no call for borders."""
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn

    borders = OxmlElement("w:tcBorders")
    for side in sides:
        borders.append(OxmlElement(f"w:{side}", {qn("w:val"): "single", qn("w:sz"): "6"}))
    cell._tc.get_or_add_tcPr().append(borders)
