"""The exact samplers, behind every simulated accuracy, against the estimators on generated rows."""

from functools import partial
from typing import Any

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import CONDITIONS, Rng, compute_log_odds, split_statistics
from ratecheck import Result, all_of, by_effort, dlda, montecarlo

# Few rows a machine and uneven mixes, where an error in a sampler shows most.
REGIME = dlda.Regime(sizes=((3, 13), (12, 9)), p=8, prior=0.3, delta=1.5)

sampler_claim = partial(
    suite.claim,
    place="beyond the paper",
    latex=r"(M, B, Q)_{\text{sampler}} \overset{d}{=}"
    r" (w^\top\mu_d,\ -b - L - w^\top\mu_a,\ w^\top\Sigma w)",
    given=[CONDITIONS[0], "M, B and Q are compared one by one, on two small machines"],
    origin="extension",
)


def check_sampler_distribution(method: str, *, correct_bias: bool) -> Result:
    """Compare M, B and Q one by one, for a population with random means and covariance."""
    population = dlda.Population.random(REGIME, rng=montecarlo.stream("population"))
    (mu_2, mu_1), priors = population.means, (1 - REGIME.prior, REGIME.prior)

    def draw_from_fit(rng: Rng) -> dict[str, Any]:
        shards = population.sample(REGIME, rng=rng)
        rule = dlda.fit(shards, method=method, correct_bias=correct_bias, priors=priors)
        w, b = rule.coef, rule.intercept
        return {
            "separation": w @ (mu_1 - mu_2),
            "drift": -b - compute_log_odds(REGIME.prior) - w @ (mu_1 + mu_2) / 2,
            "variance": w @ population.covariance @ w,
        }

    def draw_from_sampler(name: str, rng: Rng, size: int) -> Any:
        rules = dlda.simulate_rule(
            method, REGIME, correct_bias=correct_bias, replicates=size, rng=rng
        )
        return getattr(rules, name)

    real, tolerance = (
        split_statistics(draw_from_fit),
        by_effort(quick=0.35, standard=0.16, deep=0.03),
    )
    return all_of(
        {
            name: montecarlo.same_distribution(
                real(name), partial(draw_from_sampler, name), tolerance=tolerance
            )
            for name in dlda.RuleDraws._fields
        }
    )


@sampler_claim("beyond.sampler-centralized")
def check_centralized_sampler() -> Result:
    """The sampler draws from the distribution of the centralized rule."""
    return check_sampler_distribution("centralized", correct_bias=False)


@sampler_claim("beyond.sampler-one-shot")
def check_one_shot_sampler() -> Result:
    """The sampler draws from the distribution of the paper's one-shot rule."""
    return check_sampler_distribution("one-shot", correct_bias=False)


@sampler_claim("beyond.sampler-two-round")
def check_two_round_sampler() -> Result:
    """The sampler draws from the distribution of the paper's two-round rule."""
    return check_sampler_distribution("two-round", correct_bias=False)


@sampler_claim("beyond.sampler-default-rule")
def check_corrected_sampler() -> Result:
    """The sampler draws from the distribution of the corrected two-round rule."""
    return check_sampler_distribution("two-round", correct_bias=True)
