"""Keeps how a cull's frames were shot, and what the photographer made of them by hand."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.add_column("items", sa.Column("shot", sa.Text()))
    op.add_column("items", sa.Column("sifted", sa.Text()))
    op.add_column("items", sa.Column("burst", sa.Integer()))
    op.add_column("items", sa.Column("chosen", sa.Boolean()))
