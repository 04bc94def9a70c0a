"""Which methods are tried for the sign of a term, and in which order."""

from dataclasses import dataclass

from ratecheck.prove.inequalities import (
    _algebraic,
    _cuts,
    _enclosures,
    _gamma,
    _monotone,
    _substitutions,
    _transcendental,
)
from ratecheck.prove.inequalities._prover import Method, SignGoal


@dataclass(frozen=True)
class Level:
    """The limits of one round: nested steps, work on algebra, boxes, and single integers."""

    depth: int
    algebra_work: int
    box_count: int
    integer_count: int


LEVELS = (
    Level(1, 8_000, 1, 4),
    Level(3, 25_000, 40, 16),
    Level(5, 50_000, 600, 64),
    Level(10, 100_000, 30_000, 64),
)

_CONDITIONAL: tuple[Method, ...] = (
    _algebraic.prove_by_contradiction,
    _algebraic.prove_by_condition_factor,
)
_REDUCTIONS: tuple[Method, ...] = (
    _algebraic.prove_by_argument,
    _transcendental.prove_by_inversion,
    _algebraic.prove_by_coefficients,
)
_CHEAP: tuple[Method, ...] = (
    *_REDUCTIONS,
    _algebraic.prove_by_real_roots,
    _algebraic.prove_by_summands,
    _enclosures.prove_by_enclosure,
    _algebraic.prove_by_discriminant,
)
_EXPENSIVE: tuple[Method, ...] = (
    _enclosures.prove_by_margin,
    _gamma.prove_by_recurrence,
    _transcendental.prove_by_softplus_bound,
    _cuts.prove_by_ordering,
    _algebraic.prove_by_conditions,
    _monotone.prove_by_monotonicity,
    _algebraic.prove_by_squaring,
    _gamma.prove_by_stirling,
    _substitutions.prove_by_new_variable,
    _cuts.prove_by_zero_set,
    _monotone.prove_by_turning_point,
    _substitutions.prove_by_reparametrization,
    _transcendental.prove_by_envelope,
    _substitutions.prove_by_ratio,
    _monotone.prove_by_unimodality,
    _algebraic.prove_by_summands,
    _algebraic.prove_by_discriminant,
    _enclosures.prove_by_strips,
    _cuts.prove_by_zero_point,
    _enclosures.prove_by_boxes,
    _cuts.prove_by_boundary_strip,
)
_UNIVARIATE: tuple[Method, ...] = (_enclosures.prove_by_strips, _cuts.prove_by_zero_point)


def list_attempts(goal: SignGoal) -> list[tuple[Method, SignGoal]]:
    """Each method with its goal: an expensive one uses one level of depth."""
    is_product = _algebraic.is_product(goal.term)
    if goal.depth == 0:
        methods = _CONDITIONAL + ((_algebraic.prove_by_factors,) if is_product else _CHEAP)
        return [(method, goal) for method in methods]
    if is_product:
        return [
            (_algebraic.prove_by_factors, goal),
            (_cuts.prove_by_sign_changes, goal.nested_goal),
        ]
    # Once short proofs have failed, the methods most reliable in one variable run first.
    expensive = dict.fromkeys(
        _UNIVARIATE * (goal.depth > 3 and len(goal.cell.bounds) == 1) + _EXPENSIVE
    )
    free = (
        *_CONDITIONAL,
        *_REDUCTIONS,
        _transcendental.prove_by_logarithms,
        _algebraic.prove_by_free_quadratic,
    )
    return [(method, goal) for method in free] + [
        (method, goal.nested_goal) for method in expensive
    ]
