"""Moved; goes when its callers have switched."""

from connote.vectors.formats.rmatrix import read_r_matrix as read_r_matrix
