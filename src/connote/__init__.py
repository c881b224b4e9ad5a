"""What does a word mean, to whom, when, and how sure are we?"""

import sys

import lazy_loader

from connote.runtime import reticulate

__version__ = "0.1.0"

# The public names are listed in __init__.pyi; each module loads on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if reticulate.is_running():
    reticulate.adapt(sys.modules[__name__])
