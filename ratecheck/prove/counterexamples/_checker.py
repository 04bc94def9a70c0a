"""The checks that turn a candidate point into a counterexample."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from ratecheck.certificates import (
    InvalidCertificateError,
    check_witness,
    decide_exactly,
    simplify_at_point,
)
from ratecheck.claims import Result
from ratecheck.evaluation import UndefinedError, UnsupportedError, get_sign
from ratecheck.expressions import (
    COMPARISON_SIGNS,
    Expression,
    Problem,
    get_conjuncts,
    get_requirements,
)
from ratecheck.prove.counterexamples._points import (
    ExactPoint,
    compute_value,
    format_point,
)
from ratecheck.prove.counterexamples._targets import Target
from ratecheck.runtime.budget import Budget

_MAX_REJECTIONS = 20
_MAX_CONDITION_WORK = 20_000


@dataclass(frozen=True)
class Counterexample:
    """A point of the domain at which `subject` is a false relation, or an undefined node.

    A false relation has passed `check_witness`, unless `simulation` is the test that rejected it.
    """

    subject: Expression
    point: ExactPoint
    witness: Mapping[str, str]
    is_undefined: bool = False
    simulation: Result | None = None


class CounterexampleFound(Exception):
    """Ends a search from inside its strategies."""

    def __init__(self, counterexample: Counterexample) -> None:
        self.counterexample = counterexample


class PointChecker:
    """Decides points for all strategies, and records what they share."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.domain_point: ExactPoint | None = None
        self.undefined: Counterexample | None = None
        self.unsupported_count = 0
        self.sizes: dict[str, set[int]] = {}
        """The tested values of each dimension, or of each integer in a statement with a binder."""
        self._hypotheses = [x for rule in problem.domain.hypotheses for x in get_conjuncts(rule)]

    def test_membership(self, point: ExactPoint, budget: Budget) -> bool | None:
        """Whether the point is in the domain. None if a low precision does not decide it."""
        result: bool | None = True
        for hypothesis in self._hypotheses:
            try:
                holds = self._test_hypothesis(hypothesis, point, budget)
            except UndefinedError, UnsupportedError:
                return False
            if holds is False:
                return False
            result = result and holds
        if result and self.domain_point is None:
            self.domain_point = point
        return result

    def _test_hypothesis(self, rule: Expression, point: ExactPoint, budget: Budget) -> bool | None:
        if rule.head == "integer":
            value = compute_value(rule.arguments[0], point, budget, 128)
            return isinstance(value, fmpq) and value.q == 1
        if rule.head not in COMPARISON_SIGNS or not rule.arguments[0].is_scalar:
            return self.decide(rule, point, budget, _MAX_CONDITION_WORK)
        left, right = rule.arguments
        value = compute_value(left - right, point, budget, 128 if rule.head == "==" else 512, 1)
        sign = get_sign(value)
        if sign is None and isinstance(value, arb) and not value.is_finite():
            return self.decide(rule, point, budget, _MAX_CONDITION_WORK / 20) or False
        return None if sign is None else sign in COMPARISON_SIGNS[rule.head]

    def is_in_domain(
        self, point: ExactPoint, budget: Budget, max_work: float = _MAX_CONDITION_WORK
    ) -> bool:
        """Whether the point is certainly in the domain."""
        if (is_in_domain := self.test_membership(point, budget)) is not None:
            return is_in_domain
        if not all(self.decide(x, point, budget, max_work) for x in self._hypotheses):
            return False
        if self.domain_point is None:
            self.domain_point = point
        return True

    def decide(
        self,
        proposition: Expression,
        point: ExactPoint,
        budget: Budget,
        max_work: float,
        max_bits: int = 65_536,
    ) -> bool | None:
        """The truth value, or None if it is undefined or `max_work` does not suffice."""
        try:
            with budget.limit_work(max_work):
                return decide_exactly(proposition, point, budget, max_bits=max_bits)
        except UndefinedError:
            pass
        except UnsupportedError:
            self.unsupported_count += 1
        return None

    def is_violated(
        self, target: Target, point: ExactPoint, budget: Budget, max_work: float
    ) -> bool:
        """Whether the point is certainly in the domain, and the target certainly fails there."""
        if self.test_membership(point, budget) is False:
            return False
        if target.guarded:
            fails = self._is_undefined(target.guarded, point, budget, max_work)
        else:
            fails = self.decide(target.relation, point, budget, max_work) is False
        return fails and self.is_in_domain(point, budget)

    def _is_undefined(
        self, node: Expression, point: ExactPoint, budget: Budget, max_work: float
    ) -> bool:
        alternatives = get_requirements(node)
        if alternatives is not None:
            return all(
                any(self.decide(x, point, budget, max_work) is False for x in conditions)
                for conditions in alternatives
            )
        try:
            with budget.limit_work(max_work):
                compute_value(node, point, budget, 128)
        except UndefinedError:
            return True
        except UnsupportedError:
            pass
        return False

    def find_undefined_node(self, point: ExactPoint, budget: Budget) -> Expression | None:
        """The innermost node of the statement, outside binders, that is certainly undefined."""
        nodes = self.problem.statement.walk(enter_binders=False)
        candidates = (x for x in nodes if x.arguments and x.head not in ("and", "or"))
        return next(
            (x for x in candidates if self._is_undefined(x, point, budget, _MAX_CONDITION_WORK)),
            None,
        )

    def report(self, target: Target, point: ExactPoint, budget: Budget) -> None:
        """Record a violation. Raises CounterexampleFound if the checker accepts it as a witness."""
        point = {name: _simplify_constant(x, budget) for name, x in point.items()}
        witness = format_point(point, self.problem.domain)
        if target.guarded:
            self.undefined = self.undefined or Counterexample(target.guarded, point, witness, True)
        elif target.rejection_count < _MAX_REJECTIONS:
            # The search has already charged this evaluation to the budget.
            allowance = Budget(deadline=budget.deadline)
            try:
                check_witness(Problem(target.relation, self.problem.domain), witness, allowance)
            except InvalidCertificateError:
                target.rejection_count += 1
            else:
                raise CounterexampleFound(Counterexample(target.relation, point, witness))

    def record_sizes(self, point: ExactPoint, names: Iterable[str]) -> None:
        """Record the values of these integer variables at a point that was tested."""
        for name in names:
            if isinstance(point[name], fmpq) and abs(point[name]) < 10**12:
                self.sizes.setdefault(name, set()).add(int(point[name].p))

    def hash_point(self, point: ExactPoint) -> int:
        """Equal points have equal hashes. An fmpq is slow to hash, and its text is not."""
        return hash(tuple(str(point[name]) for name in sorted(point)))


def _simplify_constant(value: Any, budget: Budget) -> Any:
    if not isinstance(value, Expression):
        return value
    simple = simplify_at_point(value, {}, Budget(deadline=budget.deadline))
    return simple if simple.rational is None else compute_value(simple, {}, Budget())
