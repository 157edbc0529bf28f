"""Files, folders, uploads and zips, as one list of entries that are read when they are wanted.

A `batch` walks folders and opens `archives`, and gives an `entry` for each file. `names` cleans and
orders their names, `zip_names` decodes those in zips, and `stretch` spares them an open file each.
"""

from facemash.intake.batch import Batch
from facemash.intake.entry import Entry
from facemash.intake.stretch import Stretch

__all__ = ["Batch", "Entry", "Stretch"]
