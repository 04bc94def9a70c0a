"""Read a file of statements about matrices, and run the proof search on one."""

import re
from pathlib import Path

from ratecheck.certificates import check_certificate
from ratecheck.parsing import parse_problem
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget


def read_statements(file_name):
    lines = Path(__file__).with_name(file_name).read_text().splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def parse_line(line):
    statement, domain, *conditions = line.split(" | ")
    dimensions = [f"{x} in integers [1, oo)" for x in "mnk" if re.search(rf"\b{x}\b", domain)]
    return parse_problem(statement, [*dimensions, domain], where=conditions)


def is_proved(problem, levels=(0, 1), work=200_000):
    search = ProofSearch(problem, Budget(work))
    certificate = next(filter(None, map(search.run, levels)), None)
    return certificate is not None and check_certificate(certificate).problem == problem
