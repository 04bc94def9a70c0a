"""The search for lemmas about polynomials, rational functions and radicals in several variables."""

lazy from ratecheck.prove.polynomials._prover import PolynomialProver

__all__ = ["PolynomialProver"]
