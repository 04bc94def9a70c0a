"""Identities in SymPy matrix symbols: a certificate for every dimension, or an exact witness."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp
from flint import ctx

from ratecheck.certificates import (
    PRECISION,
    InvalidCertificateError,
    check_certificate,
    encode_proof,
    encode_witness,
)
from ratecheck.certificates.goals import Claim
from ratecheck.claims import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.expressions import Problem
from ratecheck.prove.matrices._sampling import MAX_DIMENSION, format_matrix, sample_residuals
from ratecheck.prove.matrices._tactic import prove_matrix_goal
from ratecheck.prove.matrices._translation import UnsupportedScalarError, translate_identity
from ratecheck.prove.matrices._witness import translate_witness
from ratecheck.prove.tactics import Search
from ratecheck.runtime.budget import Budget, BudgetExceededError

_MIN_POINT_COUNT = 6
_MAX_WORK = 1_000_000


def matrix_identity(
    left: Any, right: Any, *, symmetric: Collection[Any] = (), indexed: Collection[Any] = ()
) -> Result:
    """Check that two expressions in real `sympy.MatrixSymbol`s are equal, wherever both exist.

    They may hold sums, products, transposes, inverses, whole powers, traces, scalar symbols and
    `average`, and their dimensions may be symbols. `symmetric` lists the symbols that equal their
    transposes, and `indexed` those that differ between the terms of an average.
    """
    left, right = _convert_to_matrix("left", left), _convert_to_matrix("right", right)
    if left.shape != right.shape:
        raise InputError(f"the sides must have one shape, got {left.shape} and {right.shape}")
    symmetric, indexed = (
        _collect_symbols("symmetric", symmetric),
        _collect_symbols("indexed", indexed),
    )
    if rectangular := [symbol for symbol in symmetric if not symbol.is_square]:
        raise InputError(f"{rectangular[0]} is not square, so it cannot be symmetric")
    proof = problem = None
    with suppress(UnsupportedScalarError):
        problem, names = translate_identity(left, right, symmetric, indexed)
        proof = _find_proof(problem)
        if proof and not problem.domain.conditions:
            return proof
    point_count = 0
    for point, residual in sample_residuals(left, right, symmetric, indexed):
        point_count += 1
        if any(entry != 0 for entry in residual):
            summary = f"left − right = {format_matrix(residual)} at the witness"
            result = Result(Verdict.REFUTED, summary, witness=point.format_values())
            if problem is None:
                return result
            return _certify_witness(problem, translate_witness(point, names, indexed), result)
        if proof:  # This point shows that the domain is not empty.
            return proof
    if point_count < _MIN_POINT_COUNT:
        summary = (
            f"found {'too few points' if point_count else 'no point'} with at most {MAX_DIMENSION}"
            " rows at which both sides exist and can be computed"
        )
        return Result(Verdict.INCONCLUSIVE, summary)
    summary = f"the sides are exactly equal at {point_count} random integer points"
    return Result(Verdict.SUPPORTED, f"{summary}, but no proof was found")


def _certify_witness(problem: Problem, witness: dict[str, str], result: Result) -> Result:
    certificate = encode_witness(problem, witness)
    try:
        checked = check_certificate(certificate)
    except InvalidCertificateError as error:
        return Result(Verdict.INCONCLUSIVE, f"the checker rejected the witness: {error}")
    if not checked.is_about(problem):
        return Result(Verdict.INCONCLUSIVE, "the checker parsed the identity as another statement")
    return replace(result, certificate=certificate)


def _find_proof(problem: Problem) -> Result | None:
    search, claim = Search(Budget(_MAX_WORK), [prove_matrix_goal]), Claim(problem, "proved")
    step = None
    with ctx.workprec(PRECISION), suppress(BudgetExceededError):
        step = search.attempt(lambda *_: search.apply(claim, "introduce"), claim)
    if step is None:
        return None
    certificate = encode_proof(problem, step)
    if not (checked := check_certificate(certificate)).proves(problem):
        return None
    summary = "both sides multiply out to the same sum of products"
    return Result(Verdict.PROVED, summary, steps=checked.format_steps(), certificate=certificate)


def _collect_symbols(name: str, listed: Any) -> frozenset[Any]:
    """One symbol counts as a list of one. SymPy would iterate over it as if it were empty."""
    symbols = list(listed) if isinstance(listed, Iterable) else [listed]
    for symbol in symbols:
        if not isinstance(symbol, sp.MatrixSymbol):
            raise InputError(f"{name} must list matrix symbols, got {symbol!r:.60}")
    return frozenset(symbols)


def _convert_to_matrix(name: str, side: Any) -> Any:
    if isinstance(side, sp.MatrixExpr):
        return side
    if isinstance(side, sp.Expr):
        return sp.MatMul(side, sp.Identity(1))
    raise InputError(f"{name} must be a SymPy matrix expression, got {side!r:.60}")
