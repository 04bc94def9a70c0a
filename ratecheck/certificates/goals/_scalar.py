"""Rules that close a goal about real numbers, by a lemma about terms or by enclosures."""

from contextlib import suppress
from functools import lru_cache

from ratecheck.certificates._steps import Fact, Lemma
from ratecheck.certificates.goals._goal import Goal
from ratecheck.certificates.lemmas import BoxGoal, Cut, Scope, build_box_goal
from ratecheck.certificates.terms import Field, NotApplicableError, get_opaque_name, is_elementary
from ratecheck.evaluation import decide
from ratecheck.expressions import COMPARISONS, Expression, canonicalize


def translate_condition(condition: Expression, field: Field) -> Fact:
    """The condition as a fact, with no rewrite that needs a hypothesis."""
    if (key := ("translate_condition", condition)) not in field.cache:
        field.cache[key] = Scope(field).translate(condition)
    fact: Fact = field.cache[key]
    return fact


def translate_hypotheses(goal: Goal, field: Field) -> tuple[Fact, ...]:
    """The scalar hypotheses as facts, in which each opaque subtree is a variable."""
    parts = [part for part in goal.hypotheses if is_scalar_condition(part)]
    leaves: dict[str, Expression] = {}
    for leaf in dict.fromkeys(x for y in (*parts, goal.conclusion) for x in get_scalar_leaves(y)):
        if leaves.setdefault(get_opaque_name(leaf), canonicalize(leaf)) is not canonicalize(leaf):
            raise NotApplicableError(f"{leaf!s:.60} has two meanings")
    facts = []
    for part in parts:
        with suppress(NotApplicableError):
            facts.append(translate_condition(part, field))
    return tuple(dict.fromkeys(facts))


def is_scalar_condition(condition: Expression) -> bool:
    """Whether it compares real numbers, or says that one is an integer."""
    return (condition.head in COMPARISONS or condition.head == "integer") and all(
        side.is_scalar for side in condition.arguments
    )


@lru_cache(maxsize=4096)
def get_scalar_leaves(condition: Expression) -> tuple[Expression, ...]:
    """The variables and the outermost opaque subtrees of a scalar condition."""
    stack, visited, leaves = list(condition.arguments), set(), []
    while stack:
        if (node := stack.pop()) not in visited:
            visited.add(node)
            if node.head == "variable" or not is_elementary(node):
                leaves.append(node)
            else:
                stack += node.arguments
    return tuple(leaves)


def apply_lemma(goal: Goal, field: Field, lemma: Lemma) -> list[Goal]:
    """The lemma gives the defined conclusion from the hypotheses, or contradicts them."""
    scope = Scope(field, translate_hypotheses(goal, field))
    scope.apply(lemma)
    if not scope.is_contradictory:
        goal.require_defined(goal.conclusion)
        scope.require(translate_condition(goal.conclusion, field))
    return []


def build_tree_goal(goal: Goal, field: Field) -> BoxGoal:
    """An elementary inequality as it was written, on a box that holds the hypotheses."""
    head, sides = goal.conclusion.head, goal.conclusion.arguments
    if head not in ("<", "<=", ">", ">=") or not all(
        is_elementary(node) for side in sides for node in side.walk()
    ):
        raise NotApplicableError("enclosures need an elementary inequality")
    difference = sides[0] - sides[1] if head[0] == ">" else sides[1] - sides[0]
    return build_box_goal(difference, len(head) == 1, translate_hypotheses(goal, field))


def enclose_conclusion(goal: Goal, field: Field, cuts: list[Cut]) -> list[Goal]:
    """The conclusion is defined, and enclosures show it on each leaf of the bisection."""
    goal.require_defined(goal.conclusion)
    build_tree_goal(goal, field).check(cuts, field.budget)
    return []


def evaluate_conclusion(goal: Goal, field: Field) -> list[Goal]:
    """The conclusion has no variable, and rigorous evaluation shows it defined and true."""
    conclusion = goal.conclusion
    is_closed = not (conclusion.variables or conclusion.random_variables)
    # `decide` skips the later operands of a disjunction, which may be undefined.
    has_disjunction = any(node.head == "or" for node in conclusion.walk(enter_binders=False))
    if has_disjunction or not (is_closed and decide(conclusion, {}, field.budget)):
        raise NotApplicableError(f"{conclusion!s:.60} does not evaluate to true")
    return []
