"""An integrand as the integral of its derivative in a parameter, for Tonelli's theorem."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from ratecheck.certificates.terms import NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    Expression,
    call,
    differentiate,
    make_fresh_variable,
    number,
    substitute,
    variable,
)
from ratecheck.prove.integrals._context import (
    ZERO,
    chain_equations,
    cite_on_range,
    describe_range,
    is_infinite,
    is_ordered,
    is_provable,
    prove_condition,
)
from ratecheck.prove.integrals._convergence import RangeAnalysis
from ratecheck.prove.tactics import Script, replace_body


@dataclass(frozen=True)
class Representation:
    """The integrand of `node` is `sign` times `section`, an integral of a nonnegative function."""

    node: Expression
    section: Expression
    sign: int

    @property
    def swapped_integral(self) -> Expression:
        return replace_body(self.section, replace_body(self.node, self.section.arguments[0]))

    def add_value(self, script: Script, swapped_value: Expression) -> Expression:
        """From the value of `swapped_integral`, assume that of `node`, and return it."""
        (body, x, *_), (density, t, *_) = self.node.arguments, self.section.arguments
        (outer, a, b), (inner, c, d) = map(describe_range, (self.node, self.section))
        name, f = f"Tonelli{outer}, inner range{inner}", ([x.name, t.name], density)
        script.cite(name, prove_condition, a=a, b=b, c=c, d=d, f=f)
        double, sign = replace_body(self.node, self.section), number(self.sign)
        chain_equations(
            script, double, self.swapped_integral, {self.swapped_integral: swapped_value}
        )
        cite_on_range(
            script, "integral multiple", self.node, {"f": self.section, "h": body}, c=sign
        )
        return chain_equations(script, self.node, sign * double, {double: swapped_value})


def iterate_representations(script: Script, node: Expression) -> Iterator[Representation]:
    """For each parameter, from each start at which the integrand vanishes."""
    search, analysis = script.search, RangeAnalysis(script, node)
    t = make_fresh_variable("t", analysis.interior.variables | {node.arguments[1].name})
    names = sorted(analysis.body.variables - {analysis.x.name})
    for name in names:
        body = substitute(analysis.body, {name: t})
        others = (variable(other) for other in names if other != name)
        for start in (ZERO, *others, MINUS_INFINITY, INFINITY):
            if not _is_vanishing(Script(search, analysis.interior), body, t, start):
                continue
            is_upward = is_ordered(search, script.goal, start, variable(name))
            endpoints = (start, variable(name))[:: 1 if is_upward else -1]
            for sign in (1, -1):
                section = call("integral", differentiate(body, t.name) * sign, t, *endpoints)
                inner = RangeAnalysis(Script(search, analysis.interior), section)
                if inner.is_provable(inner.body >= 0):
                    section = analysis.to_bound_variable(section)
                    yield Representation(node, section, sign if is_upward else -sign)


def _is_vanishing(script: Script, body: Expression, t: Expression, start: Expression) -> bool:
    with suppress(NotApplicableError, InputError):
        if is_infinite(start):
            line = RangeAnalysis(script, call("integral", body, t, MINUS_INFINITY, INFINITY))
            return line.find_limit(line.body, 1 if start is INFINITY else -1)[0] is ZERO
        value = substitute(body, {t.name: start})
        return is_provable(script.search, script.goal, call("==", value, 0))
    return False
