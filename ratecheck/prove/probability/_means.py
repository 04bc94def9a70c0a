"""Reduce a mean, by linearity and independence, to those that have a formula."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator

from ratecheck.certificates.theorems import list_formulas
from ratecheck.expressions import (
    EULER_NUMBER,
    Expression,
    call,
    expand_definition,
    number,
)
from ratecheck.prove.probability._algebra import (
    ONE,
    ZERO,
    Algebra,
    Factors,
    get_integer,
    multiply_powers,
)
from ratecheck.prove.probability._calculator import Calculator, Reduction, list_operators
from ratecheck.prove.probability._patterns import select_theorems
from ratecheck.prove.probability._statistics import get_bound_variables
from ratecheck.prove.tactics import add_all, multiply_all

_EXPANDED_FUNCTIONS = frozenset({"sqrt", "cosh", "sinh", "expm1", "log1p", "log2", "log10"})
_NONNEGATIVE_FAMILIES = frozenset(
    {"Binomial", "Poisson", "Geometric", "Exponential", "Gamma", "ChiSquared", "Beta"}
)
_FACTORIAL_SHIFTS = {"Binomial": 0, "Poisson": 0, "Geometric": 1}


def reduce_inner_operators(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Evaluate the operators in the operand, as in E[(X - E[X])^2]."""
    if inner := [x for part in node.arguments for x in list_operators(part)]:
        result = node.with_arguments(*map(calculator.evaluate, node.arguments))
        yield Reduction(result, lambda script: calculator.substitute_values(script, inner))


def reduce_by_formula(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """By the tables."""
    return calculator.reduce_by_theorems(node, select_theorems(list_formulas(), node))


def reduce_by_definition(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Var and Cov by means, and the second moment of an array's statistic by its variance."""
    if node.head in ("Var", "Cov"):
        yield from calculator.reduce_by_theorems(node, ["variance", "covariance"])
    elif node.head == "E" and any(x.shape for x in get_bound_variables(node)):
        yield from calculator.reduce_by_theorems(node, ["second moment"])


def reduce_by_density(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """As a sum or an integral."""
    variables = get_bound_variables(node)
    if calculator.uses_density and [x.shape for x in variables] == [()]:
        family = variables[0].arguments[0].head
        yield from calculator.reduce_by_theorems(
            node, [f"{family} density", f"{family} tail by density"]
        )


def reduce_product(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """By independence."""
    if node.head in ("E", "P") and all(x.random_variables for x in node.arguments[0].arguments):
        yield calculator.reduce_by_rule(node, "independence")


def reduce_polynomial(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """By linearity, to monomials in the form that the formulas have."""
    if node.head != "E" or not node.is_scalar:
        return
    algebra, coefficients = calculator.algebra, defaultdict[Expression, list[Expression]](list)
    for coefficient, factors in algebra.split_monomials(
        _expand_functions(algebra, node.arguments[0])
    ):
        scale, monomial = _build_monomial(algebra, factors)
        coefficients[monomial].append(multiply_all([coefficient, scale]))
    if list(coefficients) != [node.arguments[0]]:
        constant = add_all(coefficients.pop(ONE, []))
        terms = [(add_all(parts), call("E", x)) for x, parts in coefficients.items()]
        yield calculator.reduce_by_rule(node, "linearity", constant=constant, terms=terms)


def reduce_power(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Write X^k by the central or factorial powers whose means the table has."""
    if node.head != "E" or node.arguments[0].head != "^":
        return
    x, exponent = node.arguments[0].arguments
    if x.head != "random" or x.shape:
        return
    distribution, k = x.arguments[0], get_integer(exponent)
    if distribution.head in ("Normal", "Laplace") and distribution.arguments[0] is ZERO:
        constant, terms = ZERO, [(ONE, (x - 0) ** exponent)]
    elif k is None or k < 0:
        return
    elif distribution.head in ("Normal", "Laplace"):
        m = distribution.arguments[0]
        constant = m**k
        terms = [(math.comb(k, j) * m ** (k - j), (x - m) ** j) for j in range(1, k + 1)]
    elif (shift := _FACTORIAL_SHIFTS.get(distribution.head)) is not None:
        constant, shifted = number(shift**k), x - shift if shift else x
        terms = [
            (number(_compute_difference(k, j, shift)), call("binomial", shifted, j))
            for j in range(1, k + 1)
        ]
    else:
        return
    terms = [(coefficient, call("E", part)) for coefficient, part in terms]
    yield calculator.reduce_by_rule(node, "linearity", constant=constant, terms=terms)


def _compute_difference(power: int, order: int, start: int) -> int:
    """The forward difference of x^power of this order, at `start`."""
    values = (math.comb(order, i) * (start + i) ** power for i in range(order + 1))
    return int(sum((-1) ** (order - i) * value for i, value in enumerate(values)))


def _expand_functions(algebra: Algebra, tree: Expression) -> Expression:
    """The random arithmetic with only exp, abs and powers where other functions can be avoided."""

    @functools.cache
    def visit_node(node: Expression) -> Expression:
        if not node.random_variables:
            return node
        if node.head in _EXPANDED_FUNCTIONS:
            return visit_node(expand_definition(node))
        match node.head, node.arguments:
            case "min" | "max", [a, b]:
                distance = call("abs", a - b)
                return visit_node(
                    (a + b + distance if node.head == "max" else a + b - distance) / 2
                )
            case "^", [base, exponent] if not base.random_variables:
                return call(
                    "exp", exponent if base is EULER_NUMBER else call("log", base) * exponent
                )
            case "^", [base, exponent] if power := _merge_powers(algebra, base, exponent):
                return visit_node(power)
            case "abs", [operand]:
                return _normalize_absolute_value(algebra, operand)
            case "+" | "-" | "*" | "/" | "negate" | "^", _:
                return node.with_arguments(*map(visit_node, node.arguments))
        return node

    return visit_node(tree)


def _merge_powers(algebra: Algebra, base: Expression, exponent: Expression) -> Expression | None:
    if base.head == "abs" and (get_integer(exponent) or 1) % 2 == 0:
        return base.arguments[0] ** exponent
    if base.head == "sqrt":
        return base.arguments[0] ** algebra.simplify(exponent / 2)
    return None


def _normalize_absolute_value(algebra: Algebra, operand: Expression) -> Expression:
    scale, core, center = algebra.split_affine(operand)
    size = call("abs", scale) if scale.rational is None else number(abs(scale.rational))
    if core.head == "random":
        distribution = core.arguments[0]
        if center is ZERO and distribution.head in _NONNEGATIVE_FAMILIES:
            return multiply_all([size, core])
        for parameter in distribution.arguments[:1]:
            center = parameter if algebra.simplify(center - parameter) is ZERO else center
    is_centered = center is ZERO and core.head != "random"
    return multiply_all([size, call("abs", core if is_centered else core - center)])


def _build_monomial(algebra: Algebra, factors: Factors) -> tuple[Expression, Expression]:
    """A constant, and a product of independent groups of powers and exponentials."""
    scales, powers = [], defaultdict[Expression, list[Expression]](list)
    exponents = []
    for leaf, count in factors:
        if leaf.head == "exp":
            exponents.append(count * leaf.arguments[0])
            continue
        is_power = leaf.head == "^" and not leaf.arguments[1].random_variables
        base, exponent = (
            (leaf.arguments[0], count * leaf.arguments[1]) if is_power else (leaf, number(count))
        )
        scale, core, center = algebra.split_affine(base)
        if is_power and center is ZERO:
            scales.append(ONE if scale is ONE else scale**exponent)
            base = core
        powers[base].append(exponent)
    rates = {}
    for rate, parts in algebra.split_monomials(add_all(exponents)) if exponents else ():
        if parts:
            rates[multiply_powers(parts)] = rate
        else:
            scales.append(call("exp", rate))
    totals = {base: algebra.simplify(add_all(parts)) for base, parts in powers.items()}
    groups = [
        _build_group(
            {base: k for base, k in totals.items() if base.random_variables <= variables},
            {part: rate for part, rate in rates.items() if part.random_variables <= variables},
        )
        for variables in _partition_variables([*totals, *rates])
    ]
    return multiply_all(scales), multiply_all(groups)


def _partition_variables(trees: list[Expression]) -> list[frozenset[Expression]]:
    """The finest partition of the random variables in which each tree lies in one class."""
    classes: list[frozenset[Expression]] = []
    for tree in trees:
        linked = [x for x in classes if x & tree.random_variables]
        classes = [*(x for x in classes if x not in linked), tree.random_variables.union(*linked)]
    return sorted(classes, key=lambda variables: min(x.name for x in variables))


def _build_group(
    powers: dict[Expression, Expression], rates: dict[Expression, Expression]
) -> Expression:
    product = multiply_all(
        _build_power(base, powers[base])
        for base in sorted(powers, key=str)
        if powers[base] is not ZERO
    )
    if not rates:
        return product
    x = min((x for part in rates for x in part.random_variables), key=str)
    is_normal = x.arguments[0].head == "Normal" and not x.shape and rates.keys() <= {x, x**2}
    if is_normal and (product is not ONE or x**2 in rates):
        return call("exp", rates.get(x**2, ZERO) * x**2 + rates.get(x, ZERO) * x) * product
    exponent = add_all(rates[part] * part for part in sorted(rates, key=str))
    return multiply_all([call("exp", exponent), product])


def _build_power(base: Expression, exponent: Expression) -> Expression:
    if base.head in ("sin", "cos") and base.arguments[0].head == "random":
        base = base.with_arguments(1 * base.arguments[0])
    if base.head == "abs" and exponent.rational is not None and exponent.rational % 2 == 0:
        base = base.arguments[0]
    return base if exponent is ONE and base.head not in ("random", "abs") else base**exponent
