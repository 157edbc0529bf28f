"""What the contest and cull presets implied becomes settings of its own."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_IMPLIED_BY = {"even_exposure": "contest", "culling": "cull", "full_resolution": "cull"}


def upgrade() -> None:
    for name, preset in _IMPLIED_BY.items():
        op.add_column(
            "sets", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
        sets = sa.table("sets", sa.column("preset", sa.Text()), sa.column(name, sa.Boolean()))
        op.execute(sets.update().where(sets.c.preset == preset).values({name: True}))
