"""A simulator for the stacking game Splash. Lengths are mm, masses g, angles degrees.

The public names are listed in `__init__.pyi`. Each is imported on first use, so that starting up is quick.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
