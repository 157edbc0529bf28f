"""The yardsticks: an empty route, and voting as a tutorial would write it.

That is the ORM, read-modify-write, `ORDER BY random()` and SQLite as it comes. It can lose updates.
"""

import multiprocessing
import os
import sys
from typing import Any

from flask import Flask, request
from flask_sqlalchemy import SQLAlchemy
from itsdangerous import URLSafeSerializer
from sqlalchemy import func, insert, make_url, select
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from facemash.rating.elo import Rule


class Base(DeclarativeBase):
    pass


class Item(Base):
    __tablename__ = "item"
    id: Mapped[int] = mapped_column(primary_key=True)
    elo: Mapped[float] = mapped_column(default=1500)


class Vote(Base):
    __tablename__ = "vote"
    id: Mapped[int] = mapped_column(primary_key=True)
    winner: Mapped[int]
    loser: Mapped[int]


def create_app() -> Flask:
    app = Flask(__name__)
    app.config["SQLALCHEMY_DATABASE_URI"] = f"sqlite:///{os.environ['REFERENCE_DATABASE']}"
    app.config["SQLALCHEMY_ENGINE_OPTIONS"] = {"pool_size": 16, "connect_args": {"timeout": 60}}
    signer = URLSafeSerializer("benchmark")
    if not (items := int(os.environ["REFERENCE_ITEMS"])):
        # No database at all, so that the empty route pays for no extension.
        app.add_url_rule("/healthz", "empty", lambda: "")
        return app

    db = SQLAlchemy(app, metadata=Base.metadata)
    with app.app_context():
        db.create_all()
        db.session.execute(insert(Item), [{"elo": 1500}] * items)
        db.session.commit()
    app.add_url_rule("/healthz", "ready", lambda: "")

    @app.get("/api/v1/sets/bench/ballot")
    def ballot() -> dict[str, Any]:
        pair = db.session.scalars(select(Item).order_by(func.random()).limit(2))
        return {"ballot": {"token": signer.dumps([item.id for item in pair])}}

    @app.post("/api/v1/sets/bench/votes")
    def vote() -> tuple[dict[str, Any], int]:
        body = request.get_json()
        ids = signer.loads(body["token"])[:: 1 if body["choice"] == "left" else -1]
        winner, loser = (db.session.get_one(Item, item) for item in ids)
        winner.elo, loser.elo = Rule().play(winner.elo, loser.elo, 1)
        db.session.add(Vote(winner=winner.id, loser=loser.id))
        db.session.commit()
        return ballot(), 201

    return app


def serve_as_facemash_does(port: int) -> None:
    # Not at the top, so that the yardsticks under granian load none of this.
    from facemash.settings import defaults
    from facemash.web.server import processes, worker

    app, (stop_line, _far_end) = create_app(), multiprocessing.Pipe()
    app.config.update(
        defaults(), MAX_CONTENT_LENGTH=2**20, SQLALCHEMY_DATABASE_URI=make_url("sqlite://")
    )
    worker.serve(app, processes.listen("127.0.0.1", port), stop_line)


if __name__ == "__main__":
    serve_as_facemash_does(int(sys.argv[-1]))
