"""Lemmas about the sign of a term, and the rules that derive them."""

lazy from ratecheck.certificates.lemmas._calculus import Line, get_decrement
lazy from ratecheck.certificates.lemmas._classical import sum_stirling_series
lazy from ratecheck.certificates.lemmas._enclosure import BoxGoal, Cut, build_box_goal
lazy from ratecheck.certificates.lemmas._rules import LEMMA_RULES, check_lemma
lazy from ratecheck.certificates.lemmas._scope import Oracle, Scope, Signs

__all__ = [
    "LEMMA_RULES",
    "BoxGoal",
    "Cut",
    "Line",
    "Oracle",
    "Scope",
    "Signs",
    "build_box_goal",
    "check_lemma",
    "get_decrement",
    "sum_stirling_series",
]
