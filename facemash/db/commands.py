"""The engines' own commands, which SQLAlchemy has no words for."""

from collections.abc import Iterable

from sqlalchemy import text

from facemash.db.models import db
from facemash.db.queries import is_sqlite


def lock_tables(names: Iterable[str], mode: str) -> None:
    """Until the transaction ends. SQLite has only the one lock, which `writing` takes."""
    if not is_sqlite():
        db.session.execute(text(f"LOCK TABLE {', '.join(names)} IN {mode} MODE"))


def file_damage() -> str | None:
    """The first fault in SQLite's file. PostgreSQL looks after its own."""
    verdict = db.session.scalars(text("PRAGMA quick_check(1)")).one() if is_sqlite() else "ok"
    return None if verdict == "ok" else str(verdict.splitlines()[-1])
