"""Proofs about finite sums, products, series and vectors, for every number of terms."""

lazy from ratecheck.prove.sums._enclosures import find_enclosures
lazy from ratecheck.prove.sums._tactic import add_closed_form, prove_sums

__all__ = ["add_closed_form", "find_enclosures", "prove_sums"]
