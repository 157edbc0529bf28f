"""Records how much room an entry's files take. Earlier entries count as taking none."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "items", sa.Column("entry_bytes", sa.BigInteger(), nullable=False, server_default="0")
    )
