"""Statements on the models, for where `db.session.execute` would be too slow or too large."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

from sqlalchemy import Connection, Dialect, Row, Select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import InstrumentedAttribute

from facemash.db.models import Base, db

_BATCH_ROWS = 5000

# The open transaction's. Asking the session for it costs twice as much as a look-up.
held_connection = ContextVar[Connection | None]("held_connection", default=None)


def is_sqlite() -> bool:
    return db.engine.dialect.name == "sqlite"


def upsert(model: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An insert that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return sqlite.insert(model) if is_sqlite() else postgresql.insert(model)


def batches(
    query: Select[*tuple[Any, ...]], key: InstrumentedAttribute[int], after: int = 0
) -> Iterator[Sequence[Row[*tuple[Any, ...]]]]:
    """The rows in order of `key`, which `query` selects first, with no cursor left open."""
    query = query.order_by(key).limit(_BATCH_ROWS)
    while rows := db.session.connection().execute(query.where(key > after)).all():
        yield rows
        after = rows[-1][0]


class _Compiled(NamedTuple):
    text: str
    constants: dict[str, Any]
    # Where the driver takes its values by position.
    order: Sequence[str] | None

    def arguments(self, values: Mapping[str, object]) -> object:
        merged = {**self.constants, **values}
        return merged if self.order is None else [merged[name] for name in self.order]


class Prepared:
    """A statement that is compiled once and handed straight to the driver: ten times as quick.

    Its values are named by `bindparam`. Its rows are plain tuples, for the caller to name, and
    SQLite gives flags as 0 and 1. Columns' defaults do not apply.
    """

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = build
        self._by_dialect: dict[str, _Compiled] = {}

    def __call__(self, connection: Connection | None = None, /, **values: object) -> list[Any]:
        connection = connection or held_connection.get() or db.session.connection()
        driver: Any = connection.connection.driver_connection
        compiled = self._compiled(connection.dialect)
        try:
            cursor = driver.execute(compiled.text, compiled.arguments(values))
            return cursor.fetchall() if cursor.description else []
        except connection.dialect.loaded_dbapi.OperationalError as error:
            raise OperationalError(compiled.text, None, error) from error

    def many(self, rows: Iterable[Mapping[str, object]]) -> None:
        connection = db.session.connection()
        compiled = self._compiled(connection.dialect)
        try:
            cursor: Any = connection.connection.cursor()
            cursor.executemany(compiled.text, map(compiled.arguments, rows))
        except connection.dialect.loaded_dbapi.OperationalError as error:
            raise OperationalError(compiled.text, None, error) from error

    def _compiled(self, dialect: Dialect) -> _Compiled:
        if dialect.name not in self._by_dialect:
            made = self._build().compile(dialect=dialect)
            constants = {name: bind.value for bind, name in made.bind_names.items()}
            given = {name for bind, name in made.bind_names.items() if bind.required}
            constants = {name: constants[name] for name in constants.keys() - given}
            self._by_dialect[dialect.name] = _Compiled(made.string, constants, made.positiontup)
        return self._by_dialect[dialect.name]
