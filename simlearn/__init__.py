"""Find out whether a similarity is good for your labels, and turn it into a classifier."""

from lazy_loader import attach_stub

__version__ = "0.4.0"

# The public names are listed in __init__.pyi. Each is imported on first use, so that the command line starts fast.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
