"""Proofs as data, and the checker that alone can say that a statement is proved."""

lazy from ratecheck.certificates._checker import (
    PRECISION,
    CheckedProof,
    check_certificate,
    check_parts,
    is_valid_certificate,
)
lazy from ratecheck.certificates._encoding import (
    Certificate,
    encode_claim,
    encode_proof,
    encode_witness,
)
lazy from ratecheck.certificates._rules import GOAL_RULES, apply_rule
lazy from ratecheck.certificates._steps import Fact, InvalidCertificateError, Lemma, Step
lazy from ratecheck.certificates._witness import check_witness, decide_exactly, simplify_at_point

__all__ = [
    "GOAL_RULES",
    "PRECISION",
    "Certificate",
    "CheckedProof",
    "Fact",
    "InvalidCertificateError",
    "Lemma",
    "Step",
    "apply_rule",
    "check_certificate",
    "check_parts",
    "check_witness",
    "decide_exactly",
    "encode_claim",
    "encode_proof",
    "encode_witness",
    "is_valid_certificate",
    "simplify_at_point",
]
