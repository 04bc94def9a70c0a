"""Proofs of statements about derivatives, integrals, suprema and infima."""

lazy from ratecheck.prove.integrals._antiderivative import find_antiderivative
lazy from ratecheck.prove.integrals._context import TermContext, add_derivative_value
lazy from ratecheck.prove.integrals._convergence import add_convergence
lazy from ratecheck.prove.integrals._tactic import add_value, prove_calculus

__all__ = [
    "TermContext",
    "add_convergence",
    "add_derivative_value",
    "add_value",
    "find_antiderivative",
    "prove_calculus",
]
