"""Moved; goes when its callers have switched."""

from connote.vectors.vectors import vector_parts as vector_parts
from connote.vectors.vectors import vectors_from as vectors_from
