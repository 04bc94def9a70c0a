"""The bridge to and from SymPy, and the dispatch between floats, digits and symbols."""

lazy from ratecheck.formulas._dispatch import Arguments, Quantity
lazy from ratecheck.formulas._from_sympy import from_sympy
lazy from ratecheck.formulas._to_sympy import symbol, to_sympy
lazy from ratecheck.formulas._value import parse_formula, to_digits, value

__all__ = [
    "Arguments",
    "Quantity",
    "from_sympy",
    "parse_formula",
    "symbol",
    "to_digits",
    "to_sympy",
    "value",
]
