"""Gruntz's limits, found and certified, beside SymPy's `limit`."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import sympy
from sympy.core.cache import clear_cache

from benchmarks.harness import Row
from ratecheck.claims import call_isolated
from ratecheck.errors import TimeLimitError
from ratecheck.formulas import to_sympy
from ratecheck.parsing import parse_problem
from ratecheck.prove.asymptotics import decide_asymptotic

TIME_LIMIT = 3
STATEMENTS = Path(__file__).parents[1] / "tests/prove/asymptotic_statements.txt"


def measure_call(function, *arguments):
    """The processor time of one call, and its result."""
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def compute_sympy_limit(statement):
    body, moving, _ = parse_problem(statement).statement.arguments[0].arguments
    x = sympy.Symbol("x")
    expression = to_sympy(body).subs(to_sympy(moving), x)
    clear_cache()
    return measure_call(sympy.limit, expression, x, sympy.oo)[0]


def measure_sympy(statement):
    """The time that SymPy takes, or the time limit if it finds no answer within that."""
    try:
        return call_isolated(
            compute_sympy_limit, statement, time_limit=TIME_LIMIT, preload=[__name__]
        )
    except TimeLimitError, NotImplementedError:
        return TIME_LIMIT


def run_short() -> Iterator[Row]:
    lines = STATEMENTS.read_text().partition("Gruntz")[2].splitlines()[1:]
    statements = [line.split("|")[1] for line in lines]
    # The first call of each also imports modules.
    decide_asymptotic(parse_problem(statements[0]))
    measure_sympy(statements[0])
    times, results = zip(
        *(measure_call(lambda text: decide_asymptotic(parse_problem(text)), x) for x in statements),
        strict=True,
    )
    count = sum(result.verdict == "proved" for result in results)
    yield Row(f"Gruntz's limits: proved, of {len(statements)}", count, unit="limits", at_least=19)
    peer = statistics.median(map(measure_sympy, statements))
    work = "Gruntz's limits: median time, with the check of the certificate"
    yield Row(work, statistics.median(times), "SymPy's limit", peer, at_least=2)
