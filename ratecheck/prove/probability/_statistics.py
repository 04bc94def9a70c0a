"""Replace a function of several random variables by one variable with the same distribution."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.certificates.theorems import list_equal_distributions, load_theorem
from ratecheck.expressions import (
    PROBABILITY_OPERATORS,
    Expression,
    call,
    canonicalize,
    make_fresh_variable,
)
from ratecheck.prove.probability._algebra import (
    ONE,
    ZERO,
    is_random,
    multiply_powers,
)
from ratecheck.prove.probability._calculator import Calculator, Reduction
from ratecheck.prove.probability._patterns import Value, match_pattern, select_theorems
from ratecheck.prove.tactics import Script, Search, add_all, multiply_all

_ALIASES = {
    "Exponential": "Exponential as Gamma",
    "ChiSquared": "ChiSquared as Gamma",
    "Uniform": "Uniform as Beta",
    "Rademacher": "Rademacher as Binomial",
}


def get_bound_variables(node: Expression) -> list[Expression]:
    """The random variables that an operator binds."""
    return sorted(frozenset().union(*(x.random_variables for x in node.arguments)), key=str)


def _list_statistics(node: Expression) -> list[Expression]:
    """The random scalars under an operator, the largest first."""
    if node.head not in PROBABILITY_OPERATORS:
        return []
    parts = dict.fromkeys(x for y in node.arguments for x in y.walk(enter_binders=False))
    return sorted((x for x in parts if x.is_scalar and x.random_variables), key=lambda x: -x.size)


def reduce_statistic(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """By the closure properties of the families."""
    if [x.shape for x in get_bound_variables(node)] == [()]:
        return
    table = list_equal_distributions()
    names = [name for name in select_theorems(table, node) if " as " not in name]
    for statistic in _list_statistics(node):
        if statistic.head != "random":
            yield from _change_variable(calculator, node, statistic, names)


def reduce_alias(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Pass to a more general family."""
    for x in _list_statistics(node):
        if x.head == "random" and (name := _ALIASES.get(x.arguments[0].head)):
            yield from _change_variable(calculator, node, x, [name])
            return


def _change_variable(
    calculator: Calculator, node: Expression, old: Expression, names: Iterable[str]
) -> Iterator[Reduction]:
    for name in names:
        theorem = load_theorem(name)
        pattern = theorem.conclusion.arguments[0].arguments[0].arguments[0]
        if (given := match_pattern(theorem, pattern, old)) is not None:
            with suppress(NotApplicableError):
                yield _build_change(calculator, node, old, name, given)


def _build_change(
    calculator: Calculator, node: Expression, old: Expression, name: str, given: dict[str, Value]
) -> Reduction:
    values, [equation] = calculator.instantiate(
        name, {**given, "t": ZERO}, get_bound_variables(node)
    )
    new = equation.arguments[1].arguments[0].arguments[0]

    def prove_equation(search: Search, goal: Goal) -> Step:
        script, t = Script(search, goal), goal.conclusion.arguments[0].arguments[0].arguments[1]
        script.cite(name, calculator.prove, **{**values, "t": t})
        return script.finish()

    return calculator.reduce_by_rule(node, "distribution", prove_equation, old=old, new=new)


def reduce_combination(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Group two terms of a linear combination, in the form that the closure theorems have."""
    for statistic in _list_statistics(node):
        if len(statistic.random_variables) < 2:
            continue
        constant, terms = calculator.algebra.split_linear(statistic)
        if len(terms) < 2 or any(part.head != "random" for _, part in terms):
            continue
        (a, x), (b, y), *others = terms
        ratio = calculator.algebra.simplify(b / a).rational
        if x.arguments[0].head == "Normal":
            pair = a * x + b * y
        elif ratio in (1, -1):
            pair = x + y if ratio == 1 else x - y
            pair = pair if a is ONE else a * pair
        else:
            continue
        if pair not in statistic.walk():
            new = add_all([pair, *(c * part for c, part in others), constant])
            yield calculator.reduce_by_rule(node, "operand", old=statistic, new=new)
        return


def reduce_notation(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """Write a statistic of an array as the theorems do."""
    for statistic in _list_statistics(node):
        if (new := _rewrite_notation(calculator, statistic)) and canonicalize(
            new
        ) is not canonicalize(statistic):
            yield calculator.reduce_by_rule(node, "operand", old=statistic, new=new)
            return


def _rewrite_notation(calculator: Calculator, tree: Expression) -> Expression | None:
    match tree.head, tree.arguments:
        case "mean", [x]:
            i, n = make_fresh_variable("i", x.variables), x.shape[0]
            return call("sum", call("index", x, i), i, 1, n) / n
        case "dot", [x, y] if x is y:
            return call("norm", x) ** 2
        case "dot", [x, y] if not y.random_variables or (y.head == "random" and x.head == "*"):
            return call("dot", y, x)
        case "^", [base, power] if power.rational == 2 and _is_norm_of_sum(base):
            [total] = base.arguments
            a, b = total.arguments
            cross = 2 * call("dot", a, b)
            return call(total.head, call("norm", a) ** 2 + call("norm", b) ** 2, cross)
        case "norm", [x, p] if x.head == "random":
            i = make_fresh_variable("i", tree.variables)
            size = call("abs", call("index", x, i))
            total = call("sum", size if p is ONE else size**p, i, 1, x.shape[0])
            return total if p is ONE else total ** (1 / p)
        case "^", [base, power] if power.rational == 2 and _is_uncentered_norm(base):
            i, [x] = make_fresh_variable("i", tree.variables), base.arguments
            return call("sum", call("index", x, i) ** 2, i, 1, x.shape[0])
        case "sum", [_, _, low, _] if low is ONE:
            return _rewrite_sum(calculator, tree)
        case "^", [base, power] if base.name == "fro" and power.rational == 2:
            return _rewrite_frobenius_norm(base.arguments[0])
    return None


def _is_centered_normal(x: Expression) -> bool:
    return x.arguments[0].head == "Normal" and x.arguments[0].arguments[0] is ZERO


def _is_norm_of_sum(tree: Expression) -> bool:
    if tree.head != "norm" or tree.name or len(tree.arguments) > 1:
        return False
    return tree.arguments[0].head in ("+", "-") and len(tree.arguments[0].shape) == 1


def _is_uncentered_norm(tree: Expression) -> bool:
    """Whether it is the Euclidean norm of i.i.d. entries that has no named distribution."""
    if tree.head != "norm" or tree.name or len(tree.arguments) > 1:
        return False
    [x] = tree.arguments
    return x.head == "random" and len(x.arguments) == 2 and not _is_centered_normal(x)


def _rewrite_sum(calculator: Calculator, tree: Expression) -> Expression | None:
    """Split a sum into those of the parts that depend on its index."""
    body, i, low, n = tree.arguments
    x = min(tree.random_variables, key=str)
    if x.shape != (n,):
        return None
    entry, totals = call("index", x, i), []
    for scale, factors in calculator.algebra.split_monomials(body, lambda y: i.name in y.variables):
        part = multiply_powers(factors)
        weights = [
            y
            for y, _ in factors
            if y.head == "index" and y.arguments[1:] == (i,) and y is not entry
        ]
        if part is ONE:
            total = n
        elif part is entry**2 and _is_centered_normal(x):
            total = call("norm", x) ** 2
        elif weights and set(factors) == {(entry, 1), (weights[0], 1)}:
            total = call("dot", weights[0].arguments[0], x)
        else:
            total = call("sum", part, i, low, n)
        totals.append(multiply_all([scale, total]))
    return add_all(totals)


def _rewrite_frobenius_norm(matrix: Expression) -> Expression | None:
    """The squared norm of a sum, a quotient or a product L*X*R, by simpler norms and traces."""
    first, last = matrix.arguments[0], matrix.arguments[-1]
    if matrix.head in ("+", "-"):
        squares = (Expression("norm", (x,), "fro") ** 2 for x in (first, last))
        constant, other = sorted((first, last), key=is_random)
        return call(
            matrix.head, add_all(squares), 2 * call("trace", call("transpose", constant) * other)
        )
    if matrix.head == "/":
        return Expression("norm", (first,), "fro") ** 2 / last**2
    if matrix.head == "random" and first.head == "Wishart":
        return call("trace", matrix * matrix)
    factors, stack = [], [matrix]
    while stack:
        if (part := stack.pop()).head == "*" and all(len(x.shape) == 2 for x in part.arguments):
            stack += reversed(part.arguments)
        else:
            factors.append(part)
    indices = [index for index, part in enumerate(factors) if part.random_variables]
    if len(indices) != 1 or (x := factors[indices[0]]).head != "random":
        return None
    left, right = call("eye", x.shape[0]), call("eye", x.shape[1])
    for part in factors[: indices[0]]:
        left = call("transpose", part) * (part if part is factors[0] else left * part)
    for part in reversed(factors[indices[0] + 1 :]):
        right = (part if part is factors[-1] else part * right) * call("transpose", part)
    return call("trace", left * x * right * call("transpose", x))
