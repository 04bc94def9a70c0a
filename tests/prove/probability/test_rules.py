"""The rules for probability operators, alone: their subgoals, and the steps that they reject."""

import pytest

from ratecheck.certificates import apply_rule
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import Expression, call, number, variable
from ratecheck.parsing import parse_domain, parse_expression, parse_statement
from ratecheck.runtime.budget import Budget

DOMAIN = parse_domain(
    "a, t in reals, n in integers [1, oo), X ~ Normal(0, 1), Y ~ Poisson(a), Z ~ Normal(0, 2), "
    "V[1..n] ~ Poisson(a), W[1..n] ~ Poisson(a)"
)
X, Y, Z, V, W = (DOMAIN.variables[name] for name in "XYZVW")
OTHER_X = Expression("random", Y.arguments, "X")
ZERO, ONE = number(0), number(1)


def parse_tree(text):
    return parse_expression(text, DOMAIN)


def run_rule(rule, conclusion, *hypotheses, **arguments):
    goal = Goal(hypotheses, parse_statement(conclusion, DOMAIN))
    subgoals = apply_rule(rule, goal, arguments, Field(Budget()))
    return [f"{'; '.join(map(str, x.hypotheses))} |- {x.conclusion}".strip() for x in subgoals]


def test_linearity_needs_identity_for_every_outcome():
    terms = [(number(2), parse_tree("E[X]"))]
    arguments = {"node": parse_tree("E[2*X + 1]"), "constant": ONE, "terms": terms}
    assert run_rule("linearity", "E[2*X + 1] == 1", X > 0, **arguments) == [
        "|- 2*X + 1 == 1 + 2*X",
        "X > 0 |- 1 + 2*E[X] == 1",
    ]


def test_linearity_has_case_for_each_truth_value():
    terms = [(ONE, parse_tree("P[X > 0]"))]
    arguments = {"node": parse_tree("P[X > 0 or X < t]"), "constant": ZERO, "terms": terms}
    assert run_rule("linearity", "P[X > 0 or X < t] == 1", **arguments)[:-1] == [
        "|- X == X",
        "|- 0 == 0",
        "|- t == t",
        "X > 0; X < t |- 1 == 0 + 1*1",
        "X > 0; X >= t |- 1 == 0 + 1*1",
        "X <= 0; X < t |- 1 == 0 + 1*0",
        "X <= 0; X >= t |- 0 == 0 + 1*0",
    ]


def test_independence_factors_product():
    assert run_rule("independence", "E[X*Y] == 0", node=parse_tree("E[X*Y]")) == [
        "|- E[X]*E[Y] == 0"
    ]


def test_change_of_variable_needs_equal_distribution_functions_everywhere():
    arguments = {"node": parse_tree("P[X + Y > t]"), "old": X, "new": Z}
    assert run_rule("distribution", "P[X + Y > t] == 0", X > 0, **arguments) == [
        "|- P[X <= t1] == P[Z <= t1]",
        "X > 0 |- P[Z + Y > t] == 0",
    ]


def test_operand_rule_preserves_inner_operators_and_outcome():
    arguments = {"node": parse_tree("E[X - E[X]]"), "old": X, "new": ZERO}
    assert run_rule("operand", "E[X - E[X]] == 0", call("==", X, 0), **arguments) == [
        "|- X == 0",
        "X == 0 |- E[0 - E[X]] == 0",
    ]


def build_conditioning(node, given, name="x", value=ONE, support=()):
    arguments = {"node": node, "given": given, "name": name, "value": value}
    return "conditioning", {**arguments, "support": list(support)}


def test_conditioning_needs_nonnegative_operand_and_support():
    x = variable("x")
    rule, arguments = build_conditioning(parse_tree("E[Y*X^2]"), Y, value=x, support=[x >= 0])
    assert run_rule(rule, "E[Y*X^2] == a", X > 0, **arguments) == [
        "|- Y == Y",
        "|- Y >= 0",
        "|- Y*X^2 >= 0",
        "x >= 0 |- E[x*X^2] == x",
        "X > 0 |- E[Y] == a",
    ]


def test_theorem_premises_do_not_assume_outcome():
    values = {"U": X, "t": ONE, "r": ONE}
    subgoals = run_rule("theorem", "a > 0", X >= 0, name="Markov", values=values, functions={})
    assert any(subgoal.endswith("|- X >= 0") for subgoal in subgoals[:-1])


def build_linearity(node, constant=ZERO, terms=()):
    return "linearity", {"node": node, "constant": constant, "terms": list(terms)}


def build_citation(name, functions=None, **values):
    return "theorem", {"name": name, "values": values, "functions": functions or {}}


A, N, IDENTITY = (
    parse_tree("a"),
    parse_tree("n"),
    {"f": (["y"], parse_expression("y", is_open=True))},
)


@pytest.mark.parametrize(
    ("rule", "arguments"),
    [
        build_linearity(parse_tree("Var[X]"), terms=[(ONE, parse_tree("E[X]"))]),
        build_linearity(parse_tree("E[X]"), terms=[(ONE, parse_tree("Var[X]"))]),
        build_linearity(parse_tree("E[X]"), constant=X),
        build_linearity(parse_tree("E[X^2]"), terms=[(X, parse_tree("E[X]"))]),
        build_linearity(parse_tree("E[X]"), terms=[(ONE, call("E", OTHER_X))]),
        build_linearity(call("P", call("integer", X))),
        build_linearity(call("P", call("==", V, W))),
        build_linearity(parse_tree("E[V]")),
        ("independence", {"node": parse_tree("E[X*X]")}),
        ("independence", {"node": parse_tree("E[(X + Y)*(Y + Z)]")}),
        ("independence", {"node": parse_tree("E[V[1]*mean(V)]")}),
        ("independence", {"node": parse_tree("E[X + Y]")}),
        ("independence", {"node": parse_tree("Var[X*Y]")}),
        ("independence", {"node": parse_tree("P[X > 0 or Y > 0]")}),
        ("independence", {"node": parse_tree("P[X > 0 and X < 1]")}),
        ("distribution", {"node": parse_tree("E[X*Z]"), "old": X, "new": Z}),
        ("distribution", {"node": parse_tree("E[X^2*X]"), "old": X**2, "new": Y}),
        ("distribution", {"node": parse_tree("Cov[X + Y, X]"), "old": X + Y, "new": Z}),
        ("distribution", {"node": parse_tree("E[X*Y]"), "old": Y, "new": OTHER_X}),
        ("distribution", {"node": parse_tree("E[mean(V)]"), "old": V, "new": W}),
        ("distribution", {"node": parse_tree("E[X*a]"), "old": A, "new": Z}),
        ("distribution", {"node": X + 1, "old": X, "new": Z}),
        ("operand", {"node": parse_tree("E[X]"), "old": X, "new": OTHER_X}),
        ("operand", {"node": X + 1, "old": X, "new": Z}),
        build_conditioning(parse_tree("Var[X*Y]"), X),
        build_conditioning(parse_tree("E[X*V]"), X),
        build_conditioning(parse_tree("E[X*Y]"), X + 1),
        build_conditioning(parse_tree("E[X*Y]"), OTHER_X),
        build_conditioning(parse_tree("E[X*Y]"), X, name="a"),
        build_conditioning(parse_tree("E[X*Y*t]"), X, name="t"),
        build_conditioning(parse_tree("E[X*Y]"), X, value=Y),
        build_conditioning(parse_tree("E[X*Y]"), X, value=call("E", variable("x"))),
        build_conditioning(parse_tree("E[X*Y]"), X, support=[X > 0]),
        ("forget", {"hypotheses": [A > 0], "defined": []}),
        ("forget", {"hypotheses": [], "defined": [1 / A]}),
        ("forget", {"hypotheses": [], "defined": [parse_tree("E[X]")]}),
        build_citation("Poisson density", {"f": (["t"], parse_tree("E[t*Y]"))}, a=A, X=Y),
        build_citation("Markov", U=X**2, t=X**2, r=ONE),
        build_citation("Poisson generating function", a=A, s=X, X=Y),
        build_citation("Poisson generating function", a=ONE, s=ONE, X=Y),
        build_citation("Poisson sum", a=A, c=A, t=ONE, X=Y, Y=Y, Z=Y),
        build_citation("mean of a total", IDENTITY, n=N, r=A, X=V, Y=X),
        build_citation("mean of a total", IDENTITY, n=ONE, r=A, X=V, Y=Y),
        build_citation("mean of a total", IDENTITY, n=N, r=A, X=-V, Y=Y),
        build_citation("mean of a total", {"f": (["y"], X)}, n=N, r=A, X=V, Y=Y),
    ],
)
def test_invalid_step_is_rejected(rule, arguments):
    with pytest.raises((NotApplicableError, InputError)):
        run_rule(rule, "a > 0", **arguments)
