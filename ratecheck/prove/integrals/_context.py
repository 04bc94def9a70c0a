"""What the calculus tactics share: side conditions, case splits, terms and derivatives."""

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress

from ratecheck.certificates import Fact, Lemma, Step
from ratecheck.certificates.goals import Goal, get_scalar_leaves, translate_hypotheses
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import (
    NotApplicableError,
    Term,
    build_expression,
    get_opaque_name,
    translate,
)
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    Expression,
    call,
    canonicalize,
    number,
    substitute,
    variable,
)
from ratecheck.prove.inequalities import LEVELS
from ratecheck.prove.tactics import Script, Search, is_reflexive

HEADS = frozenset({"diff", "integral", "sup", "inf"})
ZERO, ONE = number(0), number(1)
_RANGE_SUFFIXES = {
    (False, False): "",
    (False, True): " to infinity",
    (True, False): " from minus infinity",
    (True, True): " over the reals",
}


class CaseSplitError(NotApplicableError):
    """The method depends on whether `condition` holds, which the hypotheses do not decide."""

    def __init__(self, condition: Expression) -> None:
        super().__init__()
        self.condition = condition


def list_nodes(tree: Expression, heads: Set[str] = HEADS) -> list[Expression]:
    """The subtrees with one of these heads that no binder encloses."""
    return [node for node in tree.walk(enter_binders=False) if node.head in heads]


def is_infinite(endpoint: Expression) -> bool:
    return endpoint in (INFINITY, MINUS_INFINITY)


def prove_condition(search: Search, goal: Goal) -> Step | None:
    """Prove a side condition, without the hypotheses about integrals that it does not mention."""
    own = set(map(canonicalize, list_nodes(goal.conclusion)))
    if goal.is_evident(goal.conclusion) or (own and is_reflexive(goal.conclusion)):
        return search.prove(goal)
    if derivatives := list_nodes(goal.conclusion, {"diff"}):
        script = Script(search, goal)
        for node in derivatives:
            script.apply("rewrite", old=node, new=add_derivative_value(script, node))
        return script.finish(prove_condition)
    prove = Search.prove_scalar if goal.is_defined(goal.conclusion) or not own else Search.prove
    kept = [x for x in goal.hypotheses if own.issuperset(map(canonicalize, list_nodes(x)))]
    is_random = any(part.random_variables for part in (*kept, goal.conclusion))
    if is_random or len(kept) == len(goal.hypotheses):
        return prove(search, goal)
    opaque = (leaf for leaf in get_scalar_leaves(goal.conclusion) if leaf.head != "variable")
    kept += [call("==", leaf, leaf) for leaf in opaque if goal.is_defined(leaf)]
    script = Script(search, goal)
    script.apply("generalize", prove, hypotheses=kept, conclusion=goal.conclusion, values={})
    return script.finish()


def is_provable(search: Search, goal: Goal, condition: Expression) -> bool:
    return search.attempt(prove_condition, goal.with_conclusion(condition)) is not None


def is_ordered(search: Search, goal: Goal, first: Expression, second: Expression) -> bool:
    """True if first <= second, and False if first >= second. Raises CaseSplitError if neither."""
    if is_infinite(first) or is_infinite(second):
        return first is MINUS_INFINITY or second is INFINITY
    if is_provable(search, goal, first <= second):
        return True
    if is_provable(search, goal, first >= second):
        return False
    raise CaseSplitError(first <= second)


def add_derivative_value(script: Script, node: Expression) -> Expression:
    """Assume that a `diff` equals an elementary tree, and return that tree."""
    if node.arguments[0].head == "integral" and node.arguments[2] is ONE:
        return _differentiate_integral(script, node)
    for power in (x for x in node.walk() if x.head == "^"):
        exponent = power.arguments[1]
        if exponent.rational is None and exponent.variables <= script.goal.variables:
            with suppress(NotApplicableError):
                if any(part.head == "integer" for part in script.goal.hypotheses):
                    script.establish_fact(call("integer", exponent), Search.prove_scalar)
    script.apply("derivative", prove_condition, node=node)
    return get_assumed_value(script.goal, node)


def _differentiate_integral(script: Script, node: Expression) -> Expression:
    """The derivative of an integral in one of its endpoints."""
    integral, t, _, point = node.arguments
    body, u, low, high = integral.arguments
    name, fixed, moving = ("lower", high, low) if t.name in low.variables else ("upper", low, high)
    suffix, constant = describe_range(integral)[0], ZERO if is_infinite(fixed) else fixed
    functions = {"f": ([u.name], body), "g": ([t.name], moving)}
    script.cite(f"{name} endpoint{suffix}", prove_condition, a=constant, x=point, **functions)
    value = get_assumed_value(script.goal, node)
    slope = value.arguments[-1]
    return chain_equations(script, node, value, {slope: add_derivative_value(script, slope)})


def get_assumed_value(goal: Goal, node: Expression) -> Expression:
    """The right side of the latest hypothesis that has the node on its left."""
    key = canonicalize(node)
    pairs = (part.arguments for part in reversed(goal.hypotheses))
    if value := next((pair[-1] for pair in pairs if canonicalize(pair[0]) is key), None):
        return value
    raise NotApplicableError(f"no hypothesis gives the value of {node!s:.60}")


def chain_equations(
    script: Script, node: Expression, middle: Expression, values: Mapping[Expression, Expression]
) -> Expression:
    """From node == middle and equations for subtrees of `middle`, assume the node's value."""

    def replace_nodes(tree: Expression) -> Expression:
        if tree in values or not list_nodes(tree):
            return values.get(tree, tree)
        return tree.with_arguments(*map(replace_nodes, tree.arguments))

    def rewrite_goal(search: Search, goal: Goal) -> Step:
        inner = Script(search, goal)
        for old, new in ((node, middle), *values.items()):
            inner.apply("rewrite", old=old, new=new)
        return inner.finish(prove_condition)

    value = replace_nodes(middle)
    script.establish_fact(call("==", node, value), rewrite_goal)
    return value


def add_consequence(script: Script, known: Sequence[Expression], conclusion: Expression) -> None:
    """Assume what follows from `known` comparisons if each side is an unknown number."""
    sides = dict.fromkeys(side for part in (*known, conclusion) for side in part.arguments)
    names = {side: variable(f"z{index}") for index, side in enumerate(sides)}
    *hypotheses, general = (
        part.with_arguments(*(names[side] for side in part.arguments))
        for part in (*known, conclusion)
    )
    values = {name.name: side for side, name in names.items()}
    arguments = {"hypotheses": hypotheses, "conclusion": general, "values": values}
    script.apply("generalize", Search.prove_scalar, **arguments)


def cite_on_range(
    script: Script,
    name: str,
    node: Expression,
    functions: Mapping[str, Expression],
    **values: Expression,
) -> None:
    """Cite the theorem for the range of `node`. The `functions` are in its bound variable."""
    suffix, a, b = describe_range(node)
    schematic = {key: ([node.arguments[1].name], body) for key, body in functions.items()}
    script.cite(name + suffix, prove_condition, a=a, b=b, **values, **schematic)


def describe_range(node: Expression) -> tuple[str, Expression, Expression]:
    """The suffix of the theorems about a binder's range, and its endpoints with 0 for infinity."""
    low, high = node.arguments[2:]
    a, b = (ZERO if is_infinite(endpoint) else endpoint for endpoint in (low, high))
    return _RANGE_SUFFIXES[low is MINUS_INFINITY, high is INFINITY], a, b


class TermContext:
    """Converts between trees and terms under a goal's hypotheses, and proves the signs it needs."""

    def __init__(self, search: Search, goal: Goal, trees: Sequence[Expression] = ()) -> None:
        self.search, self.field = search, search.field
        relevant = tuple(part for part in goal.hypotheses if not list_nodes(part))
        self._facts = translate_hypotheses(Goal(relevant, goal.conclusion), self.field)
        self._answers: dict[Fact, Lemma | None] = {}
        self._leaves: dict[str, Expression] = {}
        self.normalizer = Scope(self.field, self._facts, (), self.prove_fact).normalizer
        for tree in trees:
            self.translate(tree)

    @property
    def lemmas(self) -> list[Lemma]:
        return [lemma for lemma in self._answers.values() if lemma]

    def prove_fact(self, fact: Fact, *_: object) -> Lemma | None:
        if fact not in self._answers:
            self._answers[fact] = self.search.fact_prover.prove(self._facts, fact, LEVELS[1])
        return self._answers[fact]

    def get_sign(self, term: Term) -> int:
        """1 or -1 if the term is shown to have that strict sign, and otherwise 0."""
        return self.normalizer.get_sign(term, True)

    def translate(self, tree: Expression) -> Term:
        self._leaves |= {get_opaque_name(x): x for x in get_scalar_leaves(tree >= 0)}
        return translate(tree, self.normalizer)

    def build_tree(self, term: Term) -> Expression:
        return substitute(build_expression(term), self._leaves)
