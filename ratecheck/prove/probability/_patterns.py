"""Match a tree against the left side of a theorem's equation."""

import functools
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from ratecheck.certificates.goals import replace_subtree
from ratecheck.certificates.theorems import Theorem, load_theorem
from ratecheck.expressions import (
    BINDERS,
    PARAMETER_COUNTS,
    Expression,
    call,
    get_conjuncts,
    make_fresh_variable,
)

type Value = Expression | tuple[list[str], Expression]

_FAMILY = re.compile("|".join(PARAMETER_COUNTS))


def select_theorems(table: Mapping[str, Theorem], tree: Expression) -> Iterator[str]:
    """The theorems that may be about the tree's distributions. The others are never parsed."""
    nodes = list(tree.walk())
    families = {node.head for node in nodes if node.sort == "distribution"}
    has_array = any(node.head == "random" and node.shape for node in nodes)
    for name, theorem in table.items():
        family = _get_family(theorem)
        needs_array = theorem.is_generic or not family or "[1.." in theorem.domain
        if (theorem.is_generic or not family or family in families) and (
            has_array or not needs_array
        ):
            yield name


@functools.cache
def _get_family(theorem: Theorem) -> str:
    found = _FAMILY.search(theorem.domain + theorem.statement)
    return found[0] if found else ""


def list_left_sides(theorem: Theorem) -> list[Expression]:
    """The left side of each equation in the conclusion."""
    return [part.arguments[0] for part in get_conjuncts(theorem.conclusion) if part.head == "=="]


def match_pattern(
    theorem: Theorem, pattern: Expression, tree: Expression
) -> dict[str, Value] | None:
    """Values of the theorem's variables and functions that turn the pattern into the tree."""
    matcher = _Matcher(theorem)
    return matcher.values if matcher.match(pattern, tree) else None


def list_support_theorems(
    x: Expression, *, includes_rank: bool = False
) -> list[tuple[str, dict[str, Value]]]:
    """The instances that say what holds for every outcome of a random variable."""
    instances = []
    for kind in ("support", "rank") if includes_rank else ("support",):
        with suppress(KeyError):
            theorem = load_theorem(name := f"{x.arguments[0].head} {kind}")
            [declared] = theorem.conclusion.random_variables
            if values := match_pattern(theorem, declared, x):
                instances.append((name, values))
    return instances


@dataclass
class _Matcher:
    theorem: Theorem
    values: dict[str, Value] = field(default_factory=dict)
    bound: dict[Expression, Expression] = field(default_factory=dict)

    def match(self, pattern: Expression, tree: Expression) -> bool:
        if pattern in self.bound:
            return self.bound[pattern] is tree
        if pattern.head == "variable":
            is_allowed = not tree.random_variables or pattern.name in self.theorem.random
            is_allowed &= tree.sort == "value" and tree.variables.isdisjoint(self._bound_names)
            return (
                is_allowed
                and self._match_all(pattern.shape, tree.shape)
                and self._bind_pattern(pattern, tree)
            )
        if pattern.head == "apply":
            return self._match_function(pattern, tree)
        if pattern.head == "Rademacher" and self.theorem.is_generic:
            return True
        if pattern.head != tree.head or (pattern.name != tree.name and tree.head != "random"):
            return False
        if pattern.head in BINDERS:
            self.bound[pattern.arguments[1]] = tree.arguments[1]
        return self._match_all(pattern.arguments, tree.arguments) and (
            tree.head != "random" or self._bind_pattern(pattern, tree)
        )

    @property
    def _bound_names(self) -> set[str]:
        return {x.name for x in self.bound.values()}

    def _match_all(self, patterns: tuple[Expression, ...], trees: tuple[Expression, ...]) -> bool:
        return len(patterns) == len(trees) and all(map(self.match, patterns, trees, strict=True))

    def _bind_pattern(self, pattern: Expression, tree: Expression) -> bool:
        return self.values.setdefault(pattern.name, tree) is tree

    def _match_function(self, pattern: Expression, tree: Expression) -> bool:
        """The pattern is f(X) or f(X[i])."""
        [operand], variables = pattern.arguments, tree.random_variables
        [declared] = operand.random_variables
        if (
            not tree.is_scalar
            or len(variables) > 1
            or not all(self.match(declared, x) for x in variables)
        ):
            return False
        if not isinstance(target := self.values.get(declared.name), Expression):
            return False
        if operand.head == "index":
            target = call("index", target, self.bound[operand.arguments[1]])
        parameter = make_fresh_variable("y", {x.name for x in tree.walk()})
        body = replace_subtree(tree, target, parameter)
        self.values[pattern.name] = [parameter.name], body
        return not body.random_variables and body.variables.isdisjoint(self._bound_names)
