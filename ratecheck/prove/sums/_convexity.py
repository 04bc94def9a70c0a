"""The inequalities of Cauchy-Schwarz and Jensen for three sums, each derived term by term."""

import functools
import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from ratecheck.certificates import Step
from ratecheck.certificates.goals import Goal, replace_subtree
from ratecheck.certificates.terms import NotApplicableError, Term
from ratecheck.errors import InputError
from ratecheck.expressions import (
    Expression,
    call,
    differentiate,
    make_fresh_variable,
    number,
    substitute,
    variable,
)
from ratecheck.prove.sums._algebra import ONE, Algebra, is_entry
from ratecheck.prove.sums._branching import is_trivial
from ratecheck.prove.sums._linearity import Combination, add_termwise_bound
from ratecheck.prove.sums._script import Method, SumScript
from ratecheck.prove.sums._termwise import (
    Family,
    finish_by_vanishing,
    list_families,
    merge_pairs,
    prove_with_term_bounds,
    replace_entropy_terms,
)
from ratecheck.prove.tactics import Search, add_all, replace_body

type Exponents = dict[Expression, Term]
type Candidate = tuple[Expression, Method]
"""An inequality between sums, and how to prove it."""

_MAX_SUMS = 10
_ARGUMENT = variable("#t")


def prove_by_convexity(script: SumScript) -> Step | None:
    """Finish by one instance of either inequality, or by all those of Cauchy-Schwarz."""
    families = [family for family in list_families(script) if len(family.sums) <= _MAX_SUMS]
    gram = [x for family in families for x in _iterate_cauchy_schwarz(script, family)]
    jensen = (x for family in families for x in _iterate_jensen(script, family))
    powers = (x for family in families for x in _iterate_powers(script, family))
    chords = (x for family in families for x in _iterate_chords(script, family))
    singles = ([x] for x in itertools.chain(gram, powers, jensen, chords))
    groups = itertools.chain(singles, [gram] * (len(gram) > 1))
    return next(filter(None, map(script.try_bounds, groups)), None)


def _get_exponents(algebra: Algebra, node: Expression) -> Exponents:
    """The summand as a product of powers of the absolute values of other trees."""

    def combine_exponents(*parts: tuple[Expression, Expression]) -> Exponents:
        total: Exponents = {}
        for part, scale in parts:
            for base, power in _get_exponents(algebra, part).items():
                total[base] = power * algebra.to_term(scale) + total.get(base, 0)
        return {base: power for base, power in total.items() if not power.is_zero}

    match node.head, node.arguments:
        case "*" | "/", [left, right]:
            return combine_exponents((left, ONE), (right, ONE if node.head == "*" else -ONE))
        case "^", [base, exponent] if not any(map(is_entry, exponent.walk())):
            return combine_exponents((base, exponent))
        case "abs" | "sqrt", [operand]:
            return combine_exponents(
                (operand, ONE if node.head == "abs" else number(Fraction(1, 2)))
            )
    return {} if node is ONE else {node: algebra.to_term(ONE)}


def _is_nonnegative(script: SumScript, family: Family, summand: Expression) -> bool:
    return script.holds_termwise(replace_body(family.node, summand), ">=")


def _iterate_cauchy_schwarz(script: SumScript, family: Family) -> Iterator[Candidate]:
    totals = family.totals
    for (u, w), v in itertools.product(itertools.combinations(totals, 2), totals):
        is_geometric_mean = not _get_exponents(script.algebra, u * w / (v * v))
        if is_geometric_mean and all(_is_nonnegative(script, family, x) for x in (u, w)):
            method = functools.partial(_prove_cauchy_schwarz, family, u, v, w)
            yield totals[v] ** 2 <= totals[u] * totals[w], method


def _prove_cauchy_schwarz(
    family: Family, u: Expression, v: Expression, w: Expression, script: SumScript
) -> Step:
    """For v² = uw, the sum of s²u - 2stv + t²w is not negative, whatever s and t are."""
    a, c, b = (family.totals[x] for x in (u, v, w))

    def prove_case(s: Expression, t: Expression, local: SumScript) -> Step:
        bound = add_termwise_bound(local, family.node, [(s**2, u), (-2 * s * t, v), (t**2, w)])
        return local.close([bound])

    script.add_signs()
    regular = functools.partial(prove_case, b, c)
    if script.can_prove(b > 0):
        return regular(script)
    return script.finish_by_cases(b > 0, regular, functools.partial(prove_case, c, a + 1))


def _iterate_jensen(script: SumScript, family: Family) -> Iterator[Candidate]:
    """For v = w*φ(u/w) with sums V, W and U: V >= W*φ(U/W) if φ is convex, <= if it is concave."""
    totals = family.totals
    for w, u, v in itertools.permutations(totals, 3):
        with suppress(InputError, NotApplicableError):
            function = _find_function(script.algebra, family.k, w, u, v)
            if _is_nonnegative(script, family, w):
                value = totals[w] * substitute(function, {_ARGUMENT.name: totals[u] / totals[w]})
                is_power = set(_get_exponents(script.algebra, function)) == {_ARGUMENT}
                if is_power:
                    power = script.algebra.to_tree(
                        _get_exponents(script.algebra, function)[_ARGUMENT]
                    )
                    if not script.can_prove(power * (1 - power) > 0):
                        continue
                    value = totals[u] ** power * totals[w] ** script.algebra.simplify(1 - power)
                for sign in (-1,) if is_power else (1, -1):
                    method = functools.partial(_prove_jensen, family, (w, u, v), function, sign)
                    if is_power:
                        yield (
                            call("abs", totals[v]) <= value,
                            _prove_both_signs(method, totals[v], value),
                        )
                    else:
                        yield sign * (totals[v] - value) >= 0, functools.partial(method, 1)


def _iterate_powers(script: SumScript, family: Family) -> Iterator[Candidate]:
    """For v = u^r with u >= 0 and r >= 1: V <= U^r, since each term is at most the sum."""
    for u, v in itertools.permutations(family.sums, 2):
        lower, upper = (_get_exponents(script.algebra, x) for x in (u, v))
        ratios = {upper[base] / lower[base] for base in lower if base in upper}
        if lower.keys() == upper.keys() and len(ratios) == 1:
            r, total = script.algebra.to_tree(ratios.pop()), family.sums[u]
            if script.can_prove(r >= 1) and _is_nonnegative(script, family, u):
                pairs = [(total ** script.algebra.simplify(r - 1), u), (-ONE, v)]
                yield (
                    family.sums[v] <= total**r,
                    functools.partial(_prove_combination, family, pairs),
                )


def _iterate_chords(script: SumScript, family: Family) -> Iterator[Candidate]:
    """For v = w*φ(u/w) with a bounded entry u/w: V is below the chord if φ is convex."""
    algebra, totals = script.algebra, family.totals
    for w, u, v in itertools.permutations(totals, 3):
        if not is_entry(entry := algebra.simplify(u / w)):
            continue
        lows, highs = (_list_bounds(script, entry.arguments[0], head) for head in ("min", "max"))
        for low, high in itertools.product(lows, highs):
            with suppress(InputError, NotApplicableError):
                function = _find_function(algebra, family.k, w, u, v)
                left, right = (algebra.evaluate_at(function, _ARGUMENT, x) for x in (low, high))
                slope = algebra.simplify((right - left) / (high - low))
                chord = [(slope, u), (algebra.simplify(left - slope * low), w), (-ONE, v)]
                for sign in (1, -1):
                    pairs = merge_pairs(script, [(sign * c, x) for c, x in chord])
                    bound = add_all(c * totals[x] for c, x in pairs) >= 0
                    yield bound, functools.partial(_prove_combination, family, pairs)


def _list_bounds(script: SumScript, vector: Expression, head: str) -> list[Expression]:
    """The extremum, if the conclusion has it, or else what the hypotheses compare it with."""
    extremum = call(head, vector)
    if extremum in script.list_leaves():
        return [extremum]
    parts = (part.arguments for part in script.active_hypotheses if extremum in part.arguments)
    return [x for pair in parts for x in pair if x is not extremum][-1:]


def _prove_combination(family: Family, pairs: Combination, script: SumScript) -> Step:
    return script.close(
        [add_termwise_bound(script, family.node, pairs, ">=", prove_with_term_bounds)]
    )


def _prove_both_signs(
    method: Callable[[int, SumScript], Step], total: Expression, bound: Expression
) -> Method:
    def prove_absolute_value_bound(script: SumScript) -> Step:
        script.add_signs()
        signs = (1,) if script.can_prove(total >= 0) else (1, -1)
        for sign in signs:
            script.establish_by_method(sign * total <= bound, functools.partial(method, sign))
        return script.close()

    return prove_absolute_value_bound


def _find_function(
    algebra: Algebra, k: Expression, w: Expression, u: Expression, v: Expression
) -> Expression:
    """φ with v = w*φ(u/w), if there is one: set one base to a root of u/w, and the others to 1."""
    ratio = _get_exponents(algebra, u / w)
    bases = list({**ratio, **_get_exponents(algebra, w)})
    if not ratio or len(bases) > 2 or any(x.head in ("log", "xlogy", "exp") for x in bases):
        raise NotApplicableError("u/w is not a product of powers")
    functions = []
    for other in (ONE, number(2)):
        first, *rest = bases
        scale = other ** algebra.to_tree(ratio[rest[0]]) if rest and rest[0] in ratio else ONE
        function = replace_entropy_terms(v / w)
        values = [(_ARGUMENT / scale) ** algebra.to_tree(ratio[first] ** -1), other]
        for base, value in zip(bases, values, strict=False):
            function = replace_subtree(function, call("abs", base), value)
            function = replace_subtree(function, base, value)
        functions.append(algebra.simplify(function))
    exponents = [_get_exponents(algebra, function) for function in functions]
    if k.name in functions[0].variables or _ARGUMENT.name not in functions[0].variables:
        raise NotApplicableError("v/w is not a function of u/w")
    if set(exponents[0]) == {_ARGUMENT}:
        power = algebra.to_tree(exponents[0][_ARGUMENT])
        return _ARGUMENT**power
    return functions[0]


def _prove_for_every_ratio(ratio: Expression, script: SumScript) -> Step:
    """Finish with one variable in place of a quotient of sums."""
    t = make_fresh_variable(
        "t", {node.name for node in script.goal.conclusion.walk()} | script.goal.variables
    )
    general = replace_subtree(script.goal.conclusion, ratio, t)
    if is_trivial(script.goal) or general is script.goal.conclusion:
        return script.prove_directly()
    script.add_entry_bounds()
    hypotheses = [x for x in script.active_hypotheses if not x.random_variables]
    hypotheses = [x for x in hypotheses if all(y.head != "sum" for y in x.walk())]
    hypotheses += [t > 0] * script.can_prove(ratio > 0)

    def prove_subgoal(search: Search, goal: Goal) -> Step:
        is_general = goal.conclusion is general
        return (SumScript(search, goal) if is_general else script.fork(goal)).prove_directly()

    values = {t.name: ratio}
    script.apply(
        "generalize", prove_subgoal, hypotheses=hypotheses, conclusion=general, values=values
    )
    return script.close()


def _prove_jensen(
    family: Family,
    summands: tuple[Expression, Expression, Expression],
    function: Expression,
    sign: int,
    orientation: int,
    script: SumScript,
) -> Step:
    """Compare orientation*v with w times the tangent of φ at U/W, where both sums are positive."""
    (w, u, v), totals = summands, family.totals
    point = {_ARGUMENT.name: totals[u] / totals[w]}
    value, slope = (
        substitute(x, point) for x in (function, differentiate(function, _ARGUMENT.name))
    )

    def prove_regular(local: SumScript) -> Step:
        intercept = value - slope * point[_ARGUMENT.name]
        pairs = [(number(sign * orientation), v), (-sign * slope, u), (-sign * intercept, w)]
        method = functools.partial(_prove_for_every_ratio, point[_ARGUMENT.name])
        return local.close([add_termwise_bound(local, family.node, pairs, ">=", method)])

    def prove_vanishing(summand: Expression, local: SumScript) -> Step:
        return finish_by_vanishing(family, summand, [(number(sign * orientation), v)], local)

    def prove_cases(remaining: list[Expression], local: SumScript) -> Step:
        if not remaining:
            return prove_regular(local)
        first, *rest = remaining
        return local.finish_by_cases(
            totals[first] > 0,
            functools.partial(prove_cases, rest),
            functools.partial(prove_vanishing, first),
        )

    script.add_signs()
    unsigned = [x for x in (w, u) if not script.can_prove(totals[x] > 0)]
    is_regular_at_zero = function.head != "^" and script.can_prove(call("==", slope, slope))
    return prove_cases([x for x in unsigned if not (x is u and is_regular_at_zero)], script)
