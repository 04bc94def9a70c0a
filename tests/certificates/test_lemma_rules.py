"""Each rule for lemmas alone, with no search. A wrong step has a false conclusion or a gap."""

import pytest

from ratecheck.certificates import PRECISION, Lemma
from ratecheck.certificates.goals import translate_condition
from ratecheck.certificates.lemmas import LEMMA_RULES, Scope, check_lemma
from ratecheck.certificates.terms import Field, NotApplicableError, substitute_atoms
from ratecheck.evaluation import use_precision
from ratecheck.expressions import call
from ratecheck.parsing import parse_expression, parse_statement
from ratecheck.runtime.budget import Budget

FIELD = Field(Budget())


def parse_fact(text):
    if text.startswith("integer "):
        return translate_condition(call("integer", parse_expression(text[8:], is_open=True)), FIELD)
    return translate_condition(parse_statement(text, is_open=True), FIELD)


def parse_term(text):
    return parse_fact(f"{text} >= 0").term


def parse_lemma(sequent):
    """A lemma such as "x > 0; y > 0 |- x*y > 0", taken on trust."""
    context, _, fact = sequent.rpartition("|-")
    facts = tuple(parse_fact(part.strip()) for part in context.split(";") if part.strip())
    return Lemma(facts, parse_fact(fact.strip()), "lookup")


def make_step(sequent, *premises, **arguments):
    return sequent, premises, arguments


def make_summands(*products, divisor="1"):
    parsed = [[(parse_term(factor), power) for factor, power in product] for product in products]
    return {"summands": parsed, "divisor": (parse_term(divisor), 1)}


def make_comparison(function, left, right):
    return {"function": function, "left": parse_term(left), "right": parse_term(right)}


def make_cases(*sequents):
    return [sequent and parse_lemma(sequent) for sequent in sequents]


def make_values(**pairs):
    return [(parse_term(name), parse_term(value)) for name, value in pairs.items()]


def make_monotone(side=-1, point=None, length=0):
    return {"name": "x", "side": side, "length": length, "point": point and parse_term(point)}


UNIMODAL = {"name": "x", "scale": parse_term("1"), "lengths": (0, 0)}
FALSE = "0 > 0"

# The accepted steps, then the rejected ones.
STEPS = {
    "lookup": (
        [
            make_step("x > 0; y >= 0 |- x*y + x > 0"),
            make_step("|- pi > 3"),
            make_step("|- 1/x^2 > 0"),
        ],
        [
            make_step("x >= 0 |- x > 0"),
            make_step("|- x^2 > 0"),
            make_step("x > 0 |- x - y > 0"),
            make_step("|- x > 1", "x > 2 |- x > 1"),
            make_step("|- pi > 22/7"),
            make_step("integer n |- integer n/2"),
            make_step("|- abs(x) > 0"),
            make_step("|- polygamma(2, x) < 0"),
        ],
    ),
    "combine": (
        [make_step("|- x^2 - 2*x*y + y^2 >= 0", **make_summands([("x - y", 2)]))],
        [
            make_step("|- x^2 - 3*x*y + y^2 >= 0", **make_summands([("x - y", 2)])),
            make_step("|- x^2 - 2*x*y + y^2 > 0", **make_summands([("x - y", 2)])),
            make_step("|- x^3 >= 0", **make_summands([("x", 3)])),
            make_step("|- x >= 0", **make_summands([("x", 2)], divisor="x")),
            make_step("|- x^2 > 0", **make_summands([("1/x", -2)])),
            make_step("|- x >= 0", **make_summands([("sqrt(x)", 2)])),
        ],
    ),
    "compare": (
        [make_step("x >= 0; x^2 >= y^2 |- x >= y", **make_comparison(2, "x", "y"))],
        [
            make_step("x^2 >= y^2 |- x >= y", **make_comparison(2, "x", "y")),
            make_step("x >= 0; x^2 == y^2 |- x == y", **make_comparison(2, "x", "y")),
            make_step("x > 0; y > 0 |- x == y", **make_comparison(0, "x", "y")),
            make_step("x > 0; y > 0; 1/x > 1/y |- x > y", **make_comparison(-1, "x", "y")),
            make_step("log(x^2) > log(y^2) |- x > y", **make_comparison("log", "x", "y")),
        ],
    ),
    "weaken": (
        [make_step("x > 0 |- exp(x) > 1", lemmas=make_cases("2*x > 0 |- exp(x) > 1"))],
        [
            make_step("x >= 0 |- exp(x) > 1", lemmas=make_cases("x > 0 |- exp(x) > 1")),
            make_step("|- x >= 0", lemmas=make_cases("sqrt(x) >= 0 |- x >= 0")),
            make_step("|- x != 0", lemmas=make_cases("1/x^2 > 0 |- x != 0")),
        ],
    ),
    "split": (
        [
            make_step(
                "x != 0 |- y > 0",
                term=parse_term("x"),
                cases=make_cases("x < 0 |- y > 0", None, "x > 0 |- y > 0"),
            )
        ],
        [
            make_step(
                "|- y > 0",
                term=parse_term("x"),
                cases=make_cases("x < 0 |- y > 0", None, "x > 0 |- y > 0"),
            ),
            make_step("|- y > 0", term=parse_term("x"), cases=make_cases(*["x >= 0 |- y > 0"] * 3)),
            make_step("|- y > 0", term=parse_term("x"), cases=make_cases(*["|- y >= 0"] * 3)),
            make_step(
                "|- x != 0",
                term=parse_term("1/x"),
                cases=make_cases("1/x < 0 |- x != 0", None, "1/x > 0 |- x != 0"),
            ),
        ],
    ),
    "split_integer": (
        [
            make_step(
                "integer n |- y > 0",
                term=parse_term("n"),
                first=1,
                cases=make_cases("n <= 0 |- y > 0", "n >= 1 |- y > 0"),
            )
        ],
        [
            make_step(
                "|- y > 0",
                term=parse_term("n"),
                first=1,
                cases=make_cases("n <= 0 |- y > 0", "n >= 1 |- y > 0"),
            ),
            make_step(
                "integer n |- y > 0",
                term=parse_term("n"),
                first=1,
                cases=make_cases("n <= 0 |- y > 0", "n >= 2 |- y > 0"),
            ),
            make_step(
                "integer n |- y > 0",
                term=parse_term("n/2"),
                first=1,
                cases=make_cases("n <= 0 |- y > 0", "n >= 2 |- y > 0"),
            ),
        ],
    ),
    "rewrite": (
        [
            make_step(
                "x == 2 |- x^2 > 3",
                values=make_values(x="2"),
                facts=[],
                lemma=parse_lemma("|- 1 > 0"),
            ),
            make_step("x > 0 |- abs(x) == x", values=[], facts=[], lemma=parse_lemma("|- 0 == 0")),
        ],
        [
            make_step(
                "x >= 2 |- x^2 < 5",
                values=make_values(x="2"),
                facts=[],
                lemma=parse_lemma("|- 1 > 0"),
            ),
            make_step("|- abs(x) == x", values=[], facts=[], lemma=parse_lemma("|- 0 == 0")),
            make_step("|- sqrt(x^2) == x", values=[], facts=[], lemma=parse_lemma("|- 0 == 0")),
            make_step(
                "|- x > 0", values=[], facts=[parse_fact("x > 0")], lemma=parse_lemma("|- 0 == 0")
            ),
            make_step(
                "integer n |- (-1)^n == 1", values=[], facts=[], lemma=parse_lemma("|- 0 == 0")
            ),
        ],
    ),
    "instantiate": (
        [
            make_step(
                "|- exp(x^2) >= 1",
                values=make_values(u="x^2"),
                lemma=parse_lemma("u >= 0 |- exp(u) >= 1"),
            )
        ],
        [
            make_step(
                "|- exp(x) >= 1",
                values=make_values(u="x"),
                lemma=parse_lemma("u >= 0 |- exp(u) >= 1"),
            ),
            make_step("|- x^2 > 0", values=make_values(u="1/x"), lemma=parse_lemma("|- 1/u^2 > 0")),
            make_step(
                "|- x >= 0", values=make_values(u="sqrt(x)"), lemma=parse_lemma("|- u^2 >= 0")
            ),
            make_step(
                "|- x > 0",
                values=[(parse_term("exp(u)"), parse_term("x"))],
                lemma=parse_lemma("|- exp(u) > 0"),
            ),
            make_step(
                "|- x >= 0", values=make_values(u="x"), lemma=parse_lemma("sqrt(u) >= 0 |- u >= 0")
            ),
        ],
    ),
    "roots": (
        [make_step("x >= 2 |- x^3 - 3*x - 1 > 0", low=parse_term("2"), high=None)],
        [
            make_step("x >= 1 |- x^3 - 3*x - 1 > 0", low=parse_term("2"), high=None),
            make_step("x >= 1 |- x^3 - 3*x - 1 < 0", low=parse_term("1"), high=None),
            make_step("x >= 1 |- x^2 - 2*x + 1 > 0", low=parse_term("1"), high=None),
            make_step("x >= 2 |- x^3 - 3*x - 1 < 0", low=parse_term("2"), high=None),
        ],
    ),
    "monotone": (
        [
            make_step("x > 0 |- x - log(1 + x) > 0", **make_monotone()),
            make_step("x > 0 |- exp(x) > 1", **make_monotone()),
        ],
        [
            make_step("x > 0 |- exp(x) > 2", **make_monotone()),
            make_step("x > 0 |- exp(-x) > 1", **make_monotone()),
            make_step("x >= 0 |- exp(x) > 1", **make_monotone()),
            make_step("x > -1; x < 1 |- -1/x >= 1", **make_monotone()),
            make_step("x > 0; y >= 0 |- x*y > 0", **make_monotone(point="1")),
            make_step("x > 0; x^2 > 1 |- exp(x) > 1", **make_monotone()),
            make_step("x > 0 |- x - floor(x) > 0", **make_monotone()),
            make_step("x > 0; x < 1 |- log(x) > 0", **make_monotone(length=2)),
        ],
    ),
    "constant": (
        [make_step("x > 0 |- atan(x) + atan(1/x) == pi/2", name="x", point=parse_term("1"))],
        [
            make_step("|- atan(x) + atan(1/x) == pi/2", name="x", point=parse_term("1")),
            make_step("x < 0 |- atan(x) + atan(1/x) == pi/2", name="x", point=parse_term("1")),
            make_step("x > 0 |- x == 1", name="x", point=parse_term("1")),
        ],
    ),
    "unimodal": (
        [make_step("x > 0; x < 1 |- x - x^2 > 0", **UNIMODAL)],
        [
            make_step("x > 0; x < 1 |- x^2 - x >= 0", **UNIMODAL),
            make_step("x > 0; x < 2 |- x - x^2 >= 0", **UNIMODAL),
            make_step("x > 0; x < 1 |- x^2 - x >= 0", **{**UNIMODAL, "scale": parse_term("-1")}),
            make_step("x > 0; x < 1; y >= 0 |- y*(x - x^2) > 0", **UNIMODAL),
        ],
    ),
    "closure": (
        [make_step("x >= 0 |- exp(x) >= 1", name="x", lemma=parse_lemma("x > 0 |- exp(x) >= 1"))],
        [
            make_step("x >= 0 |- exp(x) > 1", name="x", lemma=parse_lemma("x > 0 |- exp(x) > 1")),
            make_step(
                "x >= 0; x <= 0 |- x >= 1", name="x", lemma=parse_lemma(f"x > 0; x < 0 |- {FALSE}")
            ),
            make_step(
                "x >= 0 |- -floor(-x) >= 1", name="x", lemma=parse_lemma("x > 0 |- -floor(-x) >= 1")
            ),
            make_step("x >= 0 |- 0^x == 0", name="x", lemma=parse_lemma("x > 0 |- 0^x == 0")),
            make_step(
                "x >= 0 |- sqrt(-x) >= 1", name="x", lemma=parse_lemma("x > 0 |- sqrt(-x) >= 1")
            ),
            make_step(
                "x >= 0; integer x |- x >= 1",
                name="x",
                lemma=parse_lemma("x > 0; integer x |- x >= 1"),
            ),
            make_step(
                "x >= 0; -x^2 >= 0 |- x >= 1", name="x", lemma=parse_lemma(f"-x^2 > 0 |- {FALSE}")
            ),
        ],
    ),
    "descend": (
        [make_step("x > 0 |- 1/(x + 1) > 0", name="x", step=1, length=2)],
        [
            make_step("x > 0 |- 1/(x + 1) > 1/2", name="x", step=1, length=2),
            make_step("x > 0 |- -1/(x + 1) > 0", name="x", step=1, length=2),
            make_step("x > 0 |- -1/(x + 1) >= 0", name="x", step=0, length=2),
            make_step("x > 0; x < 5 |- 1/(x + 1) > 0", name="x", step=1, length=2),
        ],
    ),
    "ascend": (
        [
            make_step(
                "x > 0 |- 2*x + y > 0",
                name="x",
                step=1,
                lemma=parse_lemma("x > 0; x < 2 |- 2*x + y > 0"),
            )
        ],
        [
            make_step(
                "x > 0 |- 3 - x > 0",
                name="x",
                step=1,
                lemma=parse_lemma("x > 0; x < 2 |- 3 - x > 0"),
            ),
            make_step(
                "x > 0 |- 2*x + y > 0",
                name="x",
                step=2,
                lemma=parse_lemma("x > 0; x < 2 |- 2*x + y > 0"),
            ),
            make_step("|- x > 0", name="x", step=1, lemma=parse_lemma("x > 0 |- x > 0")),
        ],
    ),
    "theorem": (
        [
            make_step(
                "x > 0 |- log(x) <= x - 1", name="logarithm bound", values={"x": parse_term("x")}
            )
        ],
        [
            make_step(
                "x > 0 |- log(x) < x - 1", name="logarithm bound", values={"x": parse_term("x")}
            ),
            make_step("|- erfc(x) < 1", name="erfc bound", values={"x": parse_term("x")}),
            make_step("|- sin(x) <= 1", name="sine bound", values={}),
        ],
    ),
    "stirling": (
        [
            make_step(
                "x > 1 |- digamma(x) < log(x) - 1/(2*x)",
                "x > 1 |- x > 0",
                argument=parse_term("x"),
                order=1,
                length=0,
            )
        ],
        [
            make_step(
                "x > 1 |- digamma(x) > log(x) - 1/(2*x)",
                "x > 1 |- x > 0",
                argument=parse_term("x"),
                order=1,
                length=0,
            ),
            make_step(
                "|- digamma(x) < log(x) - 1/(2*x)", argument=parse_term("x"), order=1, length=0
            ),
            make_step("x > 0 |- x > 1", argument=parse_term("x"), order=-1, length=0),
        ],
    ),
    "enclose": (
        [make_step("x >= 0; x <= 2 |- exp(x) > x^2/2 + 1/2", cuts=[("x", 1, 0), None, None])],
        [
            make_step("x >= 0; x <= 2 |- exp(x) < 7", cuts=[("x", 1, 0), None, None]),
            make_step("x >= 0; x <= 2 |- exp(x) < 3", cuts=[("x", 1, 0), None]),
            make_step("x >= 0; x <= 2 |- exp(x) > 1", cuts=[None]),
            make_step("x >= 0; x <= 2 |- exp(x) < 7", cuts=[("x", -1, 0), None, None]),
            make_step("x >= 0; x <= 1 |- x^2 >= x", cuts=[("x", 1, -1), None, None]),
            make_step("x >= 0; x <= 2 |- exp(x) < 7", cuts=[]),
        ],
    ),
}


def check_step(rule, sequent, premises, arguments):
    with use_precision(PRECISION):
        lemma = parse_lemma(sequent)
        if rule in ("stirling", "theorem"):  # These rules use the signs that the context gives.
            lemma = normalize_lemma(lemma, premises)
        check_lemma(
            Lemma(lemma.context, lemma.fact, rule, arguments, tuple(map(parse_lemma, premises)))
        )


def normalize_lemma(lemma, premises):
    scope = Scope(FIELD, lemma.context, list(map(parse_lemma, premises)))
    fact = lemma.fact._replace(term=substitute_atoms(lemma.fact.term, {}, scope.normalizer))
    return Lemma(lemma.context, fact, lemma.rule)


def list_steps(index):
    return [
        pytest.param(rule, *entry, id=f"{rule}: {entry[0]}")
        for rule, pair in STEPS.items()
        for entry in pair[index]
    ]


def test_each_rule_has_more_invalid_than_valid_cases():
    assert STEPS.keys() == LEMMA_RULES.keys()
    assert all(0 < len(right) < len(wrong) for right, wrong in STEPS.values())


@pytest.mark.parametrize(("rule", "sequent", "premises", "arguments"), list_steps(0))
def test_valid_step_is_accepted(rule, sequent, premises, arguments):
    assert check_step(rule, sequent, premises, arguments) is None


@pytest.mark.parametrize(("rule", "sequent", "premises", "arguments"), list_steps(1))
def test_wrong_step_is_rejected(rule, sequent, premises, arguments):
    with pytest.raises(NotApplicableError):
        check_step(rule, sequent, premises, arguments)
