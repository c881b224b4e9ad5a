"""Corpora, tokenising and patterns."""
