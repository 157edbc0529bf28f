"""Creates or upgrades the schema: once, however many processes start together."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, Engine

from facemash.errors import Invalid
from facemash.settings import PROJECT_FILES

log = logging.getLogger(__name__)

MIGRATIONS = PROJECT_FILES / "migrations"
_ADVISORY_LOCK = 0x66616365


def alembic_config(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def revisions() -> list[str]:
    """Every schema revision that this version knows, oldest first."""
    scripts = ScriptDirectory.from_config(alembic_config()).walk_revisions()
    return [script.revision for script in scripts][::-1]


def upgrade(engine: Engine) -> None:
    known = revisions()
    with engine.connect() as connection:
        if _revision(connection, known) == known[-1]:
            return
        try:
            with _alone(connection):
                current = _revision(connection, known)
                if current != known[-1]:
                    _migrate(connection, current, known[-1])
        finally:
            # It may still hold the advisory lock, or have its foreign keys off.
            connection.invalidate()


def _revision(connection: Connection, known: list[str]) -> str | None:
    current = MigrationContext.configure(connection).get_current_revision()
    if current is not None and current not in known:
        raise Invalid(
            f"This database was made by a newer Facemash (schema {current}), and was left "
            "untouched. Upgrade Facemash to open it."
        )
    return current


@contextmanager
def _alone(connection: Connection) -> Iterator[None]:
    if connection.dialect.name == "sqlite":
        with FileLock(f"{connection.engine.url.database}.upgrade.lock"):
            yield
    else:
        connection.exec_driver_sql("SET lock_timeout = 0")
        connection.exec_driver_sql(f"SELECT pg_advisory_lock({_ADVISORY_LOCK})")
        yield


def _migrate(connection: Connection, current: str | None, target: str) -> None:
    if connection.dialect.name == "sqlite":
        if current is not None:
            _copy_sqlite(Path(str(connection.engine.url.database)), current)
        _switch_to_wal(connection)
        # With foreign keys on, rebuilding a table would delete its cascading children.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.exec_driver_sql("BEGIN")
    command.upgrade(alembic_config(connection), target)
    connection.commit()
    if current is not None:
        log.info("Upgraded the database from schema %s to %s", current, target)


def _switch_to_wal(connection: Connection) -> None:
    driver = connection.connection.driver_connection
    assert driver is not None
    # This statement ignores the busy timeout, and other starting processes may be reading.
    for _ in range(100):
        try:
            driver.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError:
            time.sleep(0.05)
    connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _copy_sqlite(database: Path, revision: str) -> None:
    copy = database.with_name(f"{database.name}.before-upgrade-from-{revision}")
    with closing(sqlite3.connect(database)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    log.info("Copied the database to %s before upgrading it", copy)
