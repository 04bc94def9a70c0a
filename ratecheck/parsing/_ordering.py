"""What the form of a domain shows about the endpoints of a range. False means "not evident"."""

from collections.abc import Collection, Iterator

from ratecheck.expressions import INFINITY, MINUS_INFINITY, Domain, Expression, number, substitute
from ratecheck.parsing._limits import estimate_value

_ZERO = number(0)
_LARGE_VALUE = 10**6
_MIN_RELATIVE_DIFFERENCE = 1e-6


class Ordering:
    """The hypotheses of `domain`, without those on a name that one of `bound_names` shadows."""

    def __init__(self, domain: Domain, bound_names: Collection[str]) -> None:
        self._hypotheses = [x for x in domain.hypotheses if x.variables.isdisjoint(bound_names)]
        self._real_names = domain.ranges.keys() - domain.integers - {*bound_names}

    def is_less(self, low: Expression, high: Expression, *, is_strict: bool = True) -> bool:
        """Whether low < high, or low <= high unless `is_strict`, on the whole domain."""
        if low is MINUS_INFINITY or high is INFINITY or _is_constant_less(low, high, is_strict):
            return True
        for lesser, greater, is_open in self._iterate_inequalities():
            needs_difference = is_strict and not is_open
            if (lesser is low and _is_constant_less(greater, high, needs_difference)) or (
                greater is high and _is_constant_less(low, lesser, needs_difference)
            ):
                return True
        if high.head == "+" and high.arguments[0] is low:
            return self.is_less(_ZERO, high.arguments[1], is_strict=is_strict)
        if low.head == "negate" and low.arguments[0] is high:
            return self.is_less(_ZERO, high, is_strict=is_strict)
        if low.rational == 0 and high.head in ("+", "*", "/", "sqrt"):
            return all(self.is_less(low, x, is_strict=is_strict) for x in high.arguments)
        return False

    def is_integer(self, node: Expression) -> bool:
        """Whether `node` is an integer, if each variable is one that is not declared as real."""
        if node.head in ("+", "-", "*", "negate", "^", "min", "max", "abs"):
            return all(map(self.is_integer, node.arguments))
        if node.head == "variable":
            return node.name not in self._real_names
        return node.head in ("floor", "ceil") or estimate_value(node).is_integer()

    def _iterate_inequalities(self) -> Iterator[tuple[Expression, Expression, bool]]:
        """The lesser side, the greater side, and whether the inequality is strict."""
        for relation in self._hypotheses:
            if relation.head in ("<", "<=", ">", ">="):
                lesser, greater = relation.arguments[:: 1 if "<" in relation.head else -1]
                yield lesser, greater, "=" not in relation.head


def _is_constant_less(low: Expression, high: Expression, is_strict: bool) -> bool:
    if low is high:
        return not is_strict
    if low.rational is not None and high.rational is not None:
        return low.rational < high.rational if is_strict else low.rational <= high.rational
    first, last = estimate_value(low), estimate_value(high)
    return last - first > _MIN_RELATIVE_DIFFERENCE * (1 + abs(first))


def is_eventually_greater(first: Expression, last: Expression) -> bool:
    """Whether `first` exceeds `last` at a large value of their only variable, if they have one."""
    values = dict.fromkeys(first.variables | last.variables, number(_LARGE_VALUE))
    is_scalar = all(x.is_scalar for side in (first, last) for x in side.walk())
    return is_scalar and len(values) <= 1 and estimate_value(substitute(first - last, values)) > 0
