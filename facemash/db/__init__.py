"""The engine, the `models`, their migrations' runner (`schema`), and `transactions`. Internal."""

from facemash.db.models import db
from facemash.db.queries import Prepared, batches, is_sqlite, upsert
from facemash.db.transactions import snapshot, writing

__all__ = ["Prepared", "batches", "db", "is_sqlite", "snapshot", "upsert", "writing"]
