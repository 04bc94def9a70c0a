"""Rewrite a tree about block arrays as an equivalent tree about scalars."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ratecheck.certificates.goals import _block_arrays as blocks
from ratecheck.certificates.goals._block_arrays import ONE, TWO, ZERO, BlockArray
from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import (
    BINDERS,
    COMPARISONS,
    INFINITY,
    MINUS_INFINITY,
    PROBABILITY_OPERATORS,
    Expression,
    call,
    get_requirements,
    instantiate_body,
    make_fresh_variable,
    number,
)
from ratecheck.runtime.budget import Budget

_MAX_LITERAL_INDEX = 8


@dataclass(frozen=True)
class ArrayEliminator:
    """If the `obligations` hold, a tree is defined where its rewriting is, and has its value.

    `arrays` has the value of each array variable, whose entries must be defined. `hypotheses` are
    the ranges of the enclosing sums, and `reserved` the names that a binder must not capture.
    """

    arrays: Mapping[str, BlockArray]
    reserved: frozenset[str]
    obligations: list[Goal]
    budget: Budget
    hypotheses: tuple[Expression, ...] = ()

    def rewrite(self, node: Expression) -> Expression:
        """A scalar or a proposition, with no array variable in it."""
        self.budget.spend(1)
        if node.head in PROBABILITY_OPERATORS or node.head in ("KL", "TV", "random"):
            if any(x.head == "variable" and x.shape for x in node.walk()):
                raise NotApplicableError(f"{node!s:.60} mixes arrays with random variables")
            return node
        if not any(x.shape for x in node.walk()):
            return node
        if node.head in BINDERS:
            return self._rewrite_binder(node)
        if not node.arguments[0].shape:
            return node.with_arguments(*map(self.rewrite, node.arguments))
        if any(x.head == "random" for x in node.arguments[0].walk()):
            raise NotApplicableError(f"{node!s:.60} is random")
        self._require_domain(node)
        if node.head in COMPARISONS:
            return self._compare_arrays(node)
        return self._reduce_array(node, self._evaluate_array(node.arguments[0]))

    def _require_conditions(self, *conditions: Expression) -> None:
        self.obligations.extend([Goal(self.hypotheses, self.rewrite(x)) for x in conditions])

    def _require_domain(self, node: Expression) -> None:
        if not (alternatives := get_requirements(node)):
            raise NotApplicableError(f"{node!s:.60} has no closed form")
        self._require_conditions(*alternatives[0])

    def _evaluate_scalar(self, node: Expression) -> Expression:
        """A scalar operand is required to be defined, since a closed form may drop it."""
        value = self.rewrite(node)
        self._require_conditions(call("==", value, value))
        return value

    def _get_order(self, matrix: Expression) -> Expression:
        """The number of columns, in the form that the spectral formulas need."""
        n = matrix.shape[1]
        self._require_conditions(*[n >= 3] * (n is not TWO))
        return n

    def _evaluate_array(self, node: Expression) -> BlockArray:
        self.budget.spend(5)
        self._require_domain(node)
        self._require_conditions(*(n >= 2 for n in node.shape))
        values = [self._evaluate_array(x) for x in node.arguments if x.shape]
        scalars = [self._evaluate_scalar(x) for x in node.arguments if x.is_scalar]
        match node.head, values:
            case "variable", []:
                return self.arrays[node.name]
            case "eye", []:
                return blocks.IDENTITY
            case "+", [a, b]:
                return BlockArray(*map(blocks.add_scalars, a, b, strict=True))
            case "-", [a, b]:
                return BlockArray(*map(blocks.subtract_scalars, a, b, strict=True))
            case "negate", [a]:
                return blocks.scale_array(a, -1)
            case "*" | "/", [a]:
                return blocks.scale_array(a, scalars[0] if node.head == "*" else 1 / scalars[0])
            case "*", [a, b]:
                return blocks.multiply_arrays(a, b, node.arguments[1].shape[0])
            case "outer", [a, b]:
                return blocks.multiply_arrays(a, blocks.transpose_array(b), ONE)
            case "transpose", [a]:
                return blocks.transpose_array(a)
            case "^", [a]:
                return blocks.raise_array(a, scalars[0], node.shape[0])
            case "inv", [a]:
                return blocks.invert_array(a, self._get_order(node))
        raise NotApplicableError(f"{node!s:.60} has no closed form")

    def _compare_arrays(self, node: Expression) -> Expression:
        left, right = node.arguments
        a = self._evaluate_array(left - right)
        if node.head in ("==", "!="):
            return call(node.head, blocks.compute_squared_norm(a, *left.shape), 0)
        extremum = "max" if "<" in node.head else "min"
        return call(node.head, blocks.compute_eigenvalue(a, self._get_order(left), extremum), 0)

    def _reduce_array(self, node: Expression, a: BlockArray) -> Expression:
        """A scalar function of the array `a`, its first argument."""
        operand, *others = node.arguments
        scalars = [self._evaluate_scalar(x) for x in others if x.is_scalar]
        n, count = operand.shape[0], blocks.subtract_scalars(operand.shape[0], 1)
        first, last = (x if x in (ZERO, ONE) else call("abs", x) for x in (a.corner, a.column))
        match node.head, node.name, len(operand.shape):
            case "index", _, _:
                return blocks.get_entry(a, *scalars)
            case "dot", _, _:
                b = self._evaluate_array(others[0])
                return blocks.multiply_arrays(blocks.transpose_array(a), b, n).corner
            case "mean", _, _:
                return (a.corner + count * a.column) / n
            case "min" | "max", _, _:
                return call(node.head, a.corner, a.column)
            case "norm", "oo", 1:
                return call("max", first, last)
            case "norm", "", 1 if scalars:
                powers = [x if x in (ZERO, ONE) else x ** scalars[0] for x in (first, last)]
                total = blocks.add_scalars(powers[0], blocks.multiply_scalars(count, powers[1]))
                return total ** (1 / scalars[0])
            case ("norm", "", 1) | ("norm", "fro", 2):
                return call("sqrt", blocks.compute_squared_norm(a, *operand.shape))
            case "norm", "" | "nuclear", 2:
                return blocks.compute_spectral_norm(a, n, self._get_order(operand), node.name)
            case "trace", _, _:
                return blocks.compute_trace(a, n)
            case "det", _, _:
                return blocks.compute_determinant(a, self._get_order(operand))
            case "lambda_min" | "lambda_max", _, _:
                return blocks.compute_eigenvalue(a, self._get_order(operand), node.head[-3:])
        raise NotApplicableError(f"{node!s:.60} has no closed form")

    def _rewrite_binder(self, node: Expression) -> Expression:
        if _is_exchangeable(node, {}):
            return self._expand_exchangeable(node)
        k = make_fresh_variable(node.arguments[1].name, self.reserved | node.variables)
        outer, bounds = [self.rewrite(x) for x in node.arguments[2:]], list[Expression]()
        if node.head in ("sum", "product"):
            bounds.append(call("integer", k))
            bounds += [k >= outer[0]] * (outer[0] is not MINUS_INFINITY)
            bounds += [k <= outer[1]] * (outer[1] is not INFINITY)
        reserved, hypotheses = self.reserved | {k.name}, (*self.hypotheses, *bounds)
        inner = replace(self, reserved=reserved, hypotheses=hypotheses)
        return node.with_arguments(inner.rewrite(instantiate_body(node, k)), k, *outer)

    def _expand_exchangeable(self, node: Expression) -> Expression:
        """By symmetry, all terms after the greatest literal index in the body are equal."""
        n = self._evaluate_scalar(node.arguments[3])
        indices = (i for x in node.walk() if x.head == "index" for i in x.arguments[1:])
        count = math.ceil(max([1, *(i.rational or 1 for i in indices)]))
        count = min(count, math.ceil(n.rational) - 1) if n.rational is not None else count
        if not 0 <= count <= _MAX_LITERAL_INDEX:
            raise NotApplicableError(f"{node!s:.60} has too many distinct terms")
        self._require_conditions(call("integer", n), n >= count + 1)
        *terms, last = (
            self.rewrite(instantiate_body(node, number(k + 1))) for k in range(count + 1)
        )
        multiplicity = blocks.subtract_scalars(n, count)
        if node.head == "sum":
            return _join_operands("+", terms, multiplicity * last)
        return _join_operands("*", terms, last**multiplicity)


def _join_operands(head: str, operands: Iterable[Expression], last: Expression) -> Expression:
    for operand in operands:
        last = call(head, operand, last)
    return last


def _is_exchangeable(node: Expression, dimensions: Mapping[str, Expression]) -> bool:
    """Whether each index is a literal, or a variable that a sum or product runs over a whole axis.

    Those variables, whose upper endpoints are in `dimensions`, must occur nowhere else.
    """
    if node.head == "index":
        array, *indices = node.arguments
        return _is_exchangeable(array, dimensions) and all(
            i.rational is not None or (i.head == "variable" and dimensions.get(i.name) is n)
            for i, n in zip(indices, array.shape, strict=True)
        )
    if node.head in BINDERS:
        body, bound, low, *others = node.arguments
        if node.head not in ("sum", "product") or low is not ONE or others[0] is INFINITY:
            return False
        return others[0].variables.isdisjoint(dimensions) and (
            not any(x.shape for x in others[0].walk())
            and _is_exchangeable(body, {**dimensions, bound.name: others[0]})
        )
    if node.head == "variable":
        return node.variables.isdisjoint(dimensions)
    return node.head != "random" and all(_is_exchangeable(x, dimensions) for x in node.arguments)
