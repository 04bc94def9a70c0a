"""Each theorem about matrices at random values, evaluated by NumPy."""

import numpy as np
import pytest

from ratecheck.certificates import apply_rule
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import Field
from ratecheck.certificates.theorems import load_theorem
from ratecheck.certificates.theorems._matrices import THEOREMS
from ratecheck.runtime.budget import Budget
from tests.certificates.matrix_values import is_satisfied


def draw_point(theorem, rng):
    point = {name: int(rng.integers(1, 5)) for name in "jmnk"}
    hypotheses = set(map(str, theorem.hypotheses))
    for name, node in theorem.variables.items():
        if name not in point:
            value = rng.normal(size=[point[n.name] for n in node.shape]) * rng.choice([0.2, 1, 3])
            if f"transpose({name}) == {name}" in hypotheses or rng.random() < 0.5 * (
                len(set(node.shape)) == len(node.shape) - 1
            ):
                is_definite = rng.random() < 0.5 or any(
                    f"lambda_min({name})" in x for x in hypotheses
                )
                value = (
                    value @ value.T + np.eye(len(value)) / 10 if is_definite else value + value.T
                )
            point[name] = value
    return point


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem_holds_at_random_values(name):
    theorem, rng, instance_count = THEOREMS[name], np.random.default_rng(0), 0
    assert load_theorem(name) is theorem
    conditions = [*theorem.hypotheses, *(premise.conclusion for premise in theorem.premises)]
    for _ in range(60):
        point = draw_point(theorem, rng)
        if name in ("inverse", "cancellation"):
            point["B"] = np.linalg.inv(point["A"]) if name == "inverse" else point["A"]
        if all(is_satisfied(condition, point) for condition in conditions):
            instance_count += 1
            assert is_satisfied(theorem.conclusion, point), point
    assert instance_count >= 3


@pytest.mark.parametrize("name", THEOREMS)
def test_theorem_instance_requires_each_hypothesis(name):
    theorem = THEOREMS[name]
    arguments = {"name": name, "values": dict(theorem.variables), "functions": {}}
    *subgoals, _ = apply_rule("theorem", Goal((), theorem.conclusion), arguments, Field(Budget()))
    conditions = {*theorem.hypotheses, *(premise.conclusion for premise in theorem.premises)}
    assert conditions <= {subgoal.conclusion for subgoal in subgoals}
