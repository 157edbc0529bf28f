import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.ranking import intervals, order, speed, stopping, voters
from benchmarks.ranking.simulation import REFIT_EVERY, Row

SECTIONS: dict[str, Callable[[range], Iterator[Row]]] = {
    "order": order.measure,
    "coverage": intervals.coverage,
    "leader": intervals.leader,
    "arenas": intervals.arenas,
    "culling": stopping.culling,
    "settling": stopping.whole_order,
    "voters": voters.simulated,
    "evalica": speed.beside_evalica,
    "scaling": speed.scaling,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ranking")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="may be repeated")
    parser.add_argument("--runs", type=int, default=50, help="the fewest runs behind any figure")
    parser.add_argument("--seed", type=int, default=0, help="the first run's seed")
    parser.add_argument("--plot", type=Path, help="draw the order section to this file")
    parser.add_argument("--llmfao", type=Path, help="also screen the real voters in llmfao.csv")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.runs)
    sections = SECTIONS | {"order": lambda seeds: order.measure(seeds, options.plot)}

    print(f"Simulated voters; a refit every {REFIT_EVERY} votes; seeds from {options.seed}.")
    for name in options.only or sections:
        _print_table(name, sections[name](seeds))
    if options.llmfao:
        _print_table("real voters flagged", voters.real(options.llmfao))
    print(f"\n{time.process_time():.0f} s of processor time.")


def _print_table(title: str, rows: Iterator[Row]) -> None:
    print(f"\n| {title.capitalize()} | Result |\n|---|---|")
    for measure, result in rows:
        print(f"| {measure} | {result} |", flush=True)


if __name__ == "__main__":
    main()
