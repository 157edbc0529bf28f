"""Votes in and out."""

import dataclasses
import functools
import io
import logging
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, cast

import click

import facemash
from facemash.cli.terminal import named_set, opened_site, plural, print_table, tell
from facemash.services.sets.settings import DEFAULTS
from facemash.services.transfer import exports, vote_import
from facemash.votefiles import ROLES, Columns

_vote_file = click.argument(
    "file", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
)


def _column_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --left, --right and the rest, and passes them on as `columns`."""
    names = [field.name for field in dataclasses.fields(Columns)]

    @functools.wraps(command)
    def with_columns(**options: Any) -> None:
        columns = Columns(**{name: options.pop(name) for name in names})
        command(columns=columns, **options)

    decorated: Callable[..., None] = with_columns
    for option in (
        click.option(
            "--outcomes", metavar="1=left,...", help="What the winner column's values mean."
        ),
        click.option(
            "--where", metavar="COLUMN=VALUE", multiple=True, help="Read only these rows."
        ),
        *(
            click.option(f"--{role}", metavar="COLUMN", help=f"The file's {role} column.")
            for role in reversed(ROLES)
        ),
    ):
        decorated = option(decorated)
    return decorated


@click.command()
@click.argument("slug", metavar="SET")
@click.argument("table", type=click.Choice(exports.TABLES))
@click.option("--format", "file_format", type=click.Choice([*exports.MEDIA_TYPES]))
def export(slug: str, table: str, file_format: str | None) -> None:
    """Print one of SET's tables as CSV, or an arena's preferences as JSON Lines."""
    with opened_site():
        _print(exports.export(named_set(slug), table, file_format or exports.default_format(table)))


@click.command("import")
@click.argument("slug", metavar="SET")
@_vote_file
@_column_options
def import_votes(slug: str, file: Path, columns: Columns) -> None:
    """Add the votes in FILE to SET: all of them, or none."""
    with opened_site(), _opened(file) as stream:
        imported = vote_import.add_votes(named_set(slug).slug, file.name, stream, columns)
    for note in (imported.file.understanding, *imported.notes):
        tell(note)
    click.echo(f"{slug}: imported {plural(imported.votes, 'vote')}.")


@click.command()
@_vote_file
@click.option("--k", type=float, help="A constant K, in place of the standard tiers.")
@click.option("--start", type=float, default=DEFAULTS["start"], show_default=True)
@click.option("--no-prior", is_flag=True, help="The plain maximum-likelihood fit.")
@click.option(
    "--format", "file_format", type=click.Choice(["table", "csv", "json"]), default="table"
)
@_column_options
def rank(
    file: Path, k: float | None, start: float, no_prior: bool, file_format: str, columns: Columns
) -> None:
    """Rank the votes in FILE. Needs no database."""
    options = {field.name: getattr(columns, field.name) for field in dataclasses.fields(columns)}
    with _opened(file) as stream, _telling_the_log(), warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", UserWarning)
        ranked = facemash.rank(stream, k=k, start=start, no_prior=no_prior, **options)
    for note in notes:
        tell(str(note.message))
    if file_format == "table":
        rows = [[f"{x:.1f}" if isinstance(x, float) else str(x) for x in row] for row in ranked]
        print_table([exports.RANKING_COLUMNS, *rows], text_column=1)
    else:
        _print(exports.write(exports.RANKING_COLUMNS, ranked, file_format))


@contextmanager
def _telling_the_log() -> Iterator[None]:
    """Where `facemash.rank` says which columns it read."""
    log, handler = logging.getLogger("facemash.rank"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


@contextmanager
def _opened(file: Path) -> Iterator[BinaryIO]:
    with click.open_file(file, "rb") as stream:
        # Telling a file's format means going back to its start, which a pipe cannot.
        yield cast(BinaryIO, stream) if stream.seekable() else io.BytesIO(stream.read())


def _print(chunks: Iterable[bytes]) -> None:
    for chunk in chunks:
        sys.stdout.buffer.write(chunk)
    sys.stdout.buffer.flush()
