"""Methods that reduce a scalar relation to a combination of theorem instances."""

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal
from ratecheck.expressions import call, variable
from ratecheck.prove.matrices._completion import prove_by_normal_form
from ratecheck.prove.matrices._determinants import add_determinant_relations
from ratecheck.prove.matrices._inner_products import InnerProductRelations
from ratecheck.prove.matrices._norms import NormRelations
from ratecheck.prove.matrices._relations import RelationSet
from ratecheck.prove.matrices._spectral import list_extrema
from ratecheck.prove.matrices._workspace import walk_nodes
from ratecheck.prove.tactics import Script, Search


def prove_by_relations(search: Search, goal: Goal, round_count: int = 2) -> Step | None:
    """Collect theorem instances in rounds, each about what the round before mentioned."""
    # The linear programs hardly depend on the level, so a round that failed is not repeated.
    key = "prove_by_relations", goal
    failed_count = search.field.cache.get(key, 0)
    if goal.conclusion.head == "!=" or failed_count >= round_count:
        return None
    relations = RelationSet(Script(search, goal))
    sources = InnerProductRelations(relations), NormRelations(relations)
    add_determinant_relations(relations)
    for index in range(round_count):
        for source in sources:
            source.extend()
        if index >= failed_count and (step := relations.prove_conclusion()):
            return step
    search.field.cache[key] = round_count
    return None


def prove_equal_sides(search: Search, goal: Goal) -> Step | None:
    head = goal.conclusion.head
    return (
        prove_by_normal_form(search, goal, call(head, 0, 0))
        if "=" in head and head != "!="
        else None
    )


def prove_polynomial_relation(search: Search, goal: Goal) -> Step | None:
    return prove_equal_sides(search, goal) or prove_by_relations(search, goal)


def prove_by_extremal_vectors(search: Search, goal: Goal) -> Step | None:
    script = Script(search, goal)
    nodes = list_extrema(goal.conclusion)
    if not 0 < len(nodes) <= 3 or goal.conclusion.arguments[1].rational == 0:
        return None
    for node in nodes:
        script.apply("extremal vector", node=node)
    return script.finish(prove_by_relations)


def prove_by_squaring(search: Search, goal: Goal) -> Step | None:
    """Compare the squares of the sides, or the arguments of two logarithms."""
    head, conclusion = goal.conclusion.head, goal.conclusion
    if head == "!=":
        return None
    lesser, greater = conclusion.arguments[:: -1 if ">" in head else 1]
    head, script = head.replace(">", "<"), Script(search, goal)
    if lesser.head == greater.head == "log":
        script.establish_fact(call(head, lesser.arguments[0], greater.arguments[0]))
        return script.finish()
    nodes = walk_nodes(conclusion)
    has_root = any(
        x.head == "sqrt" or (x.head == "norm" and x not in list_extrema(x)) for x in nodes
    )
    if (
        "^" in (lesser.head, greater.head)
        or lesser.rational == 0
        or greater.rational == 0
        or not has_root
    ):
        return None
    a, b = variable("a"), variable("b")
    hypotheses = [b >= 0, *[a >= 0] * (head == "=="), call(head, a**2, b**2)]
    script.apply(
        "generalize",
        _prove_squared_relation,
        hypotheses=hypotheses,
        conclusion=call(head, a, b),
        values={"a": lesser, "b": greater},
    )
    return script.finish()


def _prove_squared_relation(search: Search, goal: Goal) -> Step | None:
    """A short search, since the relation itself is tried again afterwards."""
    if step := search.prove_scalar(goal):
        return step
    script = Script(search, goal)
    script.define(goal.conclusion)
    return script.finish(prove_polynomial_relation)
