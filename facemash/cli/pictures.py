"""Adding pictures from files, folders and zips."""

import dataclasses
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from facemash.cli.terminal import opened_site, plural, tell
from facemash.errors import Invalid, NotFound
from facemash.imaging import Batch, Entry
from facemash.imaging.names import clean_path
from facemash.services import arena, ingest, media, set_editing, sets
from facemash.services.set_settings import CHOICES
from facemash.services.sets import PictureSet


@click.command()
@click.argument("slug", metavar="SET")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--title", help="The set's title.")
@click.option("--mode", type=click.Choice(CHOICES["mode"]), help="How pairs are chosen.")
@click.option("--arena", "is_arena", is_flag=True, help="Files are contender/prompt.ext.")
def add(
    slug: str, paths: Sequence[Path], title: str | None, mode: str | None, is_arena: bool
) -> None:
    """Add files, folders or zips to SET, which is created if it is new."""
    options = {"title": title, "mode": mode, "arena": is_arena}
    chosen = {name: value for name, value in options.items() if value}
    with opened_site():
        try:
            pictures = set_editing.change(slug, chosen) if chosen else sets.find(slug)
        except NotFound:
            pictures = set_editing.create(
                slug, chosen | {"preset": "arena"} if is_arena else chosen
            )
        add_with_progress(pictures, paths)


def add_with_progress(pictures: PictureSet, paths: Sequence[Path]) -> None:
    tally = Counter[str]()
    notes = []
    with Batch(media.limits()) as batch:
        entries: list[Entry] = []
        for path in paths:
            batch.add_path(path)
            found = batch.entries[len(entries) :]
            entries += (
                [_with_contender(entry, path) for entry in found] if pictures.arena else found
            )
        outcomes = ingest.add(pictures, entries)
        with click.progressbar(
            outcomes, len(entries), "Adding", show_pos=True, file=sys.stderr, hidden=not entries
        ) as progress:
            for outcome in progress:
                tally[outcome.status] += 1
                if outcome.status == "rejected":
                    notes.append(f"Refused {outcome.filename}: {outcome.reason}")
                elif outcome.status == "duplicate" and tally["duplicate"] <= 20:
                    notes.append(f"Duplicate: {outcome.filename}")
    for note in notes:
        tell(note)
    for contender, prompts in arena.missing_outputs(pictures).items():
        named = ", ".join(prompts[:10]) + (", ..." if len(prompts) > 10 else "")
        tell(f"{contender} is missing {plural(len(prompts), 'output')}: {named}")
    click.echo(
        f"{pictures.slug}: {tally['added']:,} added, {plural(tally['duplicate'], 'duplicate')}, "
        f"{tally['rejected']:,} refused."
    )
    if tally.total() == tally["rejected"]:
        raise Invalid("No picture could be added." if tally else "No pictures were found there.")


def _with_contender(entry: Entry, given: Path) -> Entry:
    """For `add SET model-a/ model-b/`, where the contender is the folder that was named."""
    if "/" in entry.path:
        return entry
    given = given.absolute()
    is_loose_file = given.is_file() and clean_path(given.name) == entry.path
    folder = (
        given.resolve().name
        if given.is_dir()
        else given.parent.name
        if is_loose_file
        else given.stem
    )
    return dataclasses.replace(entry, path=clean_path(f"{folder}/{entry.path}"))
