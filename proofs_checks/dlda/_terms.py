"""The random vectors and matrices of the two proofs, and checks of their orders in probability."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from proofs_checks.dlda._simulation import Rng, split_statistics
from ratecheck import Plot, Result, all_of, by_effort, dlda, montecarlo

type Rate = Callable[[dlda.Regime], float]


def compute_operator_norm(matrices: Any) -> Any:
    """The operator norm of each symmetric matrix."""
    return np.abs(np.linalg.eigvalsh(matrices)).max(axis=-1)


def compute_length(vector: Any) -> float:
    return float(np.linalg.norm(vector))


class Terms:
    """One data set, drawn through its sufficient statistics. Local terms have a row a machine.

    The eigenvalues of Σ run from 1/2 to 2. The proofs do not depend on its axes.
    """

    def __init__(self, regime: dlda.Regime, rng: Rng, *, machines: int) -> None:
        p, m = regime.p, regime.n // regime.k
        variances = 2 ** np.linspace(-1, 1, p)
        self.Sigma, self.Theta = np.diag(variances), np.diag(1 / variances)
        self.mu_d = regime.delta * np.sqrt(variances / p)

        self._shares = np.array([[regime.prior], [1 - regime.prior]])
        errors = rng.standard_normal((regime.k, 2, p)) * np.sqrt(variances / (m * self._shares))
        self.e, self.e_local = errors.mean(axis=0), errors[:machines]
        self.e_d, self.e_a = self.e[0] - self.e[1], self.e.mean(axis=0)

        scatter = dlda.sample_wishart(m - 2, p, replicates=machines, rng=rng)
        self.Sigma_hat = scatter * np.sqrt(np.outer(variances, variances)) / m

    def _recentre_covariances(self, error: Any) -> Any:
        gap = self.e_local - error
        return self.Sigma_hat + gap.mT @ (self._shares * gap)

    @cached_property
    def Sigma_tilde(self) -> Any:
        """The local covariances about the true means. `Sigma_hat` is about the local means."""
        return self._recentre_covariances(0)

    @cached_property
    def Sigma_two(self) -> Any:
        """The local covariances about the global means."""
        return self._recentre_covariances(self.e)

    @cached_property
    def inverse_tilde(self) -> Any:
        return np.linalg.inv(self.Sigma_tilde)

    @cached_property
    def inverse_two(self) -> Any:
        return np.linalg.inv(self.Sigma_two)

    @cached_property
    def inverse_hat(self) -> Any:
        return np.linalg.inv(self.Sigma_hat)

    @cached_property
    def Theta_tilde(self) -> Any:
        return self.inverse_tilde.mean(axis=0)

    @cached_property
    def Theta_bar(self) -> Any:
        return self.inverse_two.mean(axis=0)

    @cached_property
    def Theta_one(self) -> Any:
        return self.inverse_hat.mean(axis=0)

    def average_solutions(self, local_vectors: Any) -> Any:
        """The mean over machines of Θ̂_l v_l."""
        return np.einsum("lij,lj->i", self.inverse_hat, local_vectors) / len(local_vectors)


def compute_gamma(regime: dlda.Regime) -> float:
    return regime.p / regime.n


def compute_k_gamma(regime: dlda.Regime) -> float:
    return regime.k * compute_gamma(regime)


def get_constant_rate(_: dlda.Regime) -> float:
    return 1


def make_power_rate(rate: Rate, exponent: float) -> Rate:
    return lambda regime: float(rate(regime) ** exponent)


@dataclass(frozen=True)
class GrowthSchedule:
    """Growing designs (k, p, m). An order is told from one larger by the factor `slack`."""

    designs: Sequence[tuple[int, int, int]]
    slack: Rate

    def check_orders(
        self,
        claimed: Mapping[str, tuple[Callable[[Terms], Any], Rate]],
        *,
        one_machine: bool = False,
        sharp: bool = False,
    ) -> Result:
        """Check that each named term is O_p of its rate, or with `sharp` exactly of that order."""
        designs = by_effort(quick=self.designs[:3:2], standard=self.designs[:4], deep=self.designs)
        regimes = {
            k * m: dlda.Regime(n=k * m, p=p, k=k, prior=0.25, delta=2) for k, p, m in designs
        }

        def draw_terms(rng: Rng, n: int) -> dict[str, Any]:
            terms = Terms(regimes[n], rng, machines=1 if one_machine else regimes[n].k)
            return {name: term(terms) for name, (term, _) in claimed.items()}

        statistic = split_statistics(draw_terms)

        def check_order(name: str, rate: Rate) -> Result:
            return montecarlo.order_in_probability(
                statistic(name),
                lambda n: rate(regimes[n]),
                rival=lambda n: rate(regimes[n]) * self.slack(regimes[n]),
                sizes=list(regimes),
                sharp=sharp,
                max_size=max(regimes),
            )

        parts = {name: check_order(name, rate) for name, (_, rate) in claimed.items()}
        series = [replace(part.plots[0].series[0], label=name) for name, part in parts.items()]
        plot = Plot("Median and quartiles", "n", "term / claimed order", series, True, True)
        return replace(all_of(parts), plots=[plot])


AT_FIXED_LOAD = GrowthSchedule(
    [(2, 4, 16), (8, 6, 24), (96, 10, 40), (384, 14, 56), (4096, 24, 96)], lambda r: r.k**0.5
)
"""Theorem 1's setting: kγ = 1/4, while k and m grow."""

AT_FALLING_LOAD = GrowthSchedule(
    [(2, 4, 32), (4, 5, 160), (8, 6, 1536), (16, 8, 8192), (64, 16, 2**18)],
    make_power_rate(compute_k_gamma, -0.5),
)
"""Theorem 2's setting: kγ → 0, while k and m grow."""
