"""Renames, hides, approves and deletes a set's pictures."""

import logging
from collections.abc import Mapping, Sequence

from sqlalchemy import delete as delete_from
from sqlalchemy import exists, select, update

from facemash.db import db
from facemash.db.models import Contender, Item
from facemash.errors import Clash, FieldProblems, Invalid, NotFound, Problem
from facemash.services import sets, votelog
from facemash.services.items import listing, media
from facemash.services.sets import PictureSet
from facemash.services.sets.edits import Edit
from facemash.services.sets.kinds import REFERENCE
from facemash.services.votelog import replay
from facemash.text import line

log = logging.getLogger(__name__)

LABELS = ("title", "credit")


def relabel(slug: str, labels: dict[str, tuple[str | None, str | None]]) -> None:
    """Sets (title, credit) by public id; None leaves one as it is."""
    edits = {
        public_id: {
            label: Edit(text) for label, text in zip(LABELS, texts, strict=True) if text is not None
        }
        for public_id, texts in labels.items()
    }
    try:
        edit_labels(slug, edits)
    except FieldProblems as refusal:
        first = refusal.problems[0]
        raise (media.no_such_picture() if isinstance(first, NotFound) else first) from None


def edit_labels(slug: str, edits: Mapping[str, Mapping[str, Edit]]) -> None:
    """Saves all the edits, by public id and label, or none. A problem's field is "label-id"."""
    problems: list[Problem] = []
    with sets.changing(slug) as picture_set:
        found = {item.public_id: item for item in _load(picture_set, [*edits], missing_ok=True)}
        for public_id, labels in edits.items():
            for label, edit in labels.items():
                try:
                    _set_label(
                        picture_set, found.get(public_id), label, edit, f"{label}-{public_id}"
                    )
                except Problem as problem:
                    problems.append(problem)
        if problems:
            raise FieldProblems(problems)


def _set_label(
    picture_set: PictureSet, item: Item | None, label: str, edit: Edit, field: str
) -> None:
    if item is None:
        raise NotFound("This picture has been deleted.", field=field)
    text = line(edit.value, f"A {label}", 200, required=label == "title", field=field)
    if edit._replace(value=text).clashes_with(stored := getattr(item, label)):
        raise Clash(field, stored)
    setattr(item, label, text)
    if label == "title" and picture_set.kind.ranks_pictures:
        db.session.execute(update(Contender).filter_by(id=item.contender_id).values(title=text))


def set_hidden(slug: str, public_ids: Sequence[str], hidden: bool, missing_ok: bool = False) -> int:
    """Returns how many were found.

    A hidden picture is not dealt, ranked or served. Its votes still count for the others.
    """
    with sets.changing(slug) as picture_set:
        items = _load(picture_set, public_ids, missing_ok)
        for item in items:
            if item.review and not hidden:
                raise Invalid(f"“{item.title}” is an entry that has not been approved.")
            item.hidden = hidden
        _hide_contenders_without_pictures(items)
    return len(items)


def set_approved(
    slug: str, public_ids: Sequence[str], approved: bool, missing_ok: bool = False
) -> int:
    """Approves or declines entries. Returns how many were found."""
    with sets.changing(slug) as picture_set:
        items = _load(picture_set, public_ids, missing_ok)
        # Approving again does not bring back a picture that was hidden since.
        changed = [item for item in items if item.review or not approved]
        set_review(changed, None if approved else listing.DECLINED)
    return len(items)


def set_review(items: Sequence[Item], review: str | None) -> None:
    """Call while `changing` their set."""
    for item in items:
        item.review, item.hidden = review, review is not None
    _hide_contenders_without_pictures(items)


def delete(slug: str, public_ids: Sequence[str], missing_ok: bool = False) -> int:
    """Removes the pictures with their votes and files. Returns how many were found."""
    with sets.changing(slug) as picture_set:
        items = _load(picture_set, public_ids, missing_ok)
        delete_rows(picture_set, items)
    log.info("Deleted %d pictures from %s", len(items), slug)
    media.discard(item.public_id for item in items)
    return len(items)


def delete_rows(picture_set: PictureSet, items: Sequence[Item]) -> None:
    """Call while `changing`, and discard their files afterwards."""
    lost_votes = [_delete_with_votes(item) for item in items]
    _hide_contenders_without_pictures(items)
    if any(lost_votes):
        replay.request(picture_set)


def _load(picture_set: PictureSet, public_ids: Sequence[str], missing_ok: bool) -> Sequence[Item]:
    items = db.session.scalars(select(Item).where(listing.among(picture_set, public_ids))).all()
    if len(items) < len(set(public_ids)) and not missing_ok:
        raise media.no_such_picture()
    return items


def _delete_with_votes(item: Item) -> int:
    """A contender goes with its last picture. Returns how many votes went."""
    db.session.delete(item)
    if db.session.scalar(select(exists().where(Item.contender_id == item.contender_id))):
        return votelog.delete_votes_of(item.contender_id, item.prompt)
    lost_votes = votelog.delete_votes_of(item.contender_id)
    db.session.execute(delete_from(Contender).filter_by(id=item.contender_id))
    return lost_votes


def _hide_contenders_without_pictures(changed: Sequence[Item]) -> None:
    """And shows again those that have a visible one."""
    has_picture = exists().where(Item.contender_id == Contender.id, ~Item.hidden)
    touched = Contender.id.in_({item.contender_id for item in changed})
    holds_references = (Contender.title == REFERENCE) & exists().where(
        Item.contender_id == Contender.id, Item.prompt.is_not(None)
    )
    db.session.execute(
        update(Contender).where(touched).values(hidden=~has_picture | holds_references)
    )
