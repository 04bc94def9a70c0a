"""Expand a tree of random scalars, vectors and matrices into polynomials in independent variables.

A generator is a source of randomness, or an elementary function of a single source. Terms whose
coefficient is 0 are kept, so that a generator which is undefined is never lost.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq

from ratecheck.evaluation._arrays import invert_matrix
from ratecheck.evaluation._bodies import bind_value
from ratecheck.evaluation._distributions import Distribution, check_parameters
from ratecheck.evaluation._evaluator import Evaluator
from ratecheck.evaluation._program import is_scalar_operation
from ratecheck.evaluation._scalars import divide
from ratecheck.evaluation._sums import evaluate_dimensions
from ratecheck.evaluation._values import (
    ONE,
    ZERO,
    Point,
    UnsupportedError,
    get_integer,
    require,
    require_integer,
)
from ratecheck.expressions import Expression, call, number, variable

type Polynomial = dict[tuple[int, ...], Any]
"""The coefficient of each sorted tuple of generator indices."""
type Array = list[list[Polynomial]]
"""The rows of a matrix. A scalar is 1 x 1."""

OUTCOME = variable("$outcome")
MAX_DEGREE = 200
MAX_PRODUCT_TERMS = 500_000
_MAX_SUM_TERMS = 100_000


@dataclass
class Expander:
    """`generators` holds a source's index and a tree in OUTCOME and in `constants`.

    A source is a distribution. The entries of an inverse Wishart matrix are the one exception: the
    source is None, the tree is the entry's mean, and only terms of degree 1 in it have a value.
    """

    evaluator: Evaluator
    sources: list[Distribution | None] = field(default_factory=list)
    generators: list[tuple[int, Expression]] = field(default_factory=list)
    constants: dict[str, Any] = field(default_factory=dict)
    _arrays: dict[Expression, Array] = field(default_factory=dict)

    def expand(self, node: Expression, point: Point) -> Array:
        """The entries of a tree. Raises UnsupportedError unless they are polynomials."""
        self.evaluator.spend(10)
        if not node.random_variables:
            return _make_constant_array(self.evaluator.evaluate_finite(node, point))
        if node.head == "random" or (node.head == "inv" and node.arguments[0].head == "random"):
            if node not in self._arrays:
                self._arrays[node] = self._expand_random(node, point)
            return self._arrays[node]
        if node.head in ("sum", "product"):
            return self._expand_sum(node, point)
        if node.head == "^" and not node.arguments[1].random_variables:
            exponent = get_integer(self.evaluator.evaluate_finite(node.arguments[1], point))
            if exponent is not None and 1 <= exponent <= MAX_DEGREE:
                return self._expand_power(node.arguments[0], exponent, point)
        if node.head == "index" and not any(x.random_variables for x in node.arguments[1:]):
            array = self.expand(node.arguments[0], point)
            i, j = [*self._evaluate_integers(node.arguments[1:], point), 1][:2]
            require(1 <= i <= len(array) and 1 <= j <= len(array[0]), True)
            return [[array[i - 1][j - 1]]]
        is_extremum = node.head in ("min", "max") and node.arguments[0].shape
        # For one entry, moments give an exact mean. Quadrature would leave E[max(X)] > 0 undecided.
        if is_extremum and self._evaluate_integers(node.arguments[0].shape, point) == [1]:
            return self.expand(node.arguments[0], point)
        if not (is_scalar_operation(node) or node.head in _ARRAY_HEADS):
            raise UnsupportedError(f"{node!s:.60} is not a polynomial in its random variables")
        return self._apply_operation(node, [self.expand(x, point) for x in node.arguments])

    def _apply_operation(self, node: Expression, arguments: list[Array]) -> Array:
        x, y = arguments[0], arguments[-1]
        match node.head:
            case "+" | "-":
                return self._add_arrays(
                    [x, y if node.head == "+" else self._scale_array({(): -ONE}, y)]
                )
            case "negate":
                return self._scale_array({(): -ONE}, x)
            case "*":
                return self._multiply_arrays(x, y)
            case "/" if not node.arguments[1].random_variables:
                return self._scale_array({(): divide(ONE, y[0][0][()])}, x)
            case "transpose":
                return _transpose_array(x)
            case "dot" | "outer":
                pair = (_transpose_array(x), y) if node.head == "dot" else (x, _transpose_array(y))
                return self._multiply_arrays(*pair)
            case "trace":
                return [[self._add_polynomials(row[i] for i, row in enumerate(x))]]
            case "mean":
                return self._scale_array(
                    {(): ONE / len(x)}, [[self._add_polynomials(row[0] for row in x)]]
                )
        if node.head == "/":
            return self._scale_array(self._add_function(1 / OUTCOME, [{(): ONE}, y[0][0]]), x)
        return [[self._add_function(node, [argument[0][0] for argument in arguments])]]

    def _evaluate_integers(self, trees: Iterable[Expression], point: Point) -> list[int]:
        return [require_integer(self.evaluator.evaluate_finite(x, point)) for x in trees]

    def _add_polynomials(self, terms: Iterable[Polynomial]) -> Polynomial:
        total: Polynomial = {}
        for term in terms:
            self.evaluator.spend(len(term))
            for monomial, coefficient in term.items():
                total[monomial] = total.get(monomial, ZERO) + coefficient
        return total

    def _multiply_polynomials(self, x: Polynomial, y: Polynomial) -> Polynomial:
        degree = max(map(len, x), default=0) + max(map(len, y), default=0)
        if len(x) * len(y) > MAX_PRODUCT_TERMS or degree > MAX_DEGREE:
            raise UnsupportedError(
                f"a random polynomial may have {MAX_PRODUCT_TERMS} terms and degree {MAX_DEGREE}"
            )
        self.evaluator.spend(len(x) * len(y))
        limit = self.evaluator.limit_size
        return self._add_polynomials(
            {tuple(sorted(s + t)): limit(a * b) for t, b in y.items()} for s, a in x.items()
        )

    def _scale_array(self, factor: Polynomial, x: Array) -> Array:
        return [[self._multiply_polynomials(factor, entry) for entry in row] for row in x]

    def _add_arrays(self, arrays: list[Array]) -> Array:
        rows = zip(*arrays, strict=True)
        return [
            [self._add_polynomials(entries) for entries in zip(*row, strict=True)] for row in rows
        ]

    def _multiply_arrays(self, x: Array, y: Array) -> Array:
        for factor, other in ((x, y), (y, x)):
            if len(factor) == len(factor[0]) == 1:
                return self._scale_array(factor[0][0], other)
        columns = _transpose_array(y)
        return [
            [
                self._add_polynomials(map(self._multiply_polynomials, row, column, strict=True))
                for column in columns
            ]
            for row in x
        ]

    def _expand_power(self, base: Expression, exponent: int, point: Point) -> Array:
        if base.head == "norm" and exponent % 2 == 0 and is_euclidean_norm(base):
            entries = [entry for row in self.expand(base.arguments[0], point) for entry in row]
            factor, exponent = (
                [[self._add_polynomials(self._multiply_polynomials(x, x) for x in entries)]],
                exponent // 2,
            )
        else:
            factor = self.expand(base, point)
        result = factor
        for _ in range(exponent - 1):
            result = self._multiply_arrays(result, factor)
        return result

    def _expand_sum(self, node: Expression, point: Point) -> Array:
        term, bound, *ends = node.arguments
        first, last = self._evaluate_integers(ends, point)
        if last - first >= _MAX_SUM_TERMS or (last < first and node.shape):
            raise UnsupportedError(f"a sum of random terms may have 1 to {_MAX_SUM_TERMS} of them")
        terms = [self.expand(term, {**point, bound.name: fmpq(k)}) for k in range(first, last + 1)]
        if node.head == "sum":
            return self._add_arrays(terms or [[[{(): ZERO}]]])
        result: Array = [[{(): ONE}]]
        for factor in terms:
            result = self._multiply_arrays(result, factor)
        return result

    def _add_generator(self, source: int, tree: Expression) -> Polynomial:
        self.generators.append((source, tree))
        return {(len(self.generators) - 1,): ONE}

    def _add_source(self, distribution: Distribution) -> Polynomial:
        self.evaluator.spend(3)
        self.sources.append(distribution)
        return self._add_generator(len(self.sources) - 1, OUTCOME)

    def _add_function(self, node: Expression, arguments: list[Polynomial]) -> Polynomial:
        sources = {self.generators[i][0] for x in arguments for monomial in x for i in monomial}
        if len(sources) != 1 or self.sources[min(sources)] is None:
            raise UnsupportedError(f"{node!s:.60} is not a function of one random variable")
        return self._add_generator(
            min(sources), node.with_arguments(*map(self._build_tree, arguments))
        )

    def _build_tree(self, polynomial: Polynomial) -> Expression:
        total = number(0)
        for monomial, coefficient in polynomial.items():
            total += bind_value(self.constants, coefficient) * self.build_product(monomial)
        return total

    def build_product(self, indices: Iterable[int]) -> Expression:
        """The product of generators of one source, as a tree."""
        trees = [self.generators[index][1] for index in indices]
        product = number(1)
        for tree in dict.fromkeys(trees):
            product = call("*", product, tree ** trees.count(tree))
        return product

    def _expand_random(self, node: Expression, point: Point) -> Array:
        random = node if node.head == "random" else node.arguments[0]
        tree = random.arguments[0]
        if node.head == "inv" and tree.head != "Wishart":
            raise UnsupportedError(f"{node!s:.60} is not a polynomial in its random variables")
        if not tree.shape:
            distribution = Distribution.from_tree(self.evaluator, tree, point)
            row_count, column_count = evaluate_dimensions(self.evaluator, random, point)
            return [
                [self._add_source(distribution) for _ in range(column_count)]
                for _ in range(row_count)
            ]
        first, covariance = check_parameters(self.evaluator, tree, point)
        if tree.head == "Normal":
            return self._add_arrays(
                [_make_constant_array(first), self._expand_gaussian(covariance)]
            )
        if any(random in other.random_variables for other in self._arrays):
            raise UnsupportedError(f"{random.name} and its inverse are not independent")
        if node.head == "inv":
            require(first > covariance.nrows() + 1)
            self.sources.append(None)
            divisor = first - covariance.nrows() - 1
            means = [
                [bind_value(self.constants, x / divisor) for x in row]
                for row in invert_matrix(covariance).tolist()
            ]
            return [[self._add_generator(len(self.sources) - 1, x) for x in row] for row in means]
        columns = (self._expand_gaussian(covariance) for _ in range(require_integer(first)))
        return self._add_arrays([self._multiply_arrays(x, _transpose_array(x)) for x in columns])

    def _expand_gaussian(self, covariance: Any) -> Array:
        """A centered Gaussian vector as L*z, for a covariance L*D*L' and z ~ Normal(0, D)."""
        rows, n = covariance.tolist(), covariance.nrows()
        entries: list[Polynomial] = [{} for _ in range(n)]
        for k in range(n):
            self.evaluator.spend(n * n)
            pivot = rows[k][k]
            if pivot == 0:  # In a semidefinite matrix, the whole row is then 0.
                continue
            require(pivot > 0)
            [monomial] = self._add_source(Distribution(self.evaluator, "Normal", (ZERO, pivot)))
            for i in range(k, n):
                ratio = rows[i][k] / pivot if i > k else ONE
                entries[i] |= {} if ratio == 0 else {monomial: ratio}
                if i > k:
                    rows[i] = [a - ratio * b for a, b in zip(rows[i], rows[k], strict=True)]
        return [[entry] for entry in entries]


_ARRAY_HEADS = frozenset(
    {"+", "-", "negate", "*", "/", "transpose", "dot", "outer", "trace", "mean"}
)


def is_euclidean_norm(node: Expression) -> bool:
    """Whether a node is the root of the sum of its operand's squared entries."""
    operand, *exponents = node.arguments
    is_vector_norm = len(operand.shape) == 1 and all(p.rational == 2 for p in exponents)
    return node.head == "norm" and (node.name == "fro" or (is_vector_norm and not node.name))


def _make_constant_array(value: Any) -> Array:
    rows = value.tolist() if hasattr(value, "tolist") else [[value]]
    return [[{(): entry} for entry in row] for row in rows]


def _transpose_array(x: Array) -> Array:
    return [list(column) for column in zip(*x, strict=True)]
