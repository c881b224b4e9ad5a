"""Vectors rounded to one byte a value, which a query reads in a quarter of the time."""

import numpy as np

from connote.runtime.jit import kernel
from connote.vectors.space import Space

_WORDS_A_BLOCK = 512
_LARGEST_CODE = 127


class Sketch:
    """Rough cosines with every word, each within `slack` of the truth."""

    def __init__(self, vectors: Space) -> None:
        blocks = -(-len(vectors) // _WORDS_A_BLOCK)
        # A block holds one dimension of all its words together, so that no sum crosses lanes.
        self.codes = np.zeros((blocks, vectors.dim, _WORDS_A_BLOCK), np.int8)
        self.scales, self.slack = np.empty(len(vectors), np.float32), 0.0
        self.zeros = np.flatnonzero(vectors.norms == 0)
        for block in range(blocks):
            rows = slice(block * _WORDS_A_BLOCK, (block + 1) * _WORDS_A_BLOCK)
            norms = vectors.norms[rows, None]
            units = vectors.matrix[rows] / np.where(norms > 0, norms, 1)
            scales = np.abs(units).max(axis=1, keepdims=True).clip(1e-30) / _LARGEST_CODE
            codes = np.rint(units / scales)
            self.codes[block, :, : len(codes)], self.scales[rows] = codes.T, scales[:, 0]
            self.slack = max(self.slack, np.linalg.norm(units - codes * scales, axis=1).max())

    def cosines(self, unit: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(self.codes), _WORDS_A_BLOCK), np.float32)
        _add_products(self.codes, unit, sums)
        cosines = sums.ravel()[: len(self.scales)] * self.scales
        cosines[self.zeros] = -np.inf
        return cosines


@kernel(fastmath=True)
def _add_products(codes: np.ndarray, unit: np.ndarray, sums: np.ndarray) -> None:
    for block in range(len(codes)):
        total = sums[block]
        for k in range(len(unit)):
            values, weight = codes[block, k], unit[k]
            for word in range(len(total)):
                total[word] += np.float32(values[word]) * weight
