"""Records consent, practice, and a participant's screen and link."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("voters", sa.Column("consent", sa.Boolean()))
    op.add_column("voters", sa.Column("consent_at", sa.Double()))
    op.add_column(
        "voters", sa.Column("practised", sa.Integer(), nullable=False, server_default="0")
    )
    op.add_column("voters", sa.Column("details", sa.Text(), nullable=False, server_default="{}"))
    op.add_column(
        "votes", sa.Column("practice", sa.Boolean(), nullable=False, server_default=sa.false())
    )
