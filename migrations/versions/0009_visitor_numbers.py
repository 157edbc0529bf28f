"""Keeps the last number that a set gave to a visitor, which used to be counted from its voters."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column(
        "sets", sa.Column("visitors", sa.BigInteger(), nullable=False, server_default="0")
    )
    op.execute("UPDATE sets SET visitors = (SELECT count(*) FROM voters WHERE set_id = sets.id)")
