"""Statements on the models, for where `db.session.execute` would be too slow or too large."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, Dialect, Row, Select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import InstrumentedAttribute

from facemash.db.models import Base, db

_BATCH_ROWS = 5000


class Driver(NamedTuple):
    connection: Any
    dialect: Dialect

    @classmethod
    def of(cls, connection: Connection) -> "Driver":
        return cls(connection.connection.driver_connection, connection.dialect)


# The open transaction's. Asking the session for it costs twice as much as a look-up.
held_driver = ContextVar[Driver | None]("held_driver", default=None)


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
    # From the values by name to what the driver takes.
    arrange: Callable[[dict[str, Any]], object]


class Prepared:
    """A statement that is compiled once and handed straight to the driver: ten times as quick.

    Its values are named by `bindparam`. Its rows are plain tuples, for the caller to name, and
    SQLite gives flags as 0 and 1. Columns' defaults do not apply.
    """

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = build
        self._by_dialect: dict[str, _Compiled] = {}

    def __call__(self, driver: Driver | None = None, /, **values: object) -> list[Any]:
        raw, dialect = driver or held_driver.get() or Driver.of(db.session.connection())
        text, constants, arrange = self._by_dialect.get(dialect.name) or self._compile(dialect)
        try:
            cursor = raw.execute(text, arrange(constants | values))
            return cursor.fetchall() if cursor.description else []
        except dialect.loaded_dbapi.OperationalError as error:
            raise OperationalError(text, None, error) from error

    def many(self, rows: Iterable[dict[str, Any]]) -> None:
        raw, dialect = Driver.of(db.session.connection())
        text, constants, arrange = self._by_dialect.get(dialect.name) or self._compile(dialect)
        try:
            raw.cursor().executemany(text, (arrange(constants | row) for row in rows))
        except dialect.loaded_dbapi.OperationalError as error:
            raise OperationalError(text, None, error) from error

    def _compile(self, dialect: Dialect) -> _Compiled:
        made = self._build().compile(dialect=dialect)
        constants = {
            name: bind.value for bind, name in made.bind_names.items() if not bind.required
        }
        order = made.positiontup
        arrange: Callable[[dict[str, Any]], object] = dict
        if order is not None:
            arrange = itemgetter(*order) if len(order) > 1 else lambda given: [given[order[0]]]
        self._by_dialect[dialect.name] = compiled = _Compiled(made.string, constants, arrange)
        return compiled
