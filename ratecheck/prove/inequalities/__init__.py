"""The search for lemmas about elementary inequalities and identities."""

lazy from ratecheck.prove.inequalities._bisection import find_bisection, has_margin
lazy from ratecheck.prove.inequalities._fact_prover import FactProver, select_relevant_facts
lazy from ratecheck.prove.inequalities._linear import prove_by_hypothesis_sums
lazy from ratecheck.prove.inequalities._prover import complete_lemma
lazy from ratecheck.prove.inequalities._strategy import LEVELS, Level

__all__ = [
    "LEVELS",
    "FactProver",
    "Level",
    "complete_lemma",
    "find_bisection",
    "has_margin",
    "prove_by_hypothesis_sums",
    "select_relevant_facts",
]
