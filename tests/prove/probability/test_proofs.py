"""True statements get certificates that the checker accepts, and false ones get none."""

import json
from pathlib import Path

import pytest

from ratecheck.certificates import check_certificate
from ratecheck.parsing import parse_problem
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget


def read_cases(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [tuple(line.split(" | ")) for line in lines if not line.startswith("#")]


def is_proved(statement, domain, *, work=200_000, levels=(0, 1)):
    search = ProofSearch(parse_problem(statement, domain), Budget(work))
    certificate = next(filter(None, map(search.run, levels)), None)
    return bool(certificate and check_certificate(json.loads(json.dumps(certificate))))


@pytest.mark.parametrize(
    ("statement", "domain"), read_cases("textbook.txt") + read_cases("methods.txt")
)
def test_true_statement_is_proved(statement, domain):
    assert is_proved(statement, domain)


@pytest.mark.parametrize(("statement", "domain"), read_cases("false.txt"))
def test_false_statement_is_not_proved(statement, domain):
    assert not is_proved(statement, domain, work=10_000, levels=[0])
