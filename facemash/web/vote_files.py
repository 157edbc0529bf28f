"""A vote file that arrives in a form, from the page or the API."""

import re
from collections.abc import Callable
from typing import BinaryIO, cast

from flask import request

from facemash.errors import Problem
from facemash.services.transfer import vote_import
from facemash.votefiles.options import OPTIONS, ROLES, Columns
from facemash.votefiles.votes import VoteFile
from facemash.web import uploads

_OPTION = re.compile(rf"(?<![\w“-])--({'|'.join(OPTIONS)})\b")


def receive(slug: str, call_it: Callable[[str], str], only_look: bool = False) -> VoteFile:
    """Messages name the command's options. `call_it` gives the sender's own word for each."""
    file, form = uploads.uploaded("file")[0], request.form
    named = {role: form.get(role, "").strip() or None for role in ROLES}
    where = [line for text in form.getlist("where") for line in text.splitlines()]
    columns = Columns(**named, where=where, outcomes=form.get("outcomes"))
    stream = cast(BinaryIO, file.stream)

    def reworded(message: str) -> str:
        return _OPTION.sub(lambda option: call_it(option[1]), message)

    try:
        read = vote_import.add_votes(slug, file.filename or "", stream, columns, only_look)
    except Problem as refusal:
        refusal.message = reworded(refusal.message)
        raise
    read.reading.notes = [*map(reworded, read.reading.notes)]
    return read
