"""Stages, entries, studies and embedding. Every default leaves a set as it was."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("captions", "assist"):
        op.add_column(
            "sets", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    for name, default in (
        ("embed_origins", "[]"),
        ("intro", ""),
        ("outro", ""),
        ("allow", '["tie", "skip", "undo"]'),
        ("display", "fit"),
    ):
        op.add_column("sets", sa.Column(name, sa.Text(), nullable=False, server_default=default))
    for name in ("next_set", "voter_parameter", "completion"):
        op.add_column("sets", sa.Column(name, sa.Text()))
    op.add_column("sets", sa.Column("opens_at", sa.Double()))
    op.add_column(
        "sets", sa.Column("entries_per_voter", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column("votes", sa.Column("ms", sa.Integer()))
