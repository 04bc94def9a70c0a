"""Operations on vectors and matrices, which are exact if all their entries are."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from ratecheck.errors import InputError
from ratecheck.evaluation._scalars import compute_maximum, compute_minimum, compute_power, divide
from ratecheck.evaluation._spectra import compute_eigenvalues, decide_definiteness
from ratecheck.evaluation._values import (
    MAX_EXACT_BITS,
    ONE,
    ZERO,
    DomainError,
    UndecidedError,
    UnsupportedError,
    require,
    require_integer,
)
from ratecheck.expressions import Expression, format_shape
from ratecheck.runtime.budget import Budget

MAX_VECTOR_LENGTH = 100_000
MAX_MATRIX_DIMENSION = 300
_SPECTRAL = frozenset({"lambda_max", "lambda_min", "eigenvalues"})


def check_shape(node: Expression, value: Any, dimensions: Sequence[Any]) -> None:
    """Check the value of an array variable against its dimensions, of which None is unknown."""
    is_valid = isinstance(value, fmpq_mat | arb_mat) and all(
        actual >= 1 and (expected is None or expected == actual)
        for actual, expected in zip((value.nrows(), value.ncols()), (*dimensions, 1), strict=False)
    )
    if not is_valid:
        raise InputError(f"{node.name} must be {format_shape(node.shape)}")
    check_size(value.nrows(), value.ncols())


def check_size(row_count: int, column_count: int) -> None:
    """Refuse an array that is past the limits."""
    limit = MAX_VECTOR_LENGTH if column_count == 1 else MAX_MATRIX_DIMENSION
    if max(row_count, column_count) > limit:
        raise UnsupportedError(
            f"a vector may have {MAX_VECTOR_LENGTH} entries, "
            f"and a matrix {MAX_MATRIX_DIMENSION} rows and columns"
        )


def make_matrix(row_count: int, column_count: int, entries: Sequence[Any]) -> Any:
    """A matrix from its entries in row-major order."""
    if all(isinstance(entry, fmpq) for entry in entries):
        return fmpq_mat(row_count, column_count, entries)
    return arb_mat(row_count, column_count, [arb(entry) for entry in entries])


def apply_array_operation(node: Expression, budget: Budget, *arguments: Any) -> Any:
    """The value of a node that takes or gives an array, from the values of its arguments."""
    head = node.head
    if head == "index":
        return _get_entry(*arguments)
    if head == "^":
        return _compute_matrix_power(arguments[0], arguments[1], budget)
    is_spectral = head in _SPECTRAL or (
        head == "norm" and len(node.arguments[0].shape) == 2 and node.name != "fro"
    )
    degree = 4 if is_spectral else 3.5 if head in ("inv", "det") else 3 if head == "*" else 2
    arguments = tuple(_prepare_operand(x, degree, budget) for x in arguments)
    if head == "norm":
        return _compute_norm(node, *arguments)
    if head not in _OPERATIONS:
        raise UnsupportedError(f"cannot evaluate {node!s:.60} as a value")
    return _OPERATIONS[head](*arguments)


def _prepare_operand(x: Any, degree: float, budget: Budget) -> Any:
    """Count the work of an operation of order n^degree, and round entries that are too large."""
    if not isinstance(x, fmpq_mat | arb_mat):
        return x
    size, rank = x.nrows() * x.ncols(), min(x.nrows(), x.ncols())
    budget.spend(size / 10)
    bits = max(e.height_bits() for e in x.entries()) if isinstance(x, fmpq_mat) else ctx.prec
    if isinstance(x, fmpq_mat) and degree > 2 and rank > 1:  # FLINT clears the denominators.
        bits += _count_denominator_bits(x)
    if isinstance(x, fmpq_mat) and bits * (rank if degree > 3 else 1) > MAX_EXACT_BITS:
        x, bits = arb_mat(x), ctx.prec
    budget.spend(size * rank ** (degree - 2) * (1 + bits / 64) ** 1.3 / 1000)
    return x


def _count_denominator_bits(matrix: fmpq_mat) -> int:
    multiple = 1
    for denominator in {int(entry.q) for entry in matrix.entries()}:
        multiple = math.lcm(multiple, denominator)
        if multiple.bit_length() > MAX_EXACT_BITS:
            break
    return multiple.bit_length()


def _get_entry(array: Any, row: Any, column: Any = ONE) -> Any:
    i, j = require_integer(row), require_integer(column)
    require(1 <= i <= array.nrows() and 1 <= j <= array.ncols(), True)
    return array[i - 1, j - 1]


def _multiply_arrays(left: Any, right: Any) -> Any:
    if isinstance(left, fmpq | arb):
        left, right = right, left
    if isinstance(right, arb | arb_mat) or isinstance(left, arb_mat):
        return arb_mat(left) * (arb(right) if isinstance(right, fmpq | arb) else arb_mat(right))
    return left * right


def _make_identity(dimension: Any) -> fmpq_mat:
    n = require_integer(dimension)
    require(n >= 1, True)
    check_size(n, n)
    return fmpq_mat(n, n, [int(i == j) for i in range(n) for j in range(n)])


def invert_matrix(matrix: Any) -> Any:
    """The inverse."""
    try:
        return matrix.inv()
    except ZeroDivisionError:
        raise DomainError if isinstance(matrix, fmpq_mat) else UndecidedError from None


def _compute_matrix_power(matrix: Any, exponent: Any, budget: Budget) -> Any:
    n = require_integer(exponent)
    base = invert_matrix(_prepare_operand(matrix, 3.5, budget)) if n < 0 else matrix
    result = _make_identity(fmpq(matrix.nrows()))
    for digit in f"{abs(n):b}":
        result = _prepare_operand(result, 3, budget)
        result = _multiply_arrays(result, result)
        result = _multiply_arrays(result, base) if digit == "1" else result
    return result


def _compute_outer_product(left: Any, right: Any) -> Any:
    check_size(left.nrows(), right.nrows())
    return _multiply_arrays(left, right.transpose())


def _compute_norm(node: Expression, array: Any, exponent: Any = None) -> Any:
    if node.name == "oo":
        return compute_maximum(*map(abs, array.entries()))
    if len(node.arguments[0].shape) == 1 or node.name == "fro":
        p = fmpq(2) if exponent is None else exponent
        require(p >= 1, p < 1)
        total = sum((_compute_magnitude_power(x, p) for x in array.entries()), ZERO)
        return _compute_magnitude_power(total, 1 / p)
    if decide_symmetry(array):
        singular_values = [abs(x) for x in compute_eigenvalues(array)]
    else:
        transpose = array.transpose()
        gram = transpose * array if array.ncols() <= array.nrows() else array * transpose
        singular_values = [_compute_magnitude_power(x, ONE / 2) for x in compute_eigenvalues(gram)]
    return sum(singular_values, ZERO) if node.name else compute_maximum(*singular_values)


def _compute_magnitude_power(x: Any, exponent: Any) -> Any:
    """|x|^exponent for a positive exponent, also for a ball that contains 0."""
    if x != 0 or x == 0:
        return compute_power(abs(x), exponent)
    return arb(0).union(arb(compute_power(x.abs_upper(), exponent)))


def _decide_equality(pairs: list[tuple[Any, Any]]) -> bool | None:
    return False if any(a != b for a, b in pairs) else all(a == b for a, b in pairs) or None


def decide_symmetry(matrix: Any) -> bool | None:
    """Balls off the diagonal leave this undecided, even if they are the same balls."""
    n = matrix.nrows()
    if n != matrix.ncols():
        return False
    return _decide_equality([(matrix[i, j], matrix[j, i]) for i in range(n) for j in range(i)])


def _compute_symmetric_eigenvalues(matrix: Any) -> list[Any]:
    is_symmetric = decide_symmetry(matrix)
    require(is_symmetric is True, is_symmetric is False)
    return compute_eigenvalues(matrix)


def compare_arrays(relation: str, left: Any, right: Any, budget: Budget) -> bool | None:
    """Decide an equation between arrays, or the Loewner order between symmetric matrices."""
    if relation in ("==", "!="):
        is_equal = _decide_equality(list(zip(left.entries(), right.entries(), strict=True)))
        return None if is_equal is None else is_equal == (relation == "==")
    difference = _prepare_operand(right - left if "<" in relation else left - right, 4, budget)
    return decide_definiteness(difference, is_strict="=" not in relation)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "negate": lambda a: -a,
    "*": _multiply_arrays,
    "/": lambda a, divisor: _multiply_arrays(a, divide(ONE, divisor)),
    "dot": lambda x, y: _multiply_arrays(x.transpose(), y)[0, 0],
    "outer": _compute_outer_product,
    "mean": lambda x: sum(x.entries(), ZERO) / x.nrows(),
    "max": lambda x: compute_maximum(*x.entries()),
    "min": lambda x: compute_minimum(*x.entries()),
    "eye": _make_identity,
    "transpose": lambda a: a.transpose(),
    "inv": invert_matrix,
    "det": lambda a: a.det(),
    "trace": lambda a: sum((a[i, i] for i in range(a.nrows())), ZERO),
    "eigenvalues": lambda a: make_matrix(a.nrows(), 1, _compute_symmetric_eigenvalues(a)),
    "lambda_min": lambda a: _compute_symmetric_eigenvalues(a)[0],
    "lambda_max": lambda a: _compute_symmetric_eigenvalues(a)[-1],
}
