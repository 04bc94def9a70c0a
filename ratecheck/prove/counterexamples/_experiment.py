"""A relation at a point, with the expectations in it that only simulation can evaluate."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flint import arb, arb_mat, fmpq

from ratecheck.evaluation import UnsupportedError, decide
from ratecheck.expressions import (
    BINDERS,
    PROBABILITY_OPERATORS,
    Expression,
    call,
    get_parameter_constraints,
    variable,
)
from ratecheck.prove.counterexamples._array_points import ArrayDomain
from ratecheck.prove.counterexamples._floats import Array
from ratecheck.prove.counterexamples._points import ExactPoint, compute_value
from ratecheck.prove.counterexamples._projection import convert_to_floats
from ratecheck.prove.counterexamples._sampling import Sampler, has_probability_operator, is_linear
from ratecheck.runtime.budget import Budget

_MAX_STATISTIC_ENTRIES = 100


@dataclass
class Experiment:
    """A relation at a point. `statistics` are the subtrees that have to be simulated."""

    relation: Expression
    point: ExactPoint
    statistics: list[Expression]
    shapes: list[list[int]]
    variables: dict[str, Array]
    constants: dict[Expression, Array]
    entry_count: float
    is_unbiased: bool = True

    @property
    def is_probability(self) -> Array:
        """For each column, whether its draws are 0 or 1."""
        counts = [math.prod(shape) for shape in self.shapes]
        return np.repeat([node.head == "P" for node in self.statistics], counts)

    def draw_statistics(self, count: int, rng: np.random.Generator, budget: Budget) -> Array:
        """One row for each draw, and one column for each entry of each statistic."""
        chunk, blocks = max(1, int(200_000 // (self.entry_count + 1))), []
        for start in range(0, count, chunk):
            size = min(chunk, count - start)
            sampler = Sampler(self.variables, budget, cache={**self.constants}, rng=rng, size=size)
            columns = [
                np.broadcast_to(sampler.evaluate(x), (size, *shape)).reshape(size, -1)
                for x, shape in zip(self.statistics, self.shapes, strict=True)
            ]
            blocks.append(np.hstack(columns))
        return np.vstack(blocks)

    def select_columns(self, centers: Array, radii: Array, budget: Budget) -> list[int]:
        """The columns that a violation rests on: one if it is of E[Y] == B, and otherwise all."""
        columns, sides = list(range(len(centers))), list(self.relation.arguments)
        if self.relation.head != "==" or self.statistics not in (sides[:1], sides[1:]):
            return columns
        sides.remove(self.statistics[0])
        if has_probability_operator(sides[0]) or not sides[0].shape:
            return columns
        entries = compute_value(sides[0], self.point, budget, 128).entries()
        distances = [abs(arb(x) - y) / r for x, y, r in zip(entries, centers, radii, strict=True)]
        farthest = max(columns, key=lambda index: distances[index].mid())
        return [farthest] if distances[farthest] > 1 else columns

    def is_violated(self, centers: Array, radii: Array, budget: Budget) -> bool:
        """Whether the relation is false for all values of the statistics in these intervals."""
        balls = map(arb, centers.tolist(), radii.tolist(), strict=True)
        point, names = dict(self.point), {}
        for index, (node, shape) in enumerate(zip(self.statistics, self.shapes, strict=True)):
            entries = list(itertools.islice(balls, math.prod(shape)))
            names[node] = variable(f"#statistic{index}", *node.shape)
            matrix = arb_mat(shape[0], len(entries) // shape[0], entries) if shape else None
            point[names[node].name] = entries[0] if matrix is None else matrix
        relation = _replace_nodes(self.relation, names)
        left, right = relation.arguments
        if left.shape and relation.head not in ("==", "!="):
            # Balls cannot show symmetry, so test the quadratic form in its extreme direction.
            difference = compute_value(left - right, point, budget, 128)
            center = np.array([[float(x) for x in row] for row in difference.tolist()])
            vector = np.linalg.eigh(center)[1][:, -1 if "<" in relation.head else 0]
            point["#direction"] = arb_mat([[x] for x in vector.tolist()])
            direction = variable("#direction", left.shape[0])
            relation = call(relation.head, call("dot", direction, (left - right) * direction), 0)
        return decide(relation, point, budget, max_bits=128) is False


def build_experiment(
    relation: Expression,
    point: ExactPoint,
    domain: ArrayDomain,
    rng: np.random.Generator,
    budget: Budget,
) -> Experiment | None:
    """The experiment at a point, or None if simulation is unnecessary or does not apply."""
    scopes = [x for x in relation.walk(enter_binders=False) if _is_scope(x)]
    statistics = [x for x in scopes if _evaluate_constant(x, point, budget) is None]
    shapes = [domain.get_shape(x.shape, point) or [] for x in statistics]
    distributions = [x for x in relation.walk() if x.sort == "distribution"]
    constraints = (rule for x in distributions for rule in get_parameter_constraints(x))
    if not (
        statistics
        and all(has_probability_operator(x) and is_linear(x) for x in statistics)
        and sum(map(math.prod, shapes)) <= _MAX_STATISTIC_ENTRIES
        and not any(isinstance(x, Expression) for x in point.values())
        and all(decide(rule, point, budget) for rule in constraints)
    ):
        return None
    variables = convert_to_floats(point, domain.domain.variables)
    entry_count = domain.count_entries(point)
    experiment = Experiment(relation, point, statistics, shapes, variables, {}, entry_count)
    for node in _find_inner_constants(statistics, point):
        if (value := _evaluate_constant(node, point, budget)) is None:
            shape = domain.get_shape(node.shape, point) or []
            constants = experiment.constants
            inner = Experiment(node, point, [node], [shape], variables, constants, entry_count)
            value = inner.draw_statistics(2000, rng, budget).mean(axis=0).reshape(shape)
            experiment.is_unbiased = False
        experiment.constants[node] = np.asarray(value)
    return experiment


def _is_scope(node: Expression) -> bool:
    return node.head in PROBABILITY_OPERATORS or node.head in BINDERS


def _find_inner_constants(statistics: Sequence[Expression], point: ExactPoint) -> list[Expression]:
    """Binders and operators inside an operator that depend on the point alone, innermost first."""
    operators = [x for node in statistics for x in node.walk() if x.head in PROBABILITY_OPERATORS]
    inner = (x for node in operators for argument in node.arguments for x in argument.walk())
    return [
        x
        for x in dict.fromkeys(inner)
        if _is_scope(x) and not x.random_variables and x.variables <= point.keys()
    ]


def _evaluate_constant(node: Expression, point: ExactPoint, budget: Budget) -> Array:
    """The rigorous value as floats, or None if there is none."""
    try:
        value = compute_value(node, point, budget, 128)
    except UnsupportedError:
        return None
    if isinstance(value, fmpq | arb):
        return float(value) if isinstance(value, fmpq) or value.is_finite() else None
    entries = np.array([[float(x) for x in row] for row in value.tolist()])
    return entries[:, 0] if len(node.shape) == 1 else entries


def _replace_nodes(node: Expression, names: dict[Expression, Expression]) -> Expression:
    if node in names or _is_scope(node):
        return names.get(node, node)
    return node.with_arguments(*(_replace_nodes(x, names) for x in node.arguments))


def format_column(experiment: Experiment, index: int) -> str:
    """The statistic, and its entry, that a column of draws estimates."""
    labels = [
        f"{node!s:.200}" + (str([i + 1 for i in position]) if shape else "")
        for node, shape in zip(experiment.statistics, experiment.shapes, strict=True)
        for position in np.ndindex(*shape)
    ]
    return labels[index]
