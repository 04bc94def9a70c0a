"""The expression tree: numbers, variables, applications, binders and propositions.

Nothing is simplified on construction, so (x - 1)/(x - 1) stays undefined at 1. Nodes are interned:
two trees are equal exactly if they are the same object.
"""

import weakref
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from ratecheck.errors import InputError
from ratecheck.expressions._heads import BINDERS, ORDERS, PROBABILITY_OPERATORS
from ratecheck.expressions._sorts import Sort, infer_sort
from ratecheck.expressions._text import format_text

type Operand = Expression | int | Fraction

MAX_SIZE = 200_000
MAX_HEIGHT = 200

_SCOPES = BINDERS | PROBABILITY_OPERATORS
_INTERNED: weakref.WeakValueDictionary[Any, Expression] = weakref.WeakValueDictionary()


class Expression:
    """An operator or function `head` applied to `arguments`. An ill-sorted tree cannot be built.

    | head | arguments | name |
    |---|---|---|
    | number | | a decimal literal without a sign |
    | constant, infinity | | pi, e or EulerGamma; nothing |
    | variable | its dimensions, if it is a vector or a matrix | its name |
    | random | its distribution, then the dimensions of an i.i.d. array | its name |
    | a binder | the body, the bound variable, then the endpoints | for a limit: "", "+" or "-" |
    | diff | the body, the bound variable, the order, the point | |
    | norm | the operand, then p for the p-norm of a vector | "", "oo", "fro" or "nuclear" |
    | an order symbol | its operand | a serial number, so that O(x) - O(x) does not cancel |
    | apply | the arguments of a theorem's schematic function | the function's name |

    Random variables with different names are independent. E, Var, Cov and P bind all of them.
    """

    head: str
    arguments: tuple[Expression, ...]
    name: str
    sort: Sort
    shape: tuple[Expression, ...]
    """() for a scalar, (n,) for a vector and (m, n) for a matrix."""
    size: int
    height: int
    variables: frozenset[str]
    """The names of the free variables, with those in dimensions and distribution parameters."""
    random_variables: frozenset[Expression]
    """The random variables that no probability operator binds."""
    structural_variables: frozenset[str]
    """The variables that determine which vector, matrix or random variable a name denotes."""
    is_asymptotic: bool

    def __new__(cls, head: str, arguments: tuple[Expression, ...] = (), name: str = "") -> Self:
        node: Any = _INTERNED.get((head, arguments, name))
        if node is None:
            node = super().__new__(cls)
            node.head, node.arguments, node.name = head, arguments, name
            node._derive_attributes()
            _INTERNED[head, arguments, name] = node
        interned: Self = node
        return interned

    def _derive_attributes(self) -> None:
        head, arguments = self.head, self.arguments
        size = height = 0
        variables: frozenset[str] = frozenset([self.name] if head == "variable" else ())
        structural: frozenset[str] = frozenset()
        random: frozenset[Expression] = frozenset([self] if head == "random" else ())
        self.is_asymptotic = head in ORDERS or head in ("limit", "~", "->")
        for argument in arguments:
            size, height = size + argument.size, max(height, argument.height)
            variables |= argument.variables
            random |= argument.random_variables
            structural |= argument.structural_variables
            self.is_asymptotic |= argument.is_asymptotic
        self.size, self.height = size + 1, height + 1
        if self.size > MAX_SIZE or self.height > MAX_HEIGHT:
            raise InputError(f"a formula may have {MAX_SIZE} nodes and a height of {MAX_HEIGHT}")
        self.sort, self.shape = infer_sort(self)
        if head in BINDERS:
            body, bound, *outer = arguments
            variables = (body.variables - {bound.name}).union(*(x.variables for x in outer))
        if head == "variable":
            structural = structural.union(*(x.variables for x in arguments))
        self.variables, self.structural_variables = variables, structural
        self.random_variables = frozenset() if head in PROBABILITY_OPERATORS else random

    def __reduce__(self) -> tuple[Any, ...]:
        return Expression, (self.head, self.arguments, self.name)

    @property
    def is_scalar(self) -> bool:
        """Whether it denotes a real number."""
        return self.sort == "value" and not self.shape

    @cached_property
    def rational(self) -> Fraction | None:
        """The value of a literal such as 2, -0.5 or 1/3, and None for anything else."""
        if self.head == "number":
            return Fraction(Decimal(self.name))
        if self.head not in ("negate", "/"):
            return None
        first, last = self.arguments[0].rational, self.arguments[-1].rational
        if first is None or self.head == "negate":
            return first and -first
        return first / last if last else None

    def walk(self, *, enter_binders: bool = True) -> Iterator[Expression]:
        """Each distinct subtree, children first. Optionally, binders and E[...] count as leaves."""
        visited: set[Expression] = set()
        stack = [(self, False)]
        while stack:
            node, is_expanded = stack.pop()
            if is_expanded:
                yield node
            elif node not in visited:
                visited.add(node)
                stack.append((node, True))
                if enter_binders or node.head not in _SCOPES:
                    stack += ((argument, False) for argument in reversed(node.arguments))

    def with_arguments(self, *arguments: Expression) -> Expression:
        """The same head and name, applied to other arguments."""
        return Expression(self.head, arguments, self.name)

    def __add__(self, other: Operand) -> Expression:
        return call("+", self, other)

    def __radd__(self, other: Operand) -> Expression:
        return call("+", other, self)

    def __sub__(self, other: Operand) -> Expression:
        return call("-", self, other)

    def __rsub__(self, other: Operand) -> Expression:
        return call("-", other, self)

    def __mul__(self, other: Operand) -> Expression:
        return call("*", self, other)

    def __rmul__(self, other: Operand) -> Expression:
        return call("*", other, self)

    def __truediv__(self, other: Operand) -> Expression:
        return call("/", self, other)

    def __rtruediv__(self, other: Operand) -> Expression:
        return call("/", other, self)

    def __pow__(self, other: Operand) -> Expression:
        return call("^", self, other)

    def __rpow__(self, other: Operand) -> Expression:
        return call("^", other, self)

    def __neg__(self) -> Expression:
        return call("negate", self)

    def __lt__(self, other: Operand) -> Expression:
        return call("<", self, other)

    def __le__(self, other: Operand) -> Expression:
        return call("<=", self, other)

    def __gt__(self, other: Operand) -> Expression:
        return call(">", self, other)

    def __ge__(self, other: Operand) -> Expression:
        return call(">=", self, other)

    def __str__(self) -> str:
        return format_text(self)

    def __repr__(self) -> str:
        return f"<Expression {self}>"


def number(value: Operand) -> Expression:
    """A rational literal. An expression is returned as it is."""
    if isinstance(value, Expression):
        return value
    # Decimal has no limit on the digits that it prints, unlike int.
    numerator = Expression("number", (), str(Decimal(abs(value.numerator))))
    signed = -numerator if value < 0 else numerator
    return signed if value.denominator == 1 else signed / value.denominator


def variable(name: str, *dimensions: Operand) -> Expression:
    """A scalar variable, or with `dimensions` a vector or a matrix."""
    return Expression("variable", tuple(map(number, dimensions)), name)


def call(head: str, *arguments: Operand) -> Expression:
    """An application, such as call("exp", x), call("==", x, 1) or call("sum", body, k, 1, n)."""
    return Expression(head, tuple(map(number, arguments)))


PI = Expression("constant", (), "pi")
EULER_NUMBER = Expression("constant", (), "e")
INFINITY = Expression("infinity")
MINUS_INFINITY = -INFINITY
