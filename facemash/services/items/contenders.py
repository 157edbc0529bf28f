"""The one writer of a contender's title and visibility, which follow from its pictures."""

from collections.abc import Iterable

from sqlalchemy import exists, update

from facemash.db import db
from facemash.db.models import Contender, Item


def follow(changed: Iterable[Item]) -> None:
    """Call in the transaction that added, renamed, hid, showed or deleted these pictures."""
    is_hidden = ~exists().where(Item.contender_id == Contender.id, ~Item.hidden)
    for item in changed:
        # In an arena a contender has a name of its own.
        names = {} if item.prompt else {"title": item.title, "public_id": item.public_id}
        its_own = update(Contender).filter_by(id=item.contender_id)
        db.session.execute(its_own.values(hidden=is_hidden, **names))
