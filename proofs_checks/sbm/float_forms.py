"""The rearranged forms that the library evaluates in float64 equal the paper's formulas.

Each claim runs the code of `sbm.stable` on symbols instead of arrays.
"""

from types import SimpleNamespace
from typing import Any

import ratecheck
from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import BLOCKS, LOGS, MEAN_MATRIX, MODEL, ORDERED, make_symbols
from ratecheck import Result, all_of, sbm

stable = sbm.stable


def build_symbolic_namespace(**others: Any) -> SimpleNamespace:
    """The NumPy functions that the stable forms call, for SymPy."""
    import sympy

    return SimpleNamespace(
        log=sympy.log,
        sqrt=sympy.sqrt,
        log1p=lambda x: sympy.log(1 + x),
        expm1=lambda x: sympy.exp(x) - 1,
        hypot=lambda x, y: sympy.sqrt(x**2 + y**2),
        **others,
    )


def compute_remainder(x: Any) -> Any:
    return build_symbolic_namespace().expm1(x) - x


@suite.claim(
    "lemma1.float-form",
    place="(3.11)",
    latex=r"L = \log\left(1 + \frac{p-q}{q}\right), \quad B = \log\left(1 + \frac{p-q}{1-p}\right),"
    r" \quad t^* = \frac{w}{L + B}",
    given=[ORDERED, LOGS],
    origin="extension",
    expect="proved",
)
def check_t_star() -> Result:
    """The stable L, B and tilt w give the printed t*."""
    p, q, L, B = make_symbols("p q L B")
    stable_L, stable_B = stable.compute_log_ratios(build_symbolic_namespace(), p, q)
    w = stable.compute_tilt(build_symbolic_namespace(), p, L, B)
    return MODEL.check(f"{stable_L} == L", f"{stable_B} == B", f"({w})/(L + B) == t_star")


@suite.claim(
    "lemma2.float-form",
    place="Lemma 2",
    latex=r"I_{t^*} = \log\left((1 - \theta)e^{-\theta w} + \theta e^{(1-\theta)w}\right)",
    given=[ORDERED, LOGS, "θ = B/(L+B), w = t*(L+B)"],
    origin="extension",
    expect="proved",
)
def check_information() -> Result:
    """I_t* is the cumulant function of Bernoulli(θ) at w, with or without its linear terms."""
    m = build_symbolic_namespace()
    forms = (
        stable.compute_information(m, part, *make_symbols("w L B"))
        for part in (m.expm1, compute_remainder)
    )
    return MODEL.where(w="t_star*(L + B)").check(*(f"{form} == I_star" for form in forms))


@suite.claim(
    "lemma2.float-divergence",
    place="proof of Lemma 2",
    latex=r"1 - e^{-I_t} = p\,g_t(-L) + (1 - p)\,g_t(B), \quad g_t(x) = te^x + 1 - t - e^{tx}",
    given=[ORDERED, LOGS],
    origin="extension",
    expect="proved",
)
def check_divergence() -> Result:
    """The stable sum of two terms of one sign is 1 - exp(-I_t)."""
    form = stable.compute_affinity_complement(compute_remainder, *make_symbols("t p L B"))
    return MODEL.check(f"{form} == 1 - exp(-I_t)")


@suite.claim(
    "lemma8.float-form",
    place="Lemma 8",
    latex=r"\lambda_2 = \frac{n_1 n_2 q(p - q)}{\lambda_1}, \quad"
    r" \Delta^2 = n_1 \left(\frac{p - q}{\lambda_1}\right)^2 \frac{\tilde x + z}{2z}",
    given=[ORDERED, BLOCKS],
    origin="extension",
    expect="proved",
)
def check_spectrum() -> Result:
    """The stable λ₁, λ₂ and Δ² are the printed ones, whichever sign x̃ has."""

    def check_branch(sign: str, m: SimpleNamespace) -> Result:
        forms = stable.compute_spectrum(m, *make_symbols("n1 n2 p q x_tilde"))
        names = "lambda1", "lambda2", "gap2"
        equations = (f"{form} == {name}" for form, name in zip(forms, names, strict=True))
        return MEAN_MATRIX.where(sign).check(*equations)

    return all_of(
        {
            "x̃ ≥ 0": check_branch(
                "x_tilde >= 0", build_symbolic_namespace(where=lambda _, then, otherwise: then)
            ),
            "x̃ < 0": check_branch(
                "x_tilde < 0", build_symbolic_namespace(where=lambda _, then, otherwise: otherwise)
            ),
        }
    )


@suite.claim(
    "lemma1.float-series",
    place="(3.11)",
    latex=r"w = \frac{L + B}{2} + h(B) - h(L), \quad h(x) = \log\frac{\sinh(x/2)}{x/2}",
    given=[ORDERED, LOGS],
    origin="extension",
    expect="proved",
)
def check_series() -> Result:
    """The tilt has this form. The truncated series of h is good to x⁸/9676800 for 0 < x ≤ 1/15,
    and that of exp(x) - 1 - x to x⁸/39000 for |x| ≤ 1/32."""
    [x] = make_symbols("x")
    h = "log((exp({0}) - 1)/{0}) - {0}/2".format
    truncation_error = f"{compute_remainder(x)} - ({stable.sum_exp_remainder_series(x)})"
    return all_of(
        {
            "tilt": MODEL.check(f"t_star*(L + B) == (L + B)/2 + ({h('B')}) - ({h('L')})"),
            "h": ratecheck.check(
                f"0 <= {stable.sum_log_sinhc_series(x)} - ({h('x')}) <= x^8/9676800",
                "0 < x <= 1/15",
            ),
            "exp": ratecheck.check(
                f"0 <= {truncation_error} <= x^8/39000",
                "-1/32 <= x <= 1/32",
            ),
        }
    )
