"""Files of votes and of prompts. `tables` reads and writes the rows; the rest says what they mean.

`reading` finds the columns with `layouts`, gathers their cells as `entries`, drops `no_votes`, and
reads `outcomes`, `counts` and `times`. `options` is what a user can tell it.
 `prompts` reads an arena's texts, and `lists` guests' names and credits.
"""

from facemash.votefiles.errors import VoteFileError, note_on_names
from facemash.votefiles.options import ROLES, Columns
from facemash.votefiles.prompts import read_prompts
from facemash.votefiles.reading import FileVote, VoteFile, read_votes
from facemash.votefiles.tables.writing import write_csv, write_json, write_json_lines

__all__ = [
    "ROLES",
    "Columns",
    "FileVote",
    "VoteFile",
    "VoteFileError",
    "note_on_names",
    "read_prompts",
    "read_votes",
    "write_csv",
    "write_json",
    "write_json_lines",
]
