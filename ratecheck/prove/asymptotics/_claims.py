"""The search for a proof or a refutation of an asymptotic claim."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from ratecheck.certificates import Step, apply_rule
from ratecheck.certificates.goals import Case, Claim, Enclosure
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import Domain, Expression, Problem, get_conjuncts, number
from ratecheck.prove.asymptotics._cases import CaseSearch, Leaf, LeafHandler
from ratecheck.prove.asymptotics._cells import Values, is_in_cell
from ratecheck.prove.asymptotics._linear import Cell
from ratecheck.prove.tactics import Search
lazy from ratecheck.prove.pointwise import find_quick_counterexample
lazy from ratecheck.prove.sums import find_enclosures

_POINT_COUNT = 6
_MAX_PROBED_LEAVES = 8
_MAX_BOUNDARY_POINTS = 14
_MAX_UNDECIDED_PROBES = 4
_COUNTEREXAMPLE_WORK = 20_000


@dataclass
class Refutation(Exception):
    """The `leaf` fails at `values`, as `step` shows. It is raised to end the exploration."""

    step: Step
    values: Values
    leaf: Leaf


@dataclass
class RelationProgress:
    """The leaves of one relation that are proved, those that are not, and the points tried."""

    proved: list[Leaf] = field(default_factory=list)
    undecided_leaves: list[Leaf] = field(default_factory=list)
    probes: list[Leaf] = field(default_factory=list)


class ClaimSearch(CaseSearch):
    """Each of the `enclosures` of an opaque subtree is proved by `search` and then used."""

    def __init__(
        self, search: Search, problem: Problem, enclosures: Sequence[Enclosure] = ()
    ) -> None:
        super().__init__(search, problem)
        has_sums = any(node.head in ("sum", "product") for node in problem.statement.walk())
        self._enclosures = [*enclosures, *(find_enclosures(search, problem) if has_sums else ())]
        self.progress = [RelationProgress() for _ in get_conjuncts(problem.statement)]
        self.cases = apply_rule("asymptotic", Claim(problem, "proved"), {}, search.field)
        self.base = self.space.restrict_cell((), *self.cases[0].facts)
        """The constraints that hold throughout the domain."""

    def prove(self, *, is_refuting: bool) -> Step | None:
        """A proof. If `is_refuting`, a counterexample that is found on the way is raised."""
        steps = []
        for index, case in enumerate(self.cases):
            close = functools.partial(self._close_leaf, index, is_refuting)
            steps.append(self._explore_enclosed(case, close))
            if is_refuting and not steps[-1]:
                for leaf in self.progress[index].undecided_leaves[:_MAX_PROBED_LEAVES]:
                    self.probe_points(index, self._iterate_boundary_points(leaf))
        proved = tuple(filter(None, steps))
        return Step("asymptotic", {}, proved) if len(proved) == len(steps) else None

    def _explore_enclosed(self, case: Case, close: LeafHandler, index: int = 0) -> Step | None:
        if index == len(self._enclosures):
            return self.explore(self.enter_case(case), case.relation, close)
        enclosure = self._enclosures[index]
        arguments = enclosure._asdict() | {"conditions": list(enclosure.conditions)}
        goal, enclosed = apply_rule("sandwich", case, arguments, self.search.field)
        if not (proof := self.search.prove(goal)):
            return self._explore_enclosed(case, close, index + 1)
        step = self._explore_enclosed(enclosed, close, index + 1)
        return step and Step("sandwich", arguments, (proof, step))

    def _close_leaf(self, index: int, is_refuting: bool, leaf: Leaf) -> Step | None:
        progress = self.progress[index]
        if leaf.holds:
            progress.proved.append(leaf)
            return leaf.make_step()
        return self.resolve_leaf(index, leaf, is_refuting=is_refuting)

    def resolve_leaf(self, index: int, leaf: Leaf, *, is_refuting: bool) -> Step | None:
        """Show that a leaf without a proof is empty, or look for a counterexample in it."""
        progress, cell = self.progress[index], leaf.signs.cell
        points = self.space.sample_points(cell, _POINT_COUNT)
        if not points and (step := self.exclude_case(leaf.signs)):
            return step
        is_useful = self.space.names or leaf.holds is False
        if (
            is_refuting
            and leaf.holds is False
            and not (self.space.names or self._enclosures or leaf.signs.case.facts)
        ):
            step = Step("parameters", {"values": {}, "index": index}, (leaf.make_step(),))
            raise Refutation(step, {}, leaf)
        if is_refuting and is_useful and len(progress.undecided_leaves) < _MAX_PROBED_LEAVES:
            self.probe_points(index, points or self.search_points(cell) or self._sample_hull(cell))
        progress.undecided_leaves.append(leaf)
        return None

    def probe_points(self, index: int, points: Iterable[Values]) -> None:
        """Raise a Refutation if the indexed relation is refuted at one of the points."""
        probes = self.progress[index].probes
        start = len(probes)
        for values in points:
            with suppress(NotApplicableError):
                self._probe_point(index, values)
            if sum(leaf.holds is None for leaf in probes[start:]) >= _MAX_UNDECIDED_PROBES:
                return

    def _probe_point(self, index: int, values: Values) -> None:
        arguments = {"values": {name: number(x) for name, x in values.items()}, "index": index}
        claim, leaves, steps = Claim(self.problem, "refuted"), list[Leaf](), list[Step]()

        def close_leaf(leaf: Leaf) -> Step | None:
            leaves.append(leaf)
            return leaf.make_step() if leaf.holds == leaf.signs.case.expected else None

        for case in reversed(apply_rule("parameters", claim, arguments, self.search.field)):
            step = self._explore_enclosed(case, close_leaf)
            self.progress[index].probes += [] if steps else leaves
            if not step:
                return
            steps.insert(0, step)
        raise Refutation(Step("parameters", arguments, tuple(steps)), values, leaves[0])

    def search_points(self, cell: Cell) -> tuple[Values, ...]:
        """A point of a cell with nonlinear constraints, from the search for counterexamples."""
        if not (nonlinear := [c for c in cell if not c.is_linear]):
            return ()
        names, last = self.space.names, nonlinear[-1]
        declarations = (x for x in self.problem.domain.declarations if x.variable.name in names)
        conditions = (c.to_expression() for c in cell if c != last)
        domain = Domain(tuple(declarations), tuple(conditions))
        with suppress(InputError, ValueError):
            problem = Problem(last.negate().to_expression(), domain)
            deadline = self.search.budget.deadline
            if found := find_quick_counterexample(problem, _COUNTEREXAMPLE_WORK, deadline):
                values = {name: Fraction(found.witness.get(name, "0")) for name in names}
                return (values,) if is_in_cell(cell, values) and self.space.contains(values) else ()
        return ()

    def _sample_hull(self, cell: Cell) -> tuple[Values, ...]:
        """Points that satisfy the linear constraints. Evaluation may not decide the others."""
        return self.space.sample_points(tuple(c for c in cell if c.is_linear), _POINT_COUNT)

    def _iterate_boundary_points(self, leaf: Leaf) -> Iterator[Values]:
        """Points with one parameter at 0, or at a value derived from a literal of the relation."""
        cell, names = leaf.signs.cell, self.space.names
        constants = sorted(filter(None, map(_get_literal, leaf.relation.walk())), reverse=True)
        magnitudes = dict.fromkeys(
            [Fraction(0), *(x for c in constants for x in (c, 1 / c, 2 * c + 1))]
        )
        choices = itertools.product(magnitudes, self._sample_hull(cell)[:1], names, (1, -1))
        points = ({**base, name: sign * x} for x, base, name, sign in choices)
        valid = (x for x in points if is_in_cell(cell, x) and self.space.contains(x))
        return itertools.islice(valid, _MAX_BOUNDARY_POINTS)


def _get_literal(node: Expression) -> Fraction | None:
    return node.rational if node.head == "number" else None


def prove_claim(search: Search, claim: Claim, enclosures: Sequence[Enclosure] = ()) -> Step | None:
    """A step that gives an asymptotic claim its verdict, or None. May raise BudgetExceededError."""
    claims = ClaimSearch(search, claim.problem, enclosures)
    try:
        step = claims.prove(is_refuting=claim.verdict == "refuted")
    except Refutation as refutation:
        return refutation.step
    return step if claim.verdict == "proved" else None
