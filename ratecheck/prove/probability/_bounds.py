"""Inequalities for a probability or a mean that has no convenient closed form."""

import functools
from collections.abc import Callable, Iterator
from contextlib import suppress

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal, replace_subtree
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.certificates.theorems import list_variation_bounds
from ratecheck.errors import InputError
from ratecheck.expressions import (
    Expression,
    call,
    differentiate,
    get_conjuncts,
    make_fresh_variable,
    number,
    substitute,
)
from ratecheck.prove.probability._algebra import ONE, ZERO, get_integer
from ratecheck.prove.probability._calculator import Calculator
from ratecheck.prove.probability._cumulants import get_variance_proxy, iterate_cumulant_bounds
from ratecheck.prove.probability._events import get_comparison
from ratecheck.prove.probability._patterns import Value, match_pattern, select_theorems
from ratecheck.prove.tactics import Script, Search, Tactic

type Attempt = Callable[[Script], None]
"""Makes the conclusion of a script evident, or raises NotApplicableError."""


def prove_bound(calculator: Calculator, goal: Goal) -> Step | None:
    """Prove node <= r or r <= node by a classical inequality."""
    if goal.conclusion.head != "<=" or not goal.conclusion.arguments[0].is_scalar:
        return None
    left, right = goal.conclusion.arguments
    generators = [
        _iterate_variation_bounds(calculator, left),
        _iterate_tail_bounds(calculator, left, right),
        _iterate_mean_bounds(calculator, left, goal.conclusion),
        _iterate_mean_bounds(calculator, right, goal.conclusion),
        _iterate_lower_tail_bounds(calculator, right, left),
    ]
    for generator in generators:
        with suppress(NotApplicableError, InputError):
            for attempt in generator:
                with suppress(NotApplicableError, InputError):
                    attempt(script := Script(calculator.search, goal))
                    return script.finish(lambda search, rest: search.apply(rest, "assumption"))
    return None


def _make_citation(calculator: Calculator, name: str, **values: Value) -> Attempt:
    return lambda script: calculator.cite(script, name, **values)


def _chain_bound(calculator: Calculator, name: str, **given: Value) -> Attempt:
    """Use the bound that a theorem gives for one side of the conclusion."""

    def apply_bound(script: Script) -> None:
        a, c = script.goal.conclusion.arguments
        values, conclusions = calculator.instantiate(name, given)
        parts = [part.arguments for x in conclusions for part in get_conjuncts(x)]
        middles = [y for x, y in parts if x is a] + [x for x, y in parts if y is c]
        if not middles:
            raise NotApplicableError(f"{name} bounds neither side")
        script.establish_fact(
            middles[0] <= c if (a, middles[0]) in parts else a <= middles[0], calculator.prove
        )
        script.cite(name, calculator.prove, **values)
        script.cite("transitivity", calculator.prove, a=a, b=middles[0], c=c)

    return apply_bound


def _iterate_tail_bounds(
    calculator: Calculator, node: Expression, r: Expression
) -> Iterator[Attempt]:
    if not (comparison := get_comparison(node)):
        return
    u, relation, t = comparison
    if relation in ("<", ">"):
        yield _chain_bound(calculator, "probability bounds", U=u, t=t)
    if relation not in ("<=", ">=") or t.random_variables:
        return
    if relation == ">=" and (u.head == "max" or u.name == "oo") and u.arguments[0].shape:
        name = "union bound for the maximum" + " norm" * (u.head == "norm")
        yield _make_citation(
            calculator, name, X=u.arguments[0], n=u.arguments[0].shape[0], t=t, r=r
        )
    is_upper = relation == ">="
    with suppress(NotApplicableError):
        for attempt in _iterate_moment_bounds(calculator, *((u, t) if is_upper else (-u, -t)), r):
            yield attempt if is_upper else functools.partial(_reflect_tail, calculator, attempt)
    if is_upper and u.head == "abs":
        yield _make_citation(calculator, "two-sided union bound", U=u.arguments[0], t=t, r=r)
    if is_upper and u.head == "random" and u.arguments[0].head == "Binomial":
        a, b = u.arguments[0].arguments
        yield _chain_bound(calculator, "Binomial union bound", X=u, a=a, b=b, k=t)
    clipped = []
    for bound in iterate_cumulant_bounds(calculator, u):
        for s in map(calculator.algebra.simplify, bound.exponents(t)):
            if calculator.is_provable(call(relation, s, 0)):
                yield functools.partial(_apply_chernoff, calculator, s, bound.build)
            else:
                clipped.append((call("max" if is_upper else "min", s, 0), bound.build))
    # The bound may be at least 1 where the threshold is on the other side of the mean.
    yield from (functools.partial(_apply_chernoff, calculator, *pair) for pair in clipped[:2])


def _iterate_variation_bounds(calculator: Calculator, node: Expression) -> Iterator[Attempt]:
    table = list_variation_bounds() if node.head == "TV" else {}
    for name in select_theorems(table, node):
        if values := match_pattern(table[name], table[name].conclusion.arguments[0], node):
            yield _chain_bound(calculator, name, **values)


def _apply_chernoff(
    calculator: Calculator,
    s: Expression,
    build: Callable[[Expression], tuple[Expression, Tactic]],
    script: Script,
) -> None:
    node, r = script.goal.conclusion.arguments
    (u, t), (c, prove_cumulant) = node.arguments[0].arguments, build(s)

    def prove_premise(search: Search, goal: Goal) -> Step | None:
        is_bound = goal.conclusion.arguments[0].head == "E"
        return (prove_cumulant if is_bound else calculator.prove)(search, goal)

    name = f"Chernoff {'upper' if node.arguments[0].head == '>=' else 'lower'} tail"
    script.cite(name, prove_premise, U=u, t=t, c=c, s=s, r=r)


def _reflect_tail(calculator: Calculator, attempt: Attempt, script: Script) -> None:
    node = script.goal.conclusion.arguments[0]
    u, t = node.arguments[0].arguments
    values = {"U": u, "V": t, "S": -u, "T": -t, "c": number(-1)}
    attempt(script)
    calculator.reduce_by_instance(node, "negative multiple of <=", values).apply(script)


def _iterate_moment_bounds(
    calculator: Calculator, u: Expression, t: Expression, r: Expression
) -> Iterator[Attempt]:
    """Markov's inequality for the powers that are usual, or that the bound mentions."""
    if any(node.head == "exp" for node in r.walk()) and all(x.head != "exp" for x in u.walk()):
        return
    yield _make_citation(calculator, "Markov", U=u, t=t, r=r)
    mentioned = [node.arguments[1] for node in r.walk() if node.head == "^"]
    powers = dict.fromkeys(
        [number(2), *(k for k in mentioned if k.head in ("variable", "number", "*"))]
    )
    yield from (
        _make_citation(calculator, "moment bound", U=u, c=ZERO, t=t, r=r, k=k) for k in powers
    )
    if u.head != "abs":
        yield _make_citation(calculator, "Cantelli", U=u, t=t, r=r)
        m = calculator.evaluate(call("E", u))
        yield from (
            _make_citation(calculator, "moment bound", U=u, c=m, t=t, r=r, k=k) for k in powers
        )


def _iterate_lower_tail_bounds(
    calculator: Calculator, node: Expression, r: Expression
) -> Iterator[Attempt]:
    if (comparison := get_comparison(node)) and comparison[1][0] == ">":
        yield _make_citation(calculator, "Paley-Zygmund", U=comparison[0], t=comparison[2], r=r)


def _iterate_mean_bounds(
    calculator: Calculator, node: Expression, conclusion: Expression
) -> Iterator[Attempt]:
    if node.head != "E":
        return
    [u], is_upper = node.arguments, node is conclusion.arguments[0]
    if (u.head == "max" or u.name == "oo") and (x := u.arguments[0]).head == "random" and x.shape:
        if v := get_variance_proxy(x.arguments[0]):
            m = calculator.evaluate(call("E", Expression("random", x.arguments[:1], x.name)))
            yield _chain_bound(calculator, "maximal inequality", X=x, n=x.shape[0], m=m, v=v)
        elif is_upper and u.head == "max":
            yield from _iterate_maximum_bounds(calculator, x, conclusion.arguments[1])
        return
    if is_upper and u.head == "exp" and u.arguments[0].head == "*":
        s, operand = u.arguments[0].arguments
        for bound in () if s.random_variables else iterate_cumulant_bounds(calculator, operand):
            yield functools.partial(_compare_cumulants, calculator, s, bound.build)
    is_root = u.head == "^" and get_integer(u.arguments[1]) is None
    if is_root or (u.arguments[0] if u.head == "^" else u).head in ("abs", "sqrt", "norm"):
        name = "Cauchy-Schwarz for means" if is_upper else "fourth moment method"
        yield _chain_bound(calculator, name, U=u)
    yield from _iterate_tangent_bounds(calculator, u, is_upper)


def _iterate_maximum_bounds(
    calculator: Calculator, x: Expression, r: Expression
) -> Iterator[Attempt]:
    """With the exponent that suits the tail of one entry at r."""
    name, given = "maximum by the generating function", {"X": x, "n": x.shape[0]}
    entry = calculator.instantiate(name, given)[0]["Y"]
    assert isinstance(entry, Expression)
    for bound in iterate_cumulant_bounds(calculator, entry):
        for s in map(calculator.algebra.simplify, bound.exponents(r)):
            yield _chain_bound(calculator, name, **given, s=s, c=bound.build(s)[0])


def _compare_cumulants(
    calculator: Calculator,
    s: Expression,
    build: Callable[[Expression], tuple[Expression, Tactic]],
    script: Script,
) -> None:
    (node, r), (c, prove_cumulant) = script.goal.conclusion.arguments, build(s)
    if prove_cumulant == calculator.prove:
        raise NotApplicableError("this bound follows from the closed form")
    script.establish_fact(call("exp", c) <= r, calculator.prove)
    script.establish_fact(node <= call("exp", c), prove_cumulant)
    script.cite("transitivity", calculator.prove, a=node, b=call("exp", c), c=r)


def _iterate_tangent_bounds(
    calculator: Calculator, u: Expression, is_upper: bool
) -> Iterator[Attempt]:
    """Jensen's inequality by the tangent at the mean. An opposite bound shows integrability."""
    operands = [x for x in u.arguments if x.random_variables]
    if len(operands) != 1 or not operands[0].is_scalar or u.arguments[-1] is ONE:
        return
    [operand], y = operands, make_fresh_variable("y", u.variables)
    function, m = replace_subtree(u, operand, y), calculator.evaluate(call("E", operand))
    height, slope = (
        substitute(f, {y.name: m}) for f in (function, differentiate(function, y.name))
    )
    tangent = height + slope * (operand - m)
    for other in (ZERO, 1 - 1 / operand, u) if is_upper else (ONE, operand**2, u):
        if (other is u) != calculator.uses_density:
            continue
        low, high = (other, tangent) if is_upper else (tangent, other)
        yield _chain_bound(calculator, "monotone mean", S=low, U=u, V=high)
