"""The engine, the models and transactions. Internal."""

from facemash.db.models import db
from facemash.db.transactions import Sql, reading, snapshot, writing

__all__ = ["Sql", "db", "reading", "snapshot", "writing"]
