"""The normal form: quotients of polynomials in variables and function values."""

lazy from ratecheck.certificates.terms._derivative import differentiate_term
lazy from ratecheck.certificates.terms._formatting import format_term
lazy from ratecheck.certificates.terms._normalizer import Normalizer, split_summands
lazy from ratecheck.certificates.terms._term import (
    MAX_DEGREE,
    Atom,
    Field,
    Monomial,
    NotApplicableError,
    Term,
)
lazy from ratecheck.certificates.terms._translation import (
    ARGUMENT_COUNTS,
    build_call,
    build_expression,
    get_opaque_name,
    get_placeholders,
    is_elementary,
    substitute_atoms,
    translate,
)

__all__ = [
    "ARGUMENT_COUNTS",
    "MAX_DEGREE",
    "Atom",
    "Field",
    "Monomial",
    "Normalizer",
    "NotApplicableError",
    "Term",
    "build_call",
    "build_expression",
    "differentiate_term",
    "format_term",
    "get_opaque_name",
    "get_placeholders",
    "is_elementary",
    "split_summands",
    "substitute_atoms",
    "translate",
]
