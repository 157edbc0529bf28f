"""How near each mode comes to the true order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.ranking.simulation import Row, Simulation, kendall_tau, top_found
from facemash.rating.scale import Floats

BUDGETS = (250, 500, 750, 1000, 1500, 2000)


def measure(seeds: range, plot: Path | None = None) -> Iterator[Row]:
    for deviation in 130, 300:
        yield from _at_deviation(deviation, seeds, plot if deviation == 300 else None)


def _at_deviation(deviation: float, seeds: range, plot: Path | None) -> Iterator[Row]:
    classic = _curves("classic", seeds, deviation)
    curves = {
        "`classic`, by Elo": classic[..., 2:],
        "`classic`, by score": classic[..., :2],
        "`smart`": _curves("smart", seeds, deviation)[..., :2],
        "`top`": _curves("top", seeds, deviation)[..., :2],
    }
    for name, runs in curves.items():
        mean, error = runs.mean(axis=0), runs.std(axis=0, ddof=1) / np.sqrt(len(runs))
        for votes in 1000, 2000:
            at = BUDGETS.index(votes)
            yield (
                f"{name}, deviation {deviation}, {votes:,} votes",
                f"tau {mean[at, 0]:.4f} ± {error[at, 0]:.4f}, "
                f"top ten {mean[at, 1]:.1%} ± {error[at, 1]:.1%}",
            )
    if plot:
        _draw(curves, plot)


def _curves(mode: str, seeds: Sequence[int], deviation: float) -> Floats:
    """For each run and budget: tau and the top ten found by score, then both by Elo."""
    runs = []
    for seed in seeds:
        run = Simulation(mode, seed, deviation=deviation)
        runs.append(
            [
                [
                    figure
                    for rating in (run.vote_until(votes).score, run.elo())
                    for figure in (kendall_tau(rating, run.truth), top_found(rating, run.truth, 10))
                ]
                for votes in BUDGETS
            ]
        )
    return np.array(runs)


def _draw(curves: dict[str, Floats], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    titles = "Whole order: Kendall's tau with the truth", "Share of the true top ten found"
    for column, axes in enumerate(figure.subplots(1, 2)):
        for (name, runs), marker in zip(curves.items(), "xso^", strict=True):
            mean = runs[..., column].mean(axis=0)
            axes.plot(BUDGETS, mean, marker=marker, markersize=4, label=name.replace("`", ""))
        axes.set(title=titles[column], xlabel="Simulated votes on 100 items")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)
