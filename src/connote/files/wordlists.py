"""Word lists and antonym pairs."""

from connote.files.atomic import PathLike, existing_file


def read_words(path: PathLike) -> list[str]:
    return existing_file(path).read_text().split()


def read_pairs(path: PathLike) -> list[tuple[str, str]]:
    words = existing_file(path).read_text().replace(",", " ").split()
    return list(zip(words[::2], words[1::2], strict=True))
