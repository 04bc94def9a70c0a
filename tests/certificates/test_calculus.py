"""The rules and theorems about derivatives, integrals and extrema, each alone."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import ctx

from ratecheck.certificates import PRECISION, apply_rule
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.certificates.theorems import load_theorem
from ratecheck.certificates.theorems._integrals import THEOREMS
from ratecheck.errors import InputError
from ratecheck.evaluation import evaluate
from ratecheck.expressions import call, number, substitute
from ratecheck.parsing import parse_domain, parse_expression, parse_statement
from ratecheck.prove.integrals import prove_calculus
from ratecheck.prove.tactics import Search
from ratecheck.runtime.budget import Budget

TRIVIAL = call("==", 0, 0)


def parse_tree(text):
    return parse_expression(text, is_open=True)


def apply_step(rule, domain="", **arguments):
    """What the step lets the goal assume, or None if it is rejected or a subgoal is unproved."""
    goal = Goal((), TRIVIAL).assume(*parse_domain(domain or ()).hypotheses)
    arguments = {k: parse_tree(v) if isinstance(v, str) else v for k, v in arguments.items()}
    search = Search(Budget(100_000), [prove_calculus])
    with ctx.workprec(PRECISION):
        try:
            *subgoals, rest = apply_rule(rule, goal, arguments, search.field)
            search.require_all(subgoals)
        except NotApplicableError, InputError:
            return None
    return rest.hypotheses[-1]


def assert_value(equation, expected, **point):
    value = substitute(equation.arguments[1], {k: number(v) for k, v in point.items()})
    assert float(evaluate(value, {})) == pytest.approx(float(expected), rel=1e-12)


@pytest.mark.parametrize(
    ("text", "domain", "function", "order"),
    [
        ("diff(x^x, x, 2)", "x > 0", lambda x: x**x, 2),
        ("diff(tan(x)*erf(x), x, 3)", "0 < x < 1", lambda x: mpmath.tan(x) * mpmath.erf(x), 3),
        ("diff(diff(gamma(x), x), x)", "x > 0", mpmath.gamma, 2),
        ("diff(max(x^2, -1, -x), x)", "0 < x < 1", lambda x: x**2, 1),
        ("diff(min(x^2, x), x)", "0 < x < 1", lambda x: x**2, 1),
        ("diff(acos(x), x, 0)", "0 < x < 1", mpmath.acos, 0),
    ],
)
def test_derivative_matches_mpmath(text, domain, function, order):
    equation = apply_step("derivative", domain, node=text)
    assert_value(equation, mpmath.diff(function, 0.75, order), x=Fraction(3, 4))


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("diff(abs(x), x)", "x >= 0"),
        ("diff(max(x, 0), x)", "x >= 0"),
        ("diff(x^(3/2), x)", "x >= 0"),
        ("diff(0*sqrt(x), x)", "x >= 0"),
        ("diff(0*asin(x), x)", "0 < x <= 1"),
        ("diff(0*acosh(x), x)", "x >= 1"),
        ("diff(x/x, x)", "x in reals"),
        ("diff(x^p, x)", "x >= 0, p > 1"),
        ("diff((-1)^n, n)", "n in integers [1, oo)"),
        ("diff(0*floor(x), x)", "x > 0"),
        ("diff(xlogy(x, x), x)", "x >= 0"),
        ("diff(0*sum(k, k, 1, n), n)", "n in integers [1, oo)"),
        ("diff(x + log(y), x)", "x, y in reals"),
        ("diff(diff(x*abs(y), x), y)", "x, y in reals"),
        ("diff(diff(x*sqrt(y), x), y, 0)", "x in reals, y >= 0"),
        ("diff(exp(x), x, n)", "x in reals, n in integers [1, oo)"),
        ("integral(x, x, 0, 1)", ""),
    ],
)
def test_derivative_is_rejected_without_smoothness(text, domain):
    assert apply_step("derivative", domain, node=text) is None


def apply_antiderivative(text, antiderivative, sign, lengths, domain=""):
    arguments = {"antiderivative": antiderivative, "sign": sign, "lengths": lengths, "lemmas": []}
    return apply_step("antiderivative", domain, node=text, **arguments)


def test_antiderivative_gives_difference_of_its_limits():
    assert_value(apply_antiderivative("integral(log(x), x, 0, 1)", "x*log(x) - x", -1, (2, 0)), -1)
    assert_value(
        apply_antiderivative("integral(1/(1 + x^2), x, -oo, oo)", "atan(x)", 1, (2, 2)), mpmath.pi
    )
    assert_value(apply_antiderivative("integral(2*x, x, 0, x)", "x^2", 1, (0, 0), "x > 0"), 9, x=3)


@pytest.mark.parametrize("lengths", [(0, 0), (3, 3)])
@pytest.mark.parametrize("sign", [-1, 0, 1])
@pytest.mark.parametrize(
    ("text", "antiderivative", "domain"),
    [
        ("integral(x, x, 0, 1)", "x^2", ""),
        ("integral(1/x^2, x, -1, 1)", "-1/x", ""),
        ("integral(1/x, x, 0, 1)", "log(x)", ""),
        ("integral(1/x, x, 1, oo)", "log(x)", ""),
        ("integral(1/(1 + x^2), x, -1, 1)", "-atan(1/x)", ""),
        ("integral(1, x, 0, 2)", "x + floor(x)", ""),
        ("integral(1, x, -1, 1)", "x + x/abs(x)", ""),
        ("integral(1, x, 0, 1)", "x + 0^x", ""),
        ("integral(cos(x)/x - sin(x)/x^2, x, 1, oo)", "sin(x)/x", ""),
        ("integral(x^(-2), x, 1, t)", "-1/x", "t != 0"),
        ("integral(exp(-a*x), x, 0, oo)", "-exp(-a*x)/a", "a != 0"),
        ("integral(exp(-x), x, oo, 0)", "-exp(-x)", ""),
        ("sum(1, x, 0, 1)", "x", ""),
    ],
)
def test_wrong_antiderivative_is_rejected(text, antiderivative, domain, sign, lengths):
    assert apply_antiderivative(text, antiderivative, sign, lengths, domain) is None


@pytest.mark.parametrize(
    ("text", "exponents", "lengths", "is_valid"),
    [
        ("integral(exp(-x)/sqrt(x), x, 0, oo)", ("1/2", "2"), (2, 2), True),
        ("integral(sin(x)/x^2, x, 1, oo)", ("0", "3/2"), (0, 2), True),
        ("integral(1/x, x, 0, 1)", ("1", "0"), (2, 0), False),
        ("integral(1/x, x, 0, 1)", ("1/2", "0"), (2, 0), False),
        ("integral(1/x, x, 0, 1)", ("1/2", "0"), (0, 0), False),
        ("integral(1/x, x, 1, oo)", ("0", "1"), (0, 2), False),
        ("integral(sin(x)/x, x, 1, oo)", ("0", "9/8"), (0, 2), False),
        ("integral(1/x, x, -1, 1)", ("0", "0"), (0, 0), False),
        ("integral(exp(-x), x, -oo, 0)", ("2", "0"), (2, 0), False),
        ("integral(1/(1 + x - ceil(x)), x, 1/2, 3/2)", ("0", "0"), (0, 0), False),
        ("integral(1/(x + 0^abs(x)), x, -1, 1)", ("0", "0"), (0, 0), False),
    ],
)
def test_convergence_needs_integrable_power(text, exponents, lengths, is_valid):
    arguments = {"exponents": tuple(map(parse_tree, exponents)), "lengths": lengths, "lemmas": []}
    assert bool(apply_step("convergence", node=text, **arguments)) == is_valid


@pytest.mark.parametrize(
    ("text", "target", "mapping", "sign", "is_valid"),
    [
        ("integral(2*x*exp(x^2), x, 0, 2)", "integral(exp(u), u, 0, 4)", "x^2", 1, True),
        ("integral(1, x, 0, 1)", "integral(exp(-u), u, 0, oo)", "-log(x)", -1, True),
        ("integral(-1, x, 0, 1)", "integral(exp(-u), u, 0, oo)", "-log(x)", 1, False),
        ("integral(2*x*exp(x^2), x, 0, 2)", "integral(exp(u), u, 0, 2)", "x^2", 1, False),
        ("integral(exp(x^2), x, 0, 2)", "integral(exp(u), u, 0, 4)", "x^2", 1, False),
        ("integral(2*x, x, -1, 2)", "integral(1, u, 1, 4)", "x^2", 1, False),
        ("integral(1, x, 1, oo)", "integral(1/u, u, exp(1), oo)", "exp(x)", 1, False),
        ("integral(exp(-x), x, 0, oo)", "integral(exp(-u), u, 0, 1)", "x", 1, False),
        ("integral(1, x, 0, 1)", "sum(1, u, 0, 1)", "x", 1, False),
    ],
)
def test_substitution_needs_monotone_bijection(text, target, mapping, sign, is_valid):
    arguments = {"mapping": mapping, "sign": sign, "lengths": (2, 2), "lemmas": []}
    assert bool(apply_step("substitution", node=text, target=target, **arguments)) == is_valid


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sup(1 - exp(-x), x, 0, oo)", ">="),
        ("inf(1 + exp(-x), x, 0, oo)", "<="),
        ("sup(x, x, 0, oo)", None),
        ("sup(1 + 1/x, x, 0, oo)", None),
        ("sup(sin(x), x, 0, oo)", None),
        ("integral(exp(-x), x, 0, oo)", None),
    ],
)
def test_extremum_is_compared_with_limit(text, expected):
    relation = apply_step("approach", node=text, side=1, length=2, lemmas=[])
    assert (relation and relation.head) == expected
    if relation:
        assert_value(relation, 1)


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        ("integral(exp(-x^3), x, 0, 1) < 0.808", True),
        ("integral(exp(-x^3), x, 0, 1) < 0.807", False),
        ("integral(1/x, x, 0, 1) > 0", False),
        ("integral(x, x, 0, t) >= 0", False),
    ],
)
def test_evaluation_needs_true_closed_conclusion(text, is_valid):
    search = Search(Budget(50_000))
    goal = Goal((), parse_statement(text, is_open=True))
    assert bool(search.attempt(lambda *_: search.apply(goal, "evaluate"), goal)) == is_valid


def compute_with_mpmath(node, point, functions):
    """An evaluation of a theorem's sides that shares no code with the checker."""

    def visit_node(child, values=point):
        return compute_with_mpmath(child, values, functions)

    if node.head in ("integral", "diff", "sup", "inf"):
        body, bound, first, second = node.arguments

        def evaluate_body(x):
            return visit_node(body, point | {bound.name: x})

        if node.head == "diff":
            return mpmath.diff(evaluate_body, visit_node(second), int(visit_node(first)))
        if node.head == "integral":
            return mpmath.quad(evaluate_body, [visit_node(first), visit_node(second)], maxdegree=5)
        grid = mpmath.linspace(max(visit_node(first), -9), min(visit_node(second), 9), 200)
        grid += [point["c"]] * (visit_node(first) <= point["c"] <= visit_node(second))
        return (max if node.head == "sup" else min)(map(evaluate_body, grid))
    if node.head in ("number", "variable", "constant", "infinity"):
        leaves = point | {"pi": +mpmath.pi, "": mpmath.inf}
        return leaves[node.name] if node.name in leaves else mpmath.mpf(node.name)
    operations = {"+": mpmath.fadd, "-": mpmath.fsub, "*": mpmath.fmul, "/": mpmath.fdiv}
    operations |= {"^": mpmath.power, "negate": mpmath.fneg, "abs": abs}
    name = node.name if node.head == "apply" else node.head
    return ((operations | functions).get(name) or getattr(mpmath, name))(
        *map(visit_node, node.arguments)
    )


@pytest.mark.parametrize("name", [x for x in THEOREMS if "Tonelli" not in x])
def test_theorem_holds_at_random_values(name):
    generator = random.Random(name)
    point = {key: mpmath.mpf(generator.uniform(2, 3)) for key in "pq"}
    point |= {key: mpmath.mpf(generator.uniform(0.2, 0.8)) for key in "cxmwr"}
    point |= {"a": mpmath.mpf(-0.5), "b": mpmath.mpf(-0.5 if "empty" in name else 1.5)}
    point |= {"j": 1, "k": 1}
    if "bound" in name:
        point["c"] = 1 if "sup" in name else -1
    functions = {"f": lambda x: (x - 0.3) / (1 + x**2) ** 2, "g": lambda x: 2 / (1 + x**2)}
    scale = point["c"] if "multiple" in name else 1
    functions["h"] = lambda x: scale * functions["f"](x) + ("sum" in name) * functions["g"](x)
    conclusion = load_theorem(name).conclusion
    left, right = (compute_with_mpmath(x, point, functions) for x in conclusion.arguments)
    expected = {"==": abs(left - right) < 1e-6, "<": left < right, "<=": left <= right}
    assert (expected | {">=": left >= right})[conclusion.head]


@pytest.mark.parametrize("name", [name for name in THEOREMS if "Tonelli" in name])
def test_tonelli_swaps_matching_ranges(name):
    left, right = load_theorem(name).conclusion.arguments
    for outer, inner in ((left, right.arguments[0]), (right, left.arguments[0])):
        assert outer.arguments[1:] == inner.arguments[1:]


@pytest.mark.parametrize(
    ("name", "values", "functions"),
    [
        ("integral comparison", "a=1 b=0", "f=0 g=1"),
        ("integral comparison to infinity", "a=0 b=0", "f=-1 g=0"),
        ("strict integral comparison", "a=1 b=1", "f=0 g=1"),
        ("strict integral comparison", "a=0 b=1", "f=x g=x"),
        ("integral multiple", "a=0 b=1 c=0", "f=1/x h=0"),
        ("integral sum", "a=0 b=1", "f=1/x g=-1/x h=0"),
        ("integral split", "a=-1 b=1 c=0", "f=x/x"),
        ("integral split", "a=0 b=1 c=2", "f=x"),
        ("reversed integral", "a=0 b=1", "f=1/x"),
        ("empty integral", "a=0 b=1", "f=x"),
        ("sup bound", "a=1 b=0 c=0", "f=x"),
        ("sup bound", "a=0 b=1 c=0", "f=log(x)"),
        ("sup member", "a=0 b=1 c=2", "f=x"),
        ("sup member to infinity", "a=0 b=0 c=2", "f=x"),
        ("inf bound over the reals", "a=0 b=0 c=0", "f=x"),
        ("upper endpoint", "a=-1 x=0", "f=abs(x)/x g=x"),
        ("upper endpoint", "a=-1 x=1", "f=1/x g=x"),
        ("Tonelli, inner range", "a=0 b=1 c=0 d=1", "f=(x^2-t^2)/(x^2+t^2)^2"),
        ("gamma integral", "p=0 k=0", ""),
        ("beta integral", "p=1 q=0 j=0 k=0", ""),
        ("Bose integral", "p=1/2", ""),
        ("Gaussian cosine transform", "p=0 w=1", ""),
    ],
)
def test_wrong_instance_is_rejected(name, values, functions):
    values, bodies = (dict(x.split("=") for x in text.split()) for text in (values, functions))
    parameters = ["x", "t"] if "Tonelli" in name else ["x"]
    arguments = {
        "name": name,
        "values": {key: parse_tree(text) for key, text in values.items()},
        "functions": {key: (parameters, parse_tree(text)) for key, text in bodies.items()},
    }
    search = Search(Budget(100_000), [prove_calculus])
    *subgoals, _ = apply_rule("theorem", Goal((), TRIVIAL), arguments, search.field)
    with ctx.workprec(PRECISION), pytest.raises(NotApplicableError):
        search.require_all(subgoals)
