"""Expansions with rigorous remainders as t tends to infinity, for tails and singular endpoints.

An expansion is a list of terms (coefficient, scale), the fastest first. For every t >= start, the
function equals their sum for some numbers in the balls, which may depend on t. Each operation
raises UndecidedError unless it is certainly defined, so a result also certifies definedness.
"""

import functools
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._intervals import (
    POSITIVE_INFINITY,
    Interval,
    multiply,
)
from ratecheck.evaluation._program import compile_steps, lower_node
from ratecheck.evaluation._scalars import OPERATIONS, compute_power
from ratecheck.evaluation._scales import (
    CONSTANT_SCALE,
    EXPONENT_SCALES,
    MIN_START,
    Scale,
    bound_scale,
    divide_scales,
    get_trend,
    is_same_scale,
    multiply_scales,
)
from ratecheck.evaluation._taylor import compute_taylor_coefficients
from ratecheck.evaluation._values import (
    ONE,
    ZERO,
    Point,
    UndecidedError,
    UndefinedError,
    get_integer,
    is_finite,
    require,
)
from ratecheck.expressions import PI, Expression, call, variable

type Term = tuple[Any, Scale]
type Expansion = list[Term]

_MAX_TERMS = 6
_TAYLOR_ORDER = 4
_MAX_MULTIPLIED_EXPONENT = 8
_ARGUMENT, _PARAMETER = variable("$argument"), variable("$parameter")


def make_constant(value: Any) -> Expansion:
    """A function that stays within a ball."""
    return [] if value == 0 else [(value, CONSTANT_SCALE)]


def _scale_by(x: Expansion, factor: Any) -> Expansion:
    return [(coefficient * factor, scale) for coefficient, scale in x]


def _rewrite_node(node: Expression) -> Expression:
    match node.head, node.arguments:
        case "xlogy", [x, y]:
            return x * call("log", y)
        case "binomial", [n, k]:
            top, left, right = (call("loggamma", x + 1) for x in (n, k, n - k))
            return call("exp", top - left - right)
    return lower_node(node, ())


@dataclass
class Tail:
    """The arithmetic of expansions for t >= `start`, or for the integers there."""

    evaluator: Evaluator
    start: arb
    is_integer: bool = False

    def expand(self, body: Expression, point: Point, name: str, value: Expansion) -> Expansion:
        """The expansion of an elementary tree, given that of its variable `name`."""
        require(self.start >= MIN_START)
        values: list[Expansion] = []
        for node, indices in compile_steps(body, _rewrite_node):
            if name not in node.variables:
                try:
                    values.append(make_constant(self.evaluator.evaluate_finite(node, point)))
                except UndefinedError:  # A rewritten node has a smaller domain than the original.
                    raise UndecidedError from None
            elif node.head == "variable":
                values.append(self.add(value))
            else:
                values.append(self.add(self._apply_operation(node, *(values[i] for i in indices))))
        return values[-1]

    def add(self, *operands: Expansion) -> Expansion:
        """The sum, with like terms merged and the slowest ones absorbed into a remainder."""
        terms = [term for operand in operands for term in operand]
        self.evaluator.spend(10 * len(terms))
        require(all(is_finite(x) for c, scale in terms for x in (c, *scale)))
        terms.sort(key=lambda term: [float(arb(a)) for a in term[1]], reverse=True)
        merged: Expansion = []
        for coefficient, scale in terms:
            if merged and is_same_scale(merged[-1][1], scale):
                coefficient += merged.pop()[0]
            merged += [] if coefficient == 0 else [(self.evaluator.limit_size(coefficient), scale)]
        if len(merged) <= _MAX_TERMS:
            return merged
        return [*merged[: _MAX_TERMS - 1], self.collapse(merged[_MAX_TERMS - 1 :])]

    def multiply(self, x: Expansion, y: Expansion) -> Expansion:
        """The product."""
        return self.add([(a * b, multiply_scales(s, t)) for a, s in x for b, t in y])

    def collapse(self, x: Expansion) -> Term:
        """One term that encloses the expansion. A nonzero coefficient is on the leading scale."""
        try:
            return self._absorb_terms(x or [(ZERO, CONSTANT_SCALE)])
        except UndecidedError:  # Exponents that are overlapping balls need a faster scale.
            faster = (a if type(a) is fmpq else (a + abs(a) / 64).upper() for a in x[0][1])
            return self._absorb_terms([(ZERO, tuple(faster)), *x])

    def _absorb_terms(self, x: Expansion) -> Term:
        (total, leading), *others = x
        for coefficient, scale in others:
            bound = bound_scale(divide_scales(scale, leading), self.start)
            total += coefficient * arb(0).union(bound)
        return total, leading

    def enclose(self, x: Expansion) -> Interval:
        """An interval that contains all values."""
        coefficient, scale = self.collapse(x)
        if get_trend(scale) == 0:
            return Interval.around(coefficient)
        if get_trend(scale) == 1:
            inverse = bound_scale(divide_scales(CONSTANT_SCALE, scale), self.start)
            values = Interval(Interval.around(1 / inverse).low, POSITIVE_INFINITY)
        else:
            values = Interval(arb(0), bound_scale(scale, self.start))
        return multiply(Interval.around(coefficient), values)

    def _apply_operation(self, node: Expression, *arguments: Expansion) -> Expansion:
        x, y = arguments[0], arguments[-1]
        match node.head:
            case "+":
                return x + y
            case "-":
                return x + _scale_by(y, -1)
            case "negate":
                return _scale_by(x, -1)
            case "*":
                return self.multiply(x, y)
            case "/":
                return self.multiply(x, self._raise_to_constant(y, -ONE))
            case "^":
                return self._expand_power(x, y)
            case "min" | "max":
                sign = 1 if node.head == "max" else -1
                return functools.reduce(functools.partial(self._expand_extremum, sign), arguments)
            case "abs":
                return self._expand_abs(x)
            case "exp" | "log":
                return self._expand_exp(x) if node.head == "exp" else self._expand_log(x)
        if x and get_trend(x[0][1]) == 1:
            return self._expand_at_infinity(node.head, x)
        return self._compose_function(node.with_arguments(*node.arguments[:-1], _ARGUMENT), y)

    def _compose_function(
        self, function: Expression, x: Expansion, parameter: Any = ZERO
    ) -> Expansion:
        """A function of a bounded expansion, by Taylor's theorem at the constant term."""
        center = sum((c for c, scale in x if get_trend(scale) == 0), ZERO)
        increment = [term for term in x if get_trend(term[1]) != 0]
        require(all(get_trend(scale) == -1 for _, scale in increment))
        span = center + self.enclose(increment).to_ball().union(arb(0))
        require(span.is_finite())
        at_center, on_span = (
            compute_taylor_coefficients(
                function, {_ARGUMENT.name: c, _PARAMETER.name: parameter}, _ARGUMENT.name, length
            )
            for c, length in ((center, _TAYLOR_ORDER), (span, _TAYLOR_ORDER + 1))
        )
        require(on_span[-1].is_finite())
        total = make_constant(on_span[-1])
        for coefficient in reversed(at_center):
            total = self.add(self.multiply(total, increment), make_constant(coefficient))
        return total

    def _factor_leading(self, x: Expansion) -> tuple[Any, Scale, Expansion]:
        """The leading coefficient and scale, and the quotient of x by them."""
        require(bool(x) and x[0][0] != 0)
        (leading, scale), *others = x
        rest = [(c / leading, divide_scales(s, scale)) for c, s in others]
        return leading, scale, make_constant(ONE) + rest

    def _raise_to_constant(self, x: Expansion, exponent: Any) -> Expansion:
        integer = get_integer(exponent)
        if integer is not None and 0 <= integer <= _MAX_MULTIPLIED_EXPONENT:
            return functools.reduce(self.multiply, [x] * integer, make_constant(ONE))
        if not x:
            require(exponent > 0)
            return []
        leading, scale, quotient = self._factor_leading(x)
        require(leading > 0 or integer is not None)
        term = compute_power(leading, exponent), tuple(a * exponent for a in scale)
        return self.multiply(
            [term], self._compose_function(_ARGUMENT**_PARAMETER, quotient, exponent)
        )

    def _expand_power(self, base: Expansion, exponent: Expansion) -> Expansion:
        if all(get_trend(scale) == 0 for _, scale in exponent):
            return self._raise_to_constant(base, self.collapse(exponent)[0])
        if not base:
            require(self.enclose(exponent).low > 0)
            return []
        if self.collapse(base)[0] > 0:
            return self._expand_exp(self.multiply(exponent, self._expand_log(base)))
        # As in (-1)^k: an integer polynomial in an integer t is an integer.
        require(self.is_integer and all(map(_is_integer_monomial, exponent)))
        magnitude = self._expand_log(_scale_by(base, -1))
        return _scale_by(self._expand_exp(self.multiply(exponent, magnitude)), arb(0, 1))

    def _expand_log(self, x: Expansion) -> Expansion:
        leading, scale, quotient = self._factor_leading(x)
        require(leading > 0 and scale[-1] == 0)
        growth = list(zip(scale, EXPONENT_SCALES, strict=False))
        rest = self._compose_function(call("log", _ARGUMENT), quotient)
        return self.add(growth, make_constant(OPERATIONS["log"](leading)), rest)

    def _expand_exp(self, x: Expansion) -> Expansion:
        exponents, bounded = [ZERO] * len(CONSTANT_SCALE), []
        for coefficient, scale in x:
            matches = [i for i, s in enumerate(EXPONENT_SCALES) if is_same_scale(s, scale)]
            if matches:
                exponents[matches[0]] += coefficient
            elif get_trend(scale) in (0, -1):
                bounded.append((coefficient, scale))
            else:
                return self._bound_decaying_exp(x)
        return self.multiply(
            [(ONE, tuple(exponents))], self._compose_function(call("exp", _ARGUMENT), bounded)
        )

    def _bound_decaying_exp(self, x: Expansion) -> Expansion:
        """exp(x) lies between 0 and a scale, if x tends to -oo at least as fast as -log(t)."""
        coefficient, leading = self.collapse(x)
        require(coefficient < 0)
        for index, scale in enumerate(EXPONENT_SCALES):
            if get_trend(ratio := divide_scales(scale, leading)) in (0, -1):
                exponents = list(CONSTANT_SCALE)
                exponents[index] = (coefficient / bound_scale(ratio, self.start)).upper()
                return [(arb(0.5, 0.5), tuple(exponents))]
        raise UndecidedError

    def _expand_abs(self, x: Expansion) -> Expansion:
        coefficient, scale = self.collapse(x)
        if coefficient >= 0 or coefficient <= 0:
            return x if coefficient >= 0 else _scale_by(x, -1)
        return [(arb(0).union(coefficient.abs_upper()), scale)]

    def _expand_extremum(self, sign: int, x: Expansion, y: Expansion) -> Expansion:
        """The maximum for sign 1, and the minimum for sign -1."""
        difference = self.add(x, _scale_by(y, -1))
        coefficient = sign * self.collapse(difference)[0]
        if coefficient >= 0 or coefficient <= 0:
            return x if coefficient >= 0 else y
        return self.add(y, _scale_by(difference, arb(0.5, 0.5)))

    def _expand_at_infinity(self, head: str, x: Expansion) -> Expansion:
        if head in ("sin", "cos", "floor"):
            return (
                x + make_constant(arb(-0.5, 0.5)) if head == "floor" else make_constant(arb(0, 1))
            )
        coefficient = self.collapse(x)[0]
        if coefficient < 0 and head in ("atan", "erfc"):
            reflected = _scale_by(self._expand_at_infinity(head, _scale_by(x, -1)), -1)
            return reflected + make_constant(fmpq(2) if head == "erfc" else ZERO)
        require(coefficient > 0 and head in _ASYMPTOTIC_FORMS)
        point = {_PARAMETER.name: arb(0.5, 0.5)}
        return self.expand(_ASYMPTOTIC_FORMS[head], point, _ARGUMENT.name, x)


def _is_integer_monomial(term: Term) -> bool:
    coefficient, (*others, power, log_power) = term
    is_polynomial = all(a == 0 for a in (*others, log_power)) and power >= 0
    return is_polynomial and None not in (get_integer(coefficient), get_integer(power))


def _make_asymptotic_forms(x: Expression, theta: Expression) -> dict[str, Expression]:
    """Identities for x > 0 and some theta in [0, 1]: DLMF 5.11(ii) and 7.12(i)."""
    stirling = (2 * x - 1) * call("log", x) / 2 - x + call("log", 2 * PI) / 2 + theta / (12 * x)
    return {
        "atan": PI / 2 - call("atan", 1 / x),
        "erfc": call("exp", -(x**2)) / (x * call("sqrt", PI)) * (1 - theta / (2 * x**2)),
        "loggamma": stirling,
        "gamma": call("exp", stirling),
    }


_ASYMPTOTIC_FORMS = _make_asymptotic_forms(_ARGUMENT, _PARAMETER)
