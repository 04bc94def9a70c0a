"""Regimes of the two papers as tables and figures, and plans for a study."""

lazy from ratecheck.claims.drawing import draw
lazy from ratecheck.explore._conditions import sbm_conditions
lazy from ratecheck.explore._dlda import dlda_efficiency
lazy from ratecheck.explore._dlda_plan import dlda_plan
lazy from ratecheck.explore._exploration import Exploration, check_destination
lazy from ratecheck.explore._plan import Answer, Plan
lazy from ratecheck.explore._sbm import sbm_errors
lazy from ratecheck.explore._sbm_plan import sbm_plan

__all__ = [
    "Answer",
    "Exploration",
    "Plan",
    "check_destination",
    "dlda_efficiency",
    "dlda_plan",
    "draw",
    "sbm_conditions",
    "sbm_errors",
    "sbm_plan",
]
