"""The exact set of exponents, or other parameters, at which asymptotic conditions hold."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from flint import ctx, fmpq

from ratecheck.certificates import PRECISION, Step
from ratecheck.certificates.goals import analyze_motions
from ratecheck.errors import InputError
from ratecheck.evaluation import evaluate
from ratecheck.expressions import INFINITY, MINUS_INFINITY, Expression, Problem, get_conjuncts
from ratecheck.parsing import Conditions, parse_expression
from ratecheck.prove.asymptotics._cases import Leaf
from ratecheck.prove.asymptotics._cells import ParameterSpace, is_in_cell
from ratecheck.prove.asymptotics._claims import ClaimSearch
from ratecheck.prove.asymptotics._conditions import (
    DEFAULT_TIME_LIMIT,
    parse_conditions,
    run_with_time_limit,
)
from ratecheck.prove.asymptotics._decision import BUDGET_MESSAGE, create_asymptotic_search
from ratecheck.prove.asymptotics._linear import Cell, format_cell
from ratecheck.prove.asymptotics._pieces import intersect_cells, merge_cells
from ratecheck.runtime.budget import BudgetExceededError

REGION_WORK = 2_000_000


@dataclass(frozen=True)
class Partition:
    """Cells that cover `base`: where conditions hold, where they fail, and the undecided rest."""

    base: Cell
    inside: tuple[Cell, ...]
    outside: tuple[Cell, ...]
    undecided: tuple[tuple[Cell, str], ...]

    @functools.cached_property
    def pieces(self) -> tuple[Cell, ...]:
        """Few cells that cover exactly the points at which the conditions are known to hold."""
        return merge_cells(self.base, self.inside, self._remaining_cells)

    @functools.cached_property
    def complement(self) -> tuple[Cell, ...]:
        """Few cells that cover the other points."""
        return merge_cells(self.base, self._remaining_cells, self.pieces)

    @property
    def possible_cells(self) -> list[Cell]:
        """Cells that cover the points at which the conditions may hold."""
        return [*self.pieces, *(cell for cell, _ in self.undecided)]

    @property
    def _remaining_cells(self) -> list[Cell]:
        return [*self.outside, *(cell for cell, _ in self.undecided)]

    def intersect(self, other: Partition) -> Partition:
        undecided = [
            (cell, reason)
            for first, second in ((self, other), (other, self))
            for part, reason in first.undecided
            for cell in intersect_cells(self.base, [part], second.possible_cells)
        ]
        inside = intersect_cells(self.base, self.pieces, other.pieces)
        if self.undecided or other.undecided:
            outside = (*self.outside, *other.outside)
        else:
            outside = (*self.complement, *other.complement)
        return Partition(self.base, tuple(inside), outside, tuple(undecided))

    def format_cell(self, cell: Cell) -> str:
        return format_cell((*cell, *self.base), given=self.base) or "always"

    def __str__(self) -> str:
        texts = [self.format_cell(piece) for piece in self.pieces]
        union = " or ".join(f"({x})" if texts[1:] and " and " in x else x for x in texts)
        if not self.undecided:
            return union or "never"
        return f"at least {union}" if union else "undecided"


@dataclass(frozen=True)
class Region:
    """Where conditions hold, within the domain: a union of pieces cut out by inequalities.

    `str(region)` describes it. Unless `is_exact`, some part of the domain is left `undecided`.
    """

    problem: Problem
    _space: ParameterSpace
    _partition: Partition

    @property
    def cells(self) -> tuple[Cell, ...]:
        """The pieces as linear constraints."""
        return self._partition.pieces

    @property
    def pieces(self) -> list[str]:
        """Each piece's inequalities, joined by "and". The whole domain is "always"."""
        return [self._partition.format_cell(piece) for piece in self._partition.pieces]

    @property
    def undecided(self) -> dict[str, str]:
        """The parts of the domain that were not decided, each with the reason."""
        partition = self._partition
        return {partition.format_cell(cell): reason for cell, reason in partition.undecided}

    @property
    def is_exact(self) -> bool:
        """Whether the conditions are known to fail everywhere outside the pieces."""
        return not self._partition.undecided

    def contains(self, **point: Any) -> bool | None:
        """Whether the conditions hold at a point of the domain; None if it is undecided there.

        A float is read as the decimal that it prints as, so 0.1 is 1/10.
        """
        partition = self._partition
        if set(point) != set(names := self._space.names):
            raise InputError(f"give a value to each of {', '.join(names)}, got {list(point)}")
        values = {name: _parse_rational(name, str(point[name])) for name in names}
        if not self._space.contains(values):
            text = ", ".join(f"{name} = {x}" for name, x in values.items())
            domain = " and ".join(map(str, self._space.hypotheses))
            raise InputError(f"{text} is outside the domain {domain}")
        for cells, answer in ((partition.pieces, True), (partition.outside, False)):
            if any(is_in_cell(cell, values) for cell in cells):
                return answer
        return None

    def to_dict(self) -> dict[str, Any]:
        """The region as JSON holds it."""
        return {
            "region": str(self),
            "pieces": self.pieces,
            "exact": self.is_exact,
            "undecided": self.undecided,
        }

    def __str__(self) -> str:
        return str(self._partition)

    def __repr__(self) -> str:
        return f"<Region: {self}>"


def region(
    conditions: Conditions,
    domain: Conditions,
    *,
    where: Conditions = (),
    define: Mapping[str, Any] | None = None,
    as_: str = "n -> oo",
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Region:
    """The values of the parameters in `domain` at which all the conditions hold.

    A condition is a limit or an order, such as "n*p/log(n) -> oo" or "q == o(p)", or a relation
    that holds from some point on. `define` gives other names their formulas, as {"p": "n^-a"}.
    Boundaries are exact, logarithmic factors included. An undefined condition does not hold.
    Outside a claim, TimeLimitError is raised after `time_limit` seconds.
    """

    def derive_region() -> Region:
        problem = parse_conditions((), conditions, domain, where, define, as_)
        claims = ClaimSearch(create_asymptotic_search(REGION_WORK), problem)
        partition = partition_domain(claims, get_conjuncts(problem.statement))
        found = Region(problem, claims.space, partition)
        str(found)  # The pieces are merged on first use, which must be within the limit too.
        return found

    return run_with_time_limit(time_limit, derive_region)


def partition_domain(claims: ClaimSearch, relations: Sequence[Expression]) -> Partition:
    """Where all these relations of the search's problem hold."""
    partitions = [
        _partition_by_relation(_isolate_relation(claims.problem, x), x) for x in relations
    ]
    return functools.reduce(
        Partition.intersect, partitions or [Partition(claims.base, ((),), (), ())]
    )


def _isolate_relation(problem: Problem, relation: Expression) -> Problem:
    """The problem without its other relations, unless they affect how the variables move."""
    approach = problem.approach
    if approach and not approach.side and approach.point not in (INFINITY, MINUS_INFINITY):
        return problem  # The other relations determine which side of the point may be omitted.
    isolated = Problem(relation, problem.domain, approach)
    own, shared = analyze_motions(isolated), analyze_motions(problem)
    is_same = own.by_approach.items() <= shared.by_approach.items() and own[1:] == shared[1:]
    return isolated if is_same else problem


@functools.lru_cache(maxsize=256)
def _partition_by_relation(problem: Problem, relation: Expression) -> Partition:
    claims, leaves = ClaimSearch(create_asymptotic_search(REGION_WORK), problem), list[Leaf]()

    def record_leaf(leaf: Leaf) -> Step | None:
        if claims.space.sample_points(leaf.signs.cell, 1) or not claims.exclude_case(leaf.signs):
            leaves.append(replace(leaf, holds=False) if leaf.is_undefined else leaf)
        return None

    try:
        with ctx.workprec(PRECISION):
            claims.explore(claims.enter_case(claims.cases[0]), relation, record_leaf)
    except BudgetExceededError:
        return Partition(claims.base, (), (), (((), BUDGET_MESSAGE),))
    if not leaves:
        raise InputError(f"the domain is empty: {problem.domain}")
    inside, outside = (tuple(x.signs.cell for x in leaves if x.holds is y) for y in (True, False))
    undecided = tuple((x.signs.cell, str(x.error)) for x in leaves if x.holds is None)
    return Partition(claims.base, inside, outside, undecided)


@functools.lru_cache(maxsize=1024)
def _parse_rational(name: str, text: str) -> Fraction:
    if not isinstance(value := evaluate(parse_expression(text), {}), fmpq):
        raise InputError(f"{name} must be a rational number, got {text:.40}")
    return Fraction(int(value.p), int(value.q))
