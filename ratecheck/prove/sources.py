"""Users' formulas in the forms that the parser accepts."""

from collections.abc import Sequence
from typing import Any

from ratecheck.expressions import Expression
lazy from ratecheck.formulas import from_sympy

type Source = Any
"""Text, LaTeX, a tree or a SymPy object."""


def convert_source(source: Source) -> str | Expression:
    """A SymPy object or a number as a tree. Text and trees are returned as they are."""
    return source if isinstance(source, str | Expression) else from_sympy(source)


def convert_sources(sources: Source | Sequence[Source]) -> list[str | Expression]:
    """One source or several, as a list."""
    return list(map(convert_source, sources if isinstance(sources, list | tuple) else [sources]))
