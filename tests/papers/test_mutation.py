import ast
import subprocess
import sys
from pathlib import Path

import pytest

from mutation.mutants import NAMED_CHANGES, build_named_mutant, generate_mutants, read_lines
from mutation.operators import generate_replacements

# The session forks and patches the library, so it runs in a process of its own.
SESSION = """
from mutation.execution import Session
from mutation.mutants import build_named_mutant

session = Session()
profiles = session.profile_claims(["sbm.api.t-star", "sbm.api.bound"])
for text in ["-n * beta", "-n", "-beta * m"]:
    mutant = build_named_mutant("sbm._theory", "-beta * n", text)
    print(session.classify_mutant(mutant), session.find_detecting_claim(mutant, profiles))
"""


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a * b", ["a / b", "a", "b"]),
        ("a - b", ["a + b", "a"]),
        ("a < b", ["a >= b"]),
        ("abs(a)", ["a"]),
        ("2", ["3"]),
        ("p", ["q"]),
        ("n1", []),
        ("np.log", ["np.log1p"]),
    ],
)
def test_operators_generate_expected_replacements(source, expected):
    node = ast.parse(source, mode="eval").body
    assert list(map(ast.unparse, generate_replacements(node, {"p", "q", "n1"}))) == expected


def test_named_changes_match_the_source():
    for change in NAMED_CHANGES.values():
        mutant = build_named_mutant(*change)
        assert mutant.text != read_lines(mutant.module)[mutant.line_number - 1]


def test_generated_mutants_parse():
    for mutant in generate_mutants()[::25]:
        lines = read_lines(mutant.module).copy()
        lines[mutant.line_number - 1] = mutant.text
        assert ast.parse("\n".join(lines))


def test_session_distinguishes_equivalent_and_faulty_mutants():
    root = Path(__file__).parents[2]
    output = subprocess.check_output([sys.executable, "-c", SESSION], cwd=root, text=True)
    assert output.splitlines() == [
        "unchanged None",
        "wrong value sbm.api.bound",
        "exception sbm.api.bound",
    ]
