"""Trees as terms that equal them from some point of a path on."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ratecheck.certificates.series import Expansion
from ratecheck.certificates.terms import (
    NotApplicableError,
    Term,
    get_placeholders,
    is_elementary,
    translate,
)
from ratecheck.expressions import COMPARISON_SIGNS, Expression, canonicalize, get_requirements

_RING_OPERATIONS: dict[str, Callable[..., Term]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negate": operator.neg,
}


class UndefinedOnPathError(NotApplicableError):
    """From some point of the path on, a tree has no value."""


class Enclosure(NamedTuple):
    """`node` is defined and between `low` and `high`, wherever the `conditions` hold."""

    node: Expression
    low: Expression
    high: Expression
    conditions: tuple[Expression, ...]


class Germs:
    """`values` replaces variables, and `terms` holds the trees whose values are already known."""

    def __init__(
        self,
        expansion: Expansion,
        values: Mapping[str, Term],
        terms: Mapping[Expression, Term],
        enclosures: Sequence[Enclosure],
    ) -> None:
        self.expansion, self.terms = expansion, dict(terms)
        self._values = values
        self._enclosures = {canonicalize(entry.node): entry for entry in enclosures}

    def evaluate(self, node: Expression) -> Term:
        """The term for a tree, which is shown to be eventually defined."""
        if node not in self.terms:
            self.terms[node] = self._evaluate_uncached(node)
        return self.terms[node]

    def _evaluate_uncached(self, node: Expression) -> Term:
        normalizer = self.expansion.normalizer
        if not is_elementary(node):
            return self._evaluate_opaque(node)
        if not node.arguments or node.rational is not None:
            return translate(node, normalizer, self._values)
        if operation := _RING_OPERATIONS.get(node.head):
            return operation(*map(self.evaluate, node.arguments))
        placeholders = get_placeholders(len(node.arguments))
        arguments = {
            x.name: self.evaluate(z) for x, z in zip(placeholders, node.arguments, strict=True)
        }
        self._require_domain(node)
        return translate(node.with_arguments(*placeholders), normalizer, arguments)

    def _evaluate_opaque(self, node: Expression) -> Term:
        # An enclosure applies once, so that its own trees cannot refer to it.
        if not (enclosure := self._enclosures.pop(canonicalize(node), None)):
            if canonicalize(node) in self.terms:
                return self.terms[canonicalize(node)]
            raise NotApplicableError(f"no expansion of {node!s:.60} is known")
        try:
            if not all(map(self.decide, enclosure.conditions)):
                raise NotApplicableError(f"the bounds on {node!s:.60} do not apply on the path")
            low, high = self.evaluate(enclosure.low), self.evaluate(enclosure.high)
        except UndefinedOnPathError as error:
            raise NotApplicableError(f"the bounds on {node!s:.60} are undefined") from error
        value = low + self.expansion.make_fraction() * (high - low)
        return self.terms.setdefault(canonicalize(node), value)

    def _require_domain(self, node: Expression) -> None:
        failure: NotApplicableError | None = None
        # With no alternative, as for polygamma(k, x), the node is unsupported and not undefined.
        if not (alternatives := get_requirements(node)):
            raise NotApplicableError(f"the domain of {node!s:.60} is not known")
        for conditions in alternatives:
            try:
                if all(map(self.decide, conditions)):
                    return
            except NotApplicableError as error:
                failure = failure or error
        raise failure or UndefinedOnPathError(f"{node!s:.60} has no value")

    def decide(self, condition: Expression) -> bool:
        """True if it eventually holds, and False if it eventually fails."""
        if condition.head not in (*COMPARISON_SIGNS, "integer"):
            raise NotApplicableError(f"{condition!s:.60} is not a comparison")
        terms, normalizer = map(self.evaluate, condition.arguments), self.expansion.normalizer
        if condition.head != "integer":
            return self.compare(next(terms) - next(terms), condition.head)
        term = next(terms)
        return normalizer.is_integer(term) or self.compare(term - normalizer.floor(term), "==")

    def compare(self, term: Term, relation: str) -> bool:
        """As `decide`, for a comparison of the term with 0."""
        allowed, get_sign = COMPARISON_SIGNS[relation], self.expansion.normalizer.get_sign
        for sign in (1, -1):
            if (0 in allowed) == (sign in allowed) and get_sign(term * sign, False) > 0:
                return 0 in allowed
        return self.expansion.get_sign(term) in allowed
