"""Plots, publication tables and HTML pages."""

import lazy_loader

# So that `connote.plot` loads matplotlib only when it is used.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["plot"])
