"""`check` on statements with sums, integrals, probabilities, vectors and matrices, beside SymPy.

The truth labels are model-labelled. `--long` runs the statements that were written last.
"""

import statistics
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import sympy

from benchmarks.harness import Row
from benchmarks.prover import isolate_peer
from ratecheck import check
from ratecheck.expressions import get_conjuncts
from ratecheck.formulas import to_sympy
from ratecheck.parsing import parse_problem, split_definitions

DIRECTORY = Path(__file__).with_name("statement_sets")


def load_cases(name):
    """Each line is: truth | statement | domain | conditions | constants | definitions."""
    lines = (DIRECTORY / f"{name}.txt").read_text().splitlines()
    for line in (line for line in lines if not line.startswith("#")):
        truth, statement, *parts = (part.strip() for part in f"{line} | | | |".split(" |"))
        domain, where, exists, define = ([x for x in part.split("; ") if x] for part in parts[:4])
        options = {"where": where, "exists": exists, "define": split_definitions(define)}
        yield truth == "true", (statement, domain, options)


def decide_by_sympy(case):
    """Evaluate the sums and integrals, and ask for the sign of the difference under the ranges."""
    problem = parse_problem(*case[:2], **case[2])
    if problem.constants.declarations:
        return None
    symbols = {}
    for name, span in problem.domain.ranges.items():
        low = span.low.rational
        is_positive = low is not None and (low > 0 or (low == 0 and not span.low_closed))
        assumptions = {"integer": span.integer, "positive": is_positive, "nonnegative": low == 0}
        symbols[name] = sympy.Symbol(
            name, real=True, **{k: True for k, x in assumptions.items() if x}
        )
    answers = []
    for relation in get_conjuncts(problem.statement):
        left, right = (to_sympy(side) for side in relation.arguments)
        difference = (left - right).subs(
            {x: symbols.get(x.name, x) for x in (left - right).free_symbols}
        )
        difference = sympy.simplify(difference.doit())
        answers.append(
            difference.equals(0)
            if relation.head == "=="
            else sympy.Rel(difference, 0, relation.head)
        )
    if any(answer in (False, sympy.false) for answer in answers):
        return False
    return True if all(answer in (True, sympy.true) for answer in answers) else None


def score_cases(name) -> Iterator[Row]:
    cases, counts, times = list(load_cases(name)), Counter(), []
    for truth, (statement, domain, options) in cases:
        started = time.perf_counter()
        verdict = str(check(statement, domain, **options).verdict)
        counts[truth, verdict] += 1
        times += [time.perf_counter() - started] * (verdict in ("proved", "refuted"))
    true_count = sum(truth for truth, _ in cases)
    false_count = len(cases) - true_count
    yield Row(
        f"proved, of {true_count} true", counts[True, "proved"], unit="", at_least=0.6 * true_count
    )
    yield Row("the other true ones: inconclusive", counts[True, "inconclusive"], unit="", at_most=0)
    yield Row(
        f"refuted, of {false_count} false",
        counts[False, "refuted"],
        unit="",
        at_least=0.9 * false_count,
    )
    yield Row("wrong", counts[True, "refuted"] + counts[False, "proved"], unit="", at_most=0)
    yield Row("median time of a decided statement", statistics.median(times), at_most=1)
    answers = [(isolate_peer(decide_by_sympy)(case), truth) for truth, case in cases]
    right_count = sum(answer == truth for answer, truth in answers)
    yield Row(f"SymPy: right, of {len(cases)}", right_count, unit="")


def run_short() -> Iterator[Row]:
    yield from score_cases("development")


def run_long() -> Iterator[Row]:
    yield from score_cases("held_out")
