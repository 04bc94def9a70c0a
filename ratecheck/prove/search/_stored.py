"""The certificate that is stored for the current claim, as a source of candidate proofs.

A candidate is no more trusted than the search: the checker decides on each run.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple
lazy import json
lazy from pathlib import Path

from ratecheck.certificates import (
    Certificate,
    InvalidCertificateError,
    check_certificate,
    encode_claim,
)
from ratecheck.certificates.terms import Field
from ratecheck.claims import current_run
from ratecheck.expressions import Problem
from ratecheck.runtime.budget import Budget

_CLAIM_KEYS = ("statement", "domain", "as", "exists", "assuming")
_FIELD = Field(Budget())
"""The proofs of a suite have most of their terms in common."""
_MAX_ACCEPTED = 1024
_ACCEPTED: dict[Problem, StoredProof] = {}
"""The files of several claims have the same steps, which are checked once."""


class StoredProof(NamedTuple):
    """A certificate that the checker accepted in this process, and its readable steps."""

    steps: Sequence[str]
    certificate: Certificate


def recheck_stored_proof(problem: Problem) -> StoredProof | None:
    """A stored proof of this very problem that the checker accepts, or None."""
    if not ((run := current_run()) and run.stored_certificate):
        return None
    certificate = _index_parts(run.stored_certificate).get(_make_key(encode_claim(problem)))
    if not certificate:
        return None
    if (known := _ACCEPTED.get(problem)) and known.certificate == certificate:
        return known
    try:
        checked = check_certificate(certificate, field=_FIELD)
    except InvalidCertificateError:
        return None
    if not checked.proves(problem):
        return None
    if len(_ACCEPTED) >= _MAX_ACCEPTED:
        _ACCEPTED.clear()
    _ACCEPTED[problem] = proof = StoredProof(checked.format_steps(), certificate)
    return proof


@functools.lru_cache(maxsize=1)
def _index_parts(path: Path) -> dict[str, Certificate]:
    """The parts by their claims. A missing or damaged file has none, so the search runs."""
    try:
        document = json.loads(path.read_bytes())
        parts = [*document.pop("also", []), document]
        return {_make_key(x): x for part in parts for x in _iterate_embedded(part)}
    except OSError, ValueError, TypeError, LookupError, AttributeError, RecursionError:
        return {}


def _iterate_embedded(certificate: Certificate) -> Iterator[Certificate]:
    """The certificates of the steps of a chain, and then that of the chain."""
    for node in certificate["nodes"]:
        if node[:2] == ["step", "certificate"]:
            yield node[2]["certificate"]
    yield certificate


def _make_key(certificate: Certificate) -> str:
    return json.dumps([certificate.get(key) for key in _CLAIM_KEYS])
