"""Each rule about matrices alone, with right and wrong steps."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.certificates import apply_rule
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.expressions import call, variable
from ratecheck.parsing import parse_domain, parse_expression, parse_statement
from ratecheck.runtime.budget import Budget, BudgetExceededError
from tests.certificates.matrix_values import evaluate_tree, is_satisfied

DOMAIN = parse_domain(
    "n in integers [1, oo), m in integers [1, oo), k in integers [1, oo), j in integers [0, oo), "
    "c in reals, A in matrices(n, n), B in matrices(n, n), S in symmetric(n), T in symmetric(n), "
    "Z in matrices(m, n), x in reals^n, y in reals^n, M in matrices(3, 3), N in symmetric(3), "
    "w in reals^3"
)


def parse_tree(text):
    return parse_expression(text, DOMAIN)


def make_goal(text, *hypotheses):
    conclusion = parse_statement(text, DOMAIN)
    assumed = (parse_statement(part, DOMAIN) for part in hypotheses)
    return Goal((*DOMAIN.hypotheses, *assumed), conclusion, (conclusion,))


def run_rule(rule, goal, **arguments):
    return apply_rule(rule, goal, arguments, Field(Budget()))


def is_accepted(goal, premises=(), overlaps=(), source=None):
    try:
        return not run_rule(
            "normal form", goal, premises=premises, overlaps=overlaps, source=source
        )
    except NotApplicableError:
        return False


def draw_point(seed):
    rng = np.random.default_rng(seed)
    point = {"n": 3, "m": 2, "k": 2, "j": 0}
    for name, node in DOMAIN.variables.items():
        point.setdefault(name, rng.normal(size=[int(evaluate_tree(n, point)) for n in node.shape]))
    return point | {name: point[name] + point[name].T for name in "STN"}


@pytest.mark.parametrize(
    "text",
    [
        "transpose(A*S) == S*transpose(A)",
        "inv(c*A*B) == inv(B)*inv(A)/c",
        "inv(A + B)*A == eye(n) - inv(A + B)*B",
        "trace(Z*transpose(Z)) == norm(Z, fro)^2",
        "trace(A*B*inv(A) + eye(n)) == trace(B) + n",
        "outer(x, y)*A*x == dot(x, transpose(A)*y)*x",
        "norm(A - B) == norm(transpose(B - A))",
        "sum(A*B^l + S, l, 1, k) == A*sum(B^l, l, 1, k) + k*S",
    ],
)
def test_normal_form_accepts_identity(text):
    assert is_satisfied(parse_statement(text, DOMAIN), draw_point(0))
    assert is_accepted(make_goal(text))


@pytest.mark.parametrize(
    "text",
    [
        "A*B == B*A",
        "transpose(S*T) == S*T",
        "transpose(inv(A + S)) == inv(A + S)",
        "inv(A*B) == inv(A)*inv(B)",
        "Z*transpose(Z)*inv(Z*transpose(Z)) == 2*eye(m)",
        "transpose(Z)*inv(Z*transpose(Z))*Z == eye(n)",
        "trace(A*B*S) == trace(B*A*S)",
        "trace(inv(Z*transpose(Z))*Z*transpose(Z)) == n",
        "dot(x, A*y) == dot(y, A*x)",
        "norm(x, oo) == norm(x)",
        "norm(x, 1) == norm(x)",
        "norm(A) == norm(A, fro)",
        "norm(A, nuclear) == norm(A)",
        "det(-A) == det(A)",
        "det(2*eye(m)) == det(2*eye(n))",
        "lambda_max(-S) == lambda_max(S)",
        "sum(A^l*B*A^l, l, 1, k) == sum(A^l, l, 1, k)*B*sum(A^l, l, 1, k)",
        "sum(A^l, l, 1, k) == sum(A^l, l, 1, n)",
        "sum(A^l, l, 1, k) == sum(A^l, l, 0, k)",
        "transpose(sum(A^l*S^l, l, 1, k)) == sum(A^l*S^l, l, 1, k)",
        "sum(l*A, l, 1, k) == sum(A*l, l, 1, n)",
        "sum(trace(A^l)*B, l, 1, k) == sum(trace(A^l)*eye(n), l, 1, k)*S",
        "sum(A^j, j, 1, k) == k*A^j",
        "S < S",
        "A != A",
    ],
)
def test_normal_form_rejects_false_statement(text):
    assert not is_satisfied(parse_statement(text, DOMAIN), draw_point(0))
    assert not is_accepted(make_goal(text))


def test_normal_form_needs_definedness_and_hypotheses():
    assert not is_accepted(Goal(DOMAIN.hypotheses, make_goal("inv(A)*A == eye(n)").conclusion))
    goal = make_goal("A*B*B == B*B*A", "A*B == B*A")
    assert is_accepted(goal, premises=goal.hypotheses[-1:])
    assert not is_accepted(make_goal("A*B*B == B*B*A"), premises=goal.hypotheses[-1:])
    assert not is_accepted(goal, premises=goal.hypotheses[-1:], overlaps=[(0, 0, 1)])
    order = make_goal("S == T", "S <= T")
    assert not is_accepted(order, premises=order.hypotheses[-1:])


def test_leading_coefficient_must_be_nonzero():
    for hypotheses, expected in [(["c*A == c*B"], False), (["c != 0", "c*A == c*B"], True)]:
        goal = make_goal("A == B", *hypotheses)
        assert is_accepted(goal, premises=goal.hypotheses[-len(hypotheses) :]) == expected


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("trace(B*A) - c >= 0", "c <= trace(A*B)", True),
        ("trace(B*A) - c > 0", "c <= trace(A*B)", False),
        ("c - trace(B*A) >= 0", "c <= trace(A*B)", False),
        ("trace(B*A) == c", "trace(A*B) >= c", False),
    ],
)
def test_rearrangement_keeps_relation(text, source, expected):
    goal = make_goal(text, source)
    assert is_accepted(goal, source=goal.hypotheses[-1]) == expected
    assert not is_accepted(make_goal(text), source=goal.hypotheses[-1])


matrices = st.recursive(
    st.sampled_from([parse_tree(text) for text in ("A", "S", "outer(x, y)", "c*eye(n)")]),
    lambda inner: (
        st.builds(call, st.sampled_from("+-*"), inner, inner)
        | st.builds(call, st.just("transpose"), inner)
        | st.builds(lambda matrix: call("inv", matrix + parse_tree("T")), inner)
    ),
    max_leaves=3,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(matrices, matrices)
def test_accepted_identity_holds_at_random_point(a, b):
    point = draw_point(1)
    pairs = [
        (a, b),
        (a * b, b * a),
        (call("transpose", a), a),
        (call("trace", a * b), call("trace", b * a)),
    ]
    for relation in (call("==", *pair) for pair in pairs):
        if is_accepted(Goal(DOMAIN.hypotheses, relation, (relation,))):
            assert is_satisfied(relation, point)


@pytest.mark.parametrize(
    "head",
    ["trace({})", "det({})", "norm({}, nuclear)", "norm({})", "lambda_min({})", "lambda_max({})"],
)
def test_spectral_theorem_holds_at_eigenvalue(head):
    node, point = parse_tree(head.format("S^2/3 - inv(S + c*eye(n))*transpose(S)")), draw_point(2)
    goal = make_goal(f"{node} == c")
    [subgoal] = run_rule("spectrum", goal, base=parse_tree("S"), node=node)
    assumed = call("and", *subgoal.hypotheses[len(goal.hypotheses) - 1 :])
    assert any(is_satisfied(assumed, point | {"t": t}) for t in np.linalg.eigvalsh(point["S"]))


@pytest.mark.parametrize(
    ("base", "text"),
    [
        ("A", "trace(A)"),
        ("S", "trace(S*T)"),
        ("S", "trace(eye(m))"),
        ("S", "norm(S, fro)"),
        ("S", "norm(S*x)"),
        ("S", "S[1, 1]"),
        ("S", "det(S + outer(x, x))"),
    ],
)
def test_spectral_theorem_rejects_other_nodes(base, text):
    with pytest.raises(NotApplicableError):
        run_rule(
            "spectrum", make_goal(f"{text} == c"), base=parse_tree(base), node=parse_tree(text)
        )


def test_extremal_vector_is_fresh_variable_and_attains_extremum():
    goal = make_goal("lambda_max(S) == c").assume(variable("v") > 0)
    [subgoal] = run_rule("extremal vector", goal, node=parse_tree("lambda_max(S)"))
    point = draw_point(3)
    point["v1"] = np.linalg.eigh(point["S"])[1][:, -1]
    assert all(is_satisfied(part, point) for part in subgoal.hypotheses[-2:])


@pytest.mark.parametrize("text", ["norm(A, fro)", "norm(x)", "trace(S)", "lambda_min(A)"])
@pytest.mark.parametrize("rule", ["extremal vector", "basis vectors", "entries"])
def test_rule_rejects_unsupported_node(rule, text):
    arguments = (
        {"entries": [parse_tree(text)]} if rule == "basis vectors" else {"node": parse_tree(text)}
    )
    with pytest.raises(NotApplicableError):
        run_rule(rule, make_goal("c == 0"), **arguments)


def test_basis_vectors_give_entries():
    entries = [parse_tree("A[1, 2]"), parse_tree("B[2, 2]")]
    [subgoal] = run_rule("basis vectors", make_goal("A[1, 2] == B[2, 2]"), entries=entries)
    point = draw_point(4) | {"u": np.eye(3)[0], "u1": np.eye(3)[1]}
    assert all(is_satisfied(part, point) for part in subgoal.hypotheses[-4:])


@pytest.mark.parametrize(
    "text",
    [
        "det(M*N - eye(3))",
        "trace(inv(M)*N^2)",
        "dot(w, transpose(M)*w/c)",
        "norm(M - outer(w, M*w), fro)",
        "inv(M)[1, 2]",
        "N[3, 1]",
    ],
)
def test_expansion_in_entries_has_same_value(text):
    [subgoal] = run_rule("entries", make_goal(f"{text} == c"), node=parse_tree(text))
    assert is_satisfied(subgoal.hypotheses[-1], draw_point(5))


def test_arrays_are_compared_in_each_entry():
    subgoals = run_rule("entrywise", make_goal("M == transpose(M)"))
    assert [is_satisfied(x.conclusion, draw_point(6)) for x in subgoals] == list(np.eye(3).flat)
    for text in ("A == B", "N <= 2*N", "M != N"):
        with pytest.raises(NotApplicableError):
            run_rule("entrywise", make_goal(text))


@pytest.mark.parametrize(
    ("rule", "text", "arguments", "work"),
    [
        ("entrywise", "(M^3)^2 == M", {}, 100),
        ("entries", "trace((M^3)^2) == c", {"node": parse_tree("trace((M^3)^2)")}, 100),
        (
            "normal form",
            "inv(B)*(A^64)^4 == A",
            {"premises": [], "overlaps": [], "source": None},
            30_000,
        ),
    ],
)
def test_large_expansion_exceeds_a_small_budget(rule, text, arguments, work):
    with pytest.raises(BudgetExceededError):
        apply_rule(rule, make_goal(text), arguments, Field(Budget(work)))
