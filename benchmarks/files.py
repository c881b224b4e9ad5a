"""How often an unnamed encoding is read rightly: python -m benchmarks.files

The sentences are the translated messages of the system's programs and of R, so the counts depend
on what is installed.
"""

import gettext
import random
import tempfile
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path

import connote as cn
from connote.files.documents import read_document

CATALOGUES = ("/usr/share/locale", "/usr/lib/R/library/translations")
LANGUAGES = {
    "cp1252": "de fr es pt_BR it sv da nl", "mac-roman": "de", "cp850": "de", "iso8859-15": "fr",
    "cp1250": "pl cs hu hr", "iso8859-2": "pl cs", "cp1253": "el", "iso8859-7": "el",
    "cp1251": "ru uk bg", "koi8-r": "ru", "cp866": "ru", "cp1254": "tr", "cp1255": "he",
    "cp1256": "ar", "cp1257": "lt", "cp932": "ja", "euc-jp": "ja", "gbk": "zh_CN", "big5": "zh_TW",
    "cp949": "ko", "cp874": "th",
}  # fmt: skip


def sentences(language, encoding):
    found = []
    for folder in CATALOGUES:
        for file in sorted(Path(folder, language).rglob("*.mo")):
            with file.open("rb") as stream, suppress(ValueError, IndexError):
                found += gettext.GNUTranslations(stream)._catalog.values()
    prose = [text for text in found if 25 < len(text) < 200 and not set(text) & set("%-\n\r")]
    return [text for text in prose if text.encode(encoding, "ignore").decode(encoding) == text]


def outcome(file, text, encoding):
    file.write_bytes(text.encode(encoding))
    try:
        return "right" if read_document(file, None) == text else "wrong"
    except cn.ConnoteError:
        return "refused"


def main():
    warnings.simplefilter("ignore", cn.ConnoteWarning)
    rng, counts, sizes = random.Random(2), Counter(), (1, 10, 100)
    with tempfile.TemporaryDirectory() as folder:
        for encoding, languages in LANGUAGES.items():
            for pool in filter(None, (sentences(name, encoding) for name in languages.split())):
                for size in sizes * 5:
                    if not (text := "\n".join(rng.choices(pool, k=size))).isascii():
                        counts[size, outcome(Path(folder, "t.txt"), text, encoding)] += 1
    print("| Sentences | Right | Refused | Wrong |\n|---|---|---|---|")
    for size in sizes:
        print("|", size, *(f"| {counts[size, x]}" for x in ("right", "refused", "wrong")), "|")


if __name__ == "__main__":
    main()
