"""Rules that use an instance of a theorem of the table, or of a statement proved on the spot."""

from collections.abc import Collection, Mapping, Sequence

from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.certificates.theorems import Premise, load_theorem
from ratecheck.expressions import (
    BINDERS,
    PROBABILITY_OPERATORS,
    Expression,
    call,
    make_fresh_variable,
    substitute,
)

type Functions = dict[str, tuple[list[str], Expression]]
"""For each schematic function, the names of its parameters and its body."""


def cite_theorem(
    goal: Goal, name: str, values: dict[str, Expression], functions: Functions
) -> list[Goal]:
    """The theorem's hypotheses and conditions, then the goal with its conclusion assumed."""
    theorem = load_theorem(name)
    if values.keys() != theorem.variables.keys() or functions.keys() != set(theorem.functions):
        raise NotApplicableError(f"{name} needs a value for each of its variables and functions")
    instance = _Instance(goal, values, functions)
    if theorem.is_generic:
        instance.distributions[call("Rademacher")] = values["X"].arguments[0]
    instance.bind_random_variables([x for x in theorem.variables.values() if x.head == "random"])
    premises = [*(Premise((), (), part) for part in theorem.hypotheses), *theorem.premises]
    return instance.get_subgoals(premises, theorem.conclusion, theorem.random)


def generalize_goal(
    goal: Goal, hypotheses: list[Expression], conclusion: Expression, values: dict[str, Expression]
) -> list[Goal]:
    """Prove that the hypotheses alone imply the conclusion, then use that as a theorem."""
    premises = [Premise((), (), hypothesis) for hypothesis in hypotheses]
    instance = _Instance(goal, values, {})
    if any(part.random_variables for part in (*hypotheses, conclusion)):
        raise NotApplicableError("a general statement cannot be about one outcome")
    return [Goal((), conclusion).assume(*hypotheses), *instance.get_subgoals(premises, conclusion)]


class _Instance:
    """Simultaneous, capture-avoiding replacement of a theorem's variables and functions."""

    def __init__(self, goal: Goal, values: Mapping[str, Expression], functions: Functions) -> None:
        self._goal, self._values, self._functions = goal, dict(values), functions
        self._random: dict[Expression, Expression] = {}
        self.distributions: dict[Expression, Expression] = {}
        self._trees = {**values, **{name: body for name, (_, body) in functions.items()}}
        self._used_names = goal.variables.union(
            values, *(x.variables for x in self._trees.values())
        )

    def bind_random_variables(self, declared: Sequence[Expression]) -> None:
        """Each must stand for its own random variable with exactly the declared distribution."""
        chosen = {node: self._values.pop(node.name) for node in declared}
        for node, value in chosen.items():
            arguments = tuple(
                self._expand_node(argument, self._values) for argument in node.arguments
            )
            if value is not Expression("random", arguments, value.name):
                raise NotApplicableError(f"{value!s:.60} does not have the distribution of {node}")
        if len({value.name for value in chosen.values()}) < len(chosen):
            raise NotApplicableError("independent random variables need distinct names")
        self._random = chosen

    def get_subgoals(
        self, premises: Sequence[Premise], conclusion: Expression, random: Collection[str] = ()
    ) -> list[Goal]:
        context, subgoals = self._goal, []
        parts = [conclusion, *(x for p in premises for x in (p.conclusion, *p.hypotheses))]
        self._used_names = self._used_names.union(*(part.variables for part in parts))
        if self._random or any(x.head in PROBABILITY_OPERATORS for p in parts for x in p.walk()):
            context = context.without_outcome()
            allowed = {*random, *(node.name for node in self._random)}
            if any(x.random_variables for name, x in self._trees.items() if name not in allowed):
                raise NotApplicableError("a random value was given for a constant")
        required = (call("==", x, x) for x in [*self._values.values(), *self._random.values()])
        for condition in required:
            if not context.is_defined(condition):
                subgoals.append(context.with_conclusion(condition))
                context = context.assume(condition)
        for premise in premises:
            values = dict(self._values)
            for name in premise.local_names:
                values[name] = self._make_fresh_variable(name, values)
            local = context.assume(
                *(self._expand_node(part, values) for part in premise.hypotheses)
            )
            condition = self._expand_node(premise.conclusion, values)
            if not local.is_evident(condition):
                subgoals.append(local.with_conclusion(condition))
                context = context if premise.local_names else context.assume(condition)
        return [*subgoals, self._goal.assume(self._expand_node(conclusion, self._values))]

    def _make_fresh_variable(self, stem: str, values: Mapping[str, Expression]) -> Expression:
        used = self._used_names.union(*(value.variables for value in values.values()))
        return make_fresh_variable(stem, used)

    def _expand_node(self, node: Expression, values: Mapping[str, Expression]) -> Expression:
        if node in self._random:
            return self._random[node]
        if node in self.distributions:
            return self.distributions[node]
        if node.head == "variable":
            return substitute(node, values)
        if node.head in BINDERS:
            body, bound, *outer = node.arguments
            fresh = self._make_fresh_variable(bound.name, values)
            inner = self._expand_node(body, {**values, bound.name: fresh})
            return node.with_arguments(inner, fresh, *(self._expand_node(x, values) for x in outer))
        arguments = [self._expand_node(argument, values) for argument in node.arguments]
        if node.head != "apply":
            return node.with_arguments(*arguments)
        parameters, body = self._functions[node.name]
        if (
            not body.is_scalar
            or body.structural_variables.intersection(parameters)
            or any(x.variables.intersection(parameters) for x in body.random_variables)
        ):
            raise NotApplicableError(f"{node.name} must be a scalar function of scalars")
        replacements = dict(zip(parameters, arguments, strict=True))
        random = {name for name, x in replacements.items() if x.random_variables}
        if any(x.head in PROBABILITY_OPERATORS and x.variables & random for x in body.walk()):
            raise NotApplicableError(f"the body of {node.name} would capture a random argument")
        return substitute(body, replacements)
