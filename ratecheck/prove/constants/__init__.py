"""Statements with an unspecified constant, and the best value of a constant."""

lazy from ratecheck.prove.constants._best import bracket_best_constant
lazy from ratecheck.prove.constants._decision import decide_constants

__all__ = ["bracket_best_constant", "decide_constants"]
