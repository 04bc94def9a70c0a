"""A quick test at seeded 2 x 2 matrices, so that the search abandons a false subgoal at once."""

import functools
from contextlib import suppress
from random import Random

from flint import fmpq, fmpq_mat

from ratecheck.certificates.goals import Goal
from ratecheck.errors import InputError
from ratecheck.evaluation import decide
from ratecheck.expressions import Expression, call
from ratecheck.prove.matrices._completion import build_symmetry
from ratecheck.prove.matrices._workspace import walk_nodes
from ratecheck.runtime.budget import Budget, BudgetExceededError

_SEED_COUNT = 16
_DIMENSION = 2
_MAX_DIMENSION = 6
_MAX_WORK = 2000

type _Kinds = frozenset[tuple[Expression, str]]
"""Each variable, with the kind of value that is drawn for it."""


def is_plausible(goal: Goal) -> bool:
    """Whether the conclusion was false at no sampled point at which the hypotheses may hold."""
    hypotheses = [x for x in goal.hypotheses if not _has_other_vector(x, goal.conclusion)]
    nodes = walk_nodes(*hypotheses, goal.conclusion)
    kinds = {x: _get_kind(goal, x) for x in nodes if x.head == "variable"}

    def decide_at(proposition: Expression, seed: int) -> bool | None:
        relevant = frozenset(x for x in kinds.items() if x[0].name in proposition.variables)
        return _decide_at_sample(proposition, relevant, seed)

    return not any(
        decide_at(goal.conclusion, seed) is False
        and all(decide_at(part, seed) is not False for part in hypotheses)
        for seed in range(_SEED_COUNT)
    )


def _has_other_vector(hypothesis: Expression, conclusion: Expression) -> bool:
    """Sampling would never meet the equations that define an extremal vector."""
    vectors = (x for x in walk_nodes(hypothesis) if x.head == "variable" and len(x.shape) == 1)
    return hypothesis.head == "==" and any(x.name not in conclusion.variables for x in vectors)


def _get_kind(goal: Goal, x: Expression) -> str:
    if not x.shape:
        return "integer" if goal.is_evident(call("integer", x)) else "real"
    if x.shape != x.shape[:1] * 2 or not goal.is_evident(build_symmetry(x)):
        return "array"
    signs = (call(head, call("lambda_min", x), 0) for head in (">", ">="))
    return "definite" if any(map(goal.is_evident, signs)) else "symmetric"


@functools.lru_cache(maxsize=16384)
def _decide_at_sample(proposition: Expression, kinds: _Kinds, seed: int) -> bool | None:
    with suppress(InputError, BudgetExceededError, KeyError):
        point = {x.name: _draw_value(x, kind, seed) for x, kind in kinds}
        return decide(proposition, point, Budget(_MAX_WORK), max_bits=64)
    return None


@functools.lru_cache(maxsize=4096)
def _draw_value(x: Expression, kind: str, seed: int) -> fmpq | fmpq_mat:
    if kind == "integer":
        return fmpq(_DIMENSION)
    random = Random(f"{x.name} {seed}")
    scale = fmpq(8) ** random.randint(-2, 0)
    if kind == "real":
        return scale * random.choice([-3, 1, 3, 7])
    rows, columns = (*(int(n.rational or _DIMENSION) for n in x.shape), 1)[:2]
    if max(rows, columns) > _MAX_DIMENSION:
        raise InputError(f"{x} has more than {_MAX_DIMENSION} rows or columns")
    matrix = fmpq_mat(rows, columns, [random.randint(-5, 5) for _ in range(rows * columns)])
    if kind == "definite":
        identity = fmpq_mat([[int(i == j) for j in range(rows)] for i in range(rows)])
        return (matrix * matrix.transpose() + identity) * scale
    return (matrix + matrix.transpose() if kind == "symmetric" else matrix) * scale
