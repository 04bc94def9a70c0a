"""Proofs of statements about matrices, for every dimension."""

lazy from ratecheck.prove.matrices._identity import matrix_identity
lazy from ratecheck.prove.matrices._tactic import prove_matrix_goal
lazy from ratecheck.prove.matrices._translation import average

__all__ = ["average", "matrix_identity", "prove_matrix_goal"]
