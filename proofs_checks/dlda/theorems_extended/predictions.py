"""Accuracy at finite n, p and k, against the exact distribution of each fitted rule."""

from functools import partial
from typing import Any

lazy from hypothesis.strategies import SearchStrategy

from proofs_checks.dlda import suite
from proofs_checks.dlda._simulation import CONDITIONS, Rng, get_regime_count, split_statistics
from ratecheck import Result, all_of, dlda, montecarlo

LATEX = r"|E\hat A - \mathrm{Acc}(EM, EB, EQ)| \le \text{allowance}"
GIVEN = [CONDITIONS[0], "each machine has both classes and at least p + 6 rows"]


def make_strategy(k: tuple[int, int] = (2, 30), **options: bool) -> SearchStrategy[dlda.Regime]:
    return dlda.strategies.regimes(p=(5, 200), k=k, c=(0.1, 0.8), delta=(0.5, 4), **options)


def check_prediction(method: str, regime: dlda.Regime, *, correct_bias: bool) -> Result:
    """Check that the mean accuracy is within the allowance, and rule out twice that distance."""
    design = {**regime.keywords, "correct_bias": correct_bias}
    predicted = dlda.predicted_accuracy(method, **design)
    allowance = dlda.prediction_allowance(method, **design)
    batch = split_statistics(
        lambda rng: {method: dlda.simulate_accuracy(method, **design, replicates=200, rng=rng)}
    )(method)
    return montecarlo.mean(
        lambda rng, size: [batch(rng) for _ in range(size)],
        at_least=predicted - allowance,
        at_most=predicted + allowance,
        tolerance=allowance,
        light_tails=True,
    )


def check_across_regimes(strategy: SearchStrategy[dlda.Regime], method: str) -> Result:
    def check_both_rules(regime: dlda.Regime) -> Result:
        paper, corrected = (check_prediction(method, regime, correct_bias=x) for x in (False, True))
        return all_of({"the paper's rule": paper, "the corrected rule": corrected})

    return montecarlo.across(strategy, check_both_rules, regimes=2 * get_regime_count())


@suite.claim(
    "beyond.prediction-centralized",
    place="beyond Theorem 1",
    latex=LATEX,
    given=GIVEN,
    origin="extension",
)
def check_centralized_prediction() -> Result:
    """The centralized rule's mean accuracy is within the stated allowance of its prediction."""
    check = partial(check_prediction, "centralized", correct_bias=False)
    return montecarlo.across(make_strategy(), check, regimes=2 * get_regime_count())


@suite.claim(
    "beyond.prediction-two-round",
    place="beyond Theorem 1",
    latex=LATEX,
    given=GIVEN,
    origin="extension",
)
def check_two_round_prediction() -> Result:
    """The two-round rule's mean accuracy is within the stated allowance of its prediction."""
    return check_across_regimes(make_strategy(), "two-round")


@suite.claim(
    "beyond.prediction-one-shot",
    place="beyond Theorem 2",
    latex=LATEX,
    given=GIVEN,
    origin="extension",
)
def check_one_shot_prediction() -> Result:
    """The one-shot rule's mean accuracy is within the stated allowance of its prediction."""
    return check_across_regimes(make_strategy(), "one-shot")


@suite.claim(
    "beyond.prediction-unequal-shards",
    place="beyond Theorems 1 and 2",
    latex=LATEX,
    given=GIVEN,
    origin="extension",
)
def check_unequal_shards() -> Result:
    """The predictions also hold when some machines have up to four times the rows of others."""
    strategy = make_strategy(k=(2, 12), equal_shards=False)
    return all_of(
        {method: check_across_regimes(strategy, method) for method in ("one-shot", "two-round")}
    )


@suite.claim(
    "beyond.prediction-one-shot-moments",
    place="beyond Theorem 2",
    latex=r"EM = \bar a\delta^2,\quad EB = \frac{p}{2}\sum_l \omega_l a_l t_l,\quad "
    r"EQ = \bar a^2\delta^2 + \sum_l \omega_l^2 a_l^2[g_l(\delta^2 + ps_l) - \delta^2]",
    given=GIVEN,
    origin="extension",
)
def check_one_shot_moments() -> Result:
    """The predicted means of the one-shot rule's separation M, threshold error B and variance Q
    are exact, even on a few small machines with different mixes of the classes."""
    regime = dlda.Regime(sizes=((4, 20), (15, 15), (9, 40)), p=5, prior=0.3, delta=1.5)
    exact = dlda.predicted_moments("one-shot", **regime.keywords, correct_bias=False)

    def check_mean(name: str, value: float) -> Result:
        def draw_statistic(rng: Rng, size: int) -> Any:
            rules = dlda.simulate_rule(
                "one-shot", regime, correct_bias=False, replicates=size, rng=rng
            )
            return getattr(rules, name)

        return montecarlo.mean(draw_statistic, equals=value, tolerance=0.01 * max(value, 1))

    return all_of({name: check_mean(name, value) for name, value in vars(exact).items()})
