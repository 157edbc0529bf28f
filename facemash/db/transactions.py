"""Transactions, and plain SQL for the paths where building ORM statements would be the main cost.

Both run on the session's connection, so ORM calls and `Sql` calls share one transaction.
"""

import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from flask import current_app
from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from facemash.db.models import db
from facemash.db.queries import held_connection
from facemash.errors import Unavailable, translatable

Row = tuple[Any, ...]

_BUSY = translatable("The database is busy. Try again in a moment.")


class Sql:
    """Runs SQL that is written with `?` placeholders on either database."""

    def __init__(self, connection: Connection) -> None:
        self.is_sqlite = connection.dialect.name == "sqlite"
        self._driver: Any = connection.connection.driver_connection
        self._outage = connection.dialect.loaded_dbapi.OperationalError

    def all(self, statement: str, *values: object) -> list[Row]:
        try:
            cursor = self._driver.execute(self._adapt(statement), values)
            return cursor.fetchall() if cursor.description else []
        except self._outage as error:
            raise OperationalError(statement, None, error) from error

    def run(self, statement: str, *values: object) -> None:
        self.all(statement, *values)

    def one(self, statement: str, *values: object) -> Row | None:
        rows = self.all(statement, *values)
        return rows[0] if rows else None

    def value(self, statement: str, *values: object) -> Any:
        rows = self.all(statement, *values)
        return rows[0][0] if rows else None

    def mapping(self, statement: str, *values: object) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.all(statement, *values)}

    def many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            self._driver.cursor().executemany(self._adapt(statement), rows)
        except self._outage as error:
            raise OperationalError(statement, None, error) from error

    def batches(self, statement: str, *values: object, after: int = 0) -> Iterator[list[Row]]:
        """Pages by key. `statement` selects the key first and ends `key > ? ORDER BY key`."""
        while rows := self.all(f"{statement} LIMIT 5000", *values, after):
            yield rows
            after = rows[-1][0]

    def _adapt(self, statement: str) -> str:
        return statement if self.is_sqlite else statement.replace("?", "%s")


def placeholders(values: Sequence[object]) -> str:
    """The inside of `IN (...)`, for at most some thousands of values."""
    return ", ".join("?" * len(values)) or "NULL"


def reading() -> Sql:
    """For single reads. Valid until this thread's next transaction ends."""
    return Sql(db.session.connection())


@contextmanager
def snapshot() -> Iterator[Sql]:
    """Reads that all see one moment, and block no writer."""
    sql = reading()
    sql.run("BEGIN" if sql.is_sqlite else _begin("ISOLATION LEVEL REPEATABLE READ READ ONLY"))
    try:
        yield sql
    finally:
        db.session.close()


@contextmanager
def writing() -> Iterator[Sql]:
    """All or nothing. SQLite admits one writer; on PostgreSQL, lock the rows that matter."""
    session = db.session()
    # What was loaded before may be stale. It stays readable, and is loaded afresh if asked for.
    session.expunge_all()
    sql = Sql(session.connection())
    with current_app.extensions.get("writer_lock") or nullcontext():
        held_connection.set(session.connection())
        try:
            sql.run("BEGIN IMMEDIATE" if sql.is_sqlite else _begin())
            yield sql
            session.commit()
        finally:
            held_connection.set(None)
            session.close()


def _begin(mode: str = "") -> str:
    """For PostgreSQL, in one round trip. Behind a pooler, only a transaction keeps a setting."""
    return f"BEGIN {mode}; SET LOCAL lock_timeout = '{current_app.config['WRITE_TIMEOUT']}s'"


class WriterLock:
    """Queues SQLite's writers. Its own busy handler sleeps, stalling some for seconds."""

    def __init__(self, path: Path, timeout: float) -> None:
        self._path = path
        self._timeout = timeout
        self._threads = threading.Lock()

    def __enter__(self) -> None:
        if not self._threads.acquire(timeout=self._timeout):
            raise Unavailable(_BUSY)
        try:
            self._file = self._path.open("ab", buffering=0)
            if sys.platform != "win32" and not _lock_file(self._file.fileno(), self._timeout):
                self._file.close()
                raise Unavailable(_BUSY)
        except BaseException:
            self._threads.release()
            raise

    def __exit__(self, *_: object) -> None:
        self._file.close()
        self._threads.release()


def _lock_file(descriptor: int, timeout: float) -> bool:
    """The system frees this lock when its holder dies. It has no timeout, so a thread waits."""
    import fcntl

    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True

    def wait(twin: int) -> None:
        # The lock lasts until both descriptors are closed.
        fcntl.flock(twin, fcntl.LOCK_EX)
        os.close(twin)

    waiter = threading.Thread(target=wait, args=(os.dup(descriptor),), daemon=True)
    waiter.start()
    waiter.join(timeout)
    return not waiter.is_alive()
