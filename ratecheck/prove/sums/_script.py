"""A script that replaces sums by simpler ones, and gives the scalar prover only relevant facts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ratecheck.certificates import Fact, Lemma, Step
from ratecheck.certificates.goals import (
    Goal,
    get_scalar_leaves,
    is_scalar_condition,
    replace_subtree,
    translate_condition,
)
from ratecheck.certificates.terms import NotApplicableError
from ratecheck.expressions import Expression, call, canonicalize, get_requirements, instantiate_body
from ratecheck.prove.inequalities import complete_lemma
from ratecheck.prove.sums._algebra import (
    ONE,
    get_extremum_name,
    is_entry,
    is_series,
)
from ratecheck.prove.sums._branching import BranchingScript, is_trivial
from ratecheck.prove.sums._elimination import prove_by_elimination, prune_facts
from ratecheck.prove.tactics import Search, Tactic

type Method = Callable[[SumScript], Step | None]
"""Finishes a script, or else returns None or raises NotApplicableError."""


_PROBE_WORK = 6000


class SumScript(BranchingScript):
    """Its side conditions are proved by `prove_directly`."""

    def apply(self, rule: str, tactic: Tactic | None = None, /, **arguments: Any) -> None:
        super().apply(rule, tactic or self.make_tactic(SumScript.prove_directly), **arguments)

    def can_prove(self, proposition: Expression, goal: Goal | None = None) -> bool:
        """Whether a short search proves the proposition."""
        with self.search.budget.limit_work(_PROBE_WORK):
            goal = (goal or self.goal).with_conclusion(proposition)
            return bool(self.try_method(SumScript.prove_directly, goal))
        return False

    def holds_termwise(self, node: Expression, relation: str) -> bool:
        """Whether a short search proves that each term has this relation to 0."""
        goal, k = self.enter_range(node)
        return self.can_prove(call(relation, instantiate_body(node, k), 0), goal)

    def replace(self, old: Expression, new: Expression) -> None:
        """Rewrite the conclusion and the active hypotheses by the hypothesis old == new."""
        equation, key = call("==", old, new), canonicalize(old)
        if key is canonicalize(new):
            return
        for part in self.active_hypotheses:
            rewritten = replace_subtree(part, old, new)
            if rewritten is not part and canonicalize(part) is not canonicalize(equation):
                with suppress(NotApplicableError):
                    self.establish_by_method(
                        rewritten,
                        partial(SumScript._transfer_hypothesis, hypothesis=part, equation=equation),
                    )
        self.apply("rewrite", old=old, new=new)
        self.replacements[key] = new

    def replace_by_equation(self, equation: Expression) -> Expression:
        """Replace the left side of a hypothesis by its right side, which is returned."""
        self.replace(*equation.arguments)
        return equation.arguments[1]

    def _transfer_hypothesis(self, hypothesis: Expression, equation: Expression) -> Step:
        old, new = equation.arguments
        restored = replace_subtree(self.goal.conclusion, new, old)
        if canonicalize(restored) is canonicalize(hypothesis):
            self.apply("rewrite", old=new, new=old)
        return self.close([hypothesis, equation])

    def expand_entry(self, entry: Expression) -> Expression:
        """Replace an entry of a linear combination of vectors, and return its value."""
        vector, index = entry.arguments
        first, last = (vector.arguments or (vector,))[0], (vector.arguments or (vector,))[-1]
        match vector.head:
            case "+" | "-":
                name, values = (
                    "sum" if vector.head == "+" else "difference",
                    {"x": first, "y": last},
                )
            case "negate":
                name, values = "negation", {"x": first}
            case "*" | "/" if last.is_scalar:
                name = "multiple" if vector.head == "*" else "quotient"
                values = {"x": first, "c": last}
            case "*" if first.is_scalar:
                name, values = "multiple", {"x": last, "c": first}
            case _:
                return entry
        self.cite(f"entry of a {name}", n=vector.shape[0], i=index, **values)
        parts = [call("index", x, index) if x.shape else x for x in vector.arguments]
        self.replace(entry, vector.with_arguments(*parts))
        return vector.with_arguments(*(self.expand_entry(x) if is_entry(x) else x for x in parts))

    def add_entry_bounds(self, condition: Expression | None = None) -> None:
        """Bound each entry in the condition, by default the conclusion, by the known extrema."""
        leaves = get_scalar_leaves(condition or self.goal.conclusion)
        entries = [leaf.arguments for leaf in leaves if is_entry(leaf)]
        for extremum in self.list_leaves(with_hypotheses=True) if entries else ():
            if get_extremum_name(extremum):
                nodes = set(extremum.arguments[0].walk())
                for index in dict.fromkeys(index for x, index in entries if x in nodes):
                    if self.mark_visited((extremum, canonicalize(call("integer", index)))):
                        with self.begin_transaction():
                            self._add_entry_bound(extremum, index)

    def _add_entry_bound(self, extremum: Expression, index: Expression) -> None:
        [vector] = extremum.arguments
        declared = [part for part in self.active_hypotheses if extremum in part.arguments]
        name = f"{get_extremum_name(extremum)} bound"
        bound = self.cite_conclusion(name, n=vector.shape[0], x=vector, i=index)
        direction = bound.head[0]
        for part in declared:
            head, (left, right) = part.head, part.arguments
            if right is extremum:
                head, right = head.translate(str.maketrans("<>", "><")), left
            if head[0] in (direction, "=") and not any(map(is_entry, right.walk())):
                inherited = call(bound.head if head == "==" else head, bound.arguments[0], right)
                self.establish_by_method(
                    inherited, partial(SumScript.close, hypotheses=[part, bound])
                )
        self.expand_entry(call("index", vector, index))

    def add_signs(self) -> None:
        """Assume the sign that each sum or product in the conclusion has term by term."""
        for leaf in self.list_leaves():
            if leaf.head in ("sum", "product"):
                self.add_sign(leaf)
            elif get_extremum_name(leaf) == "maximum norm" and self.mark_visited(leaf):
                self.establish_by_method(leaf >= 0, partial(SumScript._bound_norm, norm=leaf))

    def _bound_norm(self, norm: Expression) -> Step:
        [x] = norm.arguments
        return self.close([self.cite_conclusion("maximum norm bound", n=x.shape[0], x=x, i=ONE)])

    def add_sign(self, node: Expression) -> None:
        if self.mark_visited(canonicalize(node)) and self.holds_termwise(node, ">="):
            for relation in (">", ">=")[not self.holds_termwise(node, ">") :]:
                with suppress(NotApplicableError):
                    self.cite_for_node(f"{{}} sign {relation}", node)
                    return

    def _define_node(self, node: Expression) -> None:
        if node.head in ("sum", "product") and not is_series(node):
            for endpoint in node.arguments[2:]:
                self.define(endpoint)
        elif node.head in ("sum", "integral", "sup", "inf", "diff", "E", "P", "Var", "Cov"):
            return self.establish_fact(call("==", node, node), Search.prove)
        elif (condition := self._find_domain_split(node)) is not None:
            prove = SumScript.prove_directly
            return self.establish_by_method(
                call("==", node, node), lambda x: x.finish_by_cases(condition, prove, prove)
            )
        return super()._define_node(node)

    def _find_domain_split(self, node: Expression) -> Expression | None:
        """A condition on whose two sides different alternatives of the node's domain hold."""
        alternatives = get_requirements(node) or ()
        if node.head not in ("xlogy", "^") or len(alternatives) < 2:
            return None
        if any(all(map(self.can_prove, conditions)) for conditions in alternatives):
            return None
        x = alternatives[0][0].arguments[0]
        is_split = self.goal.is_evident(x > 0) or self.goal.is_evident(x <= 0)
        return None if is_split else x > 0

    def prove_directly(self) -> Step:
        """Finish by scalar methods, given the bounds on entries and the signs of sums."""
        conclusion = self.goal.conclusion
        if not is_scalar_condition(conclusion):
            return self.finish(Search.prove)
        if not is_trivial(self.goal):
            if not all(map(_is_plain_leaf, self.list_leaves())):
                return self.try_method(SumScript._close_with_facts) or self.finish(Search.prove)
            return self._close_with_facts()
        return self.close()

    def _close_with_facts(self) -> Step:
        self.add_entry_bounds()
        if not (self.goal.conclusion.head == "==" and self.is_identity()):
            self.add_signs()
        return self.close()

    def is_identity(self) -> bool:
        """Whether the sides of the conclusion have the same normal form."""
        return translate_condition(self.goal.conclusion, self.search.field).term.is_zero

    def close(self, hypotheses: Iterable[Expression] | None = None) -> Step:
        """Finish by scalar methods, from the given hypotheses or else from the active ones."""
        search, conclusion = self.search, self.goal.conclusion
        if is_trivial(self.goal):
            if not self.goal.is_defined(conclusion):
                self.add_entry_bounds()
            self.define(conclusion)
            return self.finish(lambda _, goal: search.apply(goal, "assumption"))
        fact = translate_condition(conclusion, search.field)
        given = self._translate_conditions(hypotheses or ())
        names = fact.term.variables.union(*(other.term.variables for other in given))
        if not fact.term.is_zero:
            self._add_index_bounds(names)
        facts = tuple(dict.fromkeys([*given, *self._translate_conditions(self.active_hypotheses)]))
        contexts = [tuple(other for other in facts if other.term.variables <= names)]
        contexts += [] if given else [prune_facts(facts, names)]
        lemmas = (search.prove_fact(context, fact) for context in dict.fromkeys(contexts))
        if not (lemma := prove_by_elimination(facts, fact) or next(filter(None, lemmas), None)):
            raise NotApplicableError(f"{conclusion!s:.60} is not proved")
        self.define(conclusion)
        return self.finish(lambda *_: Step("algebra", {"lemma": lemma}))

    def _add_index_bounds(self, names: frozenset[str]) -> None:
        """Derive k >= 1 from k >= n >= 1, so that the scalar prover may do without n."""
        for part in self.active_hypotheses:
            k, low = part.arguments[0], part.arguments[-1]
            is_bound = part.head == ">=" and k.head == "variable" and k.name in names
            if is_bound and low.variables and self.mark_visited(("index", part)):
                facts = self._translate_conditions(self.active_hypotheses)
                for bound in (k >= 2, k >= 1, k >= 0):
                    if lemma := prove_by_elimination(facts, *self._translate_conditions([bound])):
                        self.establish_fact(
                            bound, lambda *_, x=lemma: Step("algebra", {"lemma": x})
                        )
                        break

    def close_by_contradiction(self, hypothesis: Expression) -> Step:
        """Finish, if a linear combination of the other facts contradicts the inequality."""
        [fact] = self._translate_conditions([hypothesis])
        facts = self._translate_conditions(self.active_hypotheses)
        if not (negation := prove_by_elimination(facts, Fact(-fact.term, ">"))):
            raise NotApplicableError(f"{hypothesis!s:.60} is not contradicted")
        context, arguments = (fact, *negation.context), {"term": fact.term, "cases": [None] * 3}
        false = Lemma(context, Fact(fact.term * 0, ">"), "split", arguments, (negation,))
        return self.finish(lambda *_: Step("algebra", {"lemma": complete_lemma(false)}))

    def try_bounds(self, bounds: Sequence[tuple[Expression, Method]]) -> Step | None:
        """If the bounds would finish the proof, prove each by its method and finish."""
        is_sufficient, goal = False, self.goal.assume(*(bound for bound, _ in bounds))
        with self.search.budget.limit_work(self.search.level.algebra_work):
            is_sufficient = bool(self.try_method(SumScript.close, goal))
        if is_sufficient:
            with self.begin_transaction():
                for bound, method in bounds:
                    self.establish_by_method(bound, method)
                return self.close()
        return None

    def _translate_conditions(self, conditions: Iterable[Expression]) -> list[Fact]:
        facts = []
        for condition in conditions:
            with suppress(NotApplicableError):
                facts.append(translate_condition(condition, self.search.field))
        return [fact for fact in facts if not fact.term.is_zero or fact.relation in (">", "!=")]


def _is_plain_leaf(leaf: Expression) -> bool:
    """Whether no other tactic would know more about it than its sign and its bounds."""
    if is_entry(leaf) or get_extremum_name(leaf):
        return leaf.arguments[0].head == "variable"
    return leaf.head in ("sum", "product")
