"""Meaning over time: series, breaks, neighbours, and models retrained for each period."""
