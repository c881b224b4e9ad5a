"""Word vectors: storage, search, axes and file formats."""
