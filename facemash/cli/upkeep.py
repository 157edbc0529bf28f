"""Checking a site."""

import click

from facemash.cli.terminal import opened_site, plural, tell
from facemash.services import integrity

_LISTED = 50


@click.command()
@click.option(
    "--repair",
    is_flag=True,
    help="Replay every set, remake missing renditions, and remove stray files over an hour old.",
)
def check(repair: bool) -> None:
    """Check that ratings equal a replay of the votes, and that every file is there."""
    with opened_site():
        findings = integrity.check(repair)
    for file in findings.strays[:_LISTED]:
        tell(f"Stray file, which no picture owns: {file.key}")
    if findings.strays:
        tell(f"{plural(len(findings.strays), 'stray file')}; --repair removes old ones.")
    if findings.faults:
        for fault in findings.faults[:_LISTED]:
            tell(fault)
        advice = "Restore the missing files from a backup." if repair else "Try --repair."
        raise click.ClickException(
            f"The check found {plural(len(findings.faults), 'fault')}. {advice}"
        )
    counts = (findings.sets, "set"), (findings.pictures, "picture"), (findings.votes, "vote")
    click.echo(f"OK: {', '.join(plural(*count) for count in counts)}.")
