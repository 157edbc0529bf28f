"""Records which votes an import added. A set's earlier imports can only be told as one."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for name, end in (("first_vote", "min"), ("last_vote", "max")):
        op.add_column(
            "vote_imports", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0")
        )
        op.execute(
            f"UPDATE vote_imports SET {name} = (SELECT coalesce({end}(id), 0) FROM votes "
            "WHERE votes.set_id = vote_imports.set_id AND pair IS NULL)"
        )
