"""The classical theorems that the checker takes as given, with their hypotheses and sources."""

lazy from ratecheck.certificates.theorems._table import (
    list_equal_distributions,
    list_formulas,
    list_variation_bounds,
    load_theorem,
)
lazy from ratecheck.certificates.theorems._theorem import Premise, Theorem

__all__ = [
    "Premise",
    "Theorem",
    "list_equal_distributions",
    "list_formulas",
    "list_variation_bounds",
    "load_theorem",
]
