"""`ratecheck sbm theory`: the network paper's quantities for one community and a background."""

import decimal
from fractions import Fraction
from typing import Annotated, Any

import typer

from ratecheck import sbm
from ratecheck.cli._output import AsJson, make_text_option, print_json
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer

_FLOAT_DIGITS = 12
_LABELS = {
    "n1": "community nodes",
    "n2": "background nodes",
    "chernoff_divergence": "I_t",
    "t_star": "t*",
    "chernoff_information": "I_t*",
    "lambda1": "lambda1 (Lemma 8)",
    "lambda2": "lambda2",
    "gap_squared": "Delta^2",
    "log_error_bound": "bound exp(-beta n I_t*)",
    "log_sharp_error": "sharp approximation",
    "log_known_error": "known-(p,q) rule, exact",
    "log_bayes_error": "Bayes oracle, exact",
    "log_testing_error": "optimal test, type I + II",
}


def print_theory(
    p: Annotated[str, make_text_option("Edge probability within the community.")],
    q: Annotated[str, make_text_option("Edge probability of every other pair, below p.")],
    n: Annotated[
        float | None, make_text_option("Number of nodes. Adds the spectrum and errors.")
    ] = None,
    beta: Annotated[
        str | None, make_text_option("The community's fraction of --n.  [default: 1/2]")
    ] = None,
    t: Annotated[str | None, make_text_option("Also give I_t at this t.")] = None,
    digits: Annotated[
        int | None, typer.Option(help="Give this many correct digits, reading decimals exactly.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print t*, I_t*, Lemma 8's spectrum, the error bound and the oracles' exact errors."""
    values = {
        "t_star": sbm.t_star(p, q, digits),
        "chernoff_information": sbm.chernoff_information(p, q, digits),
    }
    if t is not None:
        values["chernoff_divergence"] = sbm.chernoff_divergence(t, p, q, digits)
    if n is not None:
        values |= _evaluate_at_size(
            require_integer("n", n, least=2, most=1e15), beta or "1/2", p, q, digits
        )
    elif beta is not None:
        raise InputError("--beta is a fraction of the nodes, so it needs --n")

    if digits is not None:
        values = {name: _format_value(value, digits) for name, value in values.items()}
    if as_json:
        print_json(values)
    else:
        for name, value in values.items():
            shown = f"{value:.{_FLOAT_DIGITS}g}" if isinstance(value, float) else value
            if name.startswith("log_"):
                shown = f"{_format_exponential(value)} = exp({shown})"
            print(f"{_LABELS[name]:<27}{shown}")


def _evaluate_at_size(n: int, beta: str, p: str, q: str, digits: int | None) -> dict[str, Any]:
    bound = sbm.log_error_bound(n, beta, p, q, digits)
    n1 = round(Fraction(beta) * n)
    if not 0 < n1 < n:
        raise InputError(f"beta must leave a node in each group, got beta = {beta}, n = {n}")
    model = n1, n - n1, p, q, digits
    values = {"n1": n1, "n2": n - n1, **vars(sbm.spectrum(*model)), "log_error_bound": bound}
    # The approximation needs an exponent of about 1; far below that it exceeds any probability.
    if n1 > 1 and bound < -0.5:
        values["log_sharp_error"] = sbm.log_sharp_error(*model)
    return values | {
        "log_known_error": sbm.log_known_error(*model),
        "log_bayes_error": sbm.log_bayes_error(*model),
        "log_testing_error": sbm.log_testing_error(n1, p, q, digits),
    }


def _format_value(value: Any, digits: int) -> int | str:
    import mpmath

    return value if isinstance(value, int) else mpmath.nstr(value, digits, strip_zeros=False)


def _format_exponential(logarithm: float | str) -> str:
    """exp to four digits, far beyond the range of a float."""
    context = decimal.Context(prec=4, Emin=decimal.MIN_EMIN)
    return f"{context.exp(decimal.Decimal(logarithm)):.3e}"
