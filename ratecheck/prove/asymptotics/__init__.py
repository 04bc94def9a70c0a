"""Limits, orders, regions of exponents and implications among them."""

lazy from ratecheck.prove.asymptotics._claims import prove_claim
lazy from ratecheck.prove.asymptotics._decision import certify_result, decide_asymptotic
lazy from ratecheck.prove.asymptotics._equivalence import certify_region
lazy from ratecheck.prove.asymptotics._implication import implies
lazy from ratecheck.prove.asymptotics._region import Region, region

__all__ = [
    "Region",
    "certify_region",
    "certify_result",
    "decide_asymptotic",
    "implies",
    "prove_claim",
    "region",
]
