"""Closed forms of means, probabilities and divergences, each with its proof."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ratecheck.certificates import Step, apply_rule
from ratecheck.certificates.goals import (
    Goal,
    get_scalar_leaves,
    replace_subtree,
    translate_hypotheses,
)
from ratecheck.certificates.lemmas import Scope
from ratecheck.certificates.terms import (
    NotApplicableError,
    build_expression,
    get_opaque_name,
    translate,
)
from ratecheck.certificates.theorems import load_theorem
from ratecheck.errors import InputError
from ratecheck.expressions import (
    PROBABILITY_OPERATORS,
    Expression,
    call,
    canonicalize,
    make_fresh_variable,
    substitute,
    variable,
)
from ratecheck.prove.probability._algebra import Algebra
from ratecheck.prove.probability._patterns import (
    Value,
    list_left_sides,
    list_support_theorems,
    match_pattern,
)
from ratecheck.prove.tactics import Script, Search, Tactic

type Reducer = Callable[[Calculator, Expression], Iterable[Reduction]]
type Method = Callable[[Calculator, Goal], Step | None]

_OPERATORS = PROBABILITY_OPERATORS | {"KL", "TV"}
_MAX_DEPTH = 24
_TRUE = call("==", 0, 0)


@dataclass(frozen=True)
class Reduction:
    """`apply` replaces a node by `result` in the conclusion of a script."""

    result: Expression
    apply: Callable[[Script], None]


def list_operators(tree: Expression) -> list[Expression]:
    """The outermost means, probabilities and divergences that depend on no bound variable."""
    if tree.head in _OPERATORS:
        return [tree]
    parts = () if tree.head in ("variable", "random") else tree.arguments
    nodes = dict.fromkeys(node for part in parts for node in list_operators(part))
    return [node for node in nodes if node.variables <= tree.variables]


class Calculator:
    """Proves goals under fixed `hypotheses` about the parameters.

    The `reducers` give the steps of an evaluation, and the `methods` prove goals with operators.
    """

    def __init__(
        self,
        search: Search,
        goal: Goal,
        reducers: Sequence[Reducer],
        methods: Sequence[Method],
    ) -> None:
        self.search, self.algebra = search, Algebra(search.field)
        self.hypotheses = goal.without_outcome().hypotheses
        self.uses_density = False
        self._reducers, self._methods = reducers, methods
        self._used_names = {x.name for x in goal.conclusion.walk()} | goal.variables
        self._variables: dict[Expression, list[Expression]] = {}
        self._values: dict[Expression, tuple[Expression, Step]] = {}
        self._proofs: dict[Goal, Step] = {}
        self._attempted: set[tuple[Expression | Goal, bool]] = set()
        self._depth = 0

    def prove(self, search: Search, goal: Goal) -> Step | None:
        """A tactic. It forgets intermediate results, which would slow the scalar prover."""
        outcome = (x for x in goal.hypotheses if x.random_variables and len(set(x.arguments)) > 1)
        hypotheses = [*self.hypotheses, *outcome]
        is_defined = goal.is_defined(goal.conclusion) and not list_operators(goal.conclusion)
        script = Script(search, goal)
        script.apply("forget", hypotheses=hypotheses, defined=[goal.conclusion] * is_defined)
        if list_operators(goal.conclusion):
            return script.finish(self._prove_with_operators)
        variables = goal.conclusion.random_variables.union(
            *(x.random_variables for x in hypotheses)
        )
        has_inverse = any(node.head == "inv" for node in goal.conclusion.walk())
        for x in sorted(variables, key=str):
            for name, values in list_support_theorems(x, includes_rank=has_inverse):
                with suppress(NotApplicableError):
                    script.cite(name, **values)
        arrays = [x for x in sorted(variables, key=str) if x.shape]
        if arrays and len(set(goal.conclusion.arguments)) > 1:
            self._generalize_arrays(script, arrays)
        return script.finish(Search.prove)

    def _generalize_arrays(self, script: Script, arrays: list[Expression]) -> None:
        """Prove the conclusion for all arrays, since other tactics can sample only those."""
        parts = [script.goal.conclusion, *script.goal.hypotheses]
        values: dict[str, Expression] = {}
        for x in arrays:
            name = make_fresh_variable(x.name.lower(), self._used_names | values.keys()).name
            parts = [replace_subtree(part, x, variable(name, *x.shape)) for part in parts]
            values[name] = x
        if not any(part.random_variables for part in parts):
            script.apply("generalize", hypotheses=parts[1:], conclusion=parts[0], values=values)

    def assume(self, goal: Goal) -> Calculator:
        """A calculator with the hypotheses of another goal."""
        calculator = Calculator(self.search, goal, self._reducers, self._methods)
        calculator.uses_density, calculator._depth = self.uses_density, self._depth
        return calculator

    def make_name(self, stem: str) -> str:
        """A name that is not yet in use."""
        name = make_fresh_variable(stem, self._used_names).name
        self._used_names.add(name)
        return name

    def is_provable(self, condition: Expression) -> bool:
        """Whether the condition follows from the hypotheses."""
        return bool(self.search.attempt(self.prove, Goal(self.hypotheses, condition)))

    def get_sign(self, tree: Expression) -> int:
        """1 or -1. Raises NotApplicableError if neither is proved."""
        if tree.rational:
            return 1 if tree.rational > 0 else -1
        for sign, condition in ((1, tree > 0), (-1, tree < 0)):
            if self.is_provable(condition):
                return sign
        raise NotApplicableError(f"the sign of {tree!s:.60} is not known")

    def _prove_with_operators(self, search: Search, goal: Goal) -> Step | None:
        if goal.conclusion.head == "and":
            return search.apply(goal, "conjunction", self.prove)
        key = goal, self.uses_density
        if goal not in self._proofs and key not in self._attempted and self._depth < _MAX_DEPTH:
            self._attempted.add(key)
            self._depth += 1
            try:
                steps = (search.attempt(lambda *_, f=f: f(self, goal), goal) for f in self._methods)
                if step := next(filter(None, steps), None):
                    self._proofs[goal] = step
            finally:
                self._depth -= 1
        return self._proofs.get(goal)

    def evaluate(self, tree: Expression) -> Expression:
        """The tree with a closed form for each operator. Raises NotApplicableError."""
        for node in list_operators(tree):
            key = node, self.uses_density
            if node not in self._values and key not in self._attempted:
                self._attempted.add(key)
                self._compute_value(node)
            if node not in self._values:
                raise NotApplicableError(f"no closed form of {node!s:.60} is known")
            tree = replace_subtree(tree, node, self._values[node][0])
        return tree

    def substitute_values(self, script: Script, nodes: Iterable[Expression]) -> None:
        """Replace the nodes by their closed forms in the conclusion."""
        for node in nodes:
            value = self.evaluate(node)
            kept = {"hypotheses": list(self.hypotheses), "defined": []}
            step = Step("forget", kept, (self._values[node][1],))
            script.establish_fact(call("==", node, value), lambda *_, step=step: step)
            script.apply("rewrite", old=node, new=value)

    def _compute_value(self, node: Expression) -> None:
        self._depth += 1
        try:
            for reduction in self.iterate_reductions(node, self._reducers):
                with suppress(NotApplicableError, InputError):
                    value = self._simplify_value(self.evaluate(reduction.result))
                    script = Script(self.search, Goal(self.hypotheses, call("==", node, value)))
                    reduction.apply(script)
                    self.substitute_values(script, list_operators(reduction.result))
                    self._values[node] = value, script.finish(self.prove)
                    return
        finally:
            self._depth -= 1

    def iterate_reductions(
        self, node: Expression, reducers: Sequence[Reducer]
    ) -> Iterator[Reduction]:
        """The reductions that the reducers offer before they fail."""
        for reducer in reducers if self._depth <= _MAX_DEPTH else ():
            self.search.budget.spend(10)
            with suppress(NotApplicableError, InputError):
                yield from reducer(self, node)

    def _simplify_value(self, tree: Expression) -> Expression:
        """The smallest of the tree, its factored form, and its factored normal form."""
        if not tree.is_scalar:
            return tree
        field, candidates = self.search.field, [tree, self.algebra.simplify(tree)]
        with suppress(NotApplicableError):
            scope = Scope(field, translate_hypotheses(Goal(self.hypotheses, _TRUE), field))
            normal = build_expression(translate(tree, scope.normalizer))
            leaves = {get_opaque_name(x): x for x in get_scalar_leaves(tree >= 0)}
            candidates.append(self.algebra.simplify(substitute(normal, leaves)))
        return min(candidates, key=lambda candidate: candidate.size)

    def cite(self, script: Script, name: str, **values: Value) -> None:
        """Assume an instance of a theorem. The values that it determines may be left out."""
        script.cite(name, self.prove, **self.instantiate(name, values)[0])

    def instantiate(
        self, name: str, given: Mapping[str, Value], avoided: Iterable[Expression] = ()
    ) -> tuple[dict[str, Value], tuple[Expression, ...]]:
        """All values of a theorem, and its conclusions.

        A missing random variable is none of the `avoided`, and a condition `mean == r` gives r.
        """
        theorem, values = load_theorem(name), dict(given)
        trees = {key: value for key, value in given.items() if isinstance(value, Expression)}
        unknowns = {}
        for key, declared in theorem.variables.items():
            if key not in given and declared.head == "variable":
                shape = (substitute(x, trees) for x in declared.shape)
                values[key] = trees[key] = variable(f"?{key}", *shape)
                unknowns[trees[key]] = key
        for key, declared in theorem.variables.items():
            if key not in values:
                template = trees["X"] if theorem.is_generic else substitute(declared, trees)
                values[key] = trees[key] = self._make_variable(
                    template.arguments[0], {*avoided, *trees.values()}
                )
        arguments: dict[str, Any] = {"name": name, "values": trees}
        arguments["functions"] = {key: x for key, x in values.items() if key not in trees}
        *premises, rest = apply_rule("theorem", Goal((), _TRUE), arguments, self.search.field)
        solved = {}
        for premise in premises:
            left, right = premise.conclusion.arguments[0], premise.conclusion.arguments[-1]
            if right in unknowns and left.head in _OPERATORS and premise.conclusion.head == "==":
                values[unknowns[right]] = solved[right.name] = self.evaluate(left)
        return values, tuple(substitute(part, solved) for part in rest.hypotheses)

    def _make_variable(self, distribution: Expression, avoided: set[Expression]) -> Expression:
        """Variables are reused, so that their means are evaluated once."""
        variables = self._variables.setdefault(distribution, [])
        if avoided.issuperset(variables):
            variables.append(Expression("random", (distribution,), self.make_name("Y")))
        return next(x for x in variables if x not in avoided)

    def reduce_by_instance(
        self, node: Expression, name: str, given: Mapping[str, Value]
    ) -> Reduction:
        """The reduction by the equation of the instance whose left side is the node."""
        values, conclusions = self.instantiate(name, given)
        for part in conclusions:
            if part.head == "==" and canonicalize(part.arguments[0]) is canonicalize(node):

                def apply_theorem(script: Script, new: Expression = part.arguments[1]) -> None:
                    script.cite(name, self.prove, **values)
                    script.apply("rewrite", old=node, new=new)

                return Reduction(part.arguments[1], apply_theorem)
        raise NotApplicableError(f"{name} has no equation for {node!s:.60}")

    def reduce_by_theorems(self, node: Expression, names: Iterable[str]) -> Iterator[Reduction]:
        """A reduction for each equation whose left side matches the node."""
        for name in names:
            theorem = load_theorem(name)
            for pattern in list_left_sides(theorem) if node.head in theorem.statement else ():
                if (values := match_pattern(theorem, pattern, node)) is not None:
                    with suppress(NotApplicableError, InputError):
                        yield self.reduce_by_instance(node, name, values)

    def reduce_by_rule(
        self, node: Expression, rule: str, tactic: Tactic | None = None, /, **arguments: Any
    ) -> Reduction:
        """The reduction by a rule that replaces the node."""
        arguments["node"] = node
        rest = apply_rule(rule, Goal((), call("==", node, node)), arguments, self.search.field)[-1]
        return Reduction(
            rest.conclusion.arguments[0],
            lambda script: script.apply(rule, tactic or self.prove, **arguments),
        )
