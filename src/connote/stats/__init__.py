"""Inference on bare arrays. Nothing here knows about words."""
