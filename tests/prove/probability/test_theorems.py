"""Each theorem holds at seeded instances, by the evaluator, which shares no table with them."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, arb_mat, fmpq, fmpq_mat
from scipy import stats

from ratecheck.certificates import apply_rule
from ratecheck.certificates.goals import Goal, replace_subtree
from ratecheck.certificates.terms import Field
from ratecheck.certificates.theorems import (
    _distributions,
    _divergences,
    _multivariate,
    _probability,
    _random_arrays,
)
from ratecheck.errors import InputError
from ratecheck.evaluation import UnsupportedError, decide, evaluate, use_precision
from ratecheck.expressions import (
    PROBABILITY_OPERATORS,
    Expression,
    call,
    get_parameter_constraints,
    number,
    substitute,
    variable,
)
from ratecheck.prove.counterexamples._sampling import Sampler
from ratecheck.runtime.budget import Budget, BudgetExceededError

MODULES = (_probability, _distributions, _divergences, _random_arrays, _multivariate)
THEOREMS = {name: theorem for module in MODULES for name, theorem in module.THEOREMS.items()}
DRAW_COUNT = 4000
SCALARS = [Fraction(x) for x in "-2 -1/2 0 1/5 1/3 3/4 1 3/2 2 3 4 7".split()]
DISTRIBUTIONS = [
    call("Rademacher"),
    call("Bernoulli", Fraction(1, 3)),
    call("Binomial", 2, Fraction(1, 4)),
]
OUTCOME = Expression("random", (call("Binomial", 3, Fraction(1, 3)),), "B")
OPERANDS = [OUTCOME, OUTCOME - 1, OUTCOME / 2 + 1, OUTCOME**2, 2 * OUTCOME, -OUTCOME, number(0)]
y = variable("y")


def draw_array(rng, shape, point, name):
    rows, columns = (int(evaluate(n, {})) for n in (*shape, number(1))[:2])
    array = fmpq_mat(rows, columns, [rng.randint(-2, 3) for _ in range(rows * columns)])
    if name in "ST" or (len(shape) == 2 and rows == columns and rng.random() < 0.5):
        array = array * array.transpose() + fmpq_mat(
            rows, rows, [i % (rows + 1) == 0 for i in range(rows**2)]
        )
    point[name] = array
    return variable(name, *shape)


def draw_values(rng, theorem):
    """Values for the theorem, and the point that gives the arrays among them."""
    values, point, generic = {}, {}, rng.choice(DISTRIBUTIONS)
    dimensions = {x.name for y in theorem.variables.values() for x in y.shape}
    for name, declared in sorted(
        theorem.variables.items(), key=lambda x: (x[1].head == "random", x[1].size)
    ):
        shape = [substitute(n, values) for n in declared.shape]
        if declared.head == "random":
            drawn = substitute(declared, values)
            values[name] = drawn.with_arguments(generic, *shape) if theorem.is_generic else drawn
        elif name in theorem.random and shape:
            values[name] = Expression("random", (DISTRIBUTIONS[1], *shape), "G")
        elif shape:
            values[name] = draw_array(rng, shape, point, name)
        elif name in theorem.random:
            values[name] = rng.choice(OPERANDS)
        else:
            size = 9 if name == "m" and "m >= n" in str(theorem.conditions) else rng.randint(1, 3)
            values[name] = number(size if name in dimensions or size == 9 else rng.choice(SCALARS))
    for equation in (
        x for x in theorem.hypotheses if x.head == "==" and not x.arguments[0].arguments
    ):
        name, value = equation.arguments[0].name, substitute(equation.arguments[1], values)
        values = {key: x for key, x in values.items() if x.head != "random"} | {name: value}
        values |= {
            k: substitute(x, values) for k, x in theorem.variables.items() if k not in values
        }
    if "U - V == c*(S - T)" in theorem.conditions:
        values["U"] = values["V"] + values["c"] * (values["S"] - values["T"])
    return values, point


def solve_values(theorem, values):
    """Make each condition of the form mean == r true, by giving r that value."""
    premises, _ = apply_theorem(theorem, {**values, **list_unknowns(theorem, values)})
    return {
        part.arguments[1].name[1:]: part.arguments[0]
        for part in premises
        if part.head == "=="
        and part.arguments[1].name.startswith("?")
        and len(set(part.arguments)) == 2
    }


def list_unknowns(theorem, values):
    equations = [x.conclusion.arguments for x in theorem.premises if x.conclusion.head == "=="]
    names = [
        b.name
        for a, b in equations
        if b.head == "variable" and a.head in ("KL", *PROBABILITY_OPERATORS)
    ]
    return {name: variable(f"?{name}", *values[name].shape) for name in names}


def apply_theorem(theorem, values):
    name = next(key for key, entry in THEOREMS.items() if entry is theorem)
    functions = dict.fromkeys(theorem.functions, (["y"], y**2 + y))
    arguments = {"name": name, "values": values, "functions": functions}
    *premises, rest = apply_rule("theorem", Goal((), call("==", 0, 0)), arguments, Field(Budget()))
    return [premise.conclusion for premise in premises], rest.hypotheses


def simulate_means(tree, point):
    """The tree and the point, with a ball of 6 standard errors for each operator."""
    variables = {name: np.array(x.tolist(), dtype=float) for name, x in point.items()}
    variables = {name: x[:, 0] if name.islower() else x for name, x in variables.items()}
    point = dict(point)
    for node in [x for x in tree.walk(enter_binders=False) if x.head in PROBABILITY_OPERATORS]:
        sampler = Sampler(variables, Budget(), rng=np.random.default_rng(0), size=DRAW_COUNT)
        draws = np.asarray(sampler.evaluate(node), dtype=float).reshape(DRAW_COUNT, -1)
        radii = 6 * draws.std(axis=0) / DRAW_COUNT**0.5 + 5 / DRAW_COUNT
        balls = list(map(arb, draws.mean(axis=0).tolist(), radii.tolist(), strict=True))
        shape = [int(evaluate(n, {})) for n in (*node.shape, number(1))[:2]]
        name = variable(f"mean{len(point)}", *node.shape)
        point[name.name] = arb_mat(*shape, balls) if node.shape else balls[0]
        tree = replace_subtree(tree, node, name)
    return tree, point


def compute_entries(tree, point):
    try:
        value = evaluate(tree, point, Budget(30_000))
    except UnsupportedError:
        value = evaluate(*simulate_means(tree, point))
    return [arb(x) for x in (value.entries() if isinstance(value, fmpq_mat | arb_mat) else [value])]


def is_satisfied(relation, point):
    """With probability 1, as far as the enclosures tell. None if they are infinite."""
    left, right = relation.arguments[0], relation.arguments[-1]
    if left is right and left.head == "random":
        return is_valid(left.arguments[0], point)
    if relation.random_variables:
        return (
            left is right or left.shape or is_satisfied(call("==", call("P", relation), 1), point)
        )
    if free := relation.variables - point.keys():
        points = ({**point, **dict.fromkeys(free, fmpq(u, 20))} for u in (-50, -1, 1, 50))
        return all(is_satisfied(relation, x) for x in points)
    if relation.head not in ("==", "<=", ">="):
        return decide(relation, point, Budget(5000))
    entries = compute_entries(left - right, point)
    if not all(entry.is_finite() for entry in entries):
        return None
    return not any(
        (relation.head != ">=" and x > 0) or (relation.head != "<=" and x < 0) for x in entries
    )


def is_valid(distribution, point):
    return all(decide(part, point) for part in get_parameter_constraints(distribution))


def is_admissible(theorem, values, point):
    """A quick test of the conditions on the parameters."""
    trees = {name: x for name, x in values.items() if x.head != "random"}
    conditions = [substitute(x, trees) for x in theorem.hypotheses]
    return all(decide(x, point) for x in conditions if not x.random_variables) and all(
        is_valid(x.arguments[0], point) for x in values.values() if x.head == "random"
    )


def check_instance(rng, theorem):
    """Whether the conclusions hold, or None if a premise fails or the evaluator cannot tell."""
    values, point = draw_values(rng, theorem)
    try:
        if not is_admissible(theorem, values, point):
            return None
        values |= solve_values(theorem, values)
        premises, conclusions = apply_theorem(theorem, values)
        if not all(is_satisfied(premise, point) for premise in premises):
            return None
    except InputError, BudgetExceededError:
        return None
    try:
        results = [is_satisfied(conclusion, point) for conclusion in conclusions]
    except UnsupportedError, BudgetExceededError:
        return None
    assert False not in results, (values, point)
    return all(results) or None


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem_holds_at_random_instances(name):
    rng, count = random.Random(name), 0
    with use_precision(30):
        for _ in range(150):
            count += bool(check_instance(rng, THEOREMS[name]))
            if count == 2:
                return
    assert count == 2


def test_inverse_wishart_second_moments_match_scipy_sample():
    """A sample large enough to tell A from its transpose, which the general test's cannot."""
    m, S, A = 14, np.array([[2, 1], [1, 1]]), np.array([[1, 4], [-2, 0]])
    inverses = stats.invwishart(m, np.linalg.inv(S), seed=0).rvs(200_000)
    point = {"m": fmpq(m), "n": fmpq(2), "S": fmpq_mat(S.tolist()), "A": fmpq_mat(A.tolist())}
    congruence, variance = (
        evaluate(THEOREMS[f"inverse Wishart {name}"].conclusion.arguments[1], point)
        for name in ("congruence", "variance")
    )
    expected = (inverses @ A @ inverses).mean(axis=0)
    assert np.array(congruence.tolist(), dtype=float) == pytest.approx(expected, rel=0.02)
    assert float(variance) == pytest.approx(np.einsum("ij,kji->k", A, inverses).var(), rel=0.03)
