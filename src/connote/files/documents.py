"""The running text of one file: plain, PDF or Word."""

from pathlib import Path

from connote.errors import import_extra
from connote.files.streams import format_of, open_text, parsing, read_content

# Text boxes are stored twice, and a moved passage also where it was.
_SHOWN = "not(ancestor::*[local-name() = 'Fallback' or local-name() = 'moveFrom'])"
_WORD_TEXT = (
    f"(.//w:p | .//w:r/w:t | .//w:r/w:tab | .//w:br | .//w:cr | .//w:noBreakHyphen)[{_SHOWN}]"
)


def read_document(file: Path, encoding: str | None) -> str:
    if reader := DOCUMENTS.get(format_of(file)):
        return reader(file)
    with open_text(file, encoding) as lines:
        return "".join(lines)


def _read_pdf(file: Path) -> str:
    pdfium = import_extra("pypdfium2", "documents")
    with parsing(file, "a PDF"), pdfium.PdfDocument(read_content(file)) as pdf:
        text = "\n".join(page.get_textpage().get_text_range() for page in pdf)
    # PDFium joins a word that a line's end broke, and marks the place.
    return text.replace("\r\n", "\n").replace("\ufffe", "").replace("\x02", "")


def _read_word(file: Path) -> str:
    """A paragraph's own `text` would leave out tracked insertions, tables and text boxes."""
    docx = import_extra("docx", "documents")
    with parsing(file, "a Word"):
        pieces = docx.Document(read_content(file)).element.body.xpath(_WORD_TEXT)
    return "".join("\n" if x.tag.endswith("}p") else str(x) or "\n" for x in pieces).strip()


DOCUMENTS = {".pdf": _read_pdf, ".docx": _read_word}
