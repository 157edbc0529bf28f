"""`facemash.rank`. Whatever it is given becomes a vote file, so that one reader serves for all."""

import io
import json
import logging
import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO, Protocol, cast, runtime_checkable

from facemash.errors import Invalid
from facemash.rating import by_name
from facemash.rating.by_name import Ranked
from facemash.rating.rules import LARGEST_RATING, STANDARD, check_elo, rule_of
from facemash.votefiles import Columns, VoteFileError, read_votes

log = logging.getLogger("facemash.rank")

_TUPLES = {2: ("winner", "loser"), 3: ("left", "right", "winner")}


@runtime_checkable
class DataFrame(Protocol):
    def to_csv(self, *, index: bool) -> str: ...


Votes = str | os.PathLike[str] | BinaryIO | DataFrame | Iterable[Mapping[str, Any] | Sequence[Any]]


class BadVotes(Invalid, ValueError):
    """A notebook catches it as a ValueError, and the command prints it."""


def rank(
    votes: Votes,
    *,
    k: float | None = None,
    start: float = STANDARD["start"],
    no_prior: bool = False,
    **options: Any,
) -> list[Ranked]:
    """Rank the items in `votes` by score, the best first.

    Parameters
    ----------
    votes
        A vote file's path, such a file open in binary mode, a pandas DataFrame, or an iterable of
        mappings, of (winner, loser) or of (left, right, winner).
    k, start
        A constant K for Elo in place of the standard tiers, and the middle of the scale.
    no_prior
        Whether to use the plain maximum-likelihood fit.
    **options
        The other options of the command `facemash rank`, such as `winner="choice"`.

    Raises
    ------
    ValueError
        If the votes cannot be read or ranked. Rows that are left out cause a UserWarning.
    """
    known = [field.name for field in fields(Columns)]
    if unknown := sorted(options.keys() - known):
        allowed = ", ".join(["k", "start", "no_prior", *known])
        raise TypeError(f"rank() has no option {unknown[0]!r}. It takes {allowed}.")
    # A scale that starts at or below the floor, such as 0, has none.
    floor = STANDARD["floor"] if start > STANDARD["floor"] else -LARGEST_RATING
    elo = {"start": start, "floor": floor, "k": k}
    try:
        check_elo(elo)
        with _as_file(votes) as stream:
            read = read_votes(stream, Columns(**options))
        ranking = by_name.rank(read.votes, rule_of(elo), prior=not no_prior)
    except (Invalid, VoteFileError) as error:
        raise BadVotes(str(error)) from None
    log.info("%s", read.understanding)
    for note in read.notes + ranking.notes:
        warnings.warn(note, stacklevel=2)
    return ranking.rows


def _as_file(votes: Votes) -> AbstractContextManager[BinaryIO]:
    if isinstance(votes, str | os.PathLike):
        return Path(votes).open("rb")
    if isinstance(votes, DataFrame):
        return io.BytesIO(votes.to_csv(index=False).encode("utf-8-sig"))
    if isinstance(votes, io.TextIOBase):
        raise TypeError('Give rank() the path of the file, or open it with mode "rb".')
    if hasattr(votes, "read"):
        stream = cast(BinaryIO, votes)
        # Telling a file's format means going back to its start, which a pipe cannot.
        return nullcontext(stream) if stream.seekable() else io.BytesIO(stream.read())
    records = [_record(number, vote) for number, vote in enumerate(votes, 1)]
    if not records:
        raise Invalid("There are no votes.")
    return io.BytesIO(json.dumps(records, default=str).encode())


def _record(number: int, vote: Any) -> dict[str, Any]:
    if hasattr(vote, "_asdict"):
        vote = vote._asdict()
    if not isinstance(vote, Mapping):
        is_row = isinstance(vote, Iterable) and not isinstance(vote, str | bytes)
        if not is_row or len(cells := list(vote)) not in _TUPLES:
            raise Invalid(
                f"Vote {number:,} is not a mapping, (winner, loser) or (left, right, winner)."
            )
        vote = dict(zip(_TUPLES[len(cells)], cells, strict=True))
    return {
        str(column): None if isinstance(cell, float) and math.isnan(cell) else cell
        for column, cell in vote.items()
    }
