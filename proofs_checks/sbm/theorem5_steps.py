"""The proof of Theorem 5: from the noise's operator norm to the nodes that ESC mislabels."""

from proofs_checks.sbm import suite
from proofs_checks.sbm._notation import MEAN_MATRIX
from ratecheck import Proposition, Setting, follows
from ratecheck.prove import Derivation
from ratecheck.prove.hints import cite_theorem, rewrite_term, show_statement, state_lemma, use_lemma


@suite.claim(
    "theorem5.step-davis-kahan",
    place="(S6.23)",
    given="the leading eigenvectors u of M and v of A meet these conditions",
    expect="proved",
    formal=True,
)
def state_davis_kahan() -> Proposition:
    """The leading eigenvector's squared error is at most 8‖A - M‖²/(λ₁ - λ₂)². The proof enters
    the two matrices into the Davis-Kahan theorem in the other order, which changes nothing."""
    arrays = "n in integers [1, oo), A, M in symmetric(n), u, v in reals^n"
    eigenvectors = Setting(
        [
            arrays,
            "lambda1, lambda2 in reals",
            "lambda2 < lambda1 <= dot(u, M*u)",
            "dot(u, u) == 1 and dot(v, v) == 1",
            "M <= lambda2*eye(n) + (lambda1 - lambda2)*outer(u, u)",
            "dot(u, A*u) <= dot(v, A*v)",
        ],
        {"c": "dot(u, v)", "a": "norm(v - u)", "b": "norm(v + u)", "s": "norm(A - M)"},
    )
    bilinear_form = state_lemma(
        "n in integers [1, oo), N in matrices(n, n), x, y in reals^n",
        "dot(x, N*y) <= norm(N)*(norm(x)*norm(y))",
    )
    difference = "dot(v, A*v) - dot(u, A*u) + dot(u, M*u) - dot(v, M*v)"
    majorant = "lambda2*eye(n) + (lambda1 - lambda2)*outer(u, u)"
    perturbation = state_lemma(
        arrays,
        f"{difference} <= norm(A - M)*(norm(v - u)*norm(v + u))",
        rewrite_term(difference, "dot(v - u, (A - M)*(v + u))"),
        use_lemma(bilinear_form, N="A - M", x="v - u", y="v + u"),
    )
    quadratic_form = state_lemma(
        "n in integers [1, oo), A, M in matrices(n, n), v in reals^n, M <= A",
        "dot(v, M*v) <= dot(v, A*v)",
        cite_theorem("Loewner difference <=", n="n", A="M", B="A"),
        cite_theorem("vector quadratic form sign", n="n", A="A - M", U="v"),
        "dot(v, (A - M)*v) == dot(v, A*v) - dot(v, M*v)",
    )
    total = state_lemma(
        "lambda1, lambda2, g, r, w, x, y, z in reals, lambda1 <= y and w <= x"
        " and z <= lambda2 + g and x - w + y - z <= r",
        "4*(lambda1 - lambda2 - g) <= 4*r",
    )
    angle = state_lemma(
        "a, b >= 0, r in reals, a^2 + b^2 == 4 and (a*b)^2/2 <= r",
        "min(a, b)^2 <= r",
        rewrite_term("min(a, b)^2", "min(a^2, b^2)"),
        rewrite_term("b^2", "4 - a^2"),
        use_lemma(
            state_lemma(
                "0 <= x <= 4, r >= x*(4 - x)/2",
                "min(x, 4 - x) <= r",
                "min(x, 4 - x) <= x*(4 - x)/2",
            ),
            x="a^2",
        ),
    )
    quotient = state_lemma("z, s in reals, g > 0, g*z^2 <= 4*(s*z)", "z^2/2 <= 8*s^2/g^2")
    excess = "(lambda1 - lambda2)*c^2"
    squares = [
        rewrite_term(
            f"{length}^2",
            f"2 {sign} 2*c",
            rewrite_term(f"{length}^2", f"dot(u, u) + dot(v, v) {sign} 2*c"),
            rewrite_term("dot(u, u)", "1"),
            rewrite_term("dot(v, v)", "1"),
        )
        for length, sign in ("a-", "b+")
    ]
    return Derivation(
        eigenvectors,
        "min(a, b)^2 <= 8*s^2/(lambda1 - lambda2)^2",
        show_statement(
            "(lambda1 - lambda2)*(a*b)^2 <= 4*(s*(a*b))",
            rewrite_term("(a*b)^2", "a^2*b^2"),
            *squares,
            rewrite_term(
                "(lambda1 - lambda2)*((2 - 2*c)*(2 + 2*c))", f"4*(lambda1 - lambda2 - {excess})"
            ),
            show_statement(
                f"dot(v, M*v) <= lambda2 + {excess}",
                rewrite_term(
                    f"lambda2 + {excess}",
                    f"dot(v, ({majorant})*v)",
                    rewrite_term(f"dot(v, ({majorant})*v)", f"lambda2*dot(v, v) + {excess}"),
                    rewrite_term("dot(v, v)", "1"),
                ),
                use_lemma(quadratic_form, A=majorant),
            ),
            use_lemma(perturbation),
            use_lemma(
                total,
                g=excess,
                w="dot(u, A*u)",
                x="dot(v, A*v)",
                y="dot(u, M*u)",
                z="dot(v, M*v)",
                r="s*(a*b)",
            ),
        ),
        show_statement("a^2 + b^2 == 4", *squares),
        *(cite_theorem("vector norm sign", n="n", A=x) for x in ("v - u", "v + u")),
        use_lemma(quotient, z="a*b", s="s", g="lambda1 - lambda2"),
        use_lemma(angle, a="a", b="b", r="8*s^2/(lambda1 - lambda2)^2"),
        example={"n": "2", "lambda1": "1", "lambda2": "0"}
        | dict.fromkeys("uv", "[1, 0]")
        | dict.fromkeys("AM", "[[1, 0], [0, 0]]"),
    )


@suite.claim(
    "theorem5.step-signal",
    place="S.6.6, proof of Theorem 5",
    origin="reconstructed",
    expect="proved",
    formal=True,
)
def state_signal() -> Proposition:
    """ESC's signal Δ²(λ₁ - λ₂)² is at most n₁(p - q)². So the theorem's condition gives that of
    Lemma 3, which the proof goes on to use."""
    return Proposition(
        MEAN_MATRIX.where(lead="x_tilde + z"),
        follows(
            "gap2*(lambda1 - lambda2)^2 <= n1*(p - q)^2",
            "gap2 == n1*((p - q)/lambda1)^2*lead/(lambda1 - lambda2)",
            "lambda1 > lambda2 > 0",
            "lead < lambda1",
            free="lambda1 lambda2 lead",
        ),
    )
