"""A plugin-based benchmarking platform for graph alignment.

The public names stand in `__init__.pyi`. They load on first use, so the command starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
