"""Case analyses as trees, and the lemma that a tree gives once each of its leaves has one."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ratecheck.certificates import Fact, Lemma
from ratecheck.certificates.terms import Term
from ratecheck.prove.inequalities._cell import Cell
from ratecheck.prove.inequalities._prover import (
    SUBSTITUTION_DEPTH,
    SignGoal,
    SignProver,
    complete_lemma,
)

type CaseTree = Leaf | Branch | Derivation


@dataclass(frozen=True)
class Leaf:
    """A cell, with the sign that some term is expected to have on it.

    If a hypothesis is `violated` on the cell, the case is contradictory.
    """

    cell: Cell
    sign: int = 1
    violated: Fact | None = None


@dataclass(frozen=True)
class Branch:
    """The cases term < 0, term == 0 and term > 0 on the cell. None is an impossible case."""

    cell: Cell
    term: Term
    cases: tuple[CaseTree | None, ...]


@dataclass(frozen=True)
class Derivation:
    """The `child` also assumes the facts of `lemmas`."""

    cell: Cell
    lemmas: tuple[Lemma, ...]
    child: CaseTree


def iterate_leaves(tree: CaseTree) -> Iterator[Leaf]:
    if isinstance(tree, Leaf):
        yield tree
    else:
        for child in [tree.child] if isinstance(tree, Derivation) else filter(None, tree.cases):
            yield from iterate_leaves(child)


def map_leaves(tree: CaseTree, expand: Callable[[Leaf], CaseTree]) -> CaseTree:
    """The tree with each leaf replaced by a tree."""
    if isinstance(tree, Leaf):
        return expand(tree)
    if isinstance(tree, Derivation):
        return replace(tree, child=map_leaves(tree.child, expand))
    return replace(tree, cases=tuple(case and map_leaves(case, expand) for case in tree.cases))


def join_cases(
    prover: SignProver,
    tree: CaseTree,
    fact: Fact,
    prove_leaf: Callable[[Leaf], Lemma | None],
    extra: tuple[Fact, ...] = (),
) -> Lemma | None:
    """The fact on the root's cell, with the `extra` facts assumed, if each leaf has a lemma."""
    if isinstance(tree, Leaf):
        return prove_leaf(tree)
    children = [tree.child] if isinstance(tree, Derivation) else tree.cases
    lemmas: list[Lemma | None] = [None] * len(children)
    # The open cases are the likeliest to fail.
    for index in (0, 2, 1)[: len(children)]:
        if child := children[index]:
            lemmas[index] = join_cases(prover, child, fact, prove_leaf, extra)
            if not lemmas[index]:
                return None
    context = tuple(dict.fromkeys([*extra, *tree.cell.context]))
    if isinstance(tree, Derivation):
        lemma = Lemma(context, fact, "weaken", {"lemmas": lemmas}, tree.lemmas)
    else:
        lemma = Lemma(context, fact, "split", {"term": tree.term, "cases": lemmas})
    return complete_lemma(lemma, prover.get_oracle(tree.cell, SUBSTITUTION_DEPTH))


def prove_by_cases(goal: SignGoal, tree: CaseTree) -> Lemma | None:
    """Prove the goal on each leaf of a tree that covers its cell."""
    if isinstance(tree, Leaf):
        return None

    def prove_leaf(leaf: Leaf) -> Lemma | None:
        return goal.with_term(goal.term, leaf.cell).prove()

    lemma = join_cases(goal.prover, tree, goal.fact, prove_leaf)
    return lemma and goal.weaken(lemma)
