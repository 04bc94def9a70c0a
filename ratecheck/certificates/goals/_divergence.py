"""Refute a statement with unspecified constants, along a path on which none suffice."""

from collections.abc import Iterable, Mapping

from ratecheck.certificates.goals._block_arrays import ONE, ZERO, BlockArray
from ratecheck.certificates.goals._goal import Claim, Goal
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.expressions import (
    INFINITY,
    NEGATED_COMPARISONS,
    Approach,
    Declaration,
    Domain,
    Expression,
    Problem,
    Range,
    call,
    get_conjuncts,
    substitute,
    variable,
)
lazy from ratecheck.certificates.goals._array_elimination import ArrayEliminator
lazy from ratecheck.certificates.goals._motions import analyze_motions, is_infinite

type _Entries = tuple[Expression, Expression, Expression, Expression, Expression]


def follow_path(
    claim: Claim,
    field: Field,
    name: str,
    values: dict[str, Expression],
    arrays: dict[str, _Entries],
    index: int,
    conditions: list[Expression],
) -> list[Claim | Goal]:
    """For each admissible value of the constants, the path reaches points that refute it.

    The path gives each scalar a value and each array the entries of a `BlockArray`, as functions of
    the constants and of a new positive integer `name`. The claims say that the `conditions` hold
    for all its large values. The goals say that the point is then in the domain, and the last one
    that the relation with this `index` is defined and false there.
    """
    problem, parameter = claim.problem, variable(name)
    constants, relation = problem.constants, get_conjuncts(problem.statement)[index]
    if claim.verdict != "refuted" or constants == Domain() or problem.premises:
        raise NotApplicableError("a path refutes only a statement with unspecified constants")
    if relation.head not in NEGATED_COMPARISONS or relation.random_variables:
        raise NotApplicableError(f"{relation!s:.60} is not a comparison of numbers or arrays")
    _check_names(problem, name, values, arrays)
    coordinates = [*values.values(), *(x for entries in arrays.values() for x in entries)]
    _check_trees([*coordinates, *conditions], {name, *constants.variables})
    blocks = {key: BlockArray(*entries) for key, entries in arrays.items()}
    for key, block in blocks.items():
        _check_block(block, substitute(problem.domain.variables[key], values).shape)
    limits, required = _list_approach_conditions(problem, name, values)

    goals = [Goal((), call("==", x, x)) for x in coordinates if x.rational is None]
    reserved = frozenset([name, *constants.variables, *problem.domain.variables])
    eliminator = ArrayEliminator(blocks, reserved, goals, field.budget)
    *inside, instance = (
        eliminator.rewrite(substitute(part, values))
        for part in (*required, *problem.domain.hypotheses, relation)
    )
    goals += (Goal((), part) for part in inside)
    violation = Goal((), call(NEGATED_COMPARISONS[instance.head], *instance.arguments))

    declaration = Declaration(parameter, Range(ONE, low_closed=True, integer=True))
    domain = Domain((*constants.declarations, declaration), constants.conditions)
    approach = Approach(parameter, INFINITY)
    return [
        *(Claim(Problem(x, domain, approach), "proved") for x in (*limits, *conditions)),
        *(x.assume(*domain.hypotheses, *conditions) for x in (*dict.fromkeys(goals), violation)),
    ]


def _check_names(
    problem: Problem, name: str, values: Mapping[str, Expression], arrays: Mapping[str, _Entries]
) -> None:
    domain, constants = problem.domain, problem.constants.variables.keys()
    scalars = {*domain.ranges, *([problem.approach.variable.name] if problem.approach else [])}
    shaped = {key for key, x in domain.variables.items() if x.head == "variable" and x.shape}
    if values.keys() != scalars or arrays.keys() != shaped:
        raise NotApplicableError("the path needs a value for each variable, and for nothing else")
    if name in constants or not {name, *constants}.isdisjoint([*scalars, *domain.variables]):
        raise NotApplicableError("the parameter and the constants need names of their own")
    if not all(x.variables <= constants for x in problem.constants.hypotheses):
        raise NotApplicableError("the range of a constant cannot depend on a variable")
    if not problem.statement.variables <= {*scalars, *shaped, *constants}:
        raise NotApplicableError("the statement has an undeclared variable")
    if not all(x.is_scalar for x in [*values.values(), *(x for a in arrays.values() for x in a)]):
        raise NotApplicableError("each coordinate of the path must be a scalar")


def _check_trees(trees: Iterable[Expression], names: set[str]) -> None:
    for tree in trees:
        has_array = any(x.head == "variable" and x.shape for x in tree.walk())
        if has_array or tree.random_variables or tree.is_asymptotic or tree.variables - names:
            raise NotApplicableError(f"{tree!s:.60} must be a function of {sorted(names)}")
        if INFINITY in tree.walk(enter_binders=False):
            raise NotApplicableError(f"{tree!s:.60} must be finite")


def _check_block(block: BlockArray, shape: tuple[Expression, ...]) -> None:
    """With these entries 0, an array of this shape exists wherever its dimensions are valid."""
    absent = [] if len(shape) == 2 else [block.row, block.interior]
    absent += [] if len(shape) == 2 and shape[0] is shape[1] else [block.diagonal]
    if any(x is not ZERO for x in absent):
        raise NotApplicableError("the entries do not fit the shape of the array")


def _list_approach_conditions(
    problem: Problem, name: str, values: Mapping[str, Expression]
) -> tuple[list[Expression], list[Expression]]:
    """A limit and conditions by which the path follows the problem's approach, if it has one."""
    if not (approach := problem.approach):
        return [], []
    x, point = approach.variable, approach.point
    if any(name in value.variables for key, value in values.items() if key != x.name) or any(
        entry.variable.shape for entry in problem.domain.declarations
    ):
        raise NotApplicableError(f"the parameters must be scalars that stay fixed while {x} moves")
    required = [call("integer", x)] * analyze_motions(problem).by_approach[approach].is_integer
    if not is_infinite(point):
        required.append(call({"+": ">", "-": "<", "": "!="}[approach.side], x, point))
    return [substitute(call("->", x, point), values)], required
