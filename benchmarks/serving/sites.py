"""Sites full of simulated votes, written straight into the database."""

import io
import os
import random
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from facemash.db import Sql, db, writing
from facemash.rating.elo import LOSS, WIN, expected
from facemash.rating.ledger import Ledger
from facemash.services.items import media
from facemash.services.maintenance import set_editing
from facemash.services.ranking import scoring
from facemash.services.sets import PictureSet
from facemash.services.votelog import pair_key, tallies
from facemash.web import create_app

SLUG = "bench"
FACEMASH = (sys.executable, "-m", "facemash")
_VOTES_A_VOTER = 50


class Site(NamedTuple):
    folder: Path
    database_url: str = ""

    def environment(self, **more: str) -> dict[str, str]:
        """Without the caller's own settings, which could point at a real site."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("FACEMASH_", "AWS_"))}
        own = {"DATA_DIR": str(self.folder), "DATABASE_URL": self.database_url}
        settings = {**own, "RATELIMIT_ENABLED": "false", **more}
        return inherited | {f"FACEMASH_{name}": value for name, value in settings.items()}

    def new_token(self) -> str:
        """Of a new maintainer."""
        name = secrets.token_hex(8)
        for arguments in (("user", "add", name, "--password-stdin"), ("token", "create", name)):
            command = [*FACEMASH, *arguments]
            done = subprocess.run(
                command,
                env=self.environment(),
                input=name.encode(),
                capture_output=True,
                check=True,
            )
        return done.stdout.decode().strip()


def build(site: Site, items: int, votes: int, mode: str = "classic", files: bool = False) -> Site:
    settings = {"DATA_DIR": site.folder, "DATABASE_URL": site.database_url, "STORAGE_URL": ""}
    with create_app(settings).app_context():
        picture_set = set_editing.create(SLUG, {"mode": mode})
        public_ids = [random.Random(number).randbytes(12).hex() for number in range(items)]
        with writing() as sql:
            if sql.is_sqlite:
                sql.run("PRAGMA cache_size = -1000000")
            _insert_items(sql, picture_set, public_ids)
            _insert_votes(sql, picture_set, items, votes)
        scoring.refresh(SLUG)
        db.engine.dispose()
    if files:
        _write_files(site.folder / "uploads", public_ids)
    return site


def _insert_items(sql: Sql, picture_set: PictureSet, public_ids: list[str]) -> None:
    sql.many(
        "INSERT INTO contenders (set_id, public_id, title, hidden, elo, wins, losses, ties)"
        " VALUES (?, ?, ?, FALSE, 1500, 0, 0, 0)",
        [(picture_set.id, public_id, f"Picture {n}") for n, public_id in enumerate(public_ids)],
    )
    sql.run(
        "INSERT INTO items (set_id, contender_id, public_id, identity, sha256, path, title, credit,"
        " width, height, hidden, created_at) SELECT set_id, id, public_id, public_id, public_id,"
        " title, title, '', 3, 2, FALSE, 0 FROM contenders ORDER BY id"
    )


def _insert_votes(sql: Sql, picture_set: PictureSet, items: int, votes: int) -> None:
    """The database is new, so items, contenders and voters are all numbered from 1."""
    rng, ledger = random.Random(0), Ledger(picture_set.rule)
    truth = [rng.gauss(0, 300) for _ in range(items + 1)]
    voters = votes // _VOTES_A_VOTER
    sql.many(
        "INSERT INTO voters (set_id, key, label, excluded, votes, skips, hand)"
        " VALUES (?, ?, ?, FALSE, ?, 0, '')",
        [(picture_set.id, f"visitor:{n}", str(n), _VOTES_A_VOTER) for n in range(voters)],
    )
    start = time.time() - 3600 - 2 * votes

    def rows() -> Iterator[tuple[object, ...]]:
        for voter in range(1, voters + 1):
            drawn = rng.sample(range(1, items + 1), 2 * _VOTES_A_VOTER)
            for left, right in zip(drawn[::2], drawn[1::2], strict=True):
                result = WIN if rng.random() < expected(truth[left], truth[right]) else LOSS
                when, key = start + 2 * ledger.votes, pair_key(left, right)
                before = ledger.play(left, right, result)
                yield picture_set.id, voter, left, right, result, when, key, *before

    sql.many(
        "INSERT INTO votes (set_id, voter_id, left_id, right_id, result, cast_at, pair,"
        " left_before, right_before, attempt, undone) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0, FALSE)",
        rows(),
    )
    tallies.save_standings(ledger, range(1, items + 1))
    sql.run("UPDATE sets SET votes = ?, revision = 1", ledger.votes)


def _write_files(uploads: Path, public_ids: list[str]) -> None:
    speck = io.BytesIO()
    Image.new("RGB", (3, 2)).save(speck, "WEBP")
    for public_id in public_ids:
        for kind in media.REQUIRED_FILES:
            path = uploads / media.file_key(public_id, kind)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(speck.getvalue())
