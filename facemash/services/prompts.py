"""The texts of an arena's prompts."""

from facemash.services import sets
from facemash.services.sets import PictureSet
from facemash.services.text import picture_name, storable
from facemash.votefiles import read_prompts


def save(pictures: PictureSet, prompts_csv: bytes) -> None:
    rows = [
        (pictures.id, picture_name(name), storable(text))
        for name, text in read_prompts(prompts_csv).items()
    ]
    with sets.editing(pictures.slug) as (sql, _):
        sql.many(
            "INSERT INTO prompts (set_id, name, text) VALUES (?, ?, ?)"
            " ON CONFLICT (set_id, name) DO UPDATE SET text = excluded.text",
            rows,
        )
