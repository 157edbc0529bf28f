"""`facemash.rank`. Whatever it is given becomes a vote file, so that one reader serves for all."""

import io
import json
import logging
import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, Protocol, cast, runtime_checkable

from facemash.errors import Invalid
from facemash.rating.by_name import Ranked, rank_file
from facemash.rating.rules import STANDARD
from facemash.votefiles.options import OPTIONS, Columns

log = logging.getLogger("facemash.rank")

_TUPLES = {2: ("winner", "loser"), 3: ("left", "right", "winner")}


@runtime_checkable
class DataFrame(Protocol):
    def to_csv(self, *, index: bool) -> str: ...


Votes = str | os.PathLike[str] | BinaryIO | DataFrame | Iterable[Mapping[str, Any] | Sequence[Any]]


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
    if unknown := sorted(options.keys() - OPTIONS.keys()):
        allowed = ", ".join(["k", "start", "no_prior", *OPTIONS])
        raise TypeError(f"rank() has no option {unknown[0]!r}. It takes {allowed}.")
    try:
        with _as_file(votes) as stream:
            rows, reading = rank_file(stream, Columns(**options), k, start, no_prior)
    except Invalid as error:
        raise ValueError(str(error)) from None
    log.info("%s", reading.summary)
    for note in reading.notes:
        warnings.warn(note, stacklevel=2)
    return rows


def _as_file(votes: Votes) -> AbstractContextManager[BinaryIO]:
    if isinstance(votes, str | os.PathLike):
        return Path(votes).open("rb")
    if isinstance(votes, DataFrame):
        return io.BytesIO(votes.to_csv(index=False).encode("utf-8-sig"))
    if isinstance(votes, io.TextIOBase):
        raise TypeError('Give rank() the path of the file, or open it with mode "rb".')
    if hasattr(votes, "read"):
        return nullcontext(cast(BinaryIO, votes))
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
