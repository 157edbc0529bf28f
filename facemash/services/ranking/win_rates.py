"""An arena's results in detail."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import select

from facemash.db import db, reading
from facemash.db.models import Contender, Item
from facemash.services.items import arena_contents
from facemash.services.sets import PictureSet, prompts
from facemash.services.votelog.replay import COUNTED


@dataclass
class Tally:
    """A tie is half a win."""

    points: float = 0
    votes: int = 0

    @property
    def win_rate(self) -> float | None:
        return self.points / self.votes if self.votes else None


class Breakdown(NamedTuple):
    # By (contender, opponent) and by (prompt, contender); contenders by public id.
    against: defaultdict[tuple[str, str], Tally]
    on_prompt: defaultdict[tuple[str, str], Tally]
    # Every prompt's text, by name.
    prompts: dict[str, str]


def breakdown(picture_set: PictureSet) -> Breakdown:
    sql = reading()
    public = sql.mapping("SELECT id, public_id FROM contenders WHERE set_id = ?", picture_set.id)
    found = Breakdown(defaultdict(Tally), defaultdict(Tally), prompt_texts(picture_set))
    for left, right, prompt, points, votes in sql.all(
        f"SELECT v.left_id, v.right_id, v.prompt, sum(v.result), count(*) FROM {COUNTED}"
        " AND v.set_id = ? GROUP BY v.left_id, v.right_id, v.prompt",
        picture_set.id,
    ):
        for own, other, scored in ((left, right, points), (right, left, votes - points)):
            name = public.get(own, "")
            for tally in (
                found.against[name, public.get(other, "")],
                found.on_prompt[prompt, name],
            ):
                tally.points += scored
                tally.votes += votes
    return found


def prompt_texts(picture_set: PictureSet) -> dict[str, str]:
    names = arena_contents.prompt_names(picture_set)
    texts = prompts.texts_for(picture_set, names)
    return {name: texts.get(name, name) for name in names}


def outputs(picture_set: PictureSet) -> dict[tuple[str, str], tuple[str, str]]:
    """Each picture's public id and path, by prompt and contender's name."""
    rows = reading().all(
        "SELECT i.prompt, c.title, i.public_id, i.path FROM items i"
        " JOIN contenders c ON c.id = i.contender_id WHERE i.set_id = ? ORDER BY i.id",
        picture_set.id,
    )
    return {(prompt, name): (public_id, path) for prompt, name, public_id, path in rows}


def hidden_outputs(picture_set: PictureSet) -> set[tuple[str | None, str]]:
    """As prompt and contender's name."""
    query = select(Item.prompt, Contender.title).join(Contender)
    rows = db.session.execute(query.where(Item.set_id == picture_set.id, Item.hidden))
    return {(row.prompt, row.title) for row in rows}
