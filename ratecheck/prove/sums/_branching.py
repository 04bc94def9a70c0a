"""A script that can be copied and rolled back, and that ignores outdated hypotheses."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

from ratecheck.certificates import Step, apply_rule
from ratecheck.certificates.goals import Goal, get_scalar_leaves, is_scalar_condition
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import Expression, call, canonicalize, make_fresh_variable
from ratecheck.prove.sums._algebra import Algebra, is_series
from ratecheck.prove.tactics import Script, Search, Tactic, is_reflexive


class BranchingScript(Script):
    """`replacements` has each subtree that was rewritten. Facts that mention one are ignored."""

    def __init__(self, search: Search, goal: Goal) -> None:
        super().__init__(search, goal)
        self.algebra = Algebra(search.field)
        self.replacements: dict[Expression, Expression] = {}
        self.is_expanding = True
        """Whether a sum over a vector of literal length is written out."""
        self.hidden: frozenset[Expression] = frozenset()
        self.examined: set[Any] = set()
        """Keys of the facts that were already sought, whether or not they were found."""

    def fork(self, goal: Goal | None = None) -> Self:
        script = super().fork(goal)
        script.replacements, script.examined = dict(self.replacements), set(self.examined)
        return script

    @contextmanager
    def begin_transaction(self) -> Iterator[None]:
        """If the block raises NotApplicableError, undo its steps and continue after it."""
        saved = self.fork()
        try:
            yield
        except NotApplicableError:
            vars(self).update(vars(saved))

    def make_tactic(self, method: Callable[[Self], Step | None]) -> Tactic:
        return lambda _, goal: method(self.fork(goal))

    def try_method(
        self, method: Callable[[Self], Step | None], goal: Goal | None = None
    ) -> Step | None:
        """The method's proof for a copy of this script, or for another goal."""
        return self.search.attempt(lambda *_: method(self.fork(goal)), None)

    def establish_by_method(
        self, proposition: Expression, method: Callable[[Self], Step | None]
    ) -> None:
        """Prove the proposition by the method, and assume it."""
        self.establish_fact(proposition, self.make_tactic(method))

    def finish_by_cases(
        self,
        condition: Expression,
        first: Callable[[Self], Step | None],
        second: Callable[[Self], Step | None],
    ) -> Step:
        """Prove the goal by `first` where the condition holds, and by `second` elsewhere."""
        self.define(condition)
        self.apply("cases", self.make_tactic(first), condition=condition)
        return self.finish(self.make_tactic(second))

    def cite_for_node(
        self,
        name: str,
        node: Expression,
        method: Callable[[Self], Step | None] | None = None,
        /,
        **values: Any,
    ) -> Expression:
        """Cite a theorem about a sum or product of f(k) from a to b, and return its conclusion."""
        body, k, low, high = node.arguments
        values |= {"f": ([k.name], body), "a": low}
        values |= {} if is_series(node) else {"b": high}
        name = name.format("series" if is_series(node) else node.head)
        return self.cite_conclusion(name, method and self.make_tactic(method), **values)

    def cite_conclusion(
        self, name: str, tactic: Tactic | None = None, /, **values: Any
    ) -> Expression:
        """Cite a theorem whose conclusion is one relation, and return that relation."""
        count = len(self.goal.hypotheses)
        self.cite(name, tactic, **values)
        if len(self.goal.hypotheses) > count:
            return self.goal.hypotheses[-1]
        # It was a hypothesis already, so it is read from a goal that has none.
        empty, arguments = Goal((), self.goal.conclusion), self._pending[-1].arguments
        rest: Goal = apply_rule("theorem", empty, arguments, self.search.field)[-1]
        return rest.hypotheses[-1]

    def enter_range(self, node: Expression) -> tuple[Goal, Expression]:
        """The goal for an arbitrary index of a sum or a product, and that index."""
        body, _, low, high = node.arguments
        # With the name that a theorem will give the index, a lemma about it is found only once.
        k = make_fresh_variable("k", self.goal.variables | body.variables | {"k"})
        upper = [] if is_series(node) else [k <= high]
        return self.goal.assume(call("integer", k), k >= low, *upper), k

    @property
    def active_hypotheses(self) -> list[Expression]:
        """The scalar hypotheses that mention no replaced subtree."""
        parts = (part for part in self.goal.hypotheses if part not in self.hidden)
        return [
            part
            for part in parts
            if (leaves := _get_leaves(part)) is not None
            and self.replacements.keys().isdisjoint(leaves)
        ]

    @contextmanager
    def hide_hypotheses(self) -> Iterator[None]:
        """Keep what the block assumes from the scalar prover and from later rewriting."""
        count = len(self.goal.hypotheses)
        yield
        self.hidden = self.hidden.union(self.goal.hypotheses[count:])

    def list_leaves(self, *, with_hypotheses: bool = False) -> list[Expression]:
        """The distinct opaque subtrees of the conclusion, and optionally of the hypotheses."""
        parts = [self.goal.conclusion, *(self.active_hypotheses if with_hypotheses else ())]
        leaves = (x for part in parts for x in get_scalar_leaves(part) if x.head != "variable")
        return list({canonicalize(leaf): leaf for leaf in leaves}.values())

    def mark_visited(self, key: Any) -> bool:
        """Record `key`, and return whether it was new."""
        is_new = key not in self.examined
        self.examined.add(key)
        return is_new


@functools.lru_cache(maxsize=4096)
def _get_leaves(hypothesis: Expression) -> frozenset[Expression] | None:
    """The canonical leaves of a scalar condition that says more than that a tree is defined."""
    if not is_scalar_condition(hypothesis) or is_reflexive(hypothesis):
        return None
    return frozenset(map(canonicalize, get_scalar_leaves(hypothesis)))


def is_trivial(goal: Goal) -> bool:
    """Whether the conclusion is a hypothesis, or says only that a tree is defined."""
    return is_reflexive(goal.conclusion) or goal.is_evident(goal.conclusion)
