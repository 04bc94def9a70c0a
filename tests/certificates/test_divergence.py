"""The rules for unspecified constants alone, on right steps and on wrong ones."""

import random
from fractions import Fraction

import pytest
from flint import arb, ctx, fmpq, fmpq_mat

from ratecheck.certificates import (
    PRECISION,
    InvalidCertificateError,
    Step,
    apply_rule,
    check_certificate,
    encode_proof,
)
from ratecheck.certificates.goals import ArrayEliminator, BlockArray, Claim, Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.errors import InputError
from ratecheck.evaluation import UndefinedError, decide, evaluate
from ratecheck.expressions import number, substitute, variable
from ratecheck.parsing import parse_domain, parse_expression, parse_problem, parse_statement
from ratecheck.prove.asymptotics import prove_claim
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.search import create_search
from ratecheck.runtime.budget import Budget

VECTOR = "n in integers [1, oo), x in reals^n"
MATRIX = "n in integers [1, oo), A in matrices(n, n)"
RECTANGLE = "m in integers [1, oo), n in integers [1, oo), A in matrices(m, n)"


def prove_subgoal(search, goal):
    return search.prove(goal) if isinstance(goal, Goal) else prove_claim(search, goal)


def is_path_accepted(statement, domain, path, *, exists="C > 0", as_=None, **overrides):
    """Whether the checker accepts the path, with its violation as the asymptotic condition."""
    problem = parse_problem(statement, domain, exists=exists, as_=as_)
    verdict, search = overrides.pop("verdict", "refuted"), create_search(Budget(20_000))
    search.level = LEVELS[1]
    pairs = (item.split(" = ") for item in path.split("; ") if item)
    trees = {k: [parse_expression(x, is_open=True) for x in v.split(", ")] for k, v in pairs}
    arguments = {
        "name": "s",
        "values": {name: x[0] for name, x in trees.items() if len(x) == 1},
        "arrays": {name: tuple(x) for name, x in trees.items() if len(x) > 1},
        "index": 0,
        "conditions": [variable("s") >= 4],
        **overrides,
    }
    try:
        with ctx.workprec(PRECISION):
            claim = Claim(problem, verdict)
            violation = apply_rule("path", claim, arguments, search.field)[-1].conclusion
            arguments["conditions"] = [*arguments["conditions"], violation]
            step = search.apply(claim, "path", prove_subgoal, **arguments)
        return check_certificate(encode_proof(problem, step, verdict)).problem == problem
    except NotApplicableError, InvalidCertificateError, InputError:
        return False


@pytest.mark.parametrize(
    ("statement", "domain", "path"),
    [
        ("x^2 <= C*x", "x > 0", "x = s"),
        ("x^2 <= C*x", "x > 0", "x = C + 1"),
        ("x <= C*x^2", "x in (0, 1)", "x = 1/s"),
        ("cos(x) <= C*x", "x in [0, 1]", "x = 0"),
        ("norm(x, 1) <= C*norm(x)", VECTOR, "n = s; x = 1, 0, 1, 0, 0"),
        ("norm(x) <= C*mean(x)", VECTOR, "n = s; x = 1, 0, 0, 0, 0"),
        ("trace(A) <= C*norm(A)", MATRIX, "n = s; A = 1, 0, 0, 0, 1"),
        ("norm(A) <= C*A[1, 1]", RECTANGLE, "m = 2; n = s; A = 1, 1, 1, 1, 0"),
    ],
)
def test_path_rule_accepts_divergent_path(statement, domain, path):
    assert is_path_accepted(statement, domain, path)


@pytest.mark.parametrize(
    ("statement", "domain", "path"),
    [
        # The path refutes only some values of the constant.
        ("x <= C", "x in [0, 1000]", "x = 1000"),
        ("x <= C*(x + 1)", "x > 0", "x = s"),
        ("x <= C*x", "x > 0", "x = C*s"),
        ("norm(x, 1) <= C*sqrt(n)*norm(x)", VECTOR, "n = s; x = 1, 0, 1, 0, 0"),
        # It leaves the domain.
        ("x <= C", "x in [0, 1000]", "x = s"),
        ("x <= C", "x in [0, 1000]", "x = C + 1"),
        ("x <= C*x^2", "x in integers", "x = 1/s"),
        ("1 <= C*x", "x > 0, y > 0, x*y >= 1, y <= 1", "x = 1/s; y = 1"),
        ("cos(x) <= C*x", "x in (0, 1]", "x = 0"),
        ("max(x) <= C", "n in integers [1, oo), x in simplex(n)", "n = 2; x = s, 0, 1 - s, 0, 0"),
        ("-trace(A) <= C", "n in integers [1, oo), A in psd(n)", "n = s; A = -1, 0, 0, 0, -1"),
        ("A[1, 2] <= C*A[2, 1]", "A in symmetric(2)", "A = 0, 1, 0, 0, 0"),
        # The point or the array does not exist, or the statement is undefined there.
        ("1 <= C*0*x", "x in reals", "x = log(-s)"),
        ("x[2] <= C*x[1]", "x in reals^1", "x = 0, 0, 1, 0, 0"),
        ("max(x) <= C*min(x)", "x in (0, oo)^1", "x = 1, 0, s, 0, 0"),
        ("x[3] <= C", "x in reals^2", "x = s, 0, s, 0, 0"),
        ("norm(x) <= C", VECTOR, "n = s + 1/2; x = 1, 0, 1, 0, 0"),
        ("x[1] <= C", VECTOR, "n = s; x = s, 0, 1/0, 0, 0"),
        ("1 + norm(x*log(-n)) <= C*0", VECTOR, "n = s; x = 0, 0, 0, 0, 0"),
        ("norm(inv(A)) <= C", MATRIX, "n = s; A = 1/s, 0, 0, 0, 0"),
        ("lambda_max(A) <= C", MATRIX, "n = s; A = s, 1, 0, 0, 0"),
        ("norm(x) <= C", VECTOR, "n = s; x = 1, 1, 1, 0, 0"),
        ("norm(A, fro) <= C", RECTANGLE, "m = 2; n = s; A = 0, 0, 0, 0, 1"),
        # A variable has no value, or a value has a stray variable.
        ("x <= C*y", "x in [0, 1], y >= 1", "x = 1"),
        ("x <= C*y", "x in [0, 1], y >= 1", "x = 1; y = 1; C = 0"),
        ("x <= C", "x > 0", "x = s + t"),
        ("norm(x) <= C", VECTOR, "n = s"),
    ],
)
def test_path_rule_rejects_wrong_path(statement, domain, path):
    assert not is_path_accepted(statement, domain, path)


@pytest.mark.parametrize(
    "overrides",
    [
        {"verdict": "proved"},
        {"name": "C", "conditions": [], "values": {"x": variable("C")}},
        {"name": "x", "conditions": [], "values": {"x": variable("x")}},
        {"conditions": [variable("s") <= 100]},
        {"conditions": [variable("C") <= 1]},
        {"conditions": [variable("x") >= 1]},
        {"values": {"x": variable("s", 2)}},
    ],
)
def test_path_rule_rejects_wrong_arguments(overrides):
    assert not is_path_accepted("x^2 <= C*x", "x > 0", "x = s", **overrides)


@pytest.mark.parametrize(
    ("is_valid", "statement", "domain", "as_", "path"),
    [
        (True, "x^2 <= C*x", (), "x -> oo", "x = s"),
        (True, "a*x <= C*x", "a > 0", "x -> 0+", "a = C + 1; x = 1/s"),
        (False, "x^2 <= C*x", (), "x -> 0+", "x = s"),
        (False, "x^2 <= C*x", (), "x -> 0+", "x = -1/s"),
        (False, "1 <= C*x", (), "x -> oo", "x = 0"),
        (False, "floor(-x^2) + 1 <= C*x^2", (), "x -> 0", "x = 0"),
        (False, "a <= C*x", "a > 0", "x -> oo", "a = s^2; x = s"),
        (False, "n*(n - floor(n)) <= C", (), "n -> oo", "n = s + 1/2"),
    ],
)
def test_path_rule_follows_approach(is_valid, statement, domain, as_, path):
    assert is_path_accepted(statement, domain, path, as_=as_) == is_valid


@pytest.mark.parametrize(
    ("is_valid", "statement", "domain", "value"),
    [
        (True, "10*x <= x^2", "x >= C", "10"),
        (False, "10*x <= x^2", "x >= C", "9"),
        (False, "x <= C*x^2", "x > 0", "1/x"),
        (False, "C*x <= 0", "x > 0", "0"),
        (False, "x <= 1", "x in [0, 2], C*x <= 1", "1/2"),
    ],
)
def test_constants_rule_substitutes_admissible_values(is_valid, statement, domain, value):
    claim = Claim(parse_problem(statement, domain, exists="C > 0"), "proved")
    search = create_search(Budget(20_000))

    def prove_goal_or_claim(_, goal):
        return search.prove(goal) if isinstance(goal, Goal) else search.apply(goal, "introduce")

    values = {"C": parse_expression(value, is_open=True)}
    step = search.attempt(
        lambda *_: search.apply(claim, "constants", prove_goal_or_claim, values=values), claim
    )
    assert isinstance(step, Step) == is_valid


ARRAYS = (
    "m in integers [1, oo), n in integers [1, oo), x in reals^n, y in reals^n, "
    "A in matrices(n, n), B in matrices(n, n), S in symmetric(n), R in matrices(m, n)"
)


def generate_block(declared, rng):
    corner, row, column, interior, diagonal = (rng.choice([0, 1, -1, 2, -3, 5]) for _ in range(5))
    if len(declared.shape) == 1:
        return corner, 0, column, 0, 0
    column = row if declared.name == "S" else column
    return corner, row, column, interior, diagonal * (declared.name != "R")


def build_matrix(block, row_count, column_count=1):
    corner, row, column, interior, diagonal = block
    rows = [[corner] + [row] * (column_count - 1)]
    for i in range(1, row_count):
        rows.append([column] + [interior + diagonal * (i == j) for j in range(1, column_count)])
    return fmpq_mat(rows)


@pytest.mark.parametrize(
    "text",
    [
        "norm(x - 2*y) + 3*norm(x, 1) + 5*norm(y/2, 3) + 7*norm(-x, oo)",
        "dot(A*x, y) + 3*mean(R*x) + 5*max(x) + 7*min(y)",
        "trace(A*B*transpose(A)) + norm(outer(x, y) - A^2, fro) + norm(R*A, fro)",
        "norm(A) + 3*norm(R) + 5*norm(transpose(R))",
        "norm(A + B, nuclear) + 3*norm(R, nuclear)",
        "det(A + eye(n)) + det(transpose(R)*R + S)",
        "dot(x, inv(A)*y) + trace(inv(A))",
        "lambda_max(S) + 3*lambda_min(S) + 5*lambda_min(A + transpose(A))",
        "A[1, 2] + 3*A[2, 1] + 5*A[2, 2] + 7*A[n, n] + 11*A[2, n] + 13*R[m, 1] + 17*x[n]",
        "sum(sum(A[i, j]^2*x[i]*B[j, i], j, 1, n), i, 1, n)",
        "sum(sum(abs(R[i, j] + y[j]), j, 1, n)^2, i, 1, m)",
        "sum(sum(sum(A[i, j]*B[j, k]*A[k, i], k, 1, n), j, 1, n)^2, i, 1, n)",
        "sum(A[i, 2]^2 + 3*A[i, n]^2, i, 1, n) + product(1 + A[2, i], i, 1, n)",
        "sum(sum(A[i, j], j, 1, n - 1)^2, i, 1, n) + sum(sum(A[i, j], j, 1, 2)^2, i, 1, n)",
        "sum(sum(A[i, j], j, 1, i), i, 1, n) + sum(k*x[k], k, 1, n)",
        "sum((x[i + 1] - x[i])^2, i, 1, n - 1) + sum(x[i], i, 2, n)",
    ],
)
def test_block_closed_form_equals_value_on_explicit_array(text):
    domain, rng, compared = parse_domain(ARRAYS), random.Random(text), 0
    tree = parse_expression(text, domain)
    for m, n in [(2, 2), (3, 2), (2, 3), (3, 3), (3, 4), (4, 5), (2, 4), (5, 5)]:
        sizes = {"m": number(m), "n": number(n)}
        shaped = [substitute(x, sizes) for x in domain.variables.values() if x.shape]
        blocks = {x.name: generate_block(x, rng) for x in shaped}
        point = {
            x.name: build_matrix(blocks[x.name], *(int(k.rational) for k in x.shape))
            for x in shaped
        }
        # A symbolic dimension takes other branches than a literal one.
        instance = tree if n == 5 or m == 2 < n else substitute(tree, sizes)
        point |= {"m": fmpq(m), "n": fmpq(n)}
        arrays = {name: BlockArray(*map(number, block)) for name, block in blocks.items()}
        eliminator = ArrayEliminator(arrays, frozenset("mn"), [], Budget())
        rewritten = eliminator.rewrite(instance)
        closed = (x.conclusion for x in eliminator.obligations if not x.hypotheses)
        with ctx.workprec(128):
            if not all(decide(x, point, max_bits=128) is not False for x in closed):
                continue
            try:
                expected = arb(evaluate(instance, point))
            except UndefinedError:
                pytest.fail(f"the obligations hold, but {text} is undefined")
            assert abs(arb(evaluate(rewritten, point)) - expected) < 1e-9
        compared += 1
    assert compared >= 3


@pytest.mark.parametrize("relation", ["<=", "<", ">=", ">", "==", "!="])
@pytest.mark.parametrize("corner", [Fraction(1, 2), 1, 2])
def test_block_comparison_agrees_with_explicit_matrix(relation, corner):
    statement = parse_statement(f"S {relation} eye(3)", parse_domain("S in symmetric(3)"))
    block = BlockArray(*map(number, (corner, 0, 0, 0, 1)))
    rewritten = ArrayEliminator({"S": block}, frozenset(), [], Budget()).rewrite(statement)
    matrix = build_matrix((fmpq(corner.numerator, corner.denominator), 0, 0, 0, 1), 3, 3)
    assert decide(rewritten, {}) == decide(statement, {"S": matrix})
