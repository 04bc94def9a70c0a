"""True statements about matrices are proved, and false variants of them are not."""

import contextlib

import numpy as np
import pytest

from ratecheck.expressions import NEGATED_COMPARISONS, Problem, call, get_conjuncts
from ratecheck.prove.matrices import _tactic
from tests.certificates.matrix_values import is_satisfied
from tests.prove.matrices.statements import is_proved, parse_line, read_statements

REQUIRED = read_statements("required.txt")
TEXTBOOK = read_statements("textbook.txt") + read_statements("more_textbook.txt")


@pytest.mark.parametrize("line", REQUIRED + TEXTBOOK[::7] + TEXTBOOK[55:57])
def test_true_statement_is_proved(line):
    assert is_proved(parse_line(line))


def iterate_mutations(problem):
    for relation in get_conjuncts(problem.statement):
        left, right = relation.arguments
        yield call(NEGATED_COMPARISONS[relation.head], left, right)
        yield from (relation.with_arguments(left, right * k / 100) for k in (99, 101))
        yield (
            call(relation.head[0], left, right)
            if relation.head != "=="
            else call("==", left, -right)
        )


def draw_point(domain, rng):
    point = dict.fromkeys(domain.integers, int(rng.integers(1, 3)))
    for entry in domain.declarations:
        if (name := entry.variable.name) not in point:
            value = rng.normal(
                size=[int(n.rational or point[n.name]) for n in entry.variable.shape]
            )
            if entry.structure:
                value = value + value.T if entry.structure == "symmetric" else value @ value.T
            point[name] = value
    return point


def has_counterexample(problem):
    rng = np.random.default_rng(0)
    for point in (draw_point(problem.domain, rng) for _ in range(20)):
        with contextlib.suppress(np.linalg.LinAlgError):
            if all(is_satisfied(x, point) for x in problem.domain.hypotheses) and not is_satisfied(
                problem.statement, point
            ):
                return True
    return False


def list_false_variants(lines):
    variants = (
        Problem(statement, problem.domain)
        for problem in map(parse_line, lines)
        for statement in iterate_mutations(problem)
    )
    return list(filter(has_counterexample, variants))


def test_no_false_variant_is_proved(monkeypatch):
    # Without the sampled points, only the checker's rules stand between the search and a proof.
    monkeypatch.setattr(_tactic, "is_plausible", lambda _: True)
    variants = list_false_variants((REQUIRED + TEXTBOOK)[::18])
    assert len(variants) >= 10
    assert not any(is_proved(problem, levels=[0], work=3000) for problem in variants)
