"""Files, folders, uploads and zips, as one list of files that are read when they are wanted.

A `batch` walks folders and opens `archives`, and gives a `source_file` for each. `names` cleans and
orders their names, `zip_names` decodes those in zips, and a `file_slice` needs no open file.
"""

from facemash.intake.batch import Batch
from facemash.intake.file_slice import FileSlice
from facemash.intake.source_file import SourceFile

__all__ = ["Batch", "FileSlice", "SourceFile"]
