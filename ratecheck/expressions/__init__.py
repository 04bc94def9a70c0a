"""The one expression tree, from the parser to the checker. Standard library only."""

lazy from ratecheck.expressions._definedness import get_requirements
lazy from ratecheck.expressions._derivative import NotDifferentiableError, differentiate
lazy from ratecheck.expressions._distributions import (
    DISTRIBUTIONS,
    Distribution,
    get_parameter_constraints,
)
lazy from ratecheck.expressions._domain import (
    Approach,
    Declaration,
    Domain,
    Problem,
    Range,
    get_conjuncts,
)
lazy from ratecheck.expressions._functions import (
    FUNCTIONS,
    MAX_POLYGAMMA_ORDER,
    MAX_POLYNOMIAL_BINOMIAL,
    Alternatives,
    Function,
    expand_definition,
    get_function,
)
lazy from ratecheck.expressions._heads import (
    ARITHMETIC,
    BINDERS,
    COMPARISON_SIGNS,
    COMPARISONS,
    CONNECTIVES,
    CONSTANTS,
    NEGATED_COMPARISONS,
    ORDERS,
    PARAMETER_COUNTS,
    PROBABILITY_OPERATORS,
    RELATIONS,
)
lazy from ratecheck.expressions._latex import GREEK_LETTERS, format_latex
lazy from ratecheck.expressions._sorts import SortError, format_shape
lazy from ratecheck.expressions._substitution import (
    canonicalize,
    instantiate_body,
    make_fresh_variable,
    substitute,
)
lazy from ratecheck.expressions._text import format_text
lazy from ratecheck.expressions._tree import (
    EULER_NUMBER,
    INFINITY,
    MINUS_INFINITY,
    PI,
    Expression,
    Operand,
    call,
    number,
    variable,
)

__all__ = [
    "ARITHMETIC",
    "BINDERS",
    "COMPARISONS",
    "COMPARISON_SIGNS",
    "CONNECTIVES",
    "CONSTANTS",
    "DISTRIBUTIONS",
    "EULER_NUMBER",
    "FUNCTIONS",
    "GREEK_LETTERS",
    "INFINITY",
    "MAX_POLYGAMMA_ORDER",
    "MAX_POLYNOMIAL_BINOMIAL",
    "MINUS_INFINITY",
    "NEGATED_COMPARISONS",
    "ORDERS",
    "PARAMETER_COUNTS",
    "PI",
    "PROBABILITY_OPERATORS",
    "RELATIONS",
    "Alternatives",
    "Approach",
    "Declaration",
    "Distribution",
    "Domain",
    "Expression",
    "Function",
    "NotDifferentiableError",
    "Operand",
    "Problem",
    "Range",
    "SortError",
    "call",
    "canonicalize",
    "differentiate",
    "expand_definition",
    "format_latex",
    "format_shape",
    "format_text",
    "get_conjuncts",
    "get_function",
    "get_parameter_constraints",
    "get_requirements",
    "instantiate_body",
    "make_fresh_variable",
    "number",
    "substitute",
    "variable",
]
