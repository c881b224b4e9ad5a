"""MeCab, called in its C library so that threads can share the work. fugashi holds the GIL."""

import ctypes
import os
import re
import threading
import weakref
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from connote.errors import ConnoteError, import_extra
from connote.runtime.jit import kernel

# MeCab fails on very long input, so it gets a sentence at a time.
_SENTENCE = re.compile(r"[^。\n\x00]{1,20000}。?")
_PER_THREAD = threading.local()


def spaced_japanese(text: str) -> bytes:
    """The text in UTF-8, with white space around every word and sign."""
    if not hasattr(_PER_THREAD, "tagger"):
        _PER_THREAD.tagger = _new_tagger()
    return _PER_THREAD.tagger(_SENTENCE.findall(text))


def _new_tagger() -> Callable[[list[str]], bytes]:
    fugashi, dictionary = (import_extra(name, "japanese") for name in ("fugashi", "unidic_lite"))
    folder = dictionary.DICDIR
    if mecab := _mecab(folder):
        return _Tagger(*mecab)
    tagger = fugashi.GenericTagger(f'-r "{folder}/mecabrc" -d "{folder}" -Owakati')
    return lambda sentences: " ".join(map(tagger.parse, sentences)).encode()


@cache
def _mecab(folder: str) -> tuple[ctypes.CDLL, int] | None:
    """The library that fugashi ships, and the dictionary in it. Windows hides the library."""
    library = ctypes.CDLL(import_extra("fugashi.fugashi", "japanese").__file__)
    if not hasattr(library, "mecab_model_new"):
        return None
    address, size = ctypes.c_void_p, ctypes.c_size_t
    library.mecab_model_new.restype = library.mecab_model_new_tagger.restype = address
    library.mecab_model_new_tagger.argtypes = library.mecab_destroy.argtypes = [address]
    library.mecab_sparse_tostr3.argtypes = [address, address, size, address, size]
    library.mecab_sparse_tostr3.restype = size  # an address, of which only null matters
    arguments = ["mecab", "-r", f"{folder}/mecabrc", "-d", folder, "-Owakati"]
    argv = (ctypes.c_char_p * len(arguments))(*map(os.fsencode, arguments))
    model = library.mecab_model_new(len(arguments), argv)
    return (library, model) if model else None


class _Tagger:
    """One thread's MeCab."""

    def __init__(self, library: ctypes.CDLL, model: int) -> None:
        self._parse = library.mecab_sparse_tostr3
        self._tagger = library.mecab_model_new_tagger(model)
        weakref.finalize(self, library.mecab_destroy, self._tagger).atexit = False

    def __call__(self, sentences: list[str]) -> bytes:
        text = np.frombuffer("\0".join([*sentences, ""]).encode(errors="replace"), np.uint8)
        spaced = np.empty(2 * len(text) + 2, np.uint8)  # at most a space after each byte
        length = _parse_each(self._parse, self._tagger, text, spaced)
        if length < 0:
            raise ConnoteError("MeCab could not split this text. Check that it is Japanese.")
        return spaced[:length].tobytes()


@kernel()
def _parse_each(parse: Any, tagger: int, text: np.ndarray, spaced: np.ndarray) -> int:
    """Split the sentences of `text`, each of which ends in a null. Returns the bytes written."""
    start = length = 0
    for stop in range(len(text)):
        if text[stop]:
            continue
        room = spaced[length:]
        if not parse(tagger, text[start:].ctypes, stop - start, room.ctypes, len(room)):
            return -1
        while spaced[length]:
            length += 1
        start = stop + 1
    return length
