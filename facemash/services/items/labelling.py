"""Gives a set's pictures the titles and credits that a table lists by file name."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from sqlalchemy import select

from facemash.db import db
from facemash.db.models import Item
from facemash.errors import Invalid
from facemash.intake.names import PICTURE_ENDING, clean_path
from facemash.services import sets
from facemash.services.items import contenders
from facemash.text import folded, line
from facemash.votefiles.errors import name_rows
from facemash.votefiles.lists import Label, read_labels

# From the strictest. Each is tried only if those before it match nothing.
_SPELLINGS: tuple[Callable[[str], str], ...] = (
    lambda path: path,
    lambda path: folded(path.rpartition("/")[2]),
    lambda path: folded(PICTURE_ENDING.sub("", path.rpartition("/")[2])),
)


class Labelled(NamedTuple):
    pictures: int
    notes: list[str]


def apply_table(slug: str, data: bytes) -> Labelled:
    """An empty cell changes nothing. Rows that name no picture, or several, are reported."""
    labels = read_labels(data)
    faulty: defaultdict[str, list[Label]] = defaultdict(list)
    done: dict[int, Label] = {}
    with sets.changing(slug) as picture_set:
        if not picture_set.kind.ranks_pictures:
            raise Invalid("An arena's pictures are named by their folders and prompts.")
        indexes = [defaultdict[str, list[Item]](list) for _ in _SPELLINGS]
        for item in db.session.scalars(select(Item).filter_by(set_id=picture_set.id)):
            for spell, index in zip(_SPELLINGS, indexes, strict=True):
                index[spell(item.path)].append(item)
        for label in labels:
            keys = (spell(clean_path(label.file)) for spell in _SPELLINGS)
            found = next(filter(None, map(dict.get, indexes, keys)), [])
            if len(found) != 1:
                faulty["Several pictures match" if found else "No picture matches"].append(label)
            elif (first := done.setdefault(found[0].id, label))[2:] != label[2:]:
                rows = name_rows([first.row, label.row])
                raise Invalid(f"One picture is named differently in {rows}. Keep one of them.")
            else:
                _relabel(found[0], label)
    notes = [
        f"{fault} {name_rows([each.row for each in rows], [each.file for each in rows])}."
        for fault, rows in faulty.items()
    ]
    return Labelled(len(done), notes)


def _relabel(item: Item, label: Label) -> None:
    title = line(label.title, f"The title in row {label.row}", 200, required=False)
    credit = line(label.credit, f"The credit in row {label.row}", 200, required=False)
    item.title, item.credit = title or item.title, credit or item.credit
    contenders.follow([item])
