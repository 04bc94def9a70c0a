"""Cells: regions in which each variable lies between bounds that depend on earlier variables."""

from collections.abc import Set
from dataclasses import dataclass, replace
from functools import cached_property

from ratecheck.certificates import Fact
from ratecheck.certificates.terms import Term


@dataclass(frozen=True)
class Bounds:
    """low < variable < high, where None is infinite; or variable = low = high if `is_point`.

    On the `closed_sides`, -1 for the lower and 1 for the upper, the bound is not strict.
    """

    variable: Term
    low: Term | None = None
    high: Term | None = None
    is_point: bool = False
    closed_sides: tuple[int, ...] = ()

    @property
    def name(self) -> str:
        return self.variable.atoms[0].name

    @property
    def endpoints(self) -> list[Term]:
        """The finite bounds."""
        return [end for end in (self.low, self.high) if end]

    @cached_property
    def dependencies(self) -> frozenset[str]:
        """The variables that the bounds depend on."""
        return frozenset().union(*(end.variables for end in self.endpoints))

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        if self.is_point:
            return (Fact(self.variable - self.endpoints[0], "=="),)
        return tuple(
            Fact((end - self.variable) * side, ">=" if side in self.closed_sides else ">")
            for side in (-1, 1)
            if (end := self.get_endpoint(side))
        )

    def get_endpoint(self, side: int) -> Term | None:
        return self.low if side < 0 else self.high

    def with_endpoint(self, side: int, endpoint: Term | None) -> Bounds:
        return replace(self, low=endpoint) if side < 0 else replace(self, high=endpoint)

    def restrict_to_point(self, value: Term) -> Bounds:
        return Bounds(self.variable, value, value, is_point=True)


@dataclass(frozen=True)
class Cell:
    """The points that lie within all the `bounds`, and satisfy the `conditions` (> or >=)."""

    bounds: tuple[Bounds, ...] = ()
    conditions: tuple[Fact, ...] = ()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.bounds, self.conditions))

    @cached_property
    def context(self) -> tuple[Fact, ...]:
        """The cell as the checker sees it."""
        return (*(fact for entry in self.bounds for fact in entry.facts), *self.conditions)

    @cached_property
    def points(self) -> list[Bounds]:
        return [entry for entry in self.bounds if entry.is_point]

    @cached_property
    def intervals(self) -> list[Bounds]:
        return [entry for entry in self.bounds if not entry.is_point]

    def get_bounds(self, name: str) -> Bounds:
        return next(entry for entry in self.bounds if entry.name == name)

    def get_base(self, name: str) -> Cell:
        """The earlier variables, and the conditions that mention only them."""
        bounds = self.bounds[: self.bounds.index(self.get_bounds(name))]
        names = {entry.name for entry in bounds}
        return Cell(bounds, tuple(fact for fact in self.conditions if fact.term.variables <= names))

    def with_bounds(self, new: Bounds) -> Cell:
        return Cell(tuple(new if x.name == new.name else x for x in self.bounds), self.conditions)

    def with_conditions(self, *conditions: Fact) -> Cell:
        return Cell(self.bounds, tuple(dict.fromkeys([*self.conditions, *conditions])))

    def project_onto(self, variables: frozenset[str]) -> Cell:
        """The part that is relevant to these variables."""
        if variables not in self._projections:
            names = variables
            while True:
                bounds = tuple(entry for entry in self.bounds if entry.name in names)
                conditions = tuple(fact for fact in self.conditions if fact.term.variables & names)
                more = names.union(
                    *(entry.dependencies for entry in bounds),
                    *(f.term.variables for f in conditions),
                )
                if more == names:
                    break
                names = more
            is_whole = (len(bounds), len(conditions)) == (len(self.bounds), len(self.conditions))
            self._projections[variables] = self if is_whole else Cell(bounds, conditions)
        return self._projections[variables]

    @cached_property
    def _projections(self) -> dict[frozenset[str], Cell]:
        return {}

    def restrict_to(self, assumed: Set[Fact]) -> Cell:
        """The cell without the bounds and conditions that are not assumed."""
        if all(fact in assumed for fact in self.context):
            return self
        return Cell(
            tuple(x if assumed >= set(x.facts) else Bounds(x.variable) for x in self.bounds),
            tuple(fact for fact in self.conditions if fact in assumed),
        )
