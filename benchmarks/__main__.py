"""Run the benchmarks, and print their rows as the Markdown tables of docs/benchmarks.md."""

import argparse
import importlib
import pkgutil
from pathlib import Path

from threadpoolctl import threadpool_limits

TOPICS = [
    module.name
    for module in pkgutil.iter_modules([str(Path(__file__).parent)])
    if not module.name.startswith("_") and module.name != "harness"
]


def format_amount(value, unit):
    if unit == "s" and value < 1:
        value, unit = (value * 1e3, "ms") if value >= 1e-3 else (value * 1e6, "µs")
    digits = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return f"{digits} {unit}".strip()


def format_cells(row):
    unit = row.unit if row.peer_value is None else "×"
    limits = [("≥", row.at_least), ("≤", row.at_most)]
    target = ", ".join(
        f"{sign} {format_amount(limit, unit)}" for sign, limit in limits if limit is not None
    )
    peer = (
        row.peer
        if row.peer_value is None
        else f"{row.peer}: {format_amount(row.peer_value, row.unit)}"
    )
    ratio = "" if row.peer_value is None else format_amount(row.figure, "×")
    status = "" if row.is_met else " **missed**"
    return [row.work, format_amount(row.measured, row.unit), peer, ratio, target + status]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"any of {', '.join(TOPICS)}; default: all")
    parser.add_argument("--long", action="store_true", help="run the long measurements instead")
    options = parser.parse_args()
    for topic in options.topics or TOPICS:
        module = importlib.import_module(f"benchmarks.{topic}")
        if run := getattr(module, "run_long" if options.long else "run_short", None):
            print(f"\n### {topic}{', long' * options.long}\n")
            print("| work | ours | peer or baseline | peer / ours | target |")
            print("|---" * 5 + "|")
            with threadpool_limits(getattr(module, "THREADS", None)):
                for row in run():
                    line = " | ".join(cell.replace("|", r"\|") for cell in format_cells(row))
                    print(f"| {line} |", flush=True)


if __name__ == "__main__":
    main()
