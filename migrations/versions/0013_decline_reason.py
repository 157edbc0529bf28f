"""Keeps the reason for which an entry was declined."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("items", sa.Column("decline_reason", sa.Text()))
