"""Plain text and LaTeX to expression trees. Standard library only; nothing typed is executed."""

lazy from ratecheck.parsing._definitions import split_definitions
lazy from ratecheck.parsing._domain import Conditions
lazy from ratecheck.parsing._errors import (
    AmbiguityError,
    ParseError,
    UndeclaredVariableError,
    UnknownFunctionError,
)
lazy from ratecheck.parsing._problem import (
    parse_domain,
    parse_expression,
    parse_problem,
    parse_statement,
)
lazy from ratecheck.parsing._scope import is_identifier

__all__ = [
    "AmbiguityError",
    "Conditions",
    "ParseError",
    "UndeclaredVariableError",
    "UnknownFunctionError",
    "is_identifier",
    "parse_domain",
    "parse_expression",
    "parse_problem",
    "parse_statement",
    "split_definitions",
]
