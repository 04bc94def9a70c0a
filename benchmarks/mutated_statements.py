"""False mutations of tight statements, given to the proof search with no counterexample search.

For a range of seeds: python -m benchmarks.mutated_statements START STOP
"""

import argparse
import functools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Row
from ratecheck.certificates import InvalidCertificateError, check_certificate
from ratecheck.parsing import parse_problem
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget

MAX_WORK = 20_000
MAX_LEVEL = 1
LINES = Path(__file__).with_suffix(".txt").read_text().splitlines()
TEMPLATES = [line for line in LINES if not line.startswith("#")]


class Attempt(NamedTuple):
    """The outcome of a proof search, with the work that it spent and its last level."""

    is_proved: bool
    work: float
    level: int


def generate_pair(seed):
    """A true statement and a false mutation of it, each as "statement | domain"."""
    rng = random.Random(seed)
    line = TEMPLATES[seed % len(TEMPLATES)].format(
        a=rng.randint(2, 5),
        d=f"({rng.randint(1, 9)}/10^{rng.randint(1, 12)})",
        N="n in integers [1, oo)",
    )
    statement, domain, *mutations = map(str.strip, line.split("|"))
    original = f"{statement} | {domain}"
    old, new = rng.choice(mutations).split(" -> ")
    if original.count(old) != 1:
        raise ValueError(f"{old!r} must occur exactly once in {original!r}")
    return original, original.replace(old, new)


@functools.cache
def attempt_proof(text, max_work, max_level):
    statement, domain = text.split(" | ")
    budget = Budget(max_work)
    search = ProofSearch(parse_problem(statement, domain or ()), budget)
    for level in range(max_level + 1):
        if certificate := search.run(level):
            return Attempt(is_accepted(certificate), max_work - budget.work, level)
    return Attempt(False, max_work, max_level)


@functools.cache
def find_sufficient_work(text):
    """An attempt whose `work`, as the whole budget, proves the statement, if MAX_WORK does.

    A tactic gets a fraction of the remaining budget, so the work that was spent may not suffice.
    """
    attempt = attempt_proof(text, MAX_WORK, MAX_LEVEL)
    work = 1.1 * attempt.work
    while work < MAX_WORK and not attempt_proof(text, work, attempt.level).is_proved:
        work *= 1.5
    return attempt._replace(work=min(work, MAX_WORK))


def is_accepted(certificate):
    try:
        return check_certificate(certificate).verdict == "proved"
    except InvalidCertificateError:
        return False


def run_long(seeds=range(2000)) -> Iterator[Row]:
    original_count = mutant_count = 0
    for original, mutant in map(generate_pair, seeds):
        attempt = find_sufficient_work(original)
        original_count += attempt.is_proved
        mutant_count += attempt_proof(mutant, attempt.work, attempt.level).is_proved
    total = len(seeds)
    yield Row(f"tight statements: proved, of {total}", original_count, unit="claims")
    yield Row(f"their false mutations: proved, of {total}", mutant_count, unit="claims", at_most=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=int, help="the first seed")
    parser.add_argument("stop", type=int, help="one more than the last seed")
    options = parser.parse_args()
    for row in run_long(range(options.start, options.stop)):
        print(f"{row.work}: {row.measured}")
