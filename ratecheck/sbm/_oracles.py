"""Error probabilities of rules that are told p and q, as natural logarithms.

Like the closed forms, each takes floats or arrays, `digits`, or SymPy objects.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from ratecheck import formulas
from ratecheck.errors import InputError
from ratecheck.formulas import Arguments, Quantity
from ratecheck.sbm import _float_errors, stable
from ratecheck.sbm._binomial import MAX_TRIALS
from ratecheck.sbm._theory import parse_model_arguments

_MODEL = ["n1", "n2", "p", "q"]


def log_testing_error(
    n0: Quantity, p: Quantity, q: Quantity, digits: int | None = None
) -> Quantity:
    """The log of the least type I + II error in telling Bernoulli(p) from Bernoulli(q) in n0 draws.

    This is the left side of (S6.16) in Lemma 5.
    """
    arguments = _parse_arguments(digits, p, q, n0=n0)
    return _evaluate_sum(
        arguments, ["n0", "p", "q"], _compute_testing_error, _float_errors.compute_testing_error
    )


def log_known_error(
    n1: Quantity, n2: Quantity, p: Quantity, q: Quantity, digits: int | None = None
) -> Quantity:
    """The log of the fraction of nodes that rule (3.12) mislabels when the other labels are right.

    The rule knows p and q, and puts a node in the community when that makes its edges to the
    community strictly more likely. RACE and RACEn imitate it.
    """
    return _evaluate_rule(_parse_arguments(digits, p, q, n1=n1, n2=n2), prior=False)


def log_bayes_error(
    n1: Quantity, n2: Quantity, p: Quantity, q: Quantity, digits: int | None = None
) -> Quantity:
    """The log of the fraction of nodes that the Bayes oracle mislabels.

    The oracle knows p, q and every other node's label, and weighs the two likelihoods by the prior
    odds n1 : n2. With equal groups it is rule (3.12).

    A member counts its edges to n1 - 1 nodes and a background node to n1. In narrow windows of p
    the two cutoffs differ by an edge, and the error dips below what an estimator can reach.
    """
    return _evaluate_rule(_parse_arguments(digits, p, q, n1=n1, n2=n2), prior=True)


def log_sharp_error(
    n1: Quantity, n2: Quantity, p: Quantity, q: Quantity, digits: int | None = None
) -> Quantity:
    """`log_known_error` in closed form: the bound times a prefactor of order 1/√n1.

    This is the Bahadur-Rao approximation for a lattice. Over m pairs, each kind of error is about

        exp(-m I_t*) exp(-wg) / ((1 - exp(-w)) √(2π m θ(1-θ))),

    where θ = B/(L+B), g is the distance from mθ to the nearest count of edges that errs, and w is
    t*(L+B) for a community node and (1-t*)(L+B) for a background node. It overstates the error by
    about a third when n1 I_t* = 1 and 5% when it is 10, and is of no use far below 1.
    """
    arguments = _parse_arguments(digits, p, q, n1=n1, n2=n2)
    arguments.require_integers("n1", least=2)
    return _evaluate_sum(arguments, _MODEL, _compute_sharp_error, _float_errors.compute_sharp_error)


def _compute_testing_error(m: Any, n0: Quantity, p: Quantity, q: Quantity) -> Quantity:
    k = m.compute_cutoff(n0, n0, n0, p, q)
    return m.log(m.compute_cdf(k, n0, p) + m.compute_cdf(n0 - k - 1, n0, 1 - q))


def _compute_rule_error(
    m: Any, n1: Quantity, n2: Quantity, p: Quantity, q: Quantity, *, prior: bool
) -> Quantity:
    odds = (n1, n2) if prior else (n1, n1)
    # A community node sees the n1 - 1 other members, and a background node sees all n1.
    missed = m.compute_cdf(m.compute_cutoff(n1 - 1, *odds, p, q), n1 - 1, p)
    admitted = m.compute_cdf(n1 - m.compute_cutoff(n1, *odds, p, q) - 1, n1, 1 - q)
    return m.log(m.number(n1 / (n1 + n2)) * missed + m.number(n2 / (n1 + n2)) * admitted)


def _compute_sharp_error(m: Any, n1: Quantity, n2: Quantity, p: Quantity, q: Quantity) -> Quantity:
    cutoffs = [m.compute_cutoff(trials, n1, n1, p, q) for trials in (n1 - 1, n1)]
    terms = m.compute_terms(m.number(p), m.number(q))
    return stable.compute_sharp_error(m, m.number(n1), m.number(n2), *cutoffs, *terms)


def _parse_arguments(digits: int | None, p: Quantity, q: Quantity, **sizes: Quantity) -> Arguments:
    arguments = parse_model_arguments(digits, **sizes, p=p, q=q)
    for name in sizes:
        arguments.require_integers(name)
        if not arguments.exact and (largest := arguments[name].max(initial=0)) > MAX_TRIALS:
            raise InputError(f"{name} must be at most {MAX_TRIALS:g}, got {largest:g}")
    return arguments


def _evaluate_rule(arguments: Arguments, *, prior: bool) -> Quantity:
    forms = (
        partial(form, prior=prior)
        for form in (_compute_rule_error, _float_errors.compute_rule_error)
    )
    return _evaluate_sum(arguments, _MODEL, *forms)


def _evaluate_sum(
    arguments: Arguments, names: list[str], exact: Callable[..., Any], floating: Callable[..., Any]
) -> Quantity:
    """`Arguments.evaluate` for sums, whose digits come from Arb's own arithmetic."""
    arrays = arguments.broadcast(names).values()
    if arguments.exact:
        answer = np.vectorize(partial(_evaluate_exactly, exact, arguments.digits), otypes=[object])(
            *arrays
        )
    else:
        answer = np.asarray(floating(*arrays))
    return answer if answer.ndim else answer.item()


def _evaluate_exactly(
    formula: Callable[..., Any], digits: int | None, *point: Quantity
) -> Quantity:
    from ratecheck.sbm._exact_errors import BallArithmetic, SymbolicArithmetic

    if digits is None:
        return formula(SymbolicArithmetic, *point)
    if not all(x.is_Rational for x in point):
        raise InputError(f"with digits, p and q must be rational numbers, got {point[-2:]}")
    fractions = [Fraction(x.p, x.q) for x in point]
    return formulas.to_digits(lambda: formula(BallArithmetic(), *fractions), digits=digits)
