"""How work runs: compiled kernels, cores and clusters, progress bars."""
