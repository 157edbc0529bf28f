"""Keeps a voter's own arrangement of their finished order."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("voters", sa.Column("tiers", sa.Text(), nullable=False, server_default="[]"))
