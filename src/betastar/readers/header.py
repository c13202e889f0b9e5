"""Now in `table`."""

from betastar.readers.table import header_option

__all__ = ["header_option"]
