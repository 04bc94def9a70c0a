"""Paths through a domain, as formulas in a parameter that tends to infinity."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from ratecheck.certificates.goals import BlockArray
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    PI,
    Declaration,
    Domain,
    Expression,
    Operand,
    Problem,
    call,
    make_fresh_variable,
    number,
    substitute,
    variable,
)
from ratecheck.prove.constants._values import fold_literals
from ratecheck.prove.counterexamples import Axis, build_parametrizations

type Coordinate = Expression | BlockArray
type Path = Mapping[str, Coordinate]
"""Each formula may mention the parameter and the scalars before it."""

type _Options = Iterator[tuple[int, Operand]]
"""Formulas for a scalar, each after its cost."""

_MAX_COST = 9
_MAX_LITERALS = 4
_PERIODIC_HEADS = frozenset({"sin", "cos", "tan", "cot", "sec", "csc"})


class _Choice(NamedTuple):
    name: str
    options: Mapping[Coordinate, int]


class PathFamily:
    """Paths of a problem. Some leave the domain. With `uses_constants`, they may mention those."""

    def __init__(self, problem: Problem, *, uses_constants: bool = False) -> None:
        self._problem = problem
        self._domain = problem.domain if uses_constants else _remove_constants(problem)
        if uses_constants:  # The constants come first, so that an endpoint may mention them.
            declarations = (*problem.constants.declarations, *self._domain.declarations)
            self._domain = replace(self._domain, declarations=declarations)
        nodes = (x for part in (problem.statement, *problem.domain.hypotheses) for x in part.walk())
        names = {*problem.domain.variables, *problem.constants.variables, *(x.name for x in nodes)}
        self.parameter = make_fresh_variable("s", names)
        self._choices = list(self._iterate_choices())

    def iterate_paths(self, is_feasible: Callable[[Path], bool]) -> Iterator[Path]:
        """The paths in order of cost, without those with a prefix that is not feasible."""
        is_prefix_feasible = functools.cache(lambda prefix: is_feasible(dict(prefix)))

        def extend_path(prefix: tuple[tuple[str, Coordinate], ...], cost: int) -> Iterator[Path]:
            if len(prefix) == len(self._choices):
                yield from [dict(prefix)] * (cost == 0)
                return
            name, options = self._choices[len(prefix)]
            is_last = len(prefix) + 1 == len(self._choices)
            for option, option_cost in options.items():
                longer = (*prefix, (name, option))
                if (option_cost == cost if is_last else option_cost <= cost) and is_prefix_feasible(
                    longer
                ):
                    yield from extend_path(longer, cost - option_cost)

        for cost in range(_MAX_COST + 1):
            yield from extend_path((), cost)

    def _iterate_choices(self) -> Iterator[_Choice]:
        problem, s = self._problem, self.parameter
        moving = problem.approach.variable.name if problem.approach else None
        parametrization = build_parametrizations(self._domain)[0]
        earlier: list[Expression] = []
        skipped = {moving, *problem.constants.variables}
        for axis in (x for x in parametrization.axes if x.name not in skipped):
            options = itertools.chain(
                _iterate_boundary_options(axis, s), self._iterate_interior_options(axis, earlier)
            )
            yield _make_choice(axis.name, ((k, fold_literals(number(x))) for k, x in options))
            earlier.append(variable(axis.name))
        for name, formula in parametrization.solved:
            yield _Choice(name, {formula: 0})
        if approach := problem.approach:
            # The path variable grows faster than the parameters, which are fixed and large.
            signs = {"+": [1], "-": [-1], "": [1, -1]}[approach.side]
            near = [approach.point + sign / s**4 for sign in signs]
            values = {INFINITY: [s**4], MINUS_INFINITY: [-(s**4)]}.get(approach.point, near)
            yield _Choice(approach.variable.name, dict.fromkeys(values, 0))
        for entry in problem.domain.declarations:
            if entry.variable.head == "variable" and entry.variable.shape:
                iterate = _iterate_matrices if entry.variable.shape[1:] else _iterate_vectors
                blocks = iterate(entry, s)
                folded = (
                    (k, BlockArray(*(fold_literals(number(y)) for y in x))) for k, x in blocks
                )
                yield _make_choice(entry.variable.name, folded)

    def _iterate_interior_options(self, axis: Axis, earlier: Sequence[Expression]) -> _Options:
        """Neighborhoods of 0, 1, the statement's literals and the other variables."""
        s, nodes = self.parameter, list(self._problem.statement.walk())
        literals = sorted({x.rational or 0 for x in nodes if x.head == "number"} - {0, 1})
        anchors = [(1, number(0)), (2, number(1)), (3, number(-1)), *((2, x) for x in earlier)]
        anchors += ((3, number(x)) for x in literals[:_MAX_LITERALS])
        for cost, anchor in anchors:
            yield from ((cost, anchor), (cost + 1, anchor + 1))
            if not axis.is_integer:
                yield from ((cost, anchor + 1 / s), (cost + 1, anchor - 1 / s))
        for x in earlier:
            yield from ((3, -x), (3, 2 * x), (3, x + s))
        if not (axis.is_integer or _PERIODIC_HEADS.isdisjoint(x.head for x in nodes)):
            for angle in (PI / 2, PI, 3 * PI / 2, 2 * PI):
                yield from ((2, angle), (2, angle - 1 / s), (2, 2 * PI * s + angle))


def _make_choice(name: str, options: Iterator[tuple[int, Coordinate]]) -> _Choice:
    costs: dict[Coordinate, int] = {}
    for cost, option in sorted(options, key=lambda entry: entry[0]):
        costs.setdefault(option, cost)
    return _Choice(name, costs)


def _remove_constants(problem: Problem) -> Domain:
    """The domain without the endpoints and conditions that mention an unspecified constant."""
    names, declarations = problem.constants.variables.keys(), []
    for entry in problem.domain.declarations:
        low = MINUS_INFINITY if entry.range.low.variables & names else entry.range.low
        high = INFINITY if entry.range.high.variables & names else entry.range.high
        declarations.append(replace(entry, range=replace(entry.range, low=low, high=high)))
    conditions = (x for x in problem.domain.conditions if x.variables.isdisjoint(names))
    return Domain(tuple(declarations), tuple(conditions))


def _iterate_boundary_options(axis: Axis, s: Expression) -> _Options:
    """A central value, and ways to reach each endpoint and each boundary of a condition."""
    low, high = axis.low, axis.high
    if low and high:
        yield 0, call("floor", (low + high) / 2) if axis.is_integer else (low + high) / 2
    else:
        yield 0, low + 1 if low else high - 1 if high else 1
    boundaries = [(x, sign) for x, sign in ((low, 1), (high, -1)) if x]
    boundaries += ((x, sign) for _, roots in axis.cuts for x in roots for sign in (1, -1))
    width = high - low if low and high and (high - low).variables else number(1)
    for anchor, sign in boundaries:
        if axis.is_integer and anchor not in (low, high):
            yield 1, call("ceil" if sign > 0 else "floor", anchor)
        yield from ((1, anchor), (1, anchor + sign), (2, anchor + 2 * sign))
        if anchor.variables:
            yield from ((2, anchor * 2), (2, anchor / 2), (2, anchor + sign * s))
        if not axis.is_integer:
            steps = ((1, 1 / s), (2, 1 / s**2), (3, 1 / call("sqrt", s)), (3, call("exp", -s)))
            yield from ((cost, anchor + sign * width * step) for cost, step in steps)
    scales = [(1, s), (2, s**2)]
    if not axis.is_integer:
        scales += [(3, call("sqrt", s)), (3, call("log", s)), (3, call("exp", s))]
    for cost, scale in scales:
        yield from ((cost, scale), (cost, -scale))


def _iterate_vectors(entry: Declaration, s: Expression) -> Iterator[tuple[int, Sequence[Operand]]]:
    """A first entry, and one value for all others."""
    [n], bounds, half = entry.variable.shape, entry.range, number(1) / 2
    root, tiny = 1 / call("sqrt", n), call("exp", -s)
    pairs: list[tuple[int, Operand, Operand]] = [
        *((0, 1, 1), (1, 1, 0), (1, 0, 1), (1, 0, 0), (1, s, s), (1, 1 / s, 1 / s), (1, 1 / s, 1)),
        *((2, 1, -1), (2, -1, -1), (2, 1, 1 / s), (2, s, 1), (2, 1, root), (2, root, root)),
        *((2, 1 / n, 1 / n), (2, 1, 1 / n), (2, 1 + 1 / s, 1), (2, s, 0), (2, 1 / s, 0)),
        *((3, tiny, 1), (3, 1 - n, 1), (3, -1, 0), (3, 2, 1), (3, half, half), (3, half, 1 / s)),
    ]
    for cost, first, other in pairs:
        variants = [(number(first), number(other))]
        if entry.structure == "simplex":
            total = n * other if number(first) is number(other) else first + (n - 1) * other
            variants = [(first / total, other / total)]
        elif bounds.low is not MINUS_INFINITY:
            width = 1 if bounds.high is INFINITY else bounds.high - bounds.low
            variants.append((bounds.low + width * first, bounds.low + width * other))
        elif bounds.high is not INFINITY:
            variants.append((bounds.high - first, bounds.high - other))
        yield from ((cost, (x, 0, y, 0, 0)) for x, y in variants)


def _iterate_matrices(entry: Declaration, s: Expression) -> Iterator[tuple[int, Sequence[Operand]]]:
    """Diagonal, rank-one, triangular and nearly singular matrices."""
    n, small = entry.variable.shape[1], 1 / s
    diagonals: list[tuple[int, Operand, Operand]] = [
        *((0, 1, 1), (1, 1, 0), (1, s, s), (1, small, small), (1, small, 1), (2, 0, 1), (2, 0, 0)),
        *((2, 1, small), (2, s, 1), (2, 1, -1), (2, -1, -1), (2, 2, 2), (2, 1 + small, 1 + small)),
        *((3, s, 0), (3, small, 0), (3, 1, 1 / n), (3, 1, 1 / call("sqrt", n)), (3, 1 / n, 1 / n)),
    ]
    yield from ((cost, (first, 0, 0, 0, other)) for cost, first, other in diagonals)
    yield from ((1, (1, 1, 1, 1, 0)), (3, (1 / n, 1 / n, 1 / n, 1 / n, 0)), (3, (s, s, s, s, 0)))
    yield from ((2, (1 + small, 1, 1, 1, small)), (2, (0, 1, 1, 0, 0)), (3, (2, 1, 1, 1, 1)))
    yield 3, (1, small, small, small**2, 0)
    if not entry.structure:
        yield from ((1, (1, 1, 0, 0, 0)), (1, (1, 0, 1, 0, 0)), (2, (0, 1, 0, 0, 0)))
        yield from ((2, (1, s, 0, 0, 1)), (3, (0, 0, 1, 0, 0)), (3, (0, 1, -1, 0, 0)))


def list_formulas(path: Path) -> list[tuple[str, Expression]]:
    """Each scalar formula and each entry of an array, after the name of its variable."""
    return [(k, y) for k, x in path.items() for y in (x if isinstance(x, BlockArray) else [x])]


def resolve_path(path: Path) -> dict[str, Coordinate]:
    """The path with formulas in the parameter alone."""
    scalars: dict[str, Expression] = {}
    resolved: dict[str, Coordinate] = {}
    for name, x in path.items():
        if isinstance(x, BlockArray):
            resolved[name] = BlockArray(*(fold_literals(substitute(y, scalars)) for y in x))
        else:
            resolved[name] = scalars[name] = fold_literals(substitute(x, scalars))
    return resolved


def format_path(path: Path, domain: Domain) -> dict[str, str]:
    """The text of each coordinate of a resolved path."""
    scalars = {name: x for name, x in path.items() if isinstance(x, Expression)}
    return {
        name: _format_block(x, substitute(domain.variables[name], scalars).shape)
        if isinstance(x, BlockArray)
        else str(x)
        for name, x in path.items()
    }


def _format_block(block: BlockArray, shape: Sequence[Expression]) -> str:
    def format_row(first: Expression, other: Expression, length: Expression) -> str:
        return f"[{first}, {other}" + ("]" if length.rational == 2 else f", ..., {other}]")

    if len(shape) == 1:
        return format_row(block.corner, block.column, shape[0])
    last = fold_literals(block.interior + block.diagonal)
    if all(x.rational == 0 for x in (block.row, block.column, block.interior)):
        return f"diag({format_row(block.corner, last, shape[1])[1:-1]})"
    first_row = format_row(block.corner, block.row, shape[1])
    if block.diagonal.rational == 0 or shape[0].rational == 2:
        rows = [first_row, format_row(block.column, last, shape[1])]
        return f"[{', '.join(rows + ['...'] * (shape[0].rational != 2))}]"
    second_row = f"[{block.column}, {last}, {block.interior}, ..., {block.interior}]"
    return f"[{first_row}, {second_row}, ...] with {last} along the remaining diagonal"
