"""Finds the contender that a name in a vote file means."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from sqlalchemy import select

from facemash.db import db
from facemash.db.models import Contender, Item
from facemash.services.items.upload import FINGERPRINT
from facemash.services.sets import PictureSet
from facemash.text import folded, picture_name


class NoMatch(Exception):
    pass


class Matcher:
    """Tries the id, then the title, then the file name; exact spellings before loose ones."""

    def __init__(self, picture_set: PictureSet) -> None:
        self._what = picture_set.kind.contender_noun
        self._known: defaultdict[tuple[str, str], set[int]] = defaultdict(set)
        # Each title and file name, exactly as it is written.
        self.names = set[str]()
        self._matched: dict[tuple[str, str | None], int] = {}
        for contender, public_id, title, path in db.session.execute(
            select(Contender.id, Contender.public_id, Contender.title, Item.path)
            .outerjoin(Item, Item.public_id == Contender.public_id)
            .where(Contender.set_id == picture_set.id)
        ):
            keys = [("id", public_id[:FINGERPRINT]), ("title", title), ("loose", folded(title))]
            self.names |= {title, picture_name(path or title)}
            if path is not None:
                keys += [("path", tail) for tail in _tails(path)]
                keys.append(("stem", _stem(path)))
            for key in keys:
                self._known[key].add(contender)

    def contender(self, name: str, public_id: str | None) -> int:
        if (name, public_id) not in self._matched:
            self._matched[name, public_id] = self._look_up(name, public_id or "")
        return self._matched[name, public_id]

    def merged(self) -> list[list[str]]:
        """Each group of names that a file may mean as different pictures, but that matched one."""
        names: defaultdict[int, dict[tuple[str, str], str]] = defaultdict(dict)
        for (name, public_id), contender in self._matched.items():
            names[contender][folded(name), (public_id or "")[:FINGERPRINT]] = name
        return [[*group.values()] for group in names.values() if len(group) > 1]

    def _look_up(self, name: str, public_id: str) -> int:
        for key in (
            ("id", public_id[:FINGERPRINT]),
            ("title", name),
            ("loose", folded(name)),
            *(("path", tail) for tail in _tails(name)),
            ("stem", folded(name)),
            *(("path", tail) for tail in _tails(_file_in(name))),
            ("stem", _stem(name)),
            ("stem", _stem(_file_in(name))),
        ):
            found = self._known.get(key, ())
            if len(found) > 1:
                raise NoMatch(
                    f'{len(found)} {self._what}s match "{name}"; rename them, or name the file '
                    "with its folder"
                )
            if found:
                return next(iter(found))
        raise NoMatch(f'no {self._what} in this set is called "{name}"')


def _tails(path: str) -> Iterator[str]:
    """For a/b/c.jpg: a/b/c.jpg, b/c.jpg and c.jpg."""
    parts = folded(path).replace("\\", "/").split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))


def _file_in(address: str) -> str:
    """The path of a web address, without its query and percent escapes."""
    return unquote(re.split("[?#]", address)[0])


def _stem(path: str) -> str:
    return folded(picture_name(path))
