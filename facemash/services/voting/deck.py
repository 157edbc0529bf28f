"""The pictures that a set can deal, cached in each process."""

import time
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from facemash.db import Sql
from facemash.services.sets import PictureSet, prompts


class Picture(NamedTuple):
    id: int
    public_id: str
    width: int
    height: int
    prompt: str | None
    contender_id: int


Pair = tuple[Picture, Picture]


def pair_key(left_id: int, right_id: int) -> int:
    """The same number for two items, whichever side each is on."""
    return min(left_id, right_id) << 32 | max(left_id, right_id)


def items_of(key: int) -> tuple[int, int]:
    return key >> 32, key & 0xFFFFFFFF


class Roster:
    """A set's visible pictures. Their contenders are numbered 0 to n - 1, in id order."""

    def __init__(self, sql: Sql, picture_set: PictureSet) -> None:
        started = time.monotonic()
        self._edits, self._uploads = picture_set.edits, picture_set.uploads
        self.pictures = [
            Picture._make(row)
            for row in sql.all(
                "SELECT id, public_id, width, height, prompt, contender_id FROM items"
                " WHERE set_id = ? AND NOT hidden ORDER BY id",
                picture_set.id,
            )
        ]
        self.by_id = {picture.id: picture for picture in self.pictures}
        self.by_public_id = {picture.public_id: picture for picture in self.pictures}
        contenders = sorted({picture.contender_id for picture in self.pictures})
        self.contender_ids = np.array(contenders, dtype=np.int64)
        self.number = {contender: number for number, contender in enumerate(contenders)}

        # For each prompt, its picture by contender number. An ordinary set has one prompt, None.
        outputs: defaultdict[str | None, dict[int, Picture]] = defaultdict(dict)
        for picture in self.pictures:
            outputs[picture.prompt][self.number[picture.contender_id]] = picture
        self.groups = [group for group in outputs.values() if len(group) > 1]
        self.prompt_texts: dict[str, str] = {}
        if picture_set.arena:
            self.prompt_texts = prompts.texts_for(picture_set, [name for name in outputs if name])

        # During an upload to a large set, reloading after every file would stall the votes.
        cost = time.monotonic() - started
        self._fresh_until = started + 20 * cost if len(self.pictures) > 1000 else 0

    def serves(self, picture_set: PictureSet) -> bool:
        return self._edits >= picture_set.edits and (
            self.has_every_upload(picture_set) or time.monotonic() < self._fresh_until
        )

    def has_every_upload(self, picture_set: PictureSet) -> bool:
        return self._uploads >= picture_set.uploads
