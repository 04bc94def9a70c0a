"""Lemma 1: the error of a sample mean."""

from proofs_checks.dlda import suite
from ratecheck import Proposition, Setting
from ratecheck.prove import Derivation
from ratecheck.prove.hints import cite_theorem, show_statement, state_lemma, use_lemma

GIVEN = "X is the mean of n independent N_p(μ, Σ) vectors"
SAMPLE_MEAN = Setting(
    "n, p in integers [1, oo), mu in reals^p, Sigma in pd(p), X ~ Normal(mu, Sigma/n)"
)


@suite.claim(
    "lemma1.mean-square", place="S1, proof of Lemma 1", given=GIVEN, expect="proved", formal=True
)
def state_mean_square() -> Proposition:
    """The mean squared error of a sample mean is tr Σ/n."""
    return Proposition(SAMPLE_MEAN, "E[norm(X - mu)^2] == trace(Sigma)/n")


@suite.claim("lemma1.bound", place="S1, Lemma 1", given=GIVEN, expect="proved", formal=True)
def state_bound() -> Proposition:
    """With probability at least 1 − ε, a sample mean is within √(tr Σ/(nε)) of the true mean."""
    is_positive = state_lemma("p >= 1, a > 0, b >= p*a", "b > 0")
    return Derivation(
        SAMPLE_MEAN.where("0 < epsilon <= 1"),
        "P[norm(X - mu)^2 >= trace(Sigma)/(n*epsilon)] <= epsilon",
        "E[norm(X - mu)^2] == trace(Sigma)/n",
        show_statement(
            "trace(Sigma) > 0",
            cite_theorem("eigenvalue bounds", n="p", A="Sigma"),
            use_lemma(is_positive, a="lambda_min(Sigma)", b="trace(Sigma)"),
        ),
        cite_theorem("Markov", U="norm(X - mu)^2", t="trace(Sigma)/(n*epsilon)", r="epsilon"),
    )
