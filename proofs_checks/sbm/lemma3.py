"""Lemma 3, and with it Lemma 6: the steps that bound the error of the estimated p and q."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MODEL, ORDERED
from ratecheck import Proposition, Result, Setting, all_of, follows
from ratecheck.prove import Derivation
from ratecheck.prove.hints import (
    cite_theorem,
    compare_sums,
    rewrite_term,
    show_statement,
    state_lemma,
    use_lemma,
)

PROOF = "proof of Lemma 3"
ETA2 = "γ = -η₂β/log β"
MOVED = "group 1 loses γ₁n of its n₁ members and gains γ₂n ≤ n₁"
OUR_COPY = "Our copy is a machine transcription, so the error may not be the authors'."

ERROR_SHARE = Setting(["0 < beta <= 1/2", "eta2 > 0"], {"gamma": "-eta2*beta/log(beta)"})
COUNTS = ["n1 in integers [1, oo)", "lost in integers [0, n1]", "gained in integers [0, n1]"]
SIZE = {"size": "n1 - lost + gained"}


@suite.claim("lemma3.subsets", place="after (S6.31)", given="m = γn", expect="proved", formal=True)
def state_subsets() -> Proposition:
    """At most (m + 1)² (en₁/m)^m (en₂/m)^m labellings have m errors or fewer."""
    term, scaled = "binomial(n, k)*x^k", "x^m*binomial(n, k) + 0*binomial(n, k)"
    is_nonnegative = state_lemma(
        "k in integers [0, oo), n in integers [k, oo), x > 0", f"{term} >= 0"
    )
    by_generating_function = state_lemma(
        "m in integers [1, oo), n in integers [m, oo), 0 < x <= 1",
        "x^m*sum(binomial(n, k), k, 0, m) <= (1 + x)^n",
        compare_sums(scaled, term, "m"),
        cite_theorem(
            "sum linearity", a="0", b="m", c="x^m", d="0", f="binomial(n, k)", g="binomial(n, k)"
        ),
        show_statement(
            f"sum({term}, k, 0, m) <= (1 + x)^n",
            cite_theorem("sum split", a="0", b="n", m="m", f=term),
            cite_theorem("sum sign >=", use_lemma(is_nonnegative, k="k"), a="m + 1", b="n", f=term),
            f"sum({term}, k, 0, n) == (1 + x)^n",
        ),
    )
    bound = "(m + 1)^2*(e*n1/m)^m*(e*n2/m)^m"
    estimate = state_lemma(
        "m >= 1, n1 >= m, n2 >= m",
        f"(1 + x)^n <= x^m*({bound})",
        "(1 + x)^n <= exp(m)",
        show_statement(
            f"exp(m) <= x^m*({bound})",
            rewrite_term(f"x^m*({bound})", "exp(m)*(m + 1)^2*(e*n1*n2/(m*n))^m"),
            use_lemma(
                state_lemma("m >= 1, r >= 1", "exp(m) <= exp(m)*(m + 1)^2*r^m"), r="e*n1*n2/(m*n)"
            ),
        ),
        cite_theorem("transitivity", a="(1 + x)^n", b="exp(m)", c=f"x^m*({bound})"),
        n="n1 + n2",
        x="m/n",
    )
    count = "sum(binomial(n1 + n2, k), k, 0, m)"
    return Derivation(
        Setting("m in integers [1, oo), n1, n2 in integers [m, oo)", {"x": "m/(n1 + n2)"}),
        f"{count} <= {bound}",
        use_lemma(state_lemma("x > 0, m in reals", "x^m > 0"), x="x"),
        use_lemma(by_generating_function, n="n1 + n2", x="x"),
        use_lemma(estimate),
        use_lemma(
            state_lemma("c > 0, a, b, z in reals, c*a <= z, z <= c*b", "a <= b"),
            a=count,
            b=bound,
            c="x^m",
            z="(1 + x)^(n1 + n2)",
        ),
    )


@suite.claim("lemma3.entropy", place="after (S6.31)", expect="proved", formal=True)
def state_entropy() -> Proposition:
    """The logarithm of that count is at most C₁γn log(1/γ), with C₁ = 8."""
    return Proposition(
        Setting(["m >= 1", "0 < gamma <= 1/2"]),
        "2*log(m + 1) + 2*m*log(e/gamma) <= 8*m*log(1/gamma)",
    )


@suite.claim(
    "lemma3.group-size",
    place="after (S6.31)",
    given=[MOVED, "γ₁ + γ₂ = γ, so that (S6.31) allows no larger γ₁"],
    expect="refuted",
    correction="lemma3.group-size-corrected",
    effect="Lemma 3 stands: the rest of the proof uses only γ, which bounds both γ₁ and γ₂.",
    formal=True,
)
def state_group_size() -> Proposition:
    """An estimated group's size is within γ₁n of n₁, where γ₁n bounds the members it loses."""
    few = "100*(lost + gained) <= n1"
    return Proposition(Setting(COUNTS, SIZE).where(few), "n1 - lost <= size <= n1 + lost")


@suite.claim(
    "lemma3.group-size-corrected",
    place="after (S6.31)",
    given=MOVED,
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_group_size_corrected() -> Proposition:
    """An estimated group grows by at most the members that the other group loses."""
    return Proposition(Setting(COUNTS, SIZE), "n1 - lost <= size <= n1 + gained")


@suite.claim(
    "lemma3.wrong-pairs", place="before (S6.32)", given=MOVED, expect="proved", formal=True
)
def state_wrong_pairs() -> Proposition:
    """At most γn(n₁ + γn) pairs in the estimated community have the background's edge
    distribution."""
    return Proposition(
        Setting(COUNTS, {**SIZE, "m": "lost + gained"}),
        "binomial(size, 2) - binomial(n1 - lost, 2) <= m*(n1 + m)",
    )


@suite.claim(
    "lemma3.bias",
    place="(S6.32) and (S6.33), the inequalities",
    given="so the estimated group has n'_k ≥ 3n_k/4 nodes",
    expect="proved",
    formal=True,
)
def state_bias() -> Proposition:
    """Pairs with the wrong edge distribution make up a fraction of at most 7γn/n₁ in the estimated
    community, and of at most 3(γn/n₂)² in the estimated background."""
    group = Setting(["nk >= 4", "1 <= m <= nk/4", "size >= 3*nk/4"], {"pairs": "size*(size - 1)/2"})
    enough = "pairs >= 3*nk^2/16"
    return Proposition(
        group,
        follows("m*(nk + m)/pairs <= 7*m/nk", enough, free="pairs"),
        follows("m*(m - 1)/2/pairs <= 3*m^2/nk^2", enough, free="pairs"),
    )


@suite.claim(
    "lemma3.community-bias",
    place="(S6.32)",
    origin="uncertain",
    expect="refuted",
    correction="lemma3.community-bias-corrected",
    effect=f"Lemma 3 stands: it needs only that the bias is O(η₂), which it is. {OUR_COPY}",
    formal=True,
)
def state_community_bias() -> Proposition:
    """The community's relative bias γ/β equals -η₂/log²β."""
    return Proposition(ERROR_SHARE, "gamma/beta == -eta2/log(beta)^2")


@suite.claim(
    "lemma3.community-bias-corrected",
    place="(S6.32)",
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_community_bias_corrected() -> Proposition:
    """The community's relative bias γ/β equals -η₂/log β, which is O(η₂)."""
    return Proposition(ERROR_SHARE, "gamma/beta == -eta2/log(beta) <= 3*eta2/2")


@suite.claim(
    "lemma3.background-bias",
    place="(S6.33)",
    origin="uncertain",
    expect="refuted",
    correction="lemma3.background-bias-corrected",
    effect=f"Lemma 3 stands: only the sign is wrong. {OUR_COPY}",
    formal=True,
)
def state_background_bias() -> Proposition:
    """The background's relative bias γ²/β² equals -η₂²/log²β."""
    return Proposition(ERROR_SHARE, "gamma^2/beta^2 == -eta2^2/log(beta)^2")


@suite.claim(
    "lemma3.background-bias-corrected",
    place="(S6.33)",
    origin="corrected",
    expect="proved",
    formal=True,
)
def state_background_bias_corrected() -> Proposition:
    """The background's relative bias γ²/β² equals η₂²/log²β."""
    return Proposition(ERROR_SHARE, "gamma^2/beta^2 == eta2^2/log(beta)^2")


@suite.claim(
    "lemma3.bernstein",
    place=PROOF,
    given="V = (n_k + γn)²p/2 bounds the variance",
    expect="proved",
    formal=True,
)
def state_bernstein_bound() -> Proposition:
    """At the chosen deviation t, the exponent in Bernstein's inequality is at least x."""
    return Proposition(
        Setting(["V > 0", "x > 0", "t > 0"]).where("t^2 >= 4*V*x", "t >= 2*x"),
        "t^2/(2*(V + t/3)) >= x",
    )


@suite.claim(
    "lemma3.least-entropy",
    place=PROOF,
    given="1/n ≤ γ ≤ 1/e, which is our reading of the range '1/n ≤ n' in our copy",
    expect="proved",
    formal=True,
)
def state_least_entropy() -> Proposition:
    """γ log(1/γ) is at least (log n)/n."""
    return Proposition(Setting(["n > 0", "1/n <= gamma <= 1/e"]), "gamma*log(1/gamma) >= log(n)/n")


@suite.claim(
    "lemma3.fluctuation",
    place="(S6.34)",
    latex=r"\frac{\gamma}{\beta}\log\frac1\gamma \le 2, \quad"
    r" \sqrt{\frac{p}{\beta n}} = \eta_1(p - q), \quad \frac{1}{\beta n} \le \eta_1^2(p - q)",
    given=[ORDERED, "β ≤ 1/2", f"{ETA2} with η₂ ≤ 1", "η₁² = p/(βn(p-q)²)"],
    expect="proved",
)
def check_fluctuation() -> Result:
    """The three bounds that make the fluctuation of a block density O(η₁(p - q))."""
    sizes = MODEL.where("beta > 0", "n > 0", eta1="sqrt(p/(beta*n*(p - q)^2))")
    return all_of(
        {
            "entropy": ERROR_SHARE.where("eta2 <= 1").check("gamma*log(1/gamma)/beta <= 2"),
            "noise": sizes.check(
                "sqrt(p/(beta*n)) == eta1*(p - q)", "1/(beta*n) <= eta1^2*(p - q)"
            ),
        }
    )


@suite.claim(
    "lemma3.naming",
    place=PROOF,
    given="both block densities are within η(p - q) of the truth",
    expect="proved",
    formal=True,
)
def state_naming() -> Proposition:
    """The sparser of the two estimated groups is the background."""
    close = MODEL.where("0 < eta < 1/2", "-eta <= error1 <= eta", "-eta <= error2 <= eta")
    return Proposition(
        close, "(p + error1*(p - q)) - (q + error2*(p - q)) >= (1 - 2*eta)*(p - q) > 0"
    )
