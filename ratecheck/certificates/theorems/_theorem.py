"""The form of a classical theorem that the checker takes as given."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ratecheck.expressions import Domain, Expression
from ratecheck.parsing import parse_domain, parse_statement


@dataclass(frozen=True)
class Premise:
    """`conclusion` is defined and true for all `local_names` that satisfy the `hypotheses`."""

    local_names: tuple[str, ...]
    hypotheses: tuple[Expression, ...]
    conclusion: Expression


@dataclass(frozen=True)
class Theorem:
    """Wherever the `domain` and the `conditions` hold, the `statement` is defined and true.

    Each of the `conditions` is a statement, optionally followed by " for " and ranges of further
    variables. `functions` names schematic scalar functions, which need not be defined anywhere.
    In a theorem with a probability operator, only the names in `random` may stand for something
    random, and the conditions are proved for every outcome. If the theorem `is_generic`,
    Rademacher() stands for any one scalar distribution, and X is an array with such entries.
    """

    domain: str
    statement: str
    source: str
    conditions: tuple[str, ...] = ()
    functions: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    is_generic: bool = False

    @cached_property
    def _parsed_domain(self) -> Domain:
        return parse_domain(self.domain)

    @property
    def variables(self) -> Mapping[str, Expression]:
        return self._parsed_domain.variables

    @property
    def hypotheses(self) -> tuple[Expression, ...]:
        return self._parsed_domain.hypotheses

    @cached_property
    def conclusion(self) -> Expression:
        return self._parse_statement(self.statement, self._parsed_domain)

    @cached_property
    def premises(self) -> tuple[Premise, ...]:
        return tuple(map(self._parse_condition, self.conditions))

    def _parse_condition(self, text: str) -> Premise:
        statement, _, ranges = text.partition(" for ")
        domain = parse_domain([self.domain, ranges] if ranges else self.domain)
        return Premise(
            tuple(name for name in domain.variables if name not in self.variables),
            tuple(part for part in domain.hypotheses if part not in self.hypotheses),
            self._parse_statement(statement, domain),
        )

    def _parse_statement(self, text: str, domain: Domain) -> Expression:
        return parse_statement(text, domain, functions=(*self.functions, *self.random))
