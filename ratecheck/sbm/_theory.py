"""The closed forms of the network paper, for one community and a background.

Each function takes floats or arrays and keeps 12 digits wherever its answer is a normal float.
With `digits=N` it returns mpmath numbers with N correct digits, and given SymPy objects it returns
the printed formula.
"""

from dataclasses import dataclass

from ratecheck.formulas import Arguments, Quantity
from ratecheck.sbm import _floats, _printed

_LARGEST_FLOAT_SIZE = 1e150


@dataclass(frozen=True)
class Spectrum:
    """The nonzero eigenvalues of the mean matrix, and Δ² of its unit leading eigenvector."""

    lambda1: Quantity
    lambda2: Quantity
    gap_squared: Quantity


def chernoff_divergence(
    t: Quantity, p: Quantity, q: Quantity, digits: int | None = None
) -> Quantity:
    """I_t(p, q) = -log(q^t p^(1-t) + (1-q)^t (1-p)^(1-t)), for real t and p, q in either order."""
    arguments = _parse_probabilities(digits, t=t, p=p, q=q)
    return arguments.evaluate(
        _printed.build_chernoff_divergence, _floats.compute_chernoff_divergence
    )


def t_star(p: Quantity, q: Quantity, digits: int | None = None) -> Quantity:
    """The t at which I_t(p, q) is largest, for 0 < q < p < 1.

    t* = log(pL / ((1-p)B)) / (L+B), where L = log(p/q) and B = log((1-q)/(1-p)): (3.11) of Yuan,
    Liu, Li and Ma (2025).
    """
    return parse_model_arguments(digits, p=p, q=q).evaluate(
        _printed.build_t_star, _floats.compute_t_star
    )


def chernoff_information(p: Quantity, q: Quantity, digits: int | None = None) -> Quantity:
    """I_t*(p, q), the Chernoff information between Bernoulli(p) and Bernoulli(q), for q < p."""
    arguments = parse_model_arguments(digits, p=p, q=q)
    return arguments.evaluate(
        _printed.build_chernoff_information, _floats.compute_chernoff_information
    )


def log_error_bound(
    n: Quantity, beta: Quantity, p: Quantity, q: Quantity, digits: int | None = None
) -> Quantity:
    """-βnI_t*, the logarithm of the minimax rate for a community of βn nodes among n."""
    arguments = parse_model_arguments(digits, n=n, beta=beta, p=p, q=q)
    arguments.require(lambda n: n > 0, "n must be positive")
    arguments.require(lambda beta: (beta > 0) & (beta < 1), "beta must be in (0, 1)")
    return arguments.evaluate(
        _printed.build_log_error_bound,
        lambda n, beta, p, q: -beta * n * _floats.compute_chernoff_information(p, q),
    )


def spectrum(
    n1: Quantity, n2: Quantity, p: Quantity, q: Quantity, digits: int | None = None
) -> Spectrum:
    """Lemma 8: the spectrum of the mean matrix of n1 community nodes and n2 background nodes.

    The matrix includes its diagonal. Its leading eigenvector takes one value on each group, and
    `gap_squared` is the square of their difference, (S6.21).
    """
    arguments = parse_model_arguments(digits, n1=n1, n2=n2, p=p, q=q)
    arguments.require_integers("n1")
    arguments.require_integers("n2")
    if not arguments.exact:
        arguments.require(
            lambda n1, n2: n1 + n2 <= _LARGEST_FLOAT_SIZE,
            f"n1 + n2 must be at most {_LARGEST_FLOAT_SIZE:g} unless digits is given",
        )
    return Spectrum(
        arguments.evaluate(
            _printed.build_lambda1, lambda **model: _floats.compute_spectrum(**model)[0]
        ),
        arguments.evaluate(
            _printed.build_lambda2, lambda **model: _floats.compute_spectrum(**model)[1]
        ),
        arguments.evaluate(
            _printed.build_gap_squared, lambda **model: _floats.compute_spectrum(**model)[2]
        ),
    )


def parse_model_arguments(digits: int | None, **given: Quantity) -> Arguments:
    """The arguments of a formula, among them p and q with 0 < q < p < 1."""
    arguments = _parse_probabilities(digits, **given)
    arguments.require(lambda p, q: q < p, "q must be below p")
    return arguments


def _parse_probabilities(digits: int | None, **given: Quantity) -> Arguments:
    arguments = Arguments(given, digits)
    arguments.require(lambda p: (p > 0) & (p < 1), "p must be in (0, 1)")
    arguments.require(lambda q: (q > 0) & (q < 1), "q must be in (0, 1)")
    return arguments
