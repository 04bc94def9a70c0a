"""Where a statement is claimed: a declaration for each variable, and side conditions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from ratecheck.expressions._substitution import make_fresh_variable
from ratecheck.expressions._tree import INFINITY, MINUS_INFINITY, Expression, call

type Structure = Literal["", "simplex", "symmetric", "psd", "pd"]


@dataclass(frozen=True)
class Range:
    """An interval, or the integers in it. An endpoint may mention variables, or be infinite."""

    low: Expression = MINUS_INFINITY
    high: Expression = INFINITY
    low_closed: bool = False
    high_closed: bool = False
    integer: bool = False

    def get_bounds(self, least: Expression, greatest: Expression) -> Iterator[Expression]:
        """Conditions: `least` is above the lower endpoint, and `greatest` below the upper."""
        if self.low is not MINUS_INFINITY:
            yield least >= self.low if self.low_closed else least > self.low
        if self.high is not INFINITY:
            yield greatest <= self.high if self.high_closed else greatest < self.high

    def __str__(self) -> str:
        interval = f"{'(['[self.low_closed]}{self.low}, {self.high}{')]'[self.high_closed]}"
        return f"integers {interval}" if self.integer else interval


@dataclass(frozen=True)
class Declaration:
    """A variable, which carries its shape or its distribution, and the set that it ranges over.

    For a vector, `range` is that of each entry.
    """

    variable: Expression
    range: Range = Range()
    structure: Structure = ""

    def get_hypotheses(self) -> Iterator[Expression]:
        """Conditions that hold exactly where the variable is in its set."""
        x = self.variable
        for dimension in x.shape:
            yield from (call("integer", dimension), dimension >= 1)
        if not x.shape:
            yield from [call("integer", x)] * self.range.integer
            yield from self.range.get_bounds(x, x)
        elif len(x.shape) == 1:
            yield from self.range.get_bounds(call("min", x), call("max", x))
        if self.structure == "simplex":
            index = make_fresh_variable("i", x.variables)
            yield call("min", x) >= 0
            yield call("==", call("sum", call("index", x, index), index, 1, x.shape[0]), 1)
        elif self.structure:
            yield call("==", call("transpose", x), x)
            if self.structure != "symmetric":
                yield call(">" if self.structure == "pd" else ">=", call("lambda_min", x), 0)

    def __str__(self) -> str:
        x = self.variable
        if x.head == "random":
            indices = ", ".join(f"1..{dimension}" for dimension in x.arguments[1:])
            return f"{x}{f'[{indices}]' if indices else ''} ~ {x.arguments[0]}"
        if self.structure:
            return f"{x} in {self.structure}({x.shape[0]})"
        if len(x.shape) == 2:
            return f"{x} in matrices({x.shape[0]}, {x.shape[1]})"
        if not x.shape:
            return f"{x} in {self.range}"
        exponent = f"({x.shape[0]})" if x.shape[0].arguments else x.shape[0]
        return f"{x} in {'reals' if self.range == Range() else self.range}^{exponent}"


@dataclass(frozen=True)
class Domain:
    """The points at which each variable is in its set, and each condition is defined and holds."""

    declarations: tuple[Declaration, ...] = ()
    conditions: tuple[Expression, ...] = ()
    symbols: Mapping[str, tuple[str, str]] = field(default_factory=dict, compare=False, repr=False)
    """For each identifier that was written in LaTeX, its symbol in normal form and as typed."""

    @cached_property
    def variables(self) -> dict[str, Expression]:
        """The declared variables by name, the random ones included."""
        return {entry.variable.name: entry.variable for entry in self.declarations}

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """The range of each scalar variable that is not random."""
        scalars = (entry for entry in self.declarations if not entry.variable.arguments)
        return {entry.variable.name: entry.range for entry in scalars}

    @cached_property
    def integers(self) -> frozenset[str]:
        """The names of the integer variables."""
        return frozenset(name for name, bounds in self.ranges.items() if bounds.integer)

    @cached_property
    def hypotheses(self) -> tuple[Expression, ...]:
        """Conditions that together hold exactly on the domain."""
        declared = (rule for entry in self.declarations for rule in entry.get_hypotheses())
        return tuple(dict.fromkeys([*declared, *self.conditions]))

    def __str__(self) -> str:
        # A comma between conditions can be ambiguous, as in "a < p, q < b".
        conditions = " and ".join(map(str, self.conditions))
        return ", ".join(filter(None, [*map(str, self.declarations), conditions]))


@dataclass(frozen=True)
class Approach:
    """Where a variable tends, as in "x -> 0+". `side` is "+", "-", or "" for both sides."""

    variable: Expression
    point: Expression
    side: str = ""

    def __str__(self) -> str:
        return f"{self.variable} -> {self.point}{self.side}"


@dataclass(frozen=True)
class Problem:
    """A statement with its quantifiers: some `constants` make it true on the whole `domain`.

    Definitions are expanded, and `aliases` gives their names back for display.
    """

    statement: Expression
    domain: Domain = Domain()
    approach: Approach | None = None
    constants: Domain = Domain()
    aliases: Mapping[Expression, str] = field(default_factory=dict, compare=False)
    premises: tuple[Expression, ...] = ()
    """Asymptotic conditions on the parameters: the statement is claimed only where they hold."""


def get_conjuncts(statement: Expression) -> tuple[Expression, ...]:
    """The relations of a chain such as a <= b < c, or the one relation."""
    if statement.head != "and":
        return (statement,)
    return tuple(part for argument in statement.arguments for part in get_conjuncts(argument))
