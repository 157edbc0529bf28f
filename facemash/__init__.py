"""Facemash ranks pictures by asking which of two is better.

The supported surface is `facemash.rank`, the `facemash` command, the HTTP routes, the settings and
`app:app`. Every module in this package is internal and may change between releases.
"""

from typing import TYPE_CHECKING

__all__ = ["rank"]

if TYPE_CHECKING:
    from facemash.rating.notebook import rank
else:

    def __getattr__(name: str) -> object:
        # On first use, so that a command that has no need of NumPy starts without it.
        if name != "rank":
            raise AttributeError(f"module 'facemash' has no attribute {name!r}")
        from facemash.rating.notebook import rank

        return rank
