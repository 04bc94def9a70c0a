"""Statements in the language of `check`, from which a claim takes its formula and hypotheses."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

from ratecheck.claims._result import Result
from ratecheck.errors import InputError
lazy from ratecheck.expressions import (
    GREEK_LETTERS,
    Expression,
    Problem,
    format_latex,
    variable,
)

_SYMBOL = re.compile(r"([A-Za-z]+)(\d*)(?:_(star|hat|tilde|bar|[a-z]))?")
_MAX_EXPANDED_LENGTH = 60
_MAX_LINE_LENGTH = 120


class _Setting(Protocol):
    def parse(self, statement: str, *, exists: str | Sequence[str] = ()) -> Problem: ...
    def check(self, *statements: Any, exists: str | Sequence[str] = ()) -> Result: ...


class _Step(Protocol):
    @property
    def statement(self) -> str: ...


class Proposition:
    """Statements under a `Setting`, with the arguments of its `check`. Parsing is deferred."""

    def __init__(
        self, setting: _Setting, /, *statements: str | _Step, exists: str | Sequence[str] = ()
    ) -> None:
        if not statements:
            raise InputError("a Proposition needs at least one statement")
        self._setting, self._statements, self._exists = setting, statements, exists

    def check(self) -> Result:
        """The verdict on all the statements together."""
        return self._setting.check(*self._statements, exists=self._exists)

    @property
    def latex(self) -> str:
        """The statements as they are parsed. A step contributes only its conclusion."""
        trees = [_abbreviate_tree(problem.statement, problem.aliases) for problem in self._problems]
        if sum(len(str(tree)) for tree in trees) <= _MAX_LINE_LENGTH:
            text = r", \quad ".join(map(format_latex, trees))
        else:
            lines = (line for tree in trees for line in _format_lines(tree))
            text = r"\begin{array}{l}" + r" \\ ".join(lines) + r"\end{array}"
        return re.sub(r"\\mathit\{([^{}]*)\}", _format_name, text)

    @property
    def hypotheses(self) -> tuple[str, ...]:
        """The domain as it is parsed, then the definitions that it and the statements use."""
        ranges = (line for problem in self._problems for line in _format_domain(problem))
        definitions = (
            line
            for problem in self._problems
            for tree in (problem.statement, *problem.domain.conditions)
            for line in _format_definitions(tree, problem.aliases)
        )
        return tuple(dict.fromkeys([*ranges, *definitions]))

    @cached_property
    def _problems(self) -> list[Problem]:
        return [
            self._setting.parse(part, exists=self._exists)
            if isinstance(part, str)
            else self._setting.parse(part.statement)
            for part in self._statements
        ]


def _format_lines(statement: Expression) -> list[str]:
    """A long relation continues on a second line, from its relation sign."""
    text = format_latex(statement)
    if len(str(statement)) <= _MAX_LINE_LENGTH or statement.head == "and":
        return [text]
    left = format_latex(statement.arguments[0])
    return [left, rf"\quad {text.removeprefix(left)}"] if text.startswith(left) else [text]


def _format_domain(problem: Problem) -> Iterator[str]:
    yield from map(str, problem.domain.declarations)
    yield from (str(_abbreviate_tree(x, problem.aliases)) for x in problem.domain.conditions)
    if problem.constants.declarations:
        yield f"for some {problem.constants}"


def _format_definitions(tree: Expression, aliases: Mapping[Expression, str]) -> Iterator[str]:
    if tree in aliases and (name := _abbreviate_tree(tree, aliases)).head == "variable":
        yield f"{name} = {_abbreviate_arguments(tree, aliases)}"
    for argument in tree.arguments:
        yield from _format_definitions(argument, aliases)


def _abbreviate_tree(tree: Expression, aliases: Mapping[Expression, str]) -> Expression:
    """Restore the defined names that are symbols. A word is restored only for a long formula."""
    expanded, name = _abbreviate_arguments(tree, aliases), aliases.get(tree, "")
    if name.isidentifier() and (_match_symbol(name) or len(str(expanded)) > _MAX_EXPANDED_LENGTH):
        return variable(name, *tree.shape)
    return expanded


def _abbreviate_arguments(tree: Expression, aliases: Mapping[Expression, str]) -> Expression:
    if tree.head in ("variable", "random") or not tree.arguments:
        return tree
    return tree.with_arguments(*(_abbreviate_tree(x, aliases) for x in tree.arguments))


def _match_symbol(name: str) -> re.Match[str] | None:
    parts = _SYMBOL.fullmatch(name)
    return parts if parts and (len(parts[1]) == 1 or parts[1] in GREEK_LETTERS) else None


def _format_name(match: re.Match[str]) -> str:
    """Typeset names such as n1 and t_star, which `format_latex` spells out so as to parse back."""
    if not (parts := _match_symbol(match[1].replace(r"\_", "_"))):
        return match[0]
    letter, digits, suffix = parts.groups("")
    letter = letter if len(letter) == 1 else f"\\{letter}"
    if suffix in ("hat", "tilde", "bar"):
        letter = f"\\{suffix}{{{letter}}}"
    subscript = digits + suffix * (len(suffix) == 1)
    scripts = (subscript and f"_{{{subscript}}}") + "^{*}" * (suffix == "star")
    return f"{{{letter}{scripts}}}"
