"""The search for proofs of goals about trees, on which each subject's tactics are built."""

lazy from ratecheck.prove.tactics._search import Script, Search, Tactic
lazy from ratecheck.prove.tactics._trees import (
    add_all,
    is_reflexive,
    list_summands,
    multiply_all,
    replace_body,
)

__all__ = [
    "Script",
    "Search",
    "Tactic",
    "add_all",
    "is_reflexive",
    "list_summands",
    "multiply_all",
    "replace_body",
]
