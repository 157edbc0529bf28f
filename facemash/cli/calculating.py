"""The Elo calculator."""

import click

from facemash.cli.terminal import print_table
from facemash.rating import calculator


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("rating_a", type=float)
@click.argument("rating_b", type=float)
@click.option("--k", type=float, help="A constant K, in place of the standard tiers.")
def elo(rating_a: float, rating_b: float, k: float | None) -> None:
    """Work out one Elo match: the expectations, K, and each outcome."""
    sides = calculator.work_out(rating_a, rating_b, k)
    rows = [
        ["", "A", "B"],
        ["Rating", *(f"{side.rating:.2f}" for side in sides)],
        ["Expected", *(f"{side.expected:.4f}" for side in sides)],
        ["K", *(f"{side.k:g}" for side in sides)],
    ]
    for place, outcome in enumerate(("A wins", "Draw", "B wins")):
        after = ((side.outcomes[place], side.rating) for side in sides)
        rows.append([outcome, *(f"{new:.2f} ({new - old:+.2f})" for new, old in after)])
    print_table(rows, text_column=0)
