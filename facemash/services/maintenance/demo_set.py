"""The demo set. It is made once, so deleting it is final."""

import io

from facemash.db import reading, writing
from facemash.demo import draw_demo
from facemash.intake import Batch
from facemash.services import sets
from facemash.services.items import adding, media
from facemash.services.maintenance import set_editing

SLUG = "demo"
_REMEMBER = (
    "INSERT INTO site_facts (name, value) VALUES ('demo', ?)"
    " ON CONFLICT (name) DO UPDATE SET value = excluded.value"
)


def is_due() -> bool:
    state = reading().value("SELECT value FROM site_facts WHERE name = 'demo'")
    # A set of the user's own at that address is left alone; a half-made demo is finished.
    return state == "begun" or (state is None and not _exists())


def make() -> None:
    with writing() as sql:
        sql.run(_REMEMBER, "begun")
    picture_set = sets.find(SLUG) if _exists() else set_editing.create(SLUG, {"title": "Demo"})
    with Batch(media.limits()) as batch:
        for title, content in draw_demo():
            extension = "png" if content.startswith(b"\x89PNG") else "jpg"
            batch.add_stream(f"{title}.{extension}", io.BytesIO(content))
        list(adding.add(picture_set, batch.entries))
    with writing() as sql:
        sql.run(_REMEMBER, "made")


def _exists() -> bool:
    return any(picture_set.slug == SLUG for picture_set in sets.every_set())
