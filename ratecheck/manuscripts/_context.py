"""Facts as declarations and definitions, in which formulas can be parsed."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from ratecheck.errors import InputError
from ratecheck.expressions import Declaration, Domain, Expression, variable
from ratecheck.manuscripts._facts import Fact, create_unread_caveat
from ratecheck.manuscripts._latex import get_base_letters, split_top_level
from ratecheck.manuscripts._notation import normalize_brackets
from ratecheck.parsing import (
    UndeclaredVariableError,
    parse_domain,
    parse_expression,
    parse_statement,
)

_MAX_UNDECLARED = 16
_PLACEHOLDER = "Y_{999}"
_DIMENSION_COUNTS: dict[Any, int] = {"pd": 2, "psd": 2, "symmetric": 2, "simplex": 1}


def mark_as_latex(text: str) -> str:
    """A thin space makes the parser read even `2xy` or `x^2y` as LaTeX."""
    return rf"\,{normalize_brackets(text)}"


@lru_cache(maxsize=10_000)
def get_name(symbol: str) -> str:
    """The parser's name for a LaTeX symbol."""
    declarations = parse_domain(rf"{symbol} \in \mathbb{{R}}").declarations
    if len(declarations) != 1:
        raise InputError(f"{symbol} is not one name")
    return declarations[0].variable.name


class Context:
    """The variables and the definitions of a scope. What cannot be parsed becomes a caveat."""

    def __init__(self, facts: Sequence[Fact]) -> None:
        self.declarations: dict[str, Declaration] = {}
        self.definitions: dict[str, str] = {}
        self.facts_by_name: dict[str, list[Fact]] = {}
        self.caveats = [fact for fact in facts if fact.kind == "caveat"]
        self.unread_names: set[str] = set()
        arrays = {fact.key for fact in facts if fact.kind == "shape"}
        for fact in facts:
            if fact.kind not in ("caveat", "condition", "mention"):
                self._add_fact(fact, arrays)
        for name in self.facts_by_name:
            if definition := self.find_fact(name, "definition"):
                self._add_definition(name, definition)
            else:
                self.declare_scalar(name)
        for kind in ("shape", "structure", "distribution"):  # A parameter may be an array.
            for name in list(self.declarations):
                if sort := self.find_fact(name, kind):
                    self._declare_sort(name, sort)

    def _add_fact(self, fact: Fact, arrays: set[str]) -> None:
        symbol = fact.subject.partition("(")[0]
        entry = re.fullmatch(r"(.+)_[a-z]", fact.key)
        if entry and entry[1] in arrays and fact.kind != "definition":
            symbol = symbol.partition("_")[0]  # What is said of x_i holds for each entry.
        try:
            self.facts_by_name.setdefault(get_name(symbol), []).append(fact)
        except InputError:
            self.caveats.append(create_unread_caveat(str(fact), get_base_letters(symbol)))

    def find_fact(self, name: str, kind: str) -> Fact | None:
        """The latest fact of this kind about `name`."""
        facts = reversed(self.facts_by_name.get(name, []))
        return next((fact for fact in facts if fact.kind == kind), None)

    def declare_scalar(self, name: str) -> Expression:
        """The variable `name`, which is declared as a scalar if it is new."""
        return self.declarations.setdefault(name, Declaration(variable(name))).variable

    def _add_definition(self, name: str, fact: Fact) -> None:
        parameters = re.split("[,;]", fact.subject.partition("(")[2].rstrip(") "))
        try:
            names = [get_name(parameter) for parameter in parameters if parameter.strip()]
        except InputError:
            names = []
        if len(set(names)) == len(parameters) or not any(parameters):
            head = f"{name}({', '.join(names)})" if names else name
            self.definitions[head] = mark_as_latex(fact.value)
        else:
            self.unread_names.add(name)

    def _declare_sort(self, name: str, fact: Fact) -> None:
        dimensions = list(self.declarations[name].variable.shape)
        try:
            if fact.kind == "shape":
                dimensions = [self.parse_term(text) for text in split_top_level(fact.value)]
                self.declarations[name] = Declaration(variable(name, *dimensions))
            elif fact.kind == "structure":
                self._declare_structure(name, dimensions)
            else:
                distribution = self._declare_missing(lambda: self._parse_distribution(fact.value))
                arguments = (distribution,) if distribution.shape else (distribution, *dimensions)
                self.declarations[name] = Declaration(Expression("random", arguments, name))
        except InputError:
            self.unread_names.add(name)

    def _declare_structure(self, name: str, dimensions: list[Expression]) -> None:
        stated = {fact.value for fact in self.facts_by_name[name] if fact.kind == "structure"}
        structure = next(entry for entry in _DIMENSION_COUNTS if entry in stated)
        if not dimensions:
            others = {x for entry in self.declarations.values() for x in entry.variable.shape}
            size = others.pop() if len(others) == 1 else self.declare_scalar("size")
            dimensions = [size] * _DIMENSION_COUNTS[structure]
        if len(dimensions) != _DIMENSION_COUNTS[structure] or len(set(dimensions)) != 1:
            raise InputError(f"{name} cannot be {structure}")
        self.declarations[name] = Declaration(variable(name, *dimensions), structure=structure)

    def _parse_distribution(self, distribution: str) -> Expression:
        texts = [*map(str, self.declarations.values()), rf"{_PLACEHOLDER} \sim {distribution}"]
        domain = parse_domain(texts, define=self.definitions)
        return domain.variables[get_name(_PLACEHOLDER)].arguments[0]

    def parse_term(self, text: str) -> Expression:
        """Parse a LaTeX formula without a relation."""
        return self._parse_text(parse_expression, text)

    def parse_relation(self, text: str) -> Expression:
        """Parse a LaTeX relation."""
        return self._parse_text(parse_statement, text)

    def _parse_text(self, parse: Callable[..., Expression], text: str) -> Expression:
        def parse_once() -> Expression:
            domain = Domain(tuple(self.declarations.values()))
            return parse(mark_as_latex(text), domain, define=self.definitions)

        return self._declare_missing(parse_once)

    def _declare_missing(self, parse: Callable[[], Expression]) -> Expression:
        """Call `parse`, declaring each name that it lacks as a scalar with no range."""
        for _ in range(_MAX_UNDECLARED):
            try:
                return parse()
            except UndeclaredVariableError as error:
                if error.name in self.declarations:
                    raise
                self.declare_scalar(error.name)
        raise InputError(f"more than {_MAX_UNDECLARED} of its variables have no stated range")
