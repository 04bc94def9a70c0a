"""Generated statements and their near misses. The truth comes from outside the series code."""

from fractions import Fraction

from flint import fmpq, fmpq_series
from hypothesis import given, settings
from hypothesis import strategies as st

from ratecheck.parsing import parse_problem
from ratecheck.prove.asymptotics import decide_asymptotic

TERMS = 8
# Functions that vanish at 0, with FLINT's exact power series for them.
FUNCTIONS = {
    "(exp({}) - 1)": lambda s: s.exp() - 1,
    "log(1 + {})": lambda s: (1 + s).log(),
    "(sqrt(1 + {}) - 1)": lambda s: (1 + s).sqrt() - 1,
    "(1/(1 - {}) - 1)": lambda s: 1 / (1 - s) - 1,
    "(cos({}) - 1)": lambda s: s.cos() - 1,
    **{
        f"{name}({{}})": getattr(fmpq_series, name)
        for name in ("sin", "tan", "atan", "asin", "sinh", "tanh", "asinh", "atanh")
    },
}
# Quantities that tend to 0, and how their variable moves.
SMALL = [
    ("x", "x -> 0"),
    ("(1/x)", "x -> -oo"),
    ("(1/log(x))", "x -> oo"),
    ("exp(-x)", "x -> oo"),
    ("sqrt(2 - x)", "x -> 2-"),
    ("(log(n)/n)", "n -> oo"),
]


def build_compounds(parts):
    return st.one_of(
        st.builds(
            lambda f, a: (f.format(a[0]), FUNCTIONS[f](a[1])), st.sampled_from([*FUNCTIONS]), parts
        ),
        st.builds(lambda a, b: (f"({a[0]} - 2*{b[0]})", a[1] - 2 * b[1]), parts, parts),
        st.builds(lambda a, b: (f"({a[0]}*(1 + {b[0]}))", a[1] * (1 + b[1])), parts, parts),
    )


leaf = st.just(("u", fmpq_series([0, 1], prec=TERMS)))
formulas = build_compounds(build_compounds(leaf) | leaf | build_compounds(build_compounds(leaf)))


def get_verdict(statement, as_, domain=(), **define):
    return decide_asymptotic(parse_problem(statement, domain, as_=as_, define=define)).verdict


@settings(max_examples=40)
@given(formulas, st.sampled_from(SMALL), st.integers(1, 5), st.data())
def test_expansion_is_proved_and_perturbations_are_not(formula, small, order, data):
    (text, series), (u, as_) = formula, small
    coefficients = [*series.coeffs(), *[fmpq(0)] * TERMS]
    polynomial = " + ".join(f"({coefficients[k]})*u^{k}" for k in range(order))
    offset = f"{data.draw(st.sampled_from('+-'))} 1e-30*u^{data.draw(st.integers(0, order - 1))}"
    assert get_verdict(f"{text} == {polynomial} + O(u^{order})", as_, u=u) == "proved"
    assert get_verdict(f"{text} == {polynomial} {offset} + O(u^{order})", as_, u=u) == "refuted"
    sharper = get_verdict(f"{text} == {polynomial} + o(u^{order})", as_, u=u)
    assert sharper == ("proved" if coefficients[order] == 0 else "refuted")


# Each scale outgrows every power of the next, and is written in several ways of one order.
SCALES = [
    ["n!", "(n^n*exp(-n)*sqrt(n))", "(gamma(n + 1/2)*sqrt(n))"],
    ["(2^n)", "(binomial(n, floor(n/2))*sqrt(n))", "cosh(n*log(2))"],
    ["n", "(n*(2 + sin(n)))", "(1/(sqrt(n^2 + 1) - n))", "ceil(n/3)"],
    ["log(n)", "digamma(n)", "(log(n!)/n)", "(n*(n^(1/n) - 1))"],
    ["log(log(n))", "log(log(n^2 + 1))"],
]
RELATIONS = {
    "o": tuple.__lt__,
    "O": tuple.__le__,
    "Theta": tuple.__eq__,
    "Omega": tuple.__ge__,
    "omega": tuple.__gt__,
}
powers = st.tuples(*[st.sampled_from([0, 0, 1, -1, Fraction(1, 2)])] * len(SCALES))


@settings(max_examples=60)
@given(powers, st.integers(2, 4), st.sampled_from([0, 1, -1]), st.data())
def test_orders_distinguish_close_exponents(left, index, step, data):
    right = tuple(x + Fraction(step, 1000) * (i == index) for i, x in enumerate(left))
    f, g = (
        "*".join(
            f"{data.draw(st.sampled_from(spellings))}^({x})"
            for spellings, x in zip(SCALES, xs, strict=True)
        )
        for xs in (left, right)
    )
    name = data.draw(st.sampled_from([*RELATIONS]))
    expected = "proved" if RELATIONS[name](left, right) else "refuted"
    assert get_verdict(f"{f} == {name}({g})", "n -> oo") == expected


@settings(max_examples=60)
@given(st.integers(1, 9), st.integers(-1, 1), st.integers(-1, 1), st.sampled_from(")]"))
def test_parameter_range_is_proved_only_up_to_boundary(slope, log_power, step, bracket):
    end = Fraction(1, slope) + Fraction(step, 10**12)
    is_true = step < 0 or (step == 0 and (bracket == ")" or log_power < 0))
    statement = f"(1 + n^({slope}*a))*log(n)^({log_power})/n -> 0"
    found = get_verdict(statement, "n -> oo", f"a in [0, {end}{bracket}")
    assert found == ("proved" if is_true else "refuted")
