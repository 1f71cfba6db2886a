"""DNA copy-number gains and losses from SNP arrays and array-CGH.

The names below are imported when first used, so that the command starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
