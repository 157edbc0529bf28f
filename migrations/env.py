"""Alembic's entry. The app passes its connection in; the `alembic` command gets the app's own."""

from alembic import context
from sqlalchemy import Connection

from facemash.db import db


def migrate(connection: Connection) -> None:
    context.configure(connection=connection, target_metadata=db.metadata, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    migrate(given)
else:
    from facemash.web import create_app

    with create_app().app_context(), db.engine.connect() as own:
        migrate(own)
