"""SQL text, straight to the driver: `Prepared` statements, BEGIN, and a backup of any schema."""

from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

Row = tuple[Any, ...]


class Sql:
    """Runs SQL that is written with `?` placeholders on either database."""

    def __init__(self, connection: Connection) -> None:
        self.dialect = connection.dialect
        self.is_sqlite = connection.dialect.name == "sqlite"
        self.driver: Any = connection.connection.driver_connection
        self._outage = connection.dialect.loaded_dbapi.OperationalError

    def execute(self, compiled: str, values: object) -> list[Row]:
        try:
            cursor = self.driver.execute(compiled, values)
            return cursor.fetchall() if cursor.description else []
        except self._outage as error:
            raise OperationalError(compiled, None, error) from error

    def execute_many(self, compiled: str, rows: Iterable[object]) -> None:
        try:
            self.driver.cursor().executemany(compiled, rows)
        except self._outage as error:
            raise OperationalError(compiled, None, error) from error

    def all(self, statement: str, *values: object) -> list[Row]:
        return self.execute(statement if self.is_sqlite else statement.replace("?", "%s"), values)

    def run(self, statement: str, *values: object) -> None:
        self.all(statement, *values)

    def value(self, statement: str, *values: object) -> Any:
        rows = self.all(statement, *values)
        return rows[0][0] if rows else None

    def mapping(self, statement: str, *values: object) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.all(statement, *values)}

    def batches(self, statement: str, *values: object) -> Iterator[list[Row]]:
        """Pages by key. `statement` selects the key first and ends `key > ? ORDER BY key`."""
        after = 0
        while rows := self.all(f"{statement} LIMIT 5000", *values, after):
            yield rows
            after = rows[-1][0]
