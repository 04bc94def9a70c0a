"""A statement at the points of a path, as predicates on its constants."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flint import arb, fmpq

from ratecheck.certificates.goals import ArrayEliminator, BlockArray
from ratecheck.certificates.terms import NotApplicableError, is_elementary
from ratecheck.errors import InputError
from ratecheck.evaluation import UnsupportedError, evaluate, get_sign, use_precision
from ratecheck.expressions import (
    ARITHMETIC,
    COMPARISON_SIGNS,
    Expression,
    Problem,
    get_conjuncts,
    get_function,
    substitute,
    variable,
)
from ratecheck.prove.constants._paths import Path, resolve_path
from ratecheck.prove.counterexamples import ExactPoint, to_rational
from ratecheck.runtime.budget import Budget
lazy from ratecheck.prove.constants._simulation import substitute_estimates

_ELEMENTARY_BITS, _BINDER_BITS = 768, 64
_FEASIBILITY_PARAMETER = 1024


@dataclass(frozen=True)
class Instance:
    """A problem without arrays. The `premises` are the hypotheses that mention a constant.

    They and the `relations` have a placeholder for each of the `operands`, which mention none.
    """

    hypotheses: Sequence[Expression]
    premises: Sequence[Expression]
    relations: Sequence[Expression]
    operands: dict[Expression, Expression]
    is_elementary: bool

    @property
    def precision(self) -> int:
        return _ELEMENTARY_BITS if self.is_elementary else _BINDER_BITS


@dataclass(frozen=True)
class Sample:
    """The statement at one point, as a predicate on the constants."""

    instance: Instance
    point: dict[str, Any]
    is_simulated: bool
    budget: Budget

    def __call__(self, constants: ExactPoint) -> bool:
        return self.find_violation(constants) is None

    def find_violation(self, constants: ExactPoint) -> int | None:
        """The index of a relation that is false or undefined."""
        point, instance = {**self.point, **constants}, self.instance
        with use_precision(instance.precision):
            if all(_is_plausible(x, point, self.budget) for x in instance.premises):
                for index, relation in enumerate(instance.relations):
                    if not _is_plausible(relation, point, self.budget):
                        return index
        return None


class PathSampler:
    """Evaluates a problem on paths in the `parameter`. A method may raise BudgetExceededError."""

    def __init__(self, problem: Problem, parameter: Expression, budget: Budget) -> None:
        self._problem, self._parameter, self._budget = problem, parameter, budget
        shapes = (x.shape for x in problem.domain.variables.values() if x.head == "variable")
        self._dimensions = {name for shape in shapes for n in shape for name in n.variables}
        self._instances: dict[Any, Instance | None] = {}

    def is_feasible(self, constants: ExactPoint, prefix: Path) -> bool:
        """Whether the hypotheses on the last scalar of `prefix` hold at one large parameter."""
        *_, (name, coordinate) = prefix.items()
        if isinstance(coordinate, BlockArray):
            return True
        with suppress(InputError), use_precision(256):
            point = self._evaluate_scalars(prefix, _FEASIBILITY_PARAMETER, constants)
            hypotheses = (x for x in self._problem.domain.hypotheses if name in x.variables)
            known = (x for x in hypotheses if x.variables <= point.keys())
            return all(_is_plausible(x, point, self._budget) for x in known)
        return False

    def _evaluate_scalars(
        self, path: Path, parameter: int, constants: ExactPoint
    ) -> dict[str, Any]:
        point = {**constants, self._parameter.name: fmpq(parameter)}
        for name, formula in path.items():
            if isinstance(formula, Expression):
                point[name] = evaluate(formula, point, self._budget)
        return point

    def sample_point(self, instance: Instance, path: Path, parameter: int) -> Sample | None:
        """None outside the domain. Raises InputError if the statement cannot be evaluated."""
        is_simulated = False
        with use_precision(instance.precision):
            point = self._evaluate_scalars(path, parameter, {})
            if not all(_is_plausible(x, point, self._budget) for x in instance.hypotheses):
                return None
            values = {}
            for operand, placeholder in instance.operands.items():
                try:
                    value = evaluate(operand, point, self._budget)
                except UnsupportedError:
                    domain, is_simulated = self._problem.domain, True
                    scalars = {name: to_rational(point[name]) for name in domain.ranges}
                    if None in scalars.values():
                        raise
                    estimate = substitute_estimates(operand, scalars, domain, self._budget)
                    value = evaluate(estimate, point, self._budget)
                if isinstance(value, arb) and not value.is_finite():
                    raise UnsupportedError(f"{operand!s:.60} has no finite enclosure")
                values[placeholder.name] = value
        return Sample(instance, point | values, is_simulated, self._budget)

    def get_instance(self, path: Path) -> Instance | None:
        """The closed forms of arrays depend on their dimensions, and not on the other scalars."""
        blocks = {name: x for name, x in path.items() if isinstance(x, BlockArray)}
        scalars = resolve_path({k: x for k, x in path.items() if k not in blocks}) if blocks else {}
        sizes = {
            k: x for k, x in scalars.items() if k in self._dimensions and isinstance(x, Expression)
        }
        if (key := (*blocks.items(), *sizes.items())) not in self._instances:
            self._instances[key] = None
            with suppress(NotApplicableError, InputError):
                self._instances[key] = self._eliminate_arrays(blocks, sizes)
        return self._instances[key]

    def _eliminate_arrays(
        self, blocks: dict[str, BlockArray], sizes: dict[str, Expression]
    ) -> Instance:
        problem, constants = self._problem, self._problem.constants.variables.keys()
        hypotheses, relations = list(problem.domain.hypotheses), get_conjuncts(problem.statement)
        if blocks:
            reserved = frozenset([self._parameter.name, *constants, *problem.domain.variables])
            eliminator = ArrayEliminator(blocks, reserved, [], self._budget)
            hypotheses = [eliminator.rewrite(substitute(x, sizes)) for x in hypotheses]
            relations = tuple(eliminator.rewrite(substitute(x, sizes)) for x in relations)
            required = (x.conclusion for x in eliminator.obligations if not x.hypotheses)
            hypotheses += (x for x in required if x.variables <= reserved - constants)
        operands: dict[Expression, Expression] = {}

        def hoist_subtrees(node: Expression) -> Expression:
            if node.is_scalar and node.variables.isdisjoint(constants):
                return operands.setdefault(node, variable(f"#operand{len(operands)}"))
            is_open = node.sort == "proposition" or node.head in ARITHMETIC or get_function(node)
            return node.with_arguments(*map(hoist_subtrees, node.arguments)) if is_open else node

        parts = dict.fromkeys(x for hypothesis in hypotheses for x in get_conjuncts(hypothesis))
        return Instance(
            [x for x in parts if x.variables.isdisjoint(constants)],
            [hoist_subtrees(x) for x in parts if x.variables & constants],
            [hoist_subtrees(x) for x in relations],
            operands,
            all(is_elementary(x) for relation in relations for x in relation.walk() if x.is_scalar),
        )


def _is_plausible(condition: Expression, point: ExactPoint, budget: Budget) -> bool:
    """Whether it is defined and not certainly false, at the working precision."""
    if condition.head in ("and", "or"):
        combine = all if condition.head == "and" else any
        return combine(_is_plausible(x, point, budget) for x in condition.arguments)
    try:
        left, *right = (evaluate(x, point, budget) for x in condition.arguments)
    except InputError:
        return False
    if condition.head == "integer":
        return isinstance(left, fmpq) and left.q == 1
    sign = get_sign(left - right[0])
    return sign is None or sign in COMPARISON_SIGNS[condition.head]
