"""Hand-written proofs of false claims, each of which the checker once accepted."""

from dataclasses import replace

import pytest

from ratecheck.certificates import (
    InvalidCertificateError,
    Step,
    apply_rule,
    check_certificate,
    encode_proof,
)
from ratecheck.certificates.goals import Claim, Goal, analyze_motions
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import INFINITY, Expression, SortError, call, number, variable
from ratecheck.parsing import parse_domain, parse_expression, parse_problem
from ratecheck.runtime.budget import Budget

FIELD = Field(Budget())
ONE = number(1)
# The first 90 digits of Euler's number.
BELOW_EULER_NUMBER = (
    "2.71828182845904523536028747135266249775724709369995957496696762772407663035354759457138217"
)


def make_step(rule, *premises, **arguments):
    return Step(rule, arguments, premises)


def assert_rejected(reason, problem, proof, verdict="proved"):
    with pytest.raises(InvalidCertificateError, match=reason):
        check_certificate(encode_proof(problem, proof, verdict), Budget(100_000))


def test_disjunction_does_not_make_its_operands_defined():
    premises = make_step("evaluate"), make_step("assumption")
    proof = make_step("have", *premises, propositions=[call("or", ONE > 0, ONE / 0 > 0)])
    assert_rejected("evaluate", parse_problem("1/0 == 1/0"), make_step("introduce", proof))


def test_witness_distinguishes_variable_from_constant_with_same_name():
    problem = parse_problem("sum(sqrt(e), k, 1, 1) < sum(sqrt(y), k, 1, 1)", "e > 0, y > e")
    proof = make_step("witness", witness={"e": BELOW_EULER_NUMBER, "y": "e"})
    assert_rejected("certainly false", problem, proof, "refuted")


def test_witness_spends_budget_of_checker():
    problem = parse_problem("sum(sqrt(k), k, 1, 50000) < 0")
    with pytest.raises(InvalidCertificateError, match="limit on work"):
        check_certificate(
            encode_proof(problem, make_step("witness", witness={}), "refuted"), Budget(100)
        )


def test_expectation_does_not_capture_random_argument_of_function():
    outcome = parse_domain("X ~ Bernoulli(1/2)").variables["X"]
    arguments = {
        "name": "sum first term",
        "values": {"a": outcome, "b": outcome},
        "functions": {"f": (["k"], call("E", variable("k")))},
    }
    with pytest.raises(NotApplicableError, match="capture"):
        apply_rule("theorem", Goal((), ONE > 0), arguments, FIELD)


def test_path_condition_does_not_make_infinity_defined():
    claim = Claim(parse_problem("x <= C", "x in [0, 1]", exists="C > 0"), "refuted")
    arguments = {"name": "n", "values": {"x": ONE}, "arrays": {}, "index": 0}
    with pytest.raises(NotApplicableError, match="finite"):
        apply_rule("path", claim, arguments | {"conditions": [ONE < INFINITY]}, FIELD)


@pytest.mark.parametrize("text", ["sum((-1)^x, x, 1, 2)", "sum(sum(0, k, 1, x), x, 1, 2)"])
def test_bound_variable_does_not_make_moving_variable_integer(text):
    problem = parse_problem("sin(pi*x) + 0*C -> 0", exists="C in reals", as_="x -> oo")
    values = {"C": parse_expression(text)}
    *_, claim = apply_rule("constants", Claim(problem, "proved"), {"values": values}, FIELD)
    assert not analyze_motions(claim.problem).by_approach[problem.approach].is_integer


@pytest.mark.parametrize(
    ("statement", "approach"),
    [
        ("sin(pi*x) + 0*C^x -> 0", "x -> oo"),
        ("sin(pi*x) + 0*(-1)^(x + C) -> 0", "x -> oo"),
        ("limit(sin(pi*x) + 0*C^x, x, oo) == 0", None),
    ],
)
def test_constant_does_not_make_moving_variable_integer(statement, approach):
    claim = Claim(parse_problem(statement, exists="C in reals", as_=approach), "proved")
    with pytest.raises(NotApplicableError, match="is an integer"):
        apply_rule("constants", claim, {"values": {"C": -ONE}}, FIELD)


def test_unsupported_premise_is_not_false():
    problem, premise = (
        parse_problem(text, "k in 1..3") for text in ("n -> 0", "polygamma(k, n) -> 0")
    )
    proof = make_step("asymptotic", make_step("series", lemmas=[], length=3, premise=0))
    assert_rejected("not known", replace(problem, premises=(premise.statement,)), proof)


def test_random_variable_named_like_integration_variable_is_constant():
    # Its limits at the endpoints would be 0 and 1, and so the integral would be 1.
    arguments = {
        "node": parse_expression("integral(0, u, 0, 1)"),
        "antiderivative": parse_domain("x ~ Rademacher()").variables["x"],
        "sign": 1,
        "lengths": (1, 1),
        "lemmas": [],
    }
    with pytest.raises(NotApplicableError, match="two meanings"):
        apply_rule("antiderivative", Goal((), ONE > 0), arguments, FIELD)


def test_order_on_right_may_decay_more_slowly_than_member_on_left():
    problem = parse_problem("sqrt(abs(o(1))) <= sin(o(1)) + O(1/n)")
    series = make_step("series", lemmas=[], length=3, member=1)
    proof = make_step("parameters", series, values={}, index=0)
    assert_rejected("not decided", problem, proof, "refuted")


@pytest.mark.parametrize("name", [" ", "oo "])
def test_norm_with_padded_name_is_rejected(name):
    with pytest.raises(SortError):
        Expression("norm", (variable("v", 2),), name)


def test_expectation_does_not_capture_random_change_of_variable():
    # The first integral is 1 and the second is 0.
    domain = parse_domain("X ~ Rademacher(), u in reals")
    texts = {
        "node": "integral(E[X*(u + X)], u, 0, 1)",
        "target": "integral(E[X*u], u, 0 + X, 1 + X)",
        "mapping": "u + X",
    }
    arguments = {name: parse_expression(text, domain) for name, text in texts.items()}
    arguments |= {"sign": 1, "lengths": (0, 0), "lemmas": []}
    with pytest.raises(InputError, match="capture"):
        apply_rule("substitution", Goal((), ONE > 0), arguments, FIELD)


def test_summation_index_does_not_overwrite_outcome_with_same_name():
    # The mean is 3/2, and the sum of k*k is 5.
    outcome, index = parse_domain("k ~ Bernoulli(1/2)").variables["k"], variable("k")
    mean = call("E", call("sum", index * outcome, index, 1, 2))
    with pytest.raises(InputError, match="share a name"):
        apply_rule("evaluate", Goal((), call("==", mean, 5)), {}, FIELD)


@pytest.mark.parametrize(
    ("statement", "index", "domain"),
    [
        ("E[h(k)] == 3/2", "k", "k ~ Bernoulli(1/2)"),
        ("h(E[k]) == 3/2", "k", "k ~ Bernoulli(1/2)"),
        ("8 < h(e) < 9", "e", ()),
    ],
)
def test_index_in_definition_does_not_shadow_argument(statement, index, domain):
    define = {"h(n)": f"sum({index}*n, {index}, 1, 2)"}
    problem = parse_problem(statement, domain, define=define)
    proof = make_step("introduce", make_step("evaluate"))
    check_certificate(encode_proof(problem, proof), Budget(100_000))


def test_empty_sum_of_matrices_needs_valid_dimension():
    # For this A, the normal form of trace(A^0) is -1, and its sum over eigenvalues is 0.
    node = call("sum", call("eye", -1), variable("k"), 1, 0)
    subgoals = apply_rule("define", Goal((), ONE > 0), {"nodes": [(node, 0)]}, FIELD)
    assert (number(-1) >= 1) in [goal.conclusion for goal in subgoals]


@pytest.mark.parametrize(
    ("statement", "values"),
    [
        ("sum(limit((-1)^n, n, oo), k, 1, 0) == 0", {}),
        ("integral(limit(abs(x)/x, x, 0), t, 0, 0) == 0", {}),
        ("sum(limit(k*abs(x)/x, x, 0), k, 0, 0) + 0*k == 0", {"k": ONE}),
    ],
)
def test_missing_limit_under_binder_does_not_refute(statement, values):
    problem = parse_problem(statement, "k in [1, 2]" if values else ())
    series = make_step("series", lemmas=[], length=3, modulus=2)
    proof = make_step("parameters", series, values=values, index=0)
    assert_rejected("inside", problem, proof, "refuted")


def test_missing_limit_under_binder_does_not_falsify_premise():
    problem, premise = (
        parse_problem(text, as_="n -> oo")
        for text in ("n -> 0", "sum(limit(abs(x)/x, x, 0), j, 1, 0) + 1/n -> 0")
    )
    proof = make_step("asymptotic", make_step("series", lemmas=[], length=3, premise=0))
    assert_rejected("inside", replace(problem, premises=(premise.statement,)), proof)


def test_summation_index_does_not_capture_variable_of_evaluator():
    # The probability is 1/2, and that of X + 5 > 0 is almost 1.
    problem = parse_problem("P[X + sum(X*k, k, 1, 2) > 0] > 0.9", "X ~ Normal(0, 1)")
    outcome, index = problem.domain.variables["X"], variable("$outcome")
    probability = call("P", outcome + call("sum", outcome * index, index, 1, 2) > 0)
    renamed = probability > problem.statement.arguments[1]
    proof = make_step(
        "have", make_step("evaluate"), make_step("assumption"), propositions=[renamed]
    )
    assert_rejected("reserved", problem, make_step("introduce", proof))


@pytest.mark.parametrize(
    "event", ["sqrt(2)^2 == 2 and log(X - 5) > 0", "sqrt(2)^2 != 2 or 1/(X - X) > 0"]
)
def test_undecided_operand_does_not_make_event_defined(event):
    problem = parse_problem(f"P[{event}] <= 2", "X ~ Bernoulli(1/2)")
    assert_rejected("evaluate", problem, make_step("introduce", make_step("evaluate")))
