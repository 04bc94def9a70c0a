"""Proof search with the tactics of every subject."""

lazy from ratecheck.prove.search._proof_search import ProofSearch, create_search
lazy from ratecheck.prove.search._stored import recheck_stored_proof

__all__ = ["ProofSearch", "create_search", "recheck_stored_proof"]
