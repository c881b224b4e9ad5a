"""À la carte embeddings: the transform, and embedding with it."""
