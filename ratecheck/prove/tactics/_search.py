"""The search for a proof of a goal about trees. The checker's rules compute every subgoal."""

import copy
import functools
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

from ratecheck.certificates import Fact, Lemma, Step, apply_rule
from ratecheck.certificates.goals import (
    Goal,
    build_tree_goal,
    is_scalar_condition,
    translate_condition,
    translate_hypotheses,
)
from ratecheck.certificates.terms import Field, NotApplicableError
from ratecheck.errors import InputError
from ratecheck.evaluation import estimate_cost
from ratecheck.expressions import (
    INFINITY,
    MINUS_INFINITY,
    NEGATED_COMPARISONS,
    Expression,
    call,
    get_requirements,
)
from ratecheck.prove.inequalities import (
    LEVELS,
    FactProver,
    find_bisection,
    has_margin,
    prove_by_hypothesis_sums,
    select_relevant_facts,
)
from ratecheck.prove.tactics._trees import is_reflexive
from ratecheck.runtime.budget import Budget
lazy from ratecheck.prove.polynomials import PolynomialProver

type Tactic = Callable[[Search, Any], Step | None]
"""Proves a goal or a claim, or else returns None or raises NotApplicableError."""

_MAX_NESTING = 12
_LONG_FORMULA_COST = 40
_LONG_FORMULA_WORK_FRACTION = 0.95


class Search:
    """Proves goals by scalar methods and then by the `tactics`, and remembers each outcome.

    `level` says how hard the scalar methods try. Any method may raise BudgetExceededError.
    """

    def __init__(self, budget: Budget, tactics: Sequence[Tactic] = ()) -> None:
        self.budget, self.field, self.tactics = budget, Field(budget), tactics
        self.level = LEVELS[0]
        self.fact_prover = FactProver(self.field)
        self._proofs: dict[Goal, Step] = {}
        self._failures: set[tuple[Goal, Any, bool]] = set()
        self._active: set[Goal] = set()

    def prove(self, goal: Goal) -> Step | None:
        """A proof by any method."""
        if goal.conclusion.head == "and":
            return self.attempt(lambda *_: self.apply(goal, "conjunction"), goal)
        if step := self.prove_scalar(goal):
            return step
        key = goal, self.level, True
        if key in self._failures or goal in self._active or len(self._active) >= _MAX_NESTING:
            return None
        self._active.add(goal)
        try:
            for tactic in self.tactics:
                if step := self.attempt(tactic, goal):
                    return self._proofs.setdefault(goal, step)
        finally:
            self._active.remove(goal)
        self._failures.add(key)
        return None

    def prove_scalar(self, goal: Goal) -> Step | None:
        """A proof that treats each sum, trace or probability as an unknown real number."""
        key = goal, self.level, False
        if goal not in self._proofs and key not in self._failures:
            if step := self.attempt(_prove_evident, goal) or self.attempt(_prove_scalar, goal):
                self._proofs[goal] = step
            else:
                self._failures.add(key)
        return self._proofs.get(goal)

    def prove_fact(self, context: tuple[Fact, ...], fact: Fact) -> Lemma | None:
        """A lemma for the fact, whose context is a subset of `context`."""
        context = select_relevant_facts(context, fact.term.variables)
        if not _is_algebraic_inequality(fact):
            return self.fact_prover.prove(context, fact, self.level)
        lemma = prove_by_hypothesis_sums(self.field, context, fact)
        return lemma or self._polynomial_prover.prove(context, fact, self.level)

    @functools.cached_property
    def _polynomial_prover(self) -> PolynomialProver:
        return PolynomialProver(self.fact_prover)

    def attempt(self, tactic: Tactic, goal: Any) -> Step | None:
        """The tactic's proof, or None if it does not apply."""
        with suppress(NotApplicableError, InputError):
            return tactic(self, goal)
        return None

    def apply(
        self, goal: Any, rule: str, tactic: Tactic | None = None, /, **arguments: Any
    ) -> Step:
        """Apply a rule, and prove its subgoals by `tactic`. Raises NotApplicableError."""
        subgoals = apply_rule(rule, goal, arguments, self.field)
        return Step(rule, arguments, self.require_all(subgoals, tactic))

    def require_all(self, goals: Iterable[Goal], tactic: Tactic | None = None) -> tuple[Step, ...]:
        """A proof of each goal, by `tactic` or else by any method. Raises NotApplicableError."""
        steps = []
        for goal in goals:
            if not (step := (tactic or Search.prove)(self, goal)):
                raise NotApplicableError("a subgoal is not proved")
            steps.append(step)
        return tuple(steps)


class Script:
    """A proof written forwards: each call adds to what `goal` knows, and `finish` closes it.

    A call that fails raises NotApplicableError, and leaves the script as it was.
    """

    def __init__(self, search: Search, goal: Goal) -> None:
        self.search, self.goal = search, goal
        self._pending: list[Step] = []

    def fork(self, goal: Goal | None = None) -> Self:
        """A copy, or with `goal` a new script for a goal that has at least these hypotheses."""
        script = copy.copy(self)
        script.goal, script._pending = goal or self.goal, [] if goal else list(self._pending)
        return script

    def apply(self, rule: str, tactic: Tactic | None = None, /, **arguments: Any) -> None:
        """Apply a rule, prove all but its last subgoal by `tactic`, and continue with the last."""
        *subgoals, rest = apply_rule(rule, self.goal, arguments, self.search.field)
        self._pending.append(Step(rule, arguments, self.search.require_all(subgoals, tactic)))
        self.goal = rest

    def cite(
        self,
        name: str,
        tactic: Tactic | None = None,
        /,
        **values: Expression | tuple[list[str], Expression],
    ) -> None:
        """Assume an instance of a theorem. A function's value is (parameter names, body)."""
        functions = {key: value for key, value in values.items() if isinstance(value, tuple)}
        plain = {key: value for key, value in values.items() if key not in functions}
        self.apply("theorem", tactic, name=name, values=plain, functions=functions)

    def establish_fact(self, proposition: Expression, tactic: Tactic | None = None) -> None:
        """Prove the proposition, and assume it."""
        if not self.goal.is_evident(proposition):
            self.apply("have", tactic, propositions=[proposition])

    def define(self, expression: Expression) -> None:
        """Show that the tree is defined. Its series, integrals and expectations must be."""
        for node in expression.walk(enter_binders=False):
            if not self.goal.is_defined(node):
                self._define_node(node)

    def _define_node(self, node: Expression) -> None:
        is_finite = node.head in ("sum", "product") and not (
            node.arguments[2] is MINUS_INFINITY or node.arguments[3] is INFINITY
        )
        alternatives = [()] if is_finite else get_requirements(node) or []
        for index in range(len(alternatives)):
            with suppress(NotApplicableError):
                return self.apply("define", nodes=[(node, index)])
        # No one alternative holds everywhere, as for x^n at x = 0 and elsewhere.
        conditions = (part for alternative in alternatives[:-1] for part in alternative)
        for part in (part for part in conditions if part.head != "integer"):
            if not _is_case_known(self.goal, part):
                return self.establish_fact(
                    call("==", node, node), functools.partial(_split_cases, part)
                )
        raise NotApplicableError(f"{node!s:.60} is not shown to be defined")

    def finish(self, tactic: Tactic | None = None) -> Step:
        """Prove what remains by `tactic`, or else by the scalar methods."""
        [step] = self.search.require_all([self.goal], tactic or Search.prove_scalar)
        for pending in reversed(self._pending):
            step = Step(pending.rule, pending.arguments, (*pending.premises, step))
        return step


def _is_algebraic_inequality(fact: Fact) -> bool:
    """Whether it has several variables, and no function but powers with rational exponents."""
    return (
        fact.relation in (">", ">=")
        and len(fact.term.variables) > 1
        and all(
            atom.kind in ("variable", "root")
            or (atom.kind == "power" and atom.arguments[1].rational is not None)
            for atom in fact.term.all_atoms
        )
    )


def _split_cases(condition: Expression, search: Search, goal: Goal) -> Step:
    return search.apply(goal, "cases", Search.prove_scalar, condition=condition)


def _is_case_known(goal: Goal, condition: Expression) -> bool:
    negation = call(NEGATED_COMPARISONS[condition.head], *condition.arguments)
    return goal.is_evident(condition) or goal.is_evident(negation)


def _prove_evident(search: Search, goal: Goal) -> Step | None:
    if not (is_reflexive(goal.conclusion) or goal.is_evident(goal.conclusion)):
        return None
    script = Script(search, goal)
    script.define(goal.conclusion)
    return script.finish(lambda _, rest: search.apply(rest, "assumption"))


def _prove_scalar(search: Search, goal: Goal) -> Step | None:
    if not is_scalar_condition(goal.conclusion):
        return None
    script = Script(search, goal)
    script.define(goal.conclusion)
    return script.finish(_close_defined_goal)


def _close_defined_goal(search: Search, goal: Goal) -> Step | None:
    """Enclosures of the formula as written may be tighter than those of its normal form."""
    if step := search.attempt(_enclose_long_formula, goal):
        return step
    box_count = search.level.box_count
    early_count = box_count // 8 if len(goal.conclusion.variables) > 3 else 1
    return (
        search.attempt(lambda *_: _enclose_tree(search, goal, early_count), goal)
        or search.attempt(_prove_by_lemma, goal)
        or _enclose_tree(search, goal, box_count)
    )


def _enclose_long_formula(search: Search, goal: Goal) -> Step | None:
    """On a bounded box in many variables, algebra has little chance against a long formula."""
    conclusion, (left, *_) = goal.conclusion, goal.conclusion.arguments
    if len(conclusion.variables) <= 3 or estimate_cost(conclusion) < _LONG_FORMULA_COST:
        return None
    if conclusion.head == "!=" and conclusion.arguments[1].rational == 0:
        script = Script(search, goal)
        base = left.arguments[0] if left.head in ("sqrt", "^") else left
        script.establish_fact(base > 0, _enclose_long_formula)
        return script.finish(_prove_by_lemma)
    if has_margin(build_tree_goal(goal, search.field), search.budget):
        with search.budget.limit_work(_LONG_FORMULA_WORK_FRACTION * search.budget.work):
            return _enclose_tree(search, goal, LEVELS[-1].box_count)
    return None


def _enclose_tree(search: Search, goal: Goal, box_count: int) -> Step | None:
    cuts = find_bisection(build_tree_goal(goal, search.field), search.budget, box_count).cuts
    return None if cuts is None else Step("enclose", {"cuts": cuts})


def _prove_by_lemma(search: Search, goal: Goal) -> Step | None:
    context = translate_hypotheses(goal, search.field)
    lemma = search.prove_fact(context, translate_condition(goal.conclusion, search.field))
    return Step("algebra", {"lemma": lemma}) if lemma else None
