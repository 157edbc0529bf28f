"""Makes a form that creates something act once, however often it arrives."""

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError

from facemash.db import db
from facemash.db.models import Submission
from facemash.errors import Repeated

# A repeat comes from a second tap or a tab left open, long before this many other forms.
_REMEMBERED = 10_000


def record(key: str | None, outcome: str = "") -> None:
    """Call first in the transaction that acts, so that both happen or neither does."""
    if key is None:
        return
    db.session.add(submission := Submission(key=key, outcome=outcome))
    try:
        db.session.flush()
    except IntegrityError:
        raise Repeated(key) from None
    db.session.execute(delete(Submission).where(Submission.id <= submission.id - _REMEMBERED))


def outcome_of(key: str) -> str:
    return db.session.scalars(select(Submission.outcome).filter_by(key=key)).one()
