"""The migrations of a release that does not exist yet."""

import shutil

from facemash.db import schema

REVISION = "later"

# Rebuilding `sets` is the dangerous kind of step: nearly every table cascades from it.
_SCRIPT = """
import sqlalchemy as sa
from alembic import op

revision = {revision!r}
down_revision = {latest!r}


def upgrade():
    recreate = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    keep_ids = dict(sqlite_autoincrement=True)
    with op.batch_alter_table("sets", recreate=recreate, table_kwargs=keep_ids) as sets:
        sets.add_column(sa.Column("motto", sa.Text(), nullable=False, server_default=""))
    op.execute("UPDATE sets SET motto = motto || 'migrated'")
    {last_step}
"""


def later_migrations(folder, last_step="pass"):
    """A copy of migrations/ with one more revision, to put in place of `schema.MIGRATIONS`."""
    script = _SCRIPT.format(revision=REVISION, latest=schema.revisions()[-1], last_step=last_step)
    copy = shutil.copytree(schema.MIGRATIONS, folder / "later-migrations")
    (copy / "versions" / "later.py").write_text(script)
    return copy
