"""Files, folders, uploads and zips, as one list of entries that are read when they are wanted."""

from facemash.intake.batch import Batch
from facemash.intake.entry import Entry

__all__ = ["Batch", "Entry"]
