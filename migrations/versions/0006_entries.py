"""Whose a picture is, and whether it has been approved."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("items", sa.Column("entrant", sa.Text()))
    stays_hidden = sa.CheckConstraint("review IS NULL OR hidden", name="ck_items_unapproved")
    op.add_column("items", sa.Column("review", sa.Text(), stays_hidden))
    op.create_index("ix_items_entrant", "items", ["entrant"])
    op.create_index("ix_items_review", "items", ["review"])
