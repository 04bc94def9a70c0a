"""True inequalities that are tight, each slightly perturbed into a false one.

Which is true follows from the construction: the constants and ends below are the classical best
ones, and every inequality is an equality at some point or limit point of its domain.
"""

import itertools
import random
import re
from typing import NamedTuple


class Pair(NamedTuple):
    kind: str
    true: tuple[str, str]
    false: tuple[str, str]


KL = "p*log(p/q) + (1-p)*log((1-p)/(1-q))"

# greater side, lesser side, domain, best C, and whether raising C (1) or lowering it (-1) breaks it
CONSTANTS = [
    (KL, "C*(p-q)^2", "p, q in (0, 1)", "2", 1),
    ("C*x^2", "log(1-p+p*exp(x)) - p*x", "p in [0, 1], x in R", "1/8", -1),
    ("(1+x)*log(1+x) - x", "x^2/(2 + C*x)", "x in [0, oo)", "2/3", -1),
    ("exp(x)", "1 + x + C*x^2", "x in [0, oo)", "1/2", 1),
    ("exp(C*x^2)", "cosh(x)", "x in R", "1/2", -1),
    ("sin(x)", "x - C*x^3", "x in [0, oo)", "1/6", -1),
    ("cos(x)", "1 - C*x^2", "x in R", "1/2", -1),
    ("sin(x)", "C*x", "x in [0, pi/2]", "2/pi", 1),
    ("C*x", "log(x)", "x in (0, oo)", "1/e", -1),
    ("1 + C*x", "exp(x)", "x in [0, 1]", "e - 1", -1),
    ("C*x", "erf(x)", "x in [0, oo)", "2/sqrt(pi)", -1),
    ("C*exp(-x^2)/x", "erfc(x)", "x in (0, oo)", "1/sqrt(pi)", -1),
    ("x + y", "C*sqrt(x*y)", "x, y in [0, oo)", "2", 1),
    ("x^2 + y^2 + z^2", "C*(x*y + y*z + z*x)", "x, y, z in R", "1", 1),
    ("C*abs(x - y)", "abs(atan(x) - atan(y))", "x, y in R", "1", -1),
    ("C*sqrt(x^2 + y^2)", "abs(x) + abs(y)", "x, y in R", "sqrt(2)", -1),
    ("(1 + 1/n)^(n + C)", "e", "n in integers [1, oo)", "1/2", -1),
    ("C*sqrt(n)*(n/e)^n", "n!", "n in integers [1, oo)", "e", -1),
    ("n!", "C*sqrt(n)*(n/e)^n", "n in integers [1, oo)", "sqrt(2*pi)", 1),
    ("log(x) - C/x", "digamma(x)", "x in (0, oo)", "1/2", 1),
    ("(1 + x)^r", "1 + C*r*x", "x in (0, oo), r in [1, 3]", "1", 1),
    ("C", "x*(1 - x)", "x in [0, 1]", "1/4", -1),
    ("floor(n/3)", "(n - C)/3", "n in integers [0, oo)", "2", -1),
]

# greater side, lesser side, domain, its last good end D, and the direction in which that breaks
ENDS = [
    ("log(1+x)", "2*x/(2+x)", "x in [D, oo)", "0", -1),
    ("x", "sin(x)", "x in [D, 9]", "0", -1),
    ("sin(x)", "2*x/pi", "x in [0, D]", "pi/2", 1),
    ("1 + x", "2^x", "x in [0, D]", "1", 1),
    ("2^x", "x^2", "x in [D, oo)", "4", -1),
    ("(1 + x)^r", "1 + r*x", "x in (0, oo), r in [D, 5]", "1", -1),
    ("sqrt(x)", "x", "x in [0, D]", "1", 1),
    ("1", "gamma(x)", "x in [1, D]", "2", 1),
    ("x^3 + y^3", "x*y*(x + y)", "x, y in [D, 1]", "0", -1),
    ("x*y + 1", "x + y", "x in [0, 1], y in [0, D]", "1", 1),
    ("x", "tanh(x)", "x in [D, oo)", "0", -1),
    ("log(x)", "1", "x in [D, oo)", "e", -1),
    ("max(x, y)", "x^2", "x in [0, D], y in [0, 1]", "1", 1),
]


def generate_pairs(seed=0):
    """An endless stream of a true statement and a false one, each with its domain."""
    rng = random.Random(seed)
    for kind in itertools.cycle(["constant", "domain", "sign"]):
        offset = f"{rng.randint(1, 9)}e-{rng.choice([2, 3, 5, 8, 12, 20, 30, 45])}"
        slack = rng.choice(["0", offset])
        family = ENDS if kind == "domain" else CONSTANTS if kind == "constant" else ENDS + CONSTANTS
        greater, lesser, domain, best, side = rng.choice(family)
        true = _make_case(rng, f"{greater} >= {lesser}", domain, f"{best} - ({side})*{slack}")
        if kind != "sign":
            false = _make_case(rng, f"{greater} >= {lesser}", domain, f"{best} + ({side})*{offset}")
        else:
            # Where both sides grow without bound, a ratio that tends to 1 is what is tight.
            excess = f"{offset}*(1 + abs({lesser}))" if "!" in greater + lesser else offset
            wrong = [f"{greater} >= {lesser} + {excess}", f"{greater} <= {lesser}"]
            false = _make_case(rng, rng.choices(wrong, [3, 1])[0], domain, best)
        yield Pair(kind, true, false)


def _make_case(rng, statement, domain, value):
    statement, domain = (re.sub(r"\b[CD]\b", f"({value})", text) for text in (statement, domain))
    if (
        rng.random() < 0.3 and "x in R" in domain
    ):  # Move the point of contact off the special values.
        statement = re.sub(r"\bx\b", f"(x - {rng.randint(1, 99)}/7)", statement)
    return statement, domain
