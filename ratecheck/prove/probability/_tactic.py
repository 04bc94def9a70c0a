"""The order in which the methods are tried on a goal with probability operators."""

from contextlib import suppress

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import Expression, call
from ratecheck.prove.probability import _events, _means, _statistics
from ratecheck.prove.probability._bounds import prove_bound
from ratecheck.prove.probability._calculator import Calculator, Reducer, list_operators
from ratecheck.prove.probability._conditioning import reduce_by_conditioning
from ratecheck.prove.tactics import Script, Search

_REDUCERS: list[Reducer] = [
    _means.reduce_inner_operators,
    _means.reduce_by_formula,
    _statistics.reduce_statistic,
    _statistics.reduce_notation,
    _events.reduce_comparison,
    _means.reduce_product,
    _means.reduce_polynomial,
    _means.reduce_power,
    _means.reduce_by_definition,
    _statistics.reduce_combination,
    _events.reduce_connective,
    _events.reduce_function,
    _events.reduce_by_mass,
    _means.reduce_by_density,
    _statistics.reduce_alias,
    reduce_by_conditioning,
    _events.reduce_complement,
]
# Each of these makes the node simpler to bound. Only the first that applies is used.
_NORMALIZERS: list[Reducer] = [
    _means.reduce_inner_operators,
    _statistics.reduce_statistic,
    _statistics.reduce_notation,
    _events.reduce_comparison,
    _statistics.reduce_combination,
    _events.reduce_connective,
]
_FALLBACKS: list[Reducer] = [
    _means.reduce_polynomial,
    _statistics.reduce_alias,
    _events.reduce_function,
    _means.reduce_by_formula,
]


def prove_probability(search: Search, goal: Goal) -> Step | None:
    """By closed forms and classical inequalities, and failing that by sums and integrals."""
    if not list_operators(goal.conclusion):
        return None
    calculator = _create_calculator(search, goal)
    if step := search.attempt(calculator.prove, goal) or search.attempt(_split_endpoint, goal):
        return step
    calculator.uses_density = True
    # A failing search through sums and integrals must leave work for the later levels.
    with search.budget.limit_work(4 * search.level.algebra_work):
        return calculator.prove(search, goal)
    return None


def compute_closed_form(search: Search, goal: Goal, node: Expression) -> Expression:
    """The operator's value under the goal's hypotheses. Raises NotApplicableError."""
    calculator = _create_calculator(search, goal)
    with suppress(NotApplicableError):
        return calculator.evaluate(node)
    calculator.uses_density = True
    return calculator.evaluate(node)


def _create_calculator(search: Search, goal: Goal) -> Calculator:
    methods = [
        _prove_by_closed_forms,
        _prove_by_isolation,
        _prove_by_normalization,
        prove_bound,
        _prove_by_fallback,
    ]
    return Calculator(search, goal, _REDUCERS, methods)


def _split_endpoint(search: Search, goal: Goal) -> Step | None:
    """Treat apart an endpoint of a threshold's range, where a formula may degenerate."""
    events = [
        x for node in list_operators(goal.conclusion) if node.head == "P" for x in node.arguments
    ]
    names = frozenset().union(*(x.variables for x in events))
    parameters = frozenset().union(*(y.variables for x in events for y in x.random_variables))
    for bound in reversed(goal.hypotheses):
        x, endpoint = bound.arguments[0], bound.arguments[-1]
        is_threshold = x.head == "variable" and x.name in names - parameters
        if bound.head in ("<=", ">=") and is_threshold and not goal.is_evident(call("integer", x)):
            strict = call(bound.head[0], x, endpoint)
            if not goal.is_evident(strict):
                return _prove_cases(search, goal, strict)
    return None


def _prove_cases(search: Search, goal: Goal, strict: Expression) -> Step | None:
    x, endpoint = strict.arguments
    script = Script(search, goal)
    script.define(strict)
    script.apply("cases", prove_probability, condition=strict)
    script.establish_fact(call("==", x, endpoint))
    script.apply("rewrite", old=x, new=endpoint)
    return script.finish(prove_probability)


def _prove_by_closed_forms(calculator: Calculator, goal: Goal) -> Step:
    script = Script(calculator.search, goal)
    calculator.substitute_values(script, list_operators(goal.conclusion))
    return script.finish(calculator.prove)


def _get_bounded_node(conclusion: Expression) -> Expression | None:
    """The only operator, if the conclusion is node <= r or r <= node."""
    nodes = list_operators(conclusion)
    if conclusion.head != "<=" or len(nodes) != 1:
        return None
    sides = [side for side in conclusion.arguments if list_operators(side)]
    return nodes[0] if sides == nodes else None


def _prove_by_isolation(calculator: Calculator, goal: Goal) -> Step | None:
    """Evaluate all operators but one, or share the slack equally among them."""
    conclusion, nodes = goal.conclusion, list_operators(goal.conclusion)
    if (
        conclusion.head not in ("<=", ">=")
        or _get_bounded_node(conclusion)
        or conclusion.arguments[0].shape
    ):
        return None
    for target in nodes if len(nodes) > 1 else ():
        with suppress(NotApplicableError, InputError):
            script = Script(calculator.search, goal)
            calculator.substitute_values(script, [node for node in nodes if node is not target])
            return script.finish(calculator.prove)
    small, large = conclusion.arguments[:: 1 if conclusion.head == "<=" else -1]
    slack, terms = calculator.algebra.split_linear(large - small, lambda x: bool(list_operators(x)))
    if not terms or any(part not in nodes for _, part in terms):
        return None
    script, bounds = Script(calculator.search, goal), []
    for scale, node in terms:
        r = calculator.algebra.simplify(-slack / (scale * len(terms)))
        bounds.append(node <= r if calculator.get_sign(scale) < 0 else r <= node)
        script.establish_fact(bounds[-1], calculator.prove)
    script.apply("forget", hypotheses=[*calculator.hypotheses, *bounds], defined=[])
    return script.finish()


def _prove_by_normalization(calculator: Calculator, goal: Goal) -> Step | None:
    return _prove_by_reduction(calculator, goal, _NORMALIZERS)


def _prove_by_fallback(calculator: Calculator, goal: Goal) -> Step | None:
    is_lower_bound = goal.conclusion.arguments[-1].head == "P"
    reducers = [_events.reduce_complement, *_FALLBACKS] if is_lower_bound else _FALLBACKS
    return _prove_by_reduction(calculator, goal, reducers)


def _prove_by_reduction(calculator: Calculator, goal: Goal, reducers: list[Reducer]) -> Step | None:
    node = _get_bounded_node(goal.conclusion)
    for reduction in calculator.iterate_reductions(node, reducers) if node else ():
        script = Script(calculator.search, goal)
        with suppress(NotApplicableError, InputError):
            if list_operators(reduction.result):
                reduction.apply(script)
                return script.finish(calculator.prove)
    return None
