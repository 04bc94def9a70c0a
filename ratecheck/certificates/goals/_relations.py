"""Whether one asymptotic relation holds, for all values of the parameters in one case."""

import functools
import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ratecheck.certificates.goals._germs import Enclosure, Germs, UndefinedOnPathError
from ratecheck.certificates.goals._motions import (
    Motion,
    analyze_motions,
    get_limit_approach,
    is_infinite,
    iterate_outside_limits,
    list_orders,
)
from ratecheck.certificates.goals._orders import Member, decide_order
from ratecheck.certificates.series import Expansion, Path, Subsequence
from ratecheck.certificates.terms import Normalizer, NotApplicableError, Term
from ratecheck.errors import InputError
from ratecheck.expressions import (
    BINDERS,
    COMPARISON_SIGNS,
    INFINITY,
    PROBABILITY_OPERATORS,
    Approach,
    Expression,
    Problem,
    get_conjuncts,
)

MAX_MODULUS = 60
_SIDES = frozenset({-1, 1})
_SCOPES = (BINDERS - {"limit"}) | PROBABILITY_OPERATORS


class Method(NamedTuple):
    """The length of the series, and the modulus whose residue classes of integers are separated.

    Only a refutation may choose `subsequences`, or a `member` of the orders on the left.
    """

    length: int
    modulus: int = 1
    subsequences: tuple[Subsequence, ...] = ()
    member: Member = None


class Observation(NamedTuple):
    """The `value` that was found for a tree on one path. It serves to explain the answer."""

    tree: Expression
    motion: Motion
    residue: int
    germs: Germs
    value: Any


class NoLimitError(NotApplicableError):
    """The `observations` have different limits."""

    def __init__(self, *observations: Observation) -> None:
        super().__init__("there is no limit")
        self.observations = observations


@dataclass
class RelationChecker:
    """`parameters` knows the signs that hold in the case, and `values` replaces parameters.

    A nonzero `side`, as in `Path`, restricts a two-sided approach of the problem to that side.
    """

    problem: Problem
    parameters: Normalizer
    values: Mapping[str, Term]
    enclosures: Sequence[Enclosure]
    method: Method
    side: int = 0

    def __post_init__(self) -> None:
        if not (1 <= self.method.modulus <= MAX_MODULUS and len(self.method.subsequences) <= 2):
            raise NotApplicableError("the modulus or the number of subsequences is out of range")
        self.observations: list[Observation] = []
        self.omissions: list[Observation] = []
        self.has_limit = True
        self._motions = analyze_motions(self.problem)
        self._limits: dict[Expression, Term | float] = {}
        trees = (self.problem.statement, *self.problem.premises, *self.problem.domain.hypotheses)
        trees += tuple(x for entry in self.enclosures for x in (*entry[:3], *entry.conditions))
        self._reserved = _collect_names(trees).union(
            self._motions.parameters, *(value.variables for value in self.values.values())
        )

    def make_germs(self, path: Path = Path("", None, 1), residue: int = 0) -> Germs:  # noqa: B008
        """By default, no variable moves."""
        expansion = Expansion(self.parameters, path, self.method.length, self._reserved)
        values = dict(self.values)
        if path.is_integer:
            values[path.name] = (
                expansion.field.make_variable(path.name) * self.method.modulus + residue
            )
        limits = {node: x for node, x in self._limits.items() if isinstance(x, Term)}
        # The unknowns of an enclosure belong to one expansion, and constants outlive theirs.
        return Germs(expansion, values, limits, self.enclosures if path.name else ())

    def decide(self, relation: Expression) -> bool:
        """Whether it holds. Raises UndefinedOnPathError if it has no truth value."""
        holds = self._decide_alone(relation)
        if self.omissions or self.problem.premises or not holds:
            self._require_common_side(relation, holds)
        return holds

    def _require_common_side(self, relation: Expression, holds: bool) -> None:
        """Require that the relation has this value on a side where the others are defined too."""
        approach = self.problem.approach
        if not approach or approach.side or is_infinite(approach.point):
            return
        statements = self.problem.statement, *self.problem.premises
        others = [x for part in statements for x in get_conjuncts(part) if x is not relation]
        if not others or self._has_range(approach):
            return
        sides = {x for x in _SIDES if self._decide_on_side(relation, x, self.method) == holds}
        # Each conjunct is checked in its turn, but a premise that holds is not.
        if sides == _SIDES and not (holds and self.problem.premises):
            return
        method = Method(self.method.length, self.method.modulus)
        for other in others:
            defined = {x for x in _SIDES if self._decide_on_side(other, x, method) is not None}
            # A relation that is undefined on both sides does not hold, whichever is omitted.
            sides &= defined or _SIDES
        if not sides:
            raise NotApplicableError(f"the relations need different sides of {approach}")

    def _has_range(self, approach: Approach) -> bool:
        """Whether the domain restricts or declares the variable, so that no side is omitted."""
        is_declared = approach.variable.name in self.problem.domain.ranges
        return is_declared or bool(self._motions.by_approach[approach].bounds)

    def _decide_on_side(self, relation: Expression, side: int, method: Method) -> bool | None:
        """The truth value on one side of the problem's approach, or None if it is undefined."""
        try:
            return replace(self, method=method, side=side)._decide_alone(relation)
        except UndefinedOnPathError:
            return None

    def _decide_alone(self, relation: Expression) -> bool:
        try:
            holds = self._decide_relation(relation)
        except NoLimitError as error:
            if relation.head == "!=":
                raise UndefinedOnPathError(str(error)) from error
            self.observations = list(error.observations)
            self.has_limit = False
            return False
        is_restricted = bool(self.method.subsequences) or self.method.member is not None
        if is_restricted and (holds or (relation.head == "!=" and self._limits)):
            raise NotApplicableError("a subsequence or a member decides nothing here")
        return holds

    def _decide_relation(self, relation: Expression) -> bool:
        _require_outside_scopes(relation)
        approach, left, right = self.problem.approach, relation.arguments[0], relation.arguments[-1]
        for node in iterate_outside_limits(relation):
            if node.head == "limit" and node not in self._limits:
                self._limits[node] = self._compute_limit(
                    node.arguments[0], get_limit_approach(node)
                )
        if approach and relation.head == "->":
            limit = self._compute_limit(left, approach)
            return self._compare_values(limit, self._evaluate_constant(right), "==")
        is_moving = relation.head == "~" or list_orders(relation)
        if approach and (is_moving or approach.variable.name in relation.variables):
            found = self._compute_on_paths(
                relation, approach, functools.partial(self._decide_on_path, relation)
            )
            return all(observation.value[0] for observation in found)
        if relation.head not in COMPARISON_SIGNS:
            raise NotApplicableError(f"{relation!s:.60} is not a comparison")
        sides = map(self._evaluate_constant, (left, right))
        return self._compare_values(next(sides), next(sides), relation.head)

    def _evaluate_constant(self, side: Expression) -> Term | float:
        if is_infinite(side):
            return math.inf if side is INFINITY else -math.inf
        return self._limits.get(side) or self.make_germs().evaluate(side)

    def _compare_values(self, left: Term | float, right: Term | float, relation: str) -> bool:
        if isinstance(left, Term) and isinstance(right, Term):
            return self.make_germs().compare(left - right, relation)
        first, second = (0 if isinstance(x, Term) else x for x in (left, right))
        return (first > second) - (first < second) in COMPARISON_SIGNS[relation]

    def _compute_limit(self, body: Expression, approach: Approach) -> Term | float:
        first, *others = self._compute_on_paths(
            body, approach, lambda germs: germs.expansion.get_limit(germs.evaluate(body))
        )
        for other in others:
            if not self._compare_values(first.value, other.value, "=="):
                raise NoLimitError(first, other)
        limit: Term | float = first.value
        return limit

    def _decide_on_path(self, relation: Expression, germs: Germs) -> tuple[bool, Any]:
        """Whether it holds on one path, and the term or the constraint that decided it."""
        if list_orders(relation):
            return decide_order(germs, relation, self.method.member)
        if relation.head != "~":
            sides = [germs.evaluate(side) for side in relation.arguments]
            return germs.decide(relation), sides[0] - sides[-1]
        left, right = map(germs.evaluate, relation.arguments)
        if germs.expansion.get_sign(right) == 0:
            return germs.compare(left, "=="), None
        limit = germs.expansion.arithmetic.get_limit(germs.expansion.expand(left / right))
        is_one = isinstance(limit, Term) and not germs.expansion.coefficients.require_sign(
            limit - 1
        )
        return is_one, left / right

    def _compute_on_paths(
        self, tree: Expression, approach: Approach, compute: Callable[[Germs], Any]
    ) -> list[Observation]:
        """Compute on each side of the point and each residue class that is in the range."""
        motion, point = self._motions.by_approach[approach], approach.point
        end = None if is_infinite(point) else self.make_germs().evaluate(point)
        sides = {"+": [-1], "-": [1], "": [-1, 1]}[approach.side]
        if self.side and approach is self.problem.approach:
            sides = [self.side]
        found, undefined = list[Observation](), list[Observation]()
        for side, residue, subsequence in itertools.product(
            sides if end else [1 if point is INFINITY else -1],
            range(self.method.modulus if motion.is_integer else 1),
            self.method.subsequences or [None],
        ):
            path = Path(approach.variable.name, end, side, motion.is_integer, subsequence)
            germs = self.make_germs(path, residue)
            try:
                if all(map(germs.decide, motion.bounds)):
                    found.append(Observation(tree, motion, residue, germs, compute(germs)))
            except UndefinedOnPathError as error:
                undefined.append(Observation(tree, motion, residue, germs, error))
        # With no range given, a side on which the formula has no value is left out.
        if undefined and (self._has_range(approach) or motion.is_integer or not found):
            raise undefined[0].value
        if not found:
            raise InputError(f"the range of {approach.variable} does not allow {approach}")
        self.observations += found
        self.omissions += undefined
        return found


def _require_outside_scopes(relation: Expression) -> None:
    """Reject a limit or an order under a sum, an integral or another scope.

    Its variables may be bound there, or the range empty, so its failure would decide nothing.
    """
    for node in relation.walk(enter_binders=False) if relation.is_asymptotic else ():
        if node.is_asymptotic and node.head in _SCOPES:
            raise NotApplicableError(f"a limit or an order inside {node.head} is not supported")


@functools.lru_cache(maxsize=64)
def _collect_names(trees: tuple[Expression, ...]) -> frozenset[str]:
    """The names of the variables, free or bound."""
    return frozenset(x.name for tree in trees for x in tree.walk() if x.head == "variable")
