"""Lemma 5: no test of Bernoulli(p) against Bernoulli(q) beats the exponent nI_t* in n draws.

A bound with an o(1) says nothing at any one n. So each claim here states an explicit bound from
which the lemma's follows, on the least type I + II error. By the Neyman-Pearson lemma, that is the
sum over the counts k of the smaller of the two likelihoods.
"""

import numpy as np

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL
from proofs_checks.sbm._shared_steps import POSITIVE, bound_by_maximum
from ratecheck import Plot, Proposition, Series, Setting, follows, sbm
from ratecheck.prove import Derivation
from ratecheck.prove.hints import (
    cite_theorem,
    compare_sums,
    rewrite_term,
    show_statement,
    state_lemma,
    use_lemma,
)

SAMPLE = Setting(
    ["n in integers [1, oo)", *MODEL.given],
    {
        **MODEL.define,
        "mass(x, k)": "binomial(n, k)*x^k*(1 - x)^(n - k)",
        "overlap(k)": "min(mass(p, k), mass(q, k))",
    },
)
ERROR = "sum(overlap(k), k, 0, n)"

# min(x, y) is at least a quadratic r, and the exponential is at least its tangent at g.
QUADRATIC = "({x} + {y})/2 - (({x} - {y})^2/s + s)/4"
TANGENT = state_lemma(
    "c >= 0, r, g in reals, x >= r",
    "c*exp(g)*(1 - g + r) <= c*exp(x)",
    show_statement(
        "exp(g)*(1 - g + r) <= exp(x)",
        use_lemma(state_lemma("z in reals", "1 + z <= exp(z)"), z="x - g"),
    ),
)
MINIMUM = state_lemma(
    "c >= 0, s > 0, x, y, g in reals",
    "c*exp(g)*(1 - g + r) <= min(c*exp(x), c*exp(y))",
    use_lemma(TANGENT, r="r"),
    use_lemma(TANGENT, r="r", x="y"),
    use_lemma(
        state_lemma("z in reals, a >= z, b >= z", "z <= min(a, b)"),
        z="c*exp(g)*(1 - g + r)",
        a="c*exp(x)",
        b="c*exp(y)",
    ),
    r=QUADRATIC.format(x="x", y="y"),
)
MOMENTS = state_lemma(
    "n in integers [1, oo), 0 < h < 1, a, b, c in reals",
    "sum(binomial(n, k)*h^k*(1 - h)^(n - k)*(a + b*(k - n*h) + c*(k - n*h)^2), k, 0, n)"
    " == a + c*n*h*(1 - h)",
)

# Against Binomial(n, h), the log likelihood ratios of p and q are -nI + a(k - nh), -nI + b(k - nh).
X, Y = "(a*(k - n*h) - n*I)", "(b*(k - n*h) - n*I)"
TERM = "mass(h, k)*(exp(g)*(1 + s/4) + exp(g)*(a + b)/2*(k - n*h) + -exp(g)*s/(4*V)*(k - n*h)^2)"
TILTED_BOUND = Derivation(
    Setting(
        "n in integers [1, oo), 0 < h < 1, I, b in reals, D > 0",
        {
            "mass(x, k)": SAMPLE.define["mass(x, k)"],
            "tilted(c, k)": "binomial(n, k)*edge(c)^k*no_edge(c)^(n - k)",
            "edge(c)": "h*exp(c*(1 - h) - I)",
            "no_edge(c)": "(1 - h)*exp(-c*h - I)",
            "a": "b + D",
            "V": "n*h*(1 - h)",
            "s": "D*sqrt(V)",
            "g": "-n*I - s/2",
        },
    ),
    "sum(min(tilted(a, k), tilted(b, k)), k, 0, n) >= exp(g)",
    compare_sums(
        TERM,
        "min(tilted(a, k), tilted(b, k))",
        "n",
        rewrite_term("tilted(a, k)", f"mass(h, k)*exp{X}"),
        rewrite_term("tilted(b, k)", f"mass(h, k)*exp{Y}"),
        rewrite_term(TERM, f"mass(h, k)*exp(g)*(1 - g + ({QUADRATIC.format(x=X, y=Y)}))"),
        use_lemma(MINIMUM, c="mass(h, k)", x=X, y=Y, s="s", g="g"),
    ),
    use_lemma(MOMENTS, a="exp(g)*(1 + s/4)", b="exp(g)*(a + b)/2", c="-exp(g)*s/(4*V)"),
)


@suite.claim("lemma5.lower-bound", place="Lemma 5, (S6.16)", expect="proved", formal=True)
def state_lower_bound() -> Proposition:
    """The least type I + II error is at least exp(-nI_t* - √(nLB)/2). When p ≍ q, LB is of the
    order of I_t*, so this is (S6.16) with η of the order of 1/√(nI_t*)."""
    edge = "(theta*exp({}*(1 - theta) - I_star))".format
    no_edge = "((1 - theta)*exp(-{}*theta - I_star))".format
    tilted = ", ".join(f"binomial(n, k)*{edge(c)}^k*{no_edge(c)}^(n - k)" for c in "ab")
    return Derivation(
        SAMPLE.where(b="(t_star - 1)*(L + B)", a="b + (L + B)"),
        f"{ERROR} >= exp(-n*I_star - sqrt(n*L*B)/2)",
        *(use_lemma(Proposition(MODEL, follows(sign))) for sign in POSITIVE),
        rewrite_term("sqrt(n*L*B)", "(L + B)*sqrt(n*theta*(1 - theta))"),
        rewrite_term(
            ERROR,
            f"sum(min({tilted}), k, 0, n)",
            rewrite_term(edge("a"), "p"),
            rewrite_term(no_edge("a"), "1 - p"),
            rewrite_term(edge("b"), "q"),
            rewrite_term(no_edge("b"), "1 - q"),
        ),
        use_lemma(TILTED_BOUND, h="theta", I="I_star", b="b", D="L + B"),
        plot=plot_exponent_ratio,
    )


@suite.claim("lemma5.bounded-exponent", place="Lemma 5", expect="proved", formal=True)
def state_bounded_exponent() -> Proposition:
    """The least error is at least exp(-2nI_t*)/2, so it stays above a constant while nI_t* is
    bounded."""
    bound = "2*w*root(k) - w^2*(mass(p, k) + mass(q, k))"
    affinity = SAMPLE.where(
        "w in reals", **{"root(k)": "binomial(n, k)*sqrt(p*q)^k*sqrt((1 - p)*(1 - q))^(n - k)"}
    )
    termwise = state_lemma(
        "a >= 0, b >= 0, r, w in reals, r^2 == a*b",
        "2*w*r - w^2*(a + b) <= min(a, b)",
    )
    by_affinity = Derivation(
        affinity,
        f"{ERROR} >= 2*w*exp(-n*I_half) - 2*w^2",
        compare_sums(
            bound,
            "overlap(k)",
            "n",
            use_lemma(termwise, a="mass(p, k)", b="mass(q, k)", r="root(k)"),
        ),
        f"sum({bound}, k, 0, n) == 2*w*exp(-n*I_half) - 2*w^2",
    )
    return Derivation(
        SAMPLE,
        f"{ERROR} >= exp(-2*n*I_star)/2",
        use_lemma(by_affinity, w="exp(-n*I_half)/2"),
        use_lemma(Proposition(MODEL, bound_by_maximum("I_half", "to_half"))),
        use_lemma(
            state_lemma(
                "n >= 1, a in reals, b >= a, z >= 2*(exp(-n*a)/2)*exp(-n*a) - 2*(exp(-n*a)/2)^2",
                "z >= exp(-2*n*b)/2",
                "z >= exp(-2*n*a)/2",
                "exp(-2*n*b)/2 <= exp(-2*n*a)/2",
                cite_theorem("transitivity", a="exp(-2*n*b)/2", b="exp(-2*n*a)/2", c="z"),
            ),
            a="I_half",
            b="I_star",
            z=ERROR,
        ),
    )


@suite.claim(
    "lemma5.large-ratio", place="Lemma 5", origin="extension", expect="proved", formal=True
)
def state_large_ratio() -> Proposition:
    """The least error is at least (1 - p)^n, the null's chance of a sample with no edge. When
    p ≫ q, I_t* ~ -log(1 - p), so (S6.16) holds without the lemma's three further conditions."""
    return Derivation(
        SAMPLE,
        f"{ERROR} >= (1 - p)^n",
        cite_theorem("sum term bound", a="0", b="n", j="0", f="overlap(k)"),
    )


def plot_exponent_ratio() -> Plot:
    exponents = np.geomspace(1, 1e6, 25)
    curves = []
    for p, q in (0.5, 0.1), (0.011, 0.01), (0.01, 1e-8):
        rate = sbm.chernoff_information(p, q)
        n0 = np.ceil(exponents / rate)
        ratio = -sbm.log_testing_error(n0, p, q) / (n0 * rate)
        curves.append(Series(f"p = {p}, q = {q}", list(n0 * rate), list(ratio)))
    title = "The best test's exponent approaches nI_t*"
    return Plot(title, "nI_t*", "-log(error) / (nI_t*)", curves, log_x=True)
