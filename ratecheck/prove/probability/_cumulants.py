"""Upper bounds on log E[exp(s*U)], and the exponents s that suit a tail bound."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.theorems import load_theorem
from ratecheck.expressions import DISTRIBUTIONS, Expression, call, number
from ratecheck.prove.probability._algebra import ONE, ZERO
from ratecheck.prove.probability._calculator import Calculator
from ratecheck.prove.probability._patterns import Value, match_pattern
from ratecheck.prove.tactics import Script, Search, Tactic

type Exponents = Callable[[Expression], list[Expression]]

_BOUNDED_FAMILIES = ("Bernoulli", "Rademacher", "Uniform", "Beta")
_UNBOUNDED_FAMILIES = ("Normal", "Poisson", "Gamma", "Geometric", "Laplace")


@dataclass(frozen=True)
class CumulantBound:
    """`build(s)` is c and a tactic for E[exp(s*U)] <= exp(c). `exponents(t)` suit P[U >= t]."""

    build: Callable[[Expression], tuple[Expression, Tactic]]
    exponents: Exponents


def get_variance_proxy(distribution: Expression) -> Expression | None:
    """A v such that the centered distribution is sub-Gaussian with parameter v."""
    if distribution.head == "Normal":
        return distribution.arguments[1]
    if distribution.head == "Binomial":
        return distribution.arguments[0] / 4
    if distribution.head in _BOUNDED_FAMILIES:
        low, high = _get_support(distribution)
        return (high - low) ** 2 / 4
    return None


def _get_support(distribution: Expression) -> tuple[Expression, Expression]:
    low, high = DISTRIBUTIONS[distribution.head].support(*distribution.arguments)
    return number(low), number(high)


def iterate_cumulant_bounds(calculator: Calculator, u: Expression) -> Iterator[CumulantBound]:
    """The bounds for a random scalar, those that give the simplest comparisons first."""
    family = u.arguments[0].head if u.head == "random" else ""
    if family == "Binomial":
        yield from _iterate_sum_bounds(calculator, u, "Binomial cumulant bound")
    elif u.head == "sum":
        yield from _iterate_sum_bounds(calculator, u, "cumulant bound of a total")
    elif u.head == "dot":
        yield from _iterate_weighted_bounds(calculator, u)
    elif u.head == "-" and all(x.head == "random" for x in u.arguments):
        yield from _iterate_difference_bounds(calculator, u)
    elif family in ("Exponential", "ChiSquared"):
        [a] = u.arguments[0].arguments
        shape, rate = (ONE, a) if family == "Exponential" else (a / 2, ONE / 2)
        yield CumulantBound(
            lambda s: (-shape * call("log", 1 - s / rate), calculator.prove),
            lambda t: [rate - shape / t],
        )
    elif family in _BOUNDED_FAMILIES:
        yield from _iterate_bounded_bounds(calculator, u)
    elif family in _UNBOUNDED_FAMILIES:
        yield _build_exact_bound(calculator, u)


def _match_operand(name: str, u: Expression) -> dict[str, Value] | None:
    """Values for a theorem about E[exp(s*U)], other than s."""
    theorem = load_theorem(name)
    pattern = theorem.conclusion.arguments[0].arguments[0].arguments[0].arguments[1]
    return match_pattern(theorem, pattern, u)


def _build_cited_bound(
    calculator: Calculator, name: str, given: dict[str, Value], exponents: Exponents
) -> CumulantBound:
    """The bound or the equation in the conclusion of a theorem."""

    def build_bound(s: Expression) -> tuple[Expression, Tactic]:
        values, [conclusion] = calculator.instantiate(name, {**given, "s": s})
        mean, bound = conclusion.arguments

        def prove_bound(search: Search, goal: Goal) -> Step:
            script = Script(search, goal)
            script.cite(name, calculator.prove, **values)
            if conclusion.head == "==":
                script.apply("rewrite", old=mean, new=bound)
            return script.finish()

        return bound.arguments[0], prove_bound

    return CumulantBound(build_bound, exponents)


def _build_exact_bound(calculator: Calculator, x: Expression) -> CumulantBound:
    distribution = x.arguments[0]
    a, b = distribution.arguments[0], distribution.arguments[-1]

    def list_exponents(t: Expression) -> list[Expression]:
        match distribution.head:
            case "Normal":
                return [(t - a) / b]
            case "Poisson":
                return [call("log", calculator.algebra.simplify(t / a)), (t - a) / a]
            case "Gamma":
                return [b - a / t, (t - a / b) * b**2 / a]
            case "Laplace":
                return [
                    (t - a) / (4 * b**2),
                    call("max", call("min", (t - a) / (4 * b**2), 1 / (2 * b)), -1 / (2 * b)),
                    (call("sqrt", (t - a) ** 2 + b**2) - b) / (b * (t - a)),
                ]
        return [call("log", calculator.algebra.simplify((t - 1) / (t * (1 - a))))]

    name = f"{distribution.head} generating function"
    return _build_cited_bound(calculator, name, _match_operand(name, x) or {}, list_exponents)


def _iterate_bounded_bounds(calculator: Calculator, x: Expression) -> Iterator[CumulantBound]:
    """Hoeffding's bound; for a Bernoulli variable, Poisson's and the exact one; Bennett's."""
    simplify, (low, high) = calculator.algebra.simplify, _get_support(x.arguments[0])
    m, width = calculator.evaluate(call("E", x)), simplify(high - low)
    given: dict[str, Value] = {"U": x, "a": low, "b": high}
    yield _build_cited_bound(
        calculator, "Hoeffding lemma", given, lambda t: [4 * (t - m) / width**2]
    )
    if x.arguments[0].head == "Bernoulli":
        yield CumulantBound(
            lambda s: (m * (call("exp", s) - 1), calculator.prove),
            lambda t: [call("log", simplify(t / m)), (t - m) / m],
        )
        yield CumulantBound(
            lambda s: (call("log", 1 - m + m * call("exp", s)), calculator.prove),
            lambda t: [call("log", simplify(t * (1 - m) / ((1 - t) * m)))],
        )
    v = calculator.evaluate(call("Var", x))
    for b in dict.fromkeys(map(simplify, (width, -width, high - m, low - m))):
        yield _build_cited_bound(
            calculator,
            "Bennett lemma",
            {"U": x, "b": b},
            lambda t, b=b: [call("log", simplify(1 + b * (t - m) / v)) / b],  # type: ignore[misc]
        )


def _iterate_sum_bounds(
    calculator: Calculator, u: Expression, name: str
) -> Iterator[CumulantBound]:
    """A sum of `count` independent copies has `count` times the cumulant of one."""
    if not (given := _match_operand(name, u)):
        return
    values, _ = calculator.instantiate(name, {**given, "s": ONE, "c": ZERO})
    count, summand = values.get("n", values.get("a")), values["Y"]
    assert isinstance(count, Expression) and isinstance(summand, Expression)  # noqa: PT018
    if u.head == "sum" and u.arguments[0].head != "index":
        return

    def scale_bound(inner: CumulantBound) -> CumulantBound:
        def build_bound(s: Expression) -> tuple[Expression, Tactic]:
            c, prove_inner = inner.build(s)

            def prove_premise(search: Search, goal: Goal) -> Step | None:
                is_bound = goal.conclusion.arguments[0].head == "E"
                return (prove_inner if is_bound else calculator.prove)(search, goal)

            def prove_bound(search: Search, goal: Goal) -> Step:
                script = Script(search, goal)
                script.cite(name, prove_premise, **{**values, "s": s, "c": c})
                return script.finish()

            return count * c, prove_bound

        return CumulantBound(build_bound, lambda t: inner.exponents(t / count))

    yield from map(scale_bound, iterate_cumulant_bounds(calculator, summand))


def _iterate_difference_bounds(calculator: Calculator, u: Expression) -> Iterator[CumulantBound]:
    """The exact cumulant of X - Y, with the exponent that is optimal for comparing two counts."""
    first, second = (x.arguments[0] for x in u.arguments)
    if first.head != second.head or first.head not in ("Poisson", "Binomial"):
        return
    p, q = first.arguments[-1], second.arguments[-1]
    ratio = q / p if first.head == "Poisson" else q * (1 - p) / (p * (1 - q))
    left, right = (_build_exact_bound(calculator, x).build for x in u.arguments)
    yield CumulantBound(
        lambda s: (left(s)[0] + right(-s)[0], calculator.prove), lambda _: [call("log", ratio) / 2]
    )


def _iterate_weighted_bounds(calculator: Calculator, u: Expression) -> Iterator[CumulantBound]:
    name, (weights, x) = "cumulant bound of a weighted total", u.arguments
    if (given := _match_operand(name, u)) and (v := get_variance_proxy(x.arguments[0])):
        variance = v * call("norm", weights) ** 2
        yield _build_cited_bound(calculator, name, {**given, "v": v}, lambda t: [t / variance])
