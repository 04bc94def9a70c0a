"""Proofs and refutations of identities, inequalities, limits, orders and regions."""

lazy from ratecheck.prove import hints
lazy from ratecheck.prove._cases import at_most, in_each_case
lazy from ratecheck.prove._check import check, check_in_process
lazy from ratecheck.prove._derivation import Derivation
lazy from ratecheck.prove._recheck import CertificateReport, recheck, recheck_in_process
lazy from ratecheck.prove._setting import Setting, Step, follows
lazy from ratecheck.prove.asymptotics import Region, certify_region, implies, region
lazy from ratecheck.prove.matrices import average, matrix_identity

__all__ = [
    "CertificateReport",
    "Derivation",
    "Region",
    "Setting",
    "Step",
    "at_most",
    "average",
    "certify_region",
    "check",
    "check_in_process",
    "follows",
    "hints",
    "implies",
    "in_each_case",
    "matrix_identity",
    "recheck",
    "recheck_in_process",
    "region",
]
