"""The subspace that some directions span."""

import numpy as np

ROUNDING = 1e-6  # float32's error, relative to a vector's length


def basis_of(directions: np.ndarray) -> np.ndarray:
    """Orthonormal rows that span the directions, so that their order and overlap do not matter."""
    lengths = np.linalg.norm(directions, axis=1, keepdims=True)
    units = directions / np.where(lengths > 0, lengths, 1)
    _, sizes, basis = np.linalg.svd(units, full_matrices=False)
    return basis[sizes > ROUNDING * sizes[0]]
