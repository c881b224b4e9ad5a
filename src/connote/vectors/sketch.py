"""Vectors rounded to one byte a value, which a query reads in a quarter of the time."""

import numpy as np

from connote.runtime.jit import kernel
from connote.vectors.space import Space

_WORDS_A_BLOCK, _DIMENSIONS_A_PASS = 512, 4
_LARGEST_CODE = 127


class Sketch:
    """Rough cosines with every word, each within `slack` of the truth."""

    def __init__(self, vectors: Space) -> None:
        blocks = -(-len(vectors) // _WORDS_A_BLOCK)
        # A block holds one dimension of all its words together, so that no sum crosses lanes.
        width = vectors.dim + -vectors.dim % _DIMENSIONS_A_PASS
        self.codes = np.zeros((blocks, width, _WORDS_A_BLOCK), np.int8)
        self.scales, self.slack = np.empty(len(vectors), np.float32), 0.0
        for block in range(blocks):
            rows = slice(block * _WORDS_A_BLOCK, (block + 1) * _WORDS_A_BLOCK)
            norms = vectors.norms[rows, None]
            units = vectors.matrix[rows] / np.where(norms > 0, norms, 1)
            scales = np.abs(units).max(axis=1, keepdims=True).clip(1e-30) / _LARGEST_CODE
            codes = np.rint(units / scales)
            self.codes[block, : vectors.dim, : len(codes)] = codes.T
            self.scales[rows] = scales[:, 0]
            self.slack = max(self.slack, np.linalg.norm(units - codes * scales, axis=1).max())

    def cosines(self, unit: np.ndarray) -> np.ndarray:
        return _cosines(self.codes, self.scales, unit)


@kernel(fastmath=True)
def _cosines(codes: np.ndarray, scales: np.ndarray, unit: np.ndarray) -> np.ndarray:
    padded = np.zeros(codes.shape[1], np.float32)
    padded[: len(unit)] = unit
    cosines, total = np.empty_like(scales), np.empty(_WORDS_A_BLOCK, np.float32)
    for block in range(len(codes)):
        total[:] = 0
        for first in range(0, len(padded), _DIMENSIONS_A_PASS):
            values, weights = codes[block, first:], padded[first:]
            for word in range(_WORDS_A_BLOCK):
                part = total[word]
                for k in range(_DIMENSIONS_A_PASS):
                    part += np.float32(values[k, word]) * weights[k]
                total[word] = part
        rows = slice(block * _WORDS_A_BLOCK, (block + 1) * _WORDS_A_BLOCK)
        block_cosines, block_scales = cosines[rows], scales[rows]
        for word in range(len(block_scales)):
            block_cosines[word] = total[word] * block_scales[word]
    return cosines
