"""What commands share: the opened site, messages, and tables."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click
from flask import Flask

from facemash.db import db
from facemash.errors import NotFound
from facemash.services import sets
from facemash.services.sets import PictureSet
from facemash.web import create_app


@contextmanager
def opened_site(overrides: Mapping[str, Any] | None = None) -> Iterator[Flask]:
    app = create_app(overrides)
    with app.app_context():
        try:
            yield app
        finally:
            db.session.close()
            db.engine.dispose()


def named_set(slug: str) -> PictureSet:
    try:
        return sets.find(slug)
    except NotFound:
        known = ", ".join(pictures.slug for pictures in sets.every_set()[:20]) or "none"
        raise NotFound(f"There is no set called {slug}. The sets here: {known}.") from None


def tell(message: str) -> None:
    """Progress and warnings go to standard error."""
    click.echo(message, err=True)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def print_table(rows: Sequence[Sequence[str]], text_column: int) -> None:
    """Numbers flush right, and the one column of text flush left."""
    # A title from a file could otherwise move the cursor or recolour the terminal.
    rows = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if place == text_column else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        click.echo("  ".join(cells).rstrip())
