"""`check` beside z3, cvc5, triples and SymPy, on problems from the specialists' own benchmarks.

The problems are read from outside-problems.json in the directory that RATECHECK_DATA names, and
the topic is skipped if that is absent. Each entry has a "set", a "statement", its "for" and "where"
lists, and its "truth". RATECHECK_FAMILIES and RATECHECK_TOOLS, comma-separated, select a part.
Each tool runs in a process of its own, whose start and imports are not timed.
"""

import json
import os
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import _solvers
from benchmarks.harness import Row
from ratecheck import check
from ratecheck.parsing import parse_problem
from ratecheck.runtime.isolation import call_isolated

PROBLEMS_PATH = Path(os.environ.get("RATECHECK_DATA", "data")) / "outside-problems.json"
TIME_LIMIT = 5
THREADS = 1
FAMILIES = {
    "olympiad": ("567-neq", "chen-neq", "cirtoaje", "mo-int-20"),
    "MetiTarski": ("metitarski",),
    "SMT-LIB": ("smtlib-metitarski",),
    "CoqInterval": ("coqinterval",),
    "Flyspeck": ("flyspeck",),
    "limits": ("gruntz",),
}
PEERS = {
    "z3": (_solvers.decide_by_z3, ["z3"]),
    "cvc5": (_solvers.decide_by_cvc5, ["cvc5"]),
    "triples": (_solvers.decide_by_triples, ["triples", "ratecheck.formulas._to_sympy"]),
    "SymPy": (_solvers.decide_by_sympy, ["sympy", "ratecheck.formulas._to_sympy"]),
}


class Outcome(NamedTuple):
    answer: bool | None
    seconds: float


def time_peer(name, entry):
    problem = parse_problem(entry["statement"], entry["for"], where=entry["where"])
    started = time.perf_counter()
    try:
        answer = PEERS[name][0](problem)
    except Exception:  # A peer that raises has not decided.
        answer = None
    return Outcome(answer, time.perf_counter() - started)


def run_tool(name, entry):
    if name == "ratecheck":
        started = time.perf_counter()
        result = check(
            entry["statement"], entry["for"], where=entry["where"], time_limit=TIME_LIMIT
        )
        answer = {"proved": True, "refuted": False}.get(result.verdict)
        return Outcome(answer, time.perf_counter() - started)
    try:
        preload = [__name__, *PEERS[name][1]]
        return call_isolated(time_peer, name, entry, time_limit=TIME_LIMIT, preload=preload)
    except Exception:  # Nor has one that hangs or crashes.
        return Outcome(None, TIME_LIMIT)


def select_names(variable, names):
    selected = os.environ.get(variable, ",".join(names)).split(",")
    if unknown := set(selected) - set(names):
        raise SystemExit(f"{variable} has {sorted(unknown)}; expected any of {', '.join(names)}")
    return selected


def run_long() -> Iterator[Row]:
    if not PROBLEMS_PATH.exists():
        return
    entries = json.loads(PROBLEMS_PATH.read_text())
    tools = select_names("RATECHECK_TOOLS", ["ratecheck", *PEERS])
    # For each tool, the seconds that it took on each problem that it decided rightly.
    times, wrong_counts, total = {name: {} for name in tools}, dict.fromkeys(tools, 0), 0
    for family in select_names("RATECHECK_FAMILIES", list(FAMILIES)):
        members = {k: x for k, x in enumerate(entries) if x["set"] in FAMILIES[family]}
        total += len(members)
        for name in tools:
            for index, entry in members.items():
                answer, seconds = run_tool(name, entry)
                wrong_counts[name] += answer == (not entry["truth"])
                times[name] |= {index: seconds} if answer == entry["truth"] else {}
        counts = {name: len(times[name].keys() & members.keys()) for name in tools}
        measured = counts.pop("ratecheck", 0)
        peers = ", ".join(f"{name} {count}" for name, count in counts.items())
        best = max(counts.values(), default=0)
        yield Row(f"{family}: decided, of {len(members)}", measured, peers, unit="", at_least=best)
    yield from summarize_outcomes(times, wrong_counts, total)


def summarize_outcomes(times, wrong_counts, total) -> Iterator[Row]:
    measured = times.get("ratecheck", {})
    yield Row(f"decided, of all {total}", 100 * len(measured) / total, unit="%", at_least=88)
    peers = ", ".join(f"{name} {count}" for name, count in wrong_counts.items() if name in PEERS)
    yield Row("decided wrongly", wrong_counts.get("ratecheck", 0), peers, unit="", at_most=0)
    for name in ("triples", "SymPy"):
        if shared := measured.keys() & times.get(name, {}).keys():
            first, second = (
                statistics.median(x[k] for k in shared) for x in (measured, times[name])
            )
            work = f"median time on the {len(shared)} that both decide"
            yield Row(work, first, name, second, at_least=2)
