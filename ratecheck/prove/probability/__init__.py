"""The search for proofs of statements with E, Var, Cov, P, KL and TV."""

lazy from ratecheck.prove.probability._tactic import compute_closed_form, prove_probability

__all__ = ["compute_closed_form", "prove_probability"]
