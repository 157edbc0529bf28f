"""Sets that lead one to the next: a competition's categories, or a study's questions."""

from collections.abc import Iterator
from contextlib import suppress

from facemash.errors import NotFound
from facemash.services.sets.rows import PictureSet, every_set, find


def after(picture_set: PictureSet) -> Iterator[PictureSet]:
    seen = {picture_set.slug}
    with suppress(NotFound):
        while (slug := picture_set.next_set) and slug not in seen:
            seen.add(slug)
            yield (picture_set := find(slug))


def of(picture_set: PictureSet) -> list[PictureSet]:
    """In order, itself included. Where several sets lead to one, the newest is taken."""
    series = {each.slug: each for each in (picture_set, *after(picture_set))}
    leading_to = {each.next_set: each for each in reversed(every_set())}
    while (earlier := leading_to.get(next(iter(series)))) and earlier.slug not in series:
        series = {earlier.slug: earlier} | series
    return [*series.values()]


def in_step_with(picture_set: PictureSet) -> list[PictureSet]:
    """Those of its series that are at the same stage."""
    return [each for each in of(picture_set) if each.stage == picture_set.stage]
