"""A set's settings become one JSON object, and a reference picture needs no contender.

Also records which pictures visitors entered, and which voters have finished.
"""

import json

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_PLAIN = (
    *("title", "question", "preset", "mode", "top_k", "status", "opens_at", "closes_at"),
    *("results", "visibility", "votes_per_voter", "entries_per_voter", "intro", "outro"),
    *("next_set", "voter_parameter", "completion", "display"),
)
_FLAGS = (
    *("invite_only", "arena", "even_exposure", "culling", "full_resolution", "captions", "assist"),
)
_LISTS = ("allow", "embed_origins")
_ALL = (*_PLAIN, *_FLAGS, *_LISTS, "elo")


def upgrade() -> None:
    _gather_settings()
    _free_references()
    for table, name in (("items", "entered"), ("voters", "finished")):
        op.add_column(
            table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    # A guest's approved picture may be a maintainer's upload, which is not theirs to delete.
    op.execute(
        "UPDATE items SET entered = true WHERE review = 'waiting'"
        " OR (review IS NOT NULL AND entrant IS NOT NULL)"
        " OR entrant NOT LIKE 'code:%' AND entrant NOT LIKE 'cancelled:%'"
    )


def _gather_settings() -> None:
    op.add_column("sets", sa.Column("settings", sa.Text(), nullable=False, server_default="{}"))
    sets = sa.table("sets", *map(sa.column, ("id", "settings", *_ALL)))
    for row in op.get_bind().execute(sets.select()).mappings().all():
        settings = {name: row[name] for name in _PLAIN} | {name: bool(row[name]) for name in _FLAGS}
        settings |= {name: json.loads(row[name]) for name in _LISTS} | json.loads(row["elo"])
        # These used to overrule `assist`, so the set's scores stay as they are.
        is_overruled = row["voter_parameter"] or row["completion"] or row["display"] == "exact"
        if is_overruled and not (row["arena"] or row["even_exposure"]):
            settings["assist"] = False
        settings["favourites"] = not (row["voter_parameter"] or row["completion"])
        change = sets.update().where(sets.c.id == row["id"]).values(settings=json.dumps(settings))
        op.get_bind().execute(change)
    for name in _ALL:
        op.drop_column("sets", name)


def _free_references() -> None:
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    # SQLite rebuilds the table, and would forget the ids of deleted pictures, which votes hold.
    if is_sqlite:
        op.execute("UPDATE sqlite_sequence SET name = 'items before' WHERE name = 'items'")
    with op.batch_alter_table("items", table_kwargs={"sqlite_autoincrement": True}) as items:
        items.alter_column("contender_id", existing_type=sa.Integer(), nullable=True)
    if is_sqlite:
        op.execute("DELETE FROM sqlite_sequence WHERE name = 'items'")
        op.execute("UPDATE sqlite_sequence SET name = 'items' WHERE name = 'items before'")
    op.execute(
        "UPDATE items SET contender_id = NULL WHERE prompt IS NOT NULL"
        " AND contender_id IN (SELECT id FROM contenders WHERE title = '_reference/')"
    )
    op.execute(
        "DELETE FROM contenders WHERE title = '_reference/'"
        " AND NOT EXISTS (SELECT 1 FROM items WHERE contender_id = contenders.id)"
        " AND NOT EXISTS (SELECT 1 FROM votes WHERE contenders.id IN (left_id, right_id))"
    )
