"""Map, measure, grade and redesign a city's water and green space.

Names are imported on first use, so that the command starts at once. They are listed in __init__.pyi.
"""

import lazy_loader

from bluegreen.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
