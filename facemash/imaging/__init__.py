"""Bytes in, renditions out; files, folders and zips."""

from .batch import Batch
from .entry import Entry
from .limits import Limits, Refused
from .renditions import Rendered, render, render_card, render_detail
from .sizes import SIZES, rendition_size

__all__ = [
    "SIZES",
    "Batch",
    "Entry",
    "Limits",
    "Refused",
    "Rendered",
    "render",
    "render_card",
    "render_detail",
    "rendition_size",
]
