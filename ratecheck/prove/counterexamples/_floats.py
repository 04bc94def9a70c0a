"""Evaluate a tree in floating point at a batch of points. It only guides the search.

An array's last axes are those of the tree's shape. Before them is the batch axis, and each
enclosing sum or product adds one more axis in front, so that NumPy's broadcasting aligns them.
"""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
lazy from scipy import special

from ratecheck.evaluation import UnsupportedError
from ratecheck.expressions import COMPARISONS, Expression, expand_definition
from ratecheck.prove.tactics import list_summands
from ratecheck.runtime.budget import Budget

type Array = Any

_MAX_ELEMENTS = 20_000_000
_CONSTANTS = {"pi": math.pi, "e": math.e, "EulerGamma": np.euler_gamma}


def _apply_where_finite(function: Callable[[Array], Array], matrix: Array) -> Array:
    """LAPACK raises for a whole batch if one matrix has a NaN."""
    is_finite = np.isfinite(matrix).all(axis=(-2, -1))
    result = function(np.where(is_finite[..., None, None], matrix, 0))
    return np.where(expand_axes(is_finite, result.ndim - is_finite.ndim), result, np.nan)


def compute_eigenvalues(matrix: Array) -> Array:
    """Ascending eigenvalues, and NaN for a matrix that is not symmetric."""
    asymmetry = abs(matrix - matrix.mT).max(axis=(-2, -1))
    is_symmetric = asymmetry <= 1e-7 * abs(matrix).max(axis=(-2, -1))
    values = _apply_where_finite(np.linalg.eigvalsh, matrix)
    return np.where(is_symmetric[..., None], values, np.nan)


def _invert_matrices(matrix: Array) -> Array:
    is_regular = np.isfinite(np.linalg.slogdet(matrix)[1])[..., None, None]
    inverse = np.linalg.inv(np.where(is_regular, matrix, np.eye(matrix.shape[-1])))
    return np.where(is_regular, inverse, np.nan)


def _compute_operator_norm(matrix: Array) -> Array:
    gram = matrix @ matrix.mT if matrix.shape[-2] < matrix.shape[-1] else matrix.mT @ matrix
    return np.sqrt(_apply_where_finite(np.linalg.eigvalsh, gram)[..., -1])


def expand_axes(value: Array, count: int) -> Array:
    """The value with `count` more axes of length 1 at the end."""
    return np.reshape(value, np.shape(value) + (1,) * count)


_OPERATIONS: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "negate": np.negative,
    "^": np.power,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
    **{name: getattr(np, name) for name in ("exp", "log", "abs", "floor", "sqrt", "expm1")},
    **{name: getattr(np, name) for name in ("sin", "cos", "atan", "asin", "tanh", "log1p")},
    "integer": lambda x: x == np.round(x),
    "and": lambda *xs: functools.reduce(np.logical_and, xs),
    "or": lambda *xs: functools.reduce(np.logical_or, xs),
    "min": lambda *xs: functools.reduce(np.minimum, xs) if xs[1:] else xs[0].min(axis=-1),
    "max": lambda *xs: functools.reduce(np.maximum, xs) if xs[1:] else xs[0].max(axis=-1),
    "xlogy": lambda x, y: np.where((x == 0) & (y >= 0), 0, x * np.log(y)),
    "erfc": lambda x: special.erfc(x),
    "gamma": lambda x: special.gamma(x),
    "loggamma": lambda x: special.loggamma(x),
    "polygamma": lambda order, x: special.polygamma(int(order), x),
    "binomial": lambda n, k: special.binom(n, k),
    "zeta": lambda x: special.zeta(x),
    "Ei": lambda x: special.expi(x),
    "dot": np.vecdot,
    "mean": lambda x: x.mean(axis=-1),
    "outer": lambda x, y: x[..., :, None] * y[..., None, :],
    "transpose": lambda a: a.mT,
    "trace": np.linalg.trace,
    "det": np.linalg.det,
    "inv": _invert_matrices,
    "eye": lambda n: np.eye(int(n)),
    "eigenvalues": compute_eigenvalues,
    "lambda_min": lambda a: compute_eigenvalues(a)[..., 0],
    "lambda_max": lambda a: compute_eigenvalues(a)[..., -1],
}
_FACTORIZATIONS = frozenset({"norm", "det", "inv", "eigenvalues", "lambda_min", "lambda_max"})


@dataclass
class FloatEvaluator:
    """Undefined values are NaN. Raises UnsupportedError for a node that it does not know."""

    variables: Mapping[str, Array]
    budget: Budget
    depth: int = 1
    """The number of axes before those of the shape."""
    cache: dict[Expression, Array] = field(default_factory=dict)

    def evaluate(self, node: Expression) -> Array:
        """The value of the node at each point of the batch."""
        if node not in self.cache:
            value = self.cache[node] = np.asarray(self.compute_node(node))
            self.budget.spend(0.8 + value.size / 2000)
        return self.cache[node]

    def compute_node(self, node: Expression) -> Array:
        """The value of a node that is not in the cache."""
        head = node.head
        if head == "variable":
            return self.variables[node.name]
        if head in ("number", "constant", "infinity"):
            return _CONSTANTS.get(node.name) or float(node.name or "inf")
        if head in ("sum", "product"):
            return self._accumulate_terms(node)
        if head in ("*", "/", "index", "norm") or head in _OPERATIONS:
            return self._apply_operation(node, [self.evaluate(x) for x in node.arguments])
        if (definition := expand_definition(node)) is not node:
            return self.evaluate(definition)
        raise UnsupportedError(f"cannot evaluate {node!s:.60} in floating point")

    def _apply_operation(self, node: Expression, values: list[Array]) -> Array:
        head, ranks = node.head, [len(x.shape) for x in node.arguments]
        if ranks[0] == 2 and head in _FACTORIZATIONS and node.name != "fro":
            self.budget.spend(2 + values[0].size * (1 / 150 + min(values[0].shape[-2:]) / 20_000))
        if head == "*" and all(ranks):
            self.budget.spend(values[0].size * values[1].shape[-1] ** (ranks[1] - 1) / 100_000)
            return np.matvec(*values) if ranks[1] == 1 else values[0] @ values[1]
        if head in ("*", "/"):
            left, right = (
                expand_axes(x, max(ranks) - r) for x, r in zip(values, ranks, strict=True)
            )
            return left * right if head == "*" else left / np.where(right == 0, np.nan, right)
        if head == "index":
            return _take_entries(*values)
        if head == "norm":
            return _compute_norm(node.name, ranks[0], *values)
        if head == "^" and ranks[0]:
            return _compute_matrix_power(*values)
        if head in COMPARISONS and ranks[0]:
            return _compare_arrays(head, values[0] - values[1], ranks[0])
        return _OPERATIONS[head](*values)

    def _accumulate_terms(self, node: Expression) -> Array:
        body, bound = node.arguments[:2]
        first, last = (self.evaluate(x) for x in node.arguments[2:])
        start, end = np.nanmin(first), np.nanmax(last)
        rank, width = len(node.shape), math.prod(int(self.evaluate(n)) for n in node.shape)
        names = body.variables & self.variables.keys() | node.arguments[3].variables
        lengths = (np.size(self.variables[name]) for name in names if name != bound.name)
        context_size = max([first.size, last.size, *(min(x, 1000) for x in lengths)])
        if not (end - start) * width * context_size < _MAX_ELEMENTS:
            raise UnsupportedError(f"{node!s:.60} has too many terms for floating point")
        indices = expand_axes(np.arange(start, max(start, end) + 1), self.depth)
        inner = replace(
            self,
            variables={**self.variables, bound.name: indices},
            depth=self.depth + 1,
            cache={x: v for x, v in self.cache.items() if bound.name not in x.variables},
        )
        terms = inner.evaluate(body)
        mask = expand_axes((first <= indices) & (indices <= last), rank)
        size = math.prod(np.broadcast_shapes(mask.shape, terms.shape))
        self.budget.spend(12 + size / 1000)
        terms = np.where(mask, terms, float(node.head == "product"))
        return terms.prod(axis=0) if node.head == "product" else terms.sum(axis=0)


def _take_entries(array: Array, *indices: Array) -> Array:
    rank = len(indices)
    position: Array = 0
    is_valid: Array = True
    for index, length in zip(indices, array.shape[-rank:], strict=True):
        is_valid = is_valid & (index >= 1) & (index <= length) & (index == np.round(index))
        position = position * length + index - 1
    position = np.where(is_valid, position, 0).astype(np.intp)[..., None]
    flat = array.reshape(*array.shape[:-rank], -1)
    flat, position = (
        x[(None,) * (max(flat.ndim, position.ndim) - x.ndim)] for x in (flat, position)
    )
    return np.where(is_valid, np.take_along_axis(flat, position, axis=-1)[..., 0], np.nan)


def _compute_norm(kind: str, rank: int, array: Array, exponent: Array = None) -> Array:
    if kind == "oo":
        return abs(array).max(axis=-1)
    if kind == "nuclear":
        return _apply_where_finite(np.linalg.svdvals, array).sum(axis=-1)
    if rank == 2:
        return np.sqrt((array**2).sum(axis=(-2, -1))) if kind else _compute_operator_norm(array)
    if exponent is None:
        return np.sqrt(np.vecdot(array, array))
    return (abs(array) ** exponent[..., None]).sum(axis=-1) ** (1 / exponent)


def _compute_matrix_power(matrix: Array, exponent: Array) -> Array:
    result: Array = np.nan
    for k in np.unique(exponent[abs(exponent) < 1e6]):
        power = np.linalg.matrix_power(_invert_matrices(matrix) if k < 0 else matrix, int(abs(k)))
        result = np.where(expand_axes(exponent == k, 2), power, result)
    return result * np.ones_like(matrix)


def _compare_arrays(operator: str, difference: Array, rank: int) -> Array:
    if operator in ("==", "!="):
        return _OPERATIONS[operator](abs(difference).max(axis=tuple(range(-rank, 0))), 0)
    return _OPERATIONS[operator](compute_eigenvalues(difference), 0).all(axis=-1)


def compute_margin(relation: Expression, evaluator: FloatEvaluator) -> Array:
    """A number in [-1, 1] that is negative where the relation fails, relative to its terms."""
    if relation.head in ("and", "or"):
        margins = [compute_margin(x, evaluator) for x in relation.arguments]
        return functools.reduce(np.minimum if relation.head == "and" else np.fmax, margins)
    if relation.head not in COMPARISONS:
        return np.where(evaluator.evaluate(relation), 1.0, -1.0)
    evaluator.budget.spend(5)
    left, right = relation.arguments
    axes = tuple(range(-len(left.shape), 0))
    difference = evaluator.evaluate(left) - evaluator.evaluate(right)
    terms = [term for side in (left, right) for term in list_summands(side)]
    scale = sum(abs(evaluator.evaluate(term)).max(axis=axes) for term in terms) + 1e-290
    if relation.head in ("==", "!="):
        return abs(difference).max(axis=axes) / scale * (1 if relation.head == "!=" else -1)
    difference = -difference if "<" in relation.head else difference
    if axes:
        evaluator.budget.spend(difference.size * (1 / 150 + difference.shape[-1] / 20_000))
        is_symmetric = abs(difference - difference.mT).max(axis=axes) <= 1e-9 * scale
        smallest = compute_eigenvalues(difference + difference.mT)[..., 0] / 2
        return np.where(is_symmetric, np.clip(smallest / scale, -1, 1), np.nan)
    return difference / scale
