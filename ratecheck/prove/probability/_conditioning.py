"""Evaluate a mean of several variables by fixing one of them."""

from collections.abc import Iterator
from contextlib import suppress

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal, replace_subtree
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import Expression, variable
from ratecheck.prove.probability._calculator import Calculator, Reduction
from ratecheck.prove.probability._patterns import list_support_theorems
from ratecheck.prove.probability._statistics import get_bound_variables
from ratecheck.prove.tactics import Search


def reduce_by_conditioning(calculator: Calculator, node: Expression) -> Iterator[Reduction]:
    """For an event or a nonnegative operand in two variables."""
    variables = get_bound_variables(node)
    if node.head not in ("E", "P") or not node.is_scalar or len(variables) != 2:
        return
    if calculator.uses_density and (
        node.head == "P" or calculator.is_provable(node.arguments[0] >= 0)
    ):
        for given in variables:
            with suppress(NotApplicableError):
                yield _build_reduction(calculator, node, given)


def _build_reduction(calculator: Calculator, node: Expression, given: Expression) -> Reduction:
    x = variable(calculator.make_name("x"), *given.shape)
    instances = (calculator.instantiate(*entry) for entry in list_support_theorems(given))
    support = [replace_subtree(part, given, x) for _, parts in instances for part in parts]
    fixed = node.with_arguments(replace_subtree(node.arguments[0], given, x))
    inner = calculator.assume(Goal(calculator.hypotheses, fixed >= 0).assume(*support))
    arguments = {"given": given, "name": x.name, "value": inner.evaluate(fixed), "support": support}

    def prove_premise(search: Search, goal: Goal) -> Step | None:
        return (inner if x.name in goal.conclusion.variables else calculator).prove(search, goal)

    return calculator.reduce_by_rule(node, "conditioning", prove_premise, **arguments)
