"""The sort and shape of a node, from those of its arguments."""

import functools
import re
from typing import TYPE_CHECKING, Literal

from ratecheck.errors import InputError
from ratecheck.expressions._heads import (
    BINDERS,
    COMPARISONS,
    CONNECTIVES,
    CONSTANTS,
    ORDERS,
    PARAMETER_COUNTS,
    PROBABILITY_OPERATORS,
    RELATIONS,
)
from ratecheck.expressions._text import format_text

if TYPE_CHECKING:
    from ratecheck.expressions._tree import Expression

type Sort = Literal["value", "proposition", "distribution"]
type Shape = tuple[Expression, ...]

MAX_DIGITS = 30_000
_LITERAL = re.compile(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?0*[0-9]{1,4})?")

# Argument shapes, then the result's. A letter is a dimension, and "." is a scalar.
_SAME_SHAPE = (". . .", "n n n", "mn mn mn")
_SIGNATURES: dict[str, tuple[str, ...]] = {
    "+": _SAME_SHAPE,
    "-": _SAME_SHAPE,
    "negate": (". .", "n n", "mn mn"),
    "*": (". . .", ". n n", "n . n", ". mn mn", "mn . mn", "mn n m", "mk kn mn"),
    "/": (". . .", "n . n", "mn . mn"),
    "^": (". . .", "nn . nn"),
    **dict.fromkeys(["==", "!="], (". . .", "n n .", "mn mn .")),
    **dict.fromkeys(["<", "<=", ">", ">="], (". . .", "nn nn .")),
    **dict.fromkeys(["~", "->", "Cov"], (". . .",)),
    **dict.fromkeys(["integer", "Var", *ORDERS], (". .",)),
    "E": (". .", "n n", "mn mn"),
    "index": ("n . .", "mn . . ."),
    "norm": ("n .", "n . .", "mn ."),
    "norm oo": ("n .",),
    **dict.fromkeys(["norm fro", "norm nuclear"], ("mn .",)),
    "dot": ("n n .",),
    "mean": ("n .",),
    "outer": ("m n mn",),
    "transpose": ("mn nm",),
    "inv": ("nn nn",),
    "eigenvalues": ("nn n",),
    **dict.fromkeys(["trace", "det", "lambda_max", "lambda_min"], ("nn .",)),
    "sum": (". . . . .", "n . . . n", "mn . . . mn"),
    **dict.fromkeys(BINDERS - {"sum", "limit"}, (". . . . .",)),
    **dict.fromkeys(["limit", "limit +", "limit -"], (". . . .",)),
    **{name: (". " * count + ".",) for name, count in PARAMETER_COUNTS.items()},
    "Normal": (". . .", "n nn n"),
    "Wishart": (". nn nn",),
}


class SortError(InputError):
    """An operation was applied to arguments of the wrong sort or shape."""


def infer_sort(node: Expression) -> tuple[Sort, Shape]:
    """The sort and shape of a new node. Raises SortError if it has none."""
    head, arguments = node.head, node.arguments
    if head in ("number", "constant", "infinity"):
        _require_sort(not arguments and _is_valid_leaf(head, node.name), f"invalid {head}")
        return "value", ()
    if head in ("variable", "random"):
        return "value", _infer_variable_shape(node)
    if head in PROBABILITY_OPERATORS:
        random = frozenset().union(*(argument.random_variables for argument in arguments))
        _require_sort(len({x.name for x in random}) == len(random), "a name has two distributions")
    if head in CONNECTIVES or head == "P":
        is_valid = len(arguments) == 1 if head == "P" else len(arguments) >= 2
        is_valid &= not node.name and all(x.sort == "proposition" for x in arguments)
        _require_sort(is_valid, f"{head} applies to conditions, such as X >= t")
        return ("value" if head == "P" else "proposition"), ()
    if head in ("KL", "TV"):
        is_valid = [x.sort for x in arguments] == ["distribution"] * 2 and not node.name
        _require_sort(is_valid, f"{head} takes two distributions, such as Normal(0, 1)")
        _require_sort(arguments[0].shape == arguments[1].shape, f"{head} needs equal dimensions")
        return "value", ()
    for argument in arguments:
        _require_sort(argument.sort == "value", f"{head} does not apply to a {argument.sort}")
    if head in PARAMETER_COUNTS:
        _require_sort(
            not any(x.random_variables for x in arguments), "a parameter cannot be random"
        )
        return "distribution", _infer_shape(node)
    if head in BINDERS:
        _check_binder(node)
    is_proposition = head in RELATIONS or head == "integer"
    return ("proposition" if is_proposition else "value"), _infer_shape(node)


def _is_valid_leaf(head: str, name: str) -> bool:
    if head == "number":
        return len(name) <= MAX_DIGITS and bool(_LITERAL.fullmatch(name))
    return name in CONSTANTS if head == "constant" else not name


def _infer_variable_shape(node: Expression) -> Shape:
    dimensions = node.arguments
    if node.head == "random":
        is_valid = bool(dimensions) and dimensions[0].sort == "distribution"
        _require_sort(is_valid, f"{node.name} needs a distribution")
        distribution, dimensions = dimensions[0], dimensions[1:]
        if distribution.shape:
            _require_sort(not dimensions, f"the entries of {node.name} need a scalar distribution")
            return distribution.shape
    _require_sort(bool(node.name) and len(dimensions) <= 2, "an array has one or two dimensions")
    return _check_dimensions(dimensions)


def _check_dimensions(dimensions: Shape) -> Shape:
    is_valid = all(x.is_scalar and not (x.random_variables or x.is_asymptotic) for x in dimensions)
    _require_sort(is_valid, "a dimension must be an integer")
    return dimensions


def _check_binder(node: Expression) -> None:
    _require_sort(len(node.arguments) >= 3, f"{node.head} needs a body, a variable and its range")
    body, bound = node.arguments[:2]
    _require_sort(
        bound.head == "variable", f"the second argument of {node.head} must be a variable"
    )
    fixed = body.structural_variables.union(*(x.variables for x in body.random_variables))
    fixed = fixed.union(*(dimension.variables for dimension in body.shape))
    _require_sort(
        bound.name not in fixed,
        f"{node.head} cannot bind {bound.name}, a dimension or a distribution's parameter",
    )


def _infer_shape(node: Expression) -> Shape:
    head, arguments = node.head, node.arguments
    is_plain = not node.name or head in ORDERS or head == "apply"
    key = head if is_plain else f"{head} {node.name}"
    if key == "eye" and len(arguments) == 1:
        return _check_dimensions(arguments) * 2
    return _match_signature(head, key, tuple(argument.shape for argument in arguments))


@functools.lru_cache(maxsize=1024)
def _match_signature(head: str, key: str, shapes: tuple[Shape, ...]) -> Shape:
    if key in ("min", "max") and len(shapes) == 1:
        signatures: tuple[str, ...] = ("n .",)
    else:
        _require_sort(key == head or key in _SIGNATURES, f"unknown function {key:.40}")
        signatures = _SIGNATURES.get(key, (". " * len(shapes) + ".",))
    for signature in signatures:
        *patterns, result = (word.strip(".") for word in signature.split())
        if [len(pattern) for pattern in patterns] == [len(shape) for shape in shapes]:
            pairs = list(zip("".join(patterns), sum(shapes, ()), strict=True))
            dimensions = dict(pairs)
            if all(dimensions[letter] is dimension for letter, dimension in pairs):
                return tuple(dimensions[letter] for letter in result)
    operation = f"'{head}'" if head in COMPARISONS or not head.isalpha() else key
    raise SortError(f"{operation:.40} does not apply to {' and '.join(map(format_shape, shapes))}")


def format_shape(shape: Shape) -> str:
    """For example "a scalar" or "a 2 x n matrix"."""
    if len(shape) == 2:
        return f"a {format_text(shape[0])} x {format_text(shape[1])} matrix"
    return f"a vector of length {format_text(shape[0])}" if shape else "a scalar"


def _require_sort(condition: bool, message: str) -> None:
    if not condition:
        raise SortError(message)
