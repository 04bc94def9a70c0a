"""Inequalities between sums over one range, from one inequality for each term."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ratecheck.certificates import Step
from ratecheck.certificates.goals import replace_subtree
from ratecheck.certificates.terms import Atom, NotApplicableError
from ratecheck.errors import InputError
from ratecheck.expressions import (
    Expression,
    call,
    canonicalize,
    differentiate,
    instantiate_body,
    make_fresh_variable,
    substitute,
    variable,
)
from ratecheck.prove.sums._algebra import ONE, ZERO, is_entry, is_series
from ratecheck.prove.sums._branching import is_trivial
from ratecheck.prove.sums._isolation import get_difference, isolate_subtree
from ratecheck.prove.sums._linearity import Combination, add_termwise_bound
from ratecheck.prove.sums._ranges import get_offsets
from ratecheck.prove.sums._script import Method, SumScript
from ratecheck.prove.tactics import add_all

_MAX_CHOICES = 4


class Family:
    """The sums of a goal that have the range of `node`, by their summands in one fresh index."""

    def __init__(self, script: SumScript, node: Expression) -> None:
        self.k = make_fresh_variable("i", script.goal.variables)
        self.node = call("sum", ONE, self.k, *node.arguments[2:])
        self.sums = {
            instantiate_body(leaf, self.k): leaf
            for leaf in script.list_leaves(with_hypotheses=True)
            if leaf.head == "sum" and get_offsets(script, leaf, node) == [0, 0]
        }
        self.values: dict[Expression, Expression] = {}
        """The summands whose sums are known: 1, and those that a hypothesis gives."""
        if not is_series(node):
            self.values[ONE] = script.algebra.simplify(node.arguments[3] - node.arguments[2] + 1)
        summands = {canonicalize(leaf): body for body, leaf in self.sums.items()}
        for part in script.active_hypotheses:
            side, value = canonicalize(part.arguments[0]), part.arguments[-1]
            if part.head == "==" and side in summands and value.head != "sum":
                self.values[summands[side]] = value
        self.totals = self.sums | self.values


def list_families(script: SumScript) -> list[Family]:
    sums = (leaf for leaf in script.list_leaves() if leaf.head == "sum")
    by_range = {tuple(map(script.algebra.simplify, x.arguments[2:])): x for x in sums}
    return [Family(script, node) for node in by_range.values()]


def add_term_bounds(script: SumScript) -> None:
    """Bound by each nonnegative sum its terms at the indices of the entries in the conclusion."""
    leaves = script.list_leaves()
    indices = dict.fromkeys(leaf.arguments[1] for leaf in leaves if is_entry(leaf))
    for node, index in itertools.product(leaves, indices):
        if node.head == "sum" and script.mark_visited(("term", canonicalize(node), index)):
            with suppress(NotApplicableError):
                script.cite_for_node("{} term bound", node, j=index)


def prove_with_term_bounds(script: SumScript) -> Step:
    if is_trivial(script.goal):
        return script.close()
    script.add_entry_bounds()
    script.add_signs()
    if step := script.try_method(SumScript.prove_directly):
        return step
    goal = script.goal
    add_term_bounds(script)
    if script.goal is goal:
        raise NotApplicableError("no sum bounds a term")
    return script.close()


def finish_by_vanishing(
    family: Family, summand: Expression, pairs: Combination, script: SumScript
) -> Step:
    """Where the sum of a nonnegative summand is 0, each term is, and so the combination is >= 0."""

    def prove_term(local: SumScript) -> Step:
        for index in dict.fromkeys(x.arguments[1] for x in local.list_leaves() if is_entry(x)):
            bound = local.cite_for_node("sum term bound", family.sums[summand], j=index)
            local.add_entry_bounds(bound)
            local.establish_by_method(
                bound.arguments[0] <= 0, functools.partial(SumScript.close, hypotheses=[bound])
            )
        return local.prove_directly()

    total = add_termwise_bound(script, family.node, pairs, ">=", prove_term)
    return script.try_method(SumScript.close) or script.close_by_contradiction(total)


def add_strict_signs(script: SumScript) -> None:
    """Assume that a sum is positive, if its terms vanish only with those of a constrained sum."""
    for family in list_families(script):
        weights = [x for x in family.values if x is not ONE]
        for w, (u, total) in itertools.product(weights, family.sums.items()):
            if u not in weights and script.goal.is_evident(total >= 0):
                goal, k = script.enter_range(total)
                term, weight = (substitute(x, {family.k.name: k}) for x in (u, w))
                local = script.fork(goal.assume(term <= 0).with_conclusion(term > 0))
                local.add_entry_bounds()
                if local.can_prove(weight <= 0):
                    vanishing = functools.partial(finish_by_vanishing, family, u, [(-ONE, w)])
                    with script.begin_transaction():
                        script.establish_by_method(
                            total > 0, functools.partial(_finish_by_negation, vanishing)
                        )


def _finish_by_negation(method: Method, script: SumScript) -> Step:
    """Finish by `method`, which may assume that the conclusion is false."""
    return script.finish_by_cases(script.goal.conclusion, SumScript.close, method)


def prove_termwise(script: SumScript) -> Step | None:
    """Finish a polynomial inequality in sums. All but one sum of each monomial are constants."""
    difference, relation = get_difference(script.goal.conclusion)
    for family in list_families(script):
        for pairs in _iterate_combinations(script, family, difference):
            with script.begin_transaction():
                add_termwise_bound(script, family.node, pairs, relation, prove_with_term_bounds)
                return script.close()
    return None


def prove_by_isolation(script: SumScript) -> Step | None:
    """Solve the inequality for one sum, and prove that bound term by term."""
    for node in (leaf for leaf in script.list_leaves() if leaf.head == "sum"):
        bounds = isolate_subtree(script, node)
        if bounds and not is_linear(script, node):
            with script.begin_transaction():
                for bound in bounds:
                    script.establish_by_method(bound, prove_termwise)
                return script.close()
    return None


def is_linear(script: SumScript, node: Expression) -> bool:
    """Whether the difference of the sides has degree 1 in the node."""
    sides = script.goal.conclusion.arguments
    term, unknown = map(script.algebra.to_term, (sides[0] - sides[-1], node))
    return len(term.get_coefficients(unknown.atoms[0])) == 2


def _iterate_combinations(
    script: SumScript, family: Family, difference: Expression
) -> Iterator[Combination]:
    """Combinations of the summands whose sum is the difference, given the constraints."""
    algebra = script.algebra
    term = algebra.to_term(difference)
    summands = {algebra.to_term(leaf).atoms[0]: body for body, leaf in family.sums.items()}
    options: list[list[Atom | None]] = [
        [atom for atom, _ in powers if atom in summands] or [None] for _, powers in term.monomials
    ]
    weights = {x: total for x, total in family.values.items() if total.rational != 0}
    for choice in itertools.islice(itertools.product(*options), _MAX_CHOICES):
        coefficients = dict.fromkeys([None, *choice], term * 0)
        for atom, monomial in zip(choice, term.monomials, strict=True):
            part = algebra.field.make_polynomial([monomial]) / term.denominator
            coefficients[atom] += part / atom.term if atom else part
        constant = algebra.to_tree(coefficients.pop(None))
        pairs = [(algebra.to_tree(c), summands[x]) for x, c in coefficients.items() if x]
        if not pairs:
            continue
        if constant is ZERO:
            yield pairs
        else:
            for summand, total in weights.items():
                yield [*pairs, (algebra.simplify(constant / total), summand)]
        if constant is not ZERO and len(shared := weights.keys() - {ONE}) > 1:
            constant_parts = [
                (constant / (len(shared) * weights[x]), x) for x in weights if x in shared
            ]
            yield merge_pairs(script, [*pairs, *constant_parts])
        if ONE in weights:
            pairs += [] if constant is ZERO else [(constant / weights[ONE], ONE)]
            with suppress(InputError, NotApplicableError):
                yield _subtract_tangent(script, family, pairs)


def _subtract_tangent(script: SumScript, family: Family, pairs: Combination) -> Combination:
    """Subtract the tangent plane at the mean of each entry whose sum occurs. Its sum is 0."""
    means = {x: total / family.values[ONE] for x, total in family.totals.items() if is_entry(x)}
    summand = replace_entropy_terms(add_all(c * body for c, body in pairs))
    names = {entry: f"#entry{index}" for index, entry in enumerate(means)}
    for entry, name in names.items():
        summand = replace_subtree(summand, entry, variable(name))
    if not means or family.k.name in summand.variables:
        raise NotApplicableError("the mean of an entry is unknown")
    point, result = {names[entry]: mean for entry, mean in means.items()}, list(pairs)
    for entry, name in names.items():
        slope = script.algebra.simplify(substitute(differentiate(summand, name), point))
        result += [] if slope is ZERO else [(-slope, entry), (slope * means[entry], ONE)]
    if len(result) == len(pairs):
        raise NotApplicableError("the tangent plane is flat")
    return merge_pairs(script, result)


def merge_pairs(script: SumScript, pairs: Sequence[tuple[Expression, Expression]]) -> Combination:
    """The combination with one coefficient for each summand."""
    summands = dict.fromkeys(body for _, body in pairs)
    merged = ((add_all(c for c, x in pairs if x is body), body) for body in summands)
    simplified = [(script.algebra.simplify(c), body) for c, body in merged]
    return [pair for pair in simplified if pair[0] is not ZERO] or simplified


def replace_entropy_terms(tree: Expression) -> Expression:
    """The tree with x*log(y) for each xlogy(x, y), so that it can be differentiated."""
    for node in tree.walk():
        if node.head == "xlogy":
            x, y = node.arguments
            return replace_entropy_terms(replace_subtree(tree, node, x * call("log", y)))
    return tree
