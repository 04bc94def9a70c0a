"""Proof steps as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ratecheck.certificates.terms import Term, format_term
from ratecheck.errors import RatecheckError


class InvalidCertificateError(RatecheckError):
    """The checker did not accept a certificate."""


class Fact(NamedTuple):
    """`term` compared with 0 by ">", ">=", "==" or "!="; or, with "integer", that it is one."""

    term: Term
    relation: str

    def __str__(self) -> str:
        ending = "is an integer" if self.relation == "integer" else f"{self.relation} 0"
        return f"{format_term(self.term, max_length=80)} {ending}"


@dataclass(frozen=True, eq=False)
class Lemma:
    """At each real point where the `context` is defined and true, `fact` is true if it is defined.

    The `premises` are lemmas that the rule may look up. A lemma among the `arguments` has its own
    context, which the rule must establish.
    """

    context: tuple[Fact, ...]
    fact: Fact
    rule: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    premises: tuple[Lemma, ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    """A rule that reduces a goal about trees to subgoals, and the proof of each subgoal."""

    rule: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    premises: tuple[Step, ...] = ()
