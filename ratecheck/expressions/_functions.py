"""The table of scalar functions: spellings, LaTeX, domain, and a derivative or a definition."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from ratecheck.expressions._tree import PI, Expression, Operand, call, number

type Alternatives = Sequence[Sequence[Expression]]
"""A disjunction of conjunctions of conditions."""

MAX_POLYGAMMA_ORDER = 30
MAX_POLYNOMIAL_BINOMIAL = 30
_HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Function:
    """A primitive function, or one that has a `definition` in terms of others.

    `domain` says exactly where it has a value. The `definition` has the same value there.
    `derivative` is in the last argument, and holds wherever `domain` holds strictly.
    """

    latex: str
    spellings: tuple[str, ...] = ()
    arities: range = range(1, 2)
    domain: Callable[..., Alternatives] = lambda *_: [[]]
    derivative: Callable[..., Expression] | None = None
    definition: Callable[..., Expression] | None = None


def _build_exp(x: Operand) -> Expression:
    return call("exp", x)


def _build_log(x: Operand) -> Expression:
    return call("log", x)


def _build_sqrt(x: Operand) -> Expression:
    return call("sqrt", x)


def _build_nonzero(x: Expression) -> Expression:
    return call("!=", x, 0)


def _avoid_poles(x: Expression) -> Alternatives:
    return [[x > 0], [_build_nonzero(call("sin", PI * x))]]


def _get_polygamma_domain(order: Expression, x: Expression) -> Alternatives:
    is_valid = order.rational is not None and order.rational in range(MAX_POLYGAMMA_ORDER + 1)
    return _avoid_poles(x) if is_valid else []


def _get_binomial_domain(n: Expression, k: Expression) -> Alternatives:
    is_polynomial = [call("integer", k), k >= 0, k <= MAX_POLYNOMIAL_BINOMIAL]
    return [is_polynomial, *_avoid_poles(n + 1)]


_TWO_ARGUMENTS = range(2, 3)
_MANY_ARGUMENTS = range(2, 1000)

FUNCTIONS: dict[str, Function] = {
    "exp": Function(r"\exp", derivative=_build_exp),
    # log(x, base) is parsed as log(x)/log(base).
    "log": Function(r"\log", ("ln",), domain=lambda x: [[x > 0]], derivative=lambda x: 1 / x),
    "abs": Function(r"\operatorname{abs}", ("Abs",), derivative=lambda x: x / call("abs", x)),
    "min": Function(r"\min", ("Min",), _MANY_ARGUMENTS),
    "max": Function(r"\max", ("Max",), _MANY_ARGUMENTS),
    "floor": Function(r"\operatorname{floor}"),
    "sin": Function(r"\sin", derivative=lambda x: call("cos", x)),
    "cos": Function(r"\cos", derivative=lambda x: -call("sin", x)),
    "atan": Function(r"\arctan", ("arctan",), derivative=lambda x: 1 / (1 + x**2)),
    "asin": Function(
        r"\arcsin",
        ("arcsin",),
        domain=lambda x: [[x >= -1, x <= 1]],
        derivative=lambda x: 1 / _build_sqrt(1 - x**2),
    ),
    "erfc": Function(
        r"\operatorname{erfc}", derivative=lambda x: -2 * _build_exp(-(x**2)) / _build_sqrt(PI)
    ),
    "gamma": Function(
        r"\Gamma",
        ("Gamma", "Γ"),
        domain=_avoid_poles,
        derivative=lambda x: call("gamma", x) * call("digamma", x),
    ),
    "loggamma": Function(
        r"\operatorname{loggamma}",
        ("lgamma",),
        domain=lambda x: [[x > 0]],
        derivative=lambda x: call("digamma", x),
    ),
    "polygamma": Function(
        r"\operatorname{polygamma}",
        arities=_TWO_ARGUMENTS,
        domain=_get_polygamma_domain,
        derivative=lambda order, x: call("polygamma", order.rational + 1, x),
    ),
    # Γ(n + 1)/(Γ(k + 1)Γ(n - k + 1)), which is 0 at a pole of the denominator alone.
    "binomial": Function(
        r"\operatorname{binomial}", ("choose", "binom"), _TWO_ARGUMENTS, _get_binomial_domain
    ),
    "zeta": Function(r"\zeta", domain=lambda s: [[_build_nonzero(s - 1)]]),
    "Ei": Function(
        r"\operatorname{Ei}",
        domain=lambda x: [[_build_nonzero(x)]],
        derivative=lambda x: _build_exp(x) / x,
    ),
    # x*log(y), with the convention of entropies that 0*log(0) is 0.
    "xlogy": Function(
        r"\operatorname{xlogy}",
        arities=_TWO_ARGUMENTS,
        domain=lambda x, y: [[y > 0], [call("==", x, 0), y >= 0]],
    ),
    "sqrt": Function(
        r"\operatorname{sqrt}", domain=lambda x: [[x >= 0]], definition=lambda x: x**_HALF
    ),
    "expm1": Function(r"\operatorname{expm1}", definition=lambda x: _build_exp(x) - 1),
    "log1p": Function(
        r"\operatorname{log1p}", domain=lambda x: [[x > -1]], definition=lambda x: _build_log(1 + x)
    ),
    "log2": Function(
        r"\log_2", domain=lambda x: [[x > 0]], definition=lambda x: _build_log(x) / _build_log(2)
    ),
    "log10": Function(
        r"\log_{10}",
        domain=lambda x: [[x > 0]],
        definition=lambda x: _build_log(x) / _build_log(10),
    ),
    "ceil": Function(r"\operatorname{ceil}", ("ceiling",), definition=lambda x: -call("floor", -x)),
    "erf": Function(r"\operatorname{erf}", definition=lambda x: 1 - call("erfc", x)),
    "Phi": Function(
        r"\Phi",
        ("Φ", "normcdf", "ncdf", "pnorm"),
        definition=lambda x: call("erfc", -x / _build_sqrt(2)) / 2,
    ),
    "normpdf": Function(
        r"\operatorname{normpdf}",
        ("dnorm",),
        definition=lambda x: _build_exp(-(x**2) / 2) / _build_sqrt(2 * PI),
    ),
    "factorial": Function(
        r"\operatorname{factorial}",
        domain=lambda x: _avoid_poles(x + 1),
        definition=lambda x: call("gamma", x + 1),
    ),
    "digamma": Function(
        r"\operatorname{digamma}", domain=_avoid_poles, definition=lambda x: call("polygamma", 0, x)
    ),
    "trigamma": Function(
        r"\operatorname{trigamma}",
        domain=_avoid_poles,
        definition=lambda x: call("polygamma", 1, x),
    ),
    "tan": Function(
        r"\tan",
        domain=lambda x: [[_build_nonzero(call("cos", x))]],
        definition=lambda x: call("sin", x) / call("cos", x),
    ),
    "cot": Function(
        r"\cot",
        domain=lambda x: [[_build_nonzero(call("sin", x))]],
        definition=lambda x: call("cos", x) / call("sin", x),
    ),
    "sec": Function(
        r"\sec",
        domain=lambda x: [[_build_nonzero(call("cos", x))]],
        definition=lambda x: 1 / call("cos", x),
    ),
    "csc": Function(
        r"\csc",
        domain=lambda x: [[_build_nonzero(call("sin", x))]],
        definition=lambda x: 1 / call("sin", x),
    ),
    "acos": Function(
        r"\arccos",
        ("arccos",),
        domain=lambda x: [[x >= -1, x <= 1]],
        definition=lambda x: PI / 2 - call("asin", x),
    ),
    "sinh": Function(r"\sinh", definition=lambda x: (_build_exp(x) - _build_exp(-x)) / 2),
    "cosh": Function(r"\cosh", definition=lambda x: (_build_exp(x) + _build_exp(-x)) / 2),
    "tanh": Function(r"\tanh", definition=lambda x: 1 - 2 / (_build_exp(2 * x) + 1)),
    "coth": Function(
        r"\coth", domain=lambda x: [[_build_nonzero(x)]], definition=lambda x: 1 / call("tanh", x)
    ),
    "sech": Function(r"\operatorname{sech}", definition=lambda x: 1 / call("cosh", x)),
    "csch": Function(
        r"\operatorname{csch}",
        domain=lambda x: [[_build_nonzero(x)]],
        definition=lambda x: 1 / call("sinh", x),
    ),
    "asinh": Function(
        r"\operatorname{asinh}",
        ("arcsinh", "arsinh"),
        definition=lambda x: _build_log(x + _build_sqrt(x**2 + 1)),
    ),
    "acosh": Function(
        r"\operatorname{acosh}",
        ("arccosh", "arcosh"),
        domain=lambda x: [[x >= 1]],
        definition=lambda x: _build_log(x + _build_sqrt(x**2 - 1)),
    ),
    "atanh": Function(
        r"\operatorname{atanh}",
        ("arctanh", "artanh"),
        domain=lambda x: [[x > -1, x < 1]],
        definition=lambda x: (_build_log(1 + x) - _build_log(1 - x)) / 2,
    ),
}


def get_function(node: Expression) -> Function | None:
    """The table's entry for a call of a scalar function, and None for any other node."""
    function = FUNCTIONS.get(node.head)
    return function if function and len(node.arguments) in function.arities else None


def expand_definition(node: Expression) -> Expression:
    """A call of a derived function as its definition. Any other node is returned as it is."""
    function = get_function(node)
    if function and function.definition:
        return expand_definition(number(function.definition(*node.arguments)))
    return node
