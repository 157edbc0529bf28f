"""The `facemash` command. Internal; the command line is the supported surface."""

import errno
import io
import sys
from typing import Any

import click
from sqlalchemy.exc import DatabaseError

from facemash.cli import accounts, calculating, culling, pictures, serving, upkeep, votes
from facemash.web.failures import explain


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        """A failure that is no bug ends in one message, not a traceback."""
        try:
            return super().invoke(ctx)
        except Exception as error:
            if problem := explain(error):
                # The person at the terminal may see the driver's words; visitors may not.
                cause = str(getattr(error, "orig", "")).partition("\n")[0]
                message = f"{problem.message} ({cause})" if cause else problem.message
                raise click.ClickException(message) from error
            if isinstance(error, DatabaseError):
                raise click.ClickException(f"The database refused: {error.orig}") from error
            # click ends quietly on a closed pipe.
            if isinstance(error, OSError) and error.errno != errno.EPIPE:
                where = f"{error.filename}: " if error.filename else ""
                raise click.ClickException(f"{where}{error.strerror or error}") from error
            raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="facemash")
def main() -> None:
    """Which is better? Rank pictures by voting on pairs."""
    # Titles come in every script, and not every terminal's encoding has them all.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


for _command in (
    serving.serve,
    accounts.user,
    accounts.token,
    pictures.add,
    culling.cull,
    culling.best,
    votes.export,
    votes.import_votes,
    votes.rank,
    calculating.elo,
    upkeep.check,
):
    main.add_command(_command)
