"""Sampler bugs modelled on public reports, each with its fix and the one assertion to run.

Every function takes `is_fixed` first, and selects the faulty or the correct line with it.
"""

import itertools
import math
from functools import partial

import numpy as np
from scipy import special, stats

from ratecheck import testing

COVARIANCE = np.array([[1.0, 0.3], [0.3, 1.0]])
ZIGGURAT_CUTOFF = 3.442619855899
WEIGHTS = {"a": 0.5, "b": 0.3, "c": 0.15, "d": 0.05}


def build_uniform_mapping(outcomes):
    outcomes = list(outcomes)
    return dict.fromkeys(outcomes, 1 / len(outcomes))


def draw_ziggurat_tail(is_fixed, rng, size):
    """The whole base strip is sent to the tail, not only its part beyond the cutoff."""
    tail_mass = 2 * special.ndtr(-ZIGGURAT_CUTOFF)
    is_tail = rng.random(size) < (tail_mass if is_fixed else 7.9e-3)
    uniform = 1 - rng.random(size)
    survival = np.where(is_tail, uniform * tail_mass, tail_mass + uniform * (1 - tail_mass))
    return rng.choice([-1, 1], size) * special.ndtri(survival / 2)


def draw_cholesky(is_fixed, rng, size, covariance=COVARIANCE):
    factor = np.linalg.cholesky(covariance)
    return rng.normal(size=(size, len(factor))) @ (factor.T if is_fixed else factor)


def draw_box_muller_pair(is_fixed, rng, size):
    """The second coordinate takes a new angle: the marginals and covariance are still right."""
    radius = np.sqrt(rng.exponential(2, size))
    angle, other_angle = rng.uniform(0, 2 * np.pi, (2, size))
    return np.c_[radius * np.cos(angle), radius * np.sin(angle if is_fixed else other_angle)]


def draw_sum_of_uniforms(is_fixed, rng, size):
    return rng.normal(size=size) if is_fixed else rng.random((size, 6)).sum(1) * 2**0.5 - 18**0.5


def draw_truncated_normal(is_fixed, rng, size):
    """Clipping in place of conditioning."""
    if is_fixed:
        return special.ndtri(rng.uniform(*special.ndtr([-2.5, 2.5]), size))
    return rng.normal(size=size).clip(-2.5, 2.5)


def draw_gamma(is_fixed, rng, size):
    """Marsaglia and Tsang's method without its rejection step."""
    d = 1.5 - 1 / 3
    z = rng.normal(size=3 * size + 50)
    z = z[z > -math.sqrt(9 * d)]
    v = (1 + z / math.sqrt(9 * d)) ** 3
    is_accepted = np.log(rng.random(z.size)) < z * z / 2 + d - d * v + d * np.log(v)
    return d * (v[is_accepted] if is_fixed else v)[:size]


def draw_exponential(is_fixed, rng, size):
    """Inversion of a uniform with 8 bits."""
    uniform = rng.random(size) if is_fixed else (rng.integers(256, size=size) + 0.5) / 256
    return -np.log1p(-uniform)


def draw_t_statistic(is_fixed, rng, size):
    sample = rng.normal(size=(size, 8))
    return 8**0.5 * sample.mean(1) / sample.std(1, ddof=int(is_fixed))


def draw_poisson(is_fixed, rng, size):
    """A rounded normal approximation."""
    return rng.poisson(30, size) if is_fixed else np.rint(rng.normal(30, 30**0.5, size))


def draw_binomial(is_fixed, rng, size):
    return rng.binomial(100, 0.08, size) if is_fixed else rng.poisson(8, size)


def draw_discrete_laplace(is_fixed, rng, size):
    if is_fixed:
        return np.subtract(*rng.geometric(-math.expm1(-1), (2, size)))
    return np.rint(rng.laplace(size=size))


def draw_modulo(is_fixed, rng, size):
    return rng.integers(200 if is_fixed else 256, size=size) % 100


def draw_shuffle(is_fixed, rng):
    """Each element is swapped with any index, not only a later one."""
    items = list("abcd")
    for index in range(4):
        other = rng.integers(index if is_fixed else 0, 4)
        items[index], items[other] = items[other], items[index]
    return "".join(items)


def draw_argsort_permutation(is_fixed, rng, size, length=5):
    """Ties between 4-bit keys keep their order."""
    keys = rng.random((size, length)) if is_fixed else rng.integers(16, size=(size, length))
    return np.argsort(keys, axis=1, kind="stable")


def draw_reservoir(is_fixed, rng):
    """The replacement index excludes the current element."""
    reservoir = [0, 1]
    for index in range(2, 6):
        if (slot := rng.integers(index + is_fixed)) < 2:
            reservoir[slot] = index
    return frozenset(reservoir)


def draw_gumbel_max(is_fixed, rng, size):
    """The Gumbel noise has the wrong sign."""
    noise = rng.gumbel(size=(size, 4)) * (1 if is_fixed else -1)
    return np.array(list(WEIGHTS))[(np.log(list(WEIGHTS.values())) + noise).argmax(1)]


def draw_sphere(is_fixed, rng, size):
    """A normalised point of the cube."""
    points = rng.normal(size=(size, 3)) if is_fixed else rng.uniform(-1, 1, (size, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def draw_simplex(is_fixed, rng, size):
    points = rng.exponential(size=(size, 3)) if is_fixed else rng.random((size, 3))
    return points / points.sum(1, keepdims=True)


def draw_orthogonal_matrix(is_fixed, rng, size):
    """QR without the sign correction."""
    q, r = np.linalg.qr(rng.normal(size=(size, 2, 2)))
    return q * np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None] if is_fixed else q


def draw_multivariate_t(is_fixed, rng, size):
    """One chi-square variable for each coordinate, not one for the vector."""
    chi_square = rng.chisquare(3, (size, 1 if is_fixed else 2))
    return rng.normal(size=(size, 2)) / np.sqrt(chi_square / 3)


def draw_permutation_pvalue(is_fixed, rng, size):
    """b/m in place of (b + 1)/(m + 1)."""
    exceedances = rng.binomial(199, rng.random(size))
    return (exceedances + is_fixed) / (199 + is_fixed)


def draw_z_test_pvalue(is_fixed, rng, size):
    """A normal tail for a t statistic."""
    statistic = -abs(rng.standard_t(15, size))
    return 2 * (special.stdtr(15, statistic) if is_fixed else special.ndtr(statistic))


def draw_binomial_pvalue(is_fixed, rng, size):
    """P(X > x) in place of P(X >= x)."""
    return stats.binom.sf(rng.binomial(50, 0.5, size) - is_fixed, 50, 0.5)


def draw_two_look_pvalue(is_fixed, rng, size):
    """The smaller of an interim and a final p-value, without a correction."""
    first, second = rng.normal(size=(2, size))
    smallest = special.ndtr(np.minimum(first, (3 * first + second) / 10**0.5))
    return np.minimum(1, smallest * (2 if is_fixed else 1))


def step_multiplicative_walk(is_fixed, rng, state, size):
    """Metropolis for Gamma(3) with a log-normal proposal and no Hastings ratio."""
    proposal = state * np.exp(0.5 * rng.normal(size=size))
    log_ratio = (2 + is_fixed) * np.log(proposal / state) - proposal + state
    return np.where(np.log(rng.random(size)) < log_ratio, proposal, state)


def step_hamiltonian(is_fixed, rng, state, size):
    """The momentum's standard deviation is the mass, not its square root."""
    mass = 1.2
    momentum = rng.normal(size=size) * (mass**0.5 if is_fixed else mass)
    position = state + 0.8 * (momentum - 0.4 * state) / mass
    final = momentum - 0.4 * (state + position)
    log_ratio = (state**2 - position**2 + (momentum**2 - final**2) / mass) / 2
    return np.where(np.log(rng.random(size)) < log_ratio, position, state)


def step_gibbs(is_fixed, rng, state, size):
    """The second update reads the stale first coordinate."""
    noise = math.sqrt(1 - 0.3**2) * rng.normal(size=(2, size))
    first = 0.3 * state[:, 1] + noise[0]
    return np.c_[first, 0.3 * (first if is_fixed else state[:, 0]) + noise[1]]


def step_neighbor_walk(is_fixed, rng, state, size):
    """At either end the walk always moves inward, with no Hastings ratio."""
    proposal = state + rng.choice([-1, 1], size)
    return proposal.clip(0, 4) if is_fixed else 4 - abs(4 - abs(proposal))


def compute_shrinkage_loss(is_fixed, rng, size):
    """James-Stein with the shrinkage factor's sign reversed."""
    x = rng.normal(0.5, size=(size, 5))
    factor = 1 + (-3 if is_fixed else 3) / (x**2).sum(1, keepdims=True)
    return ((factor.clip(0, 2) * x - 0.5) ** 2).sum(1)


def compute_baseline_loss(rng, size):
    return (rng.normal(size=(size, 5)) ** 2).sum(1)


def _bind_distribution(draw, reference):
    return lambda is_fixed, **options: testing.assert_same_distribution(
        partial(draw, is_fixed), reference, **{"tolerance": 0.02, **options}
    )


def _bind_pvalues(draw):
    return lambda is_fixed, **options: testing.assert_valid_pvalues(
        partial(draw, is_fixed), **{"tolerance": 0.02, **options}
    )


def _bind_kernel(kernel, target):
    return lambda is_fixed, **options: testing.assert_stationary(
        partial(kernel, is_fixed), target, **{"tolerance": 0.02, **options}
    )


# Each entry is called as assertion(is_fixed, rng=seed).
GALLERY = {
    "ziggurat tail": _bind_distribution(draw_ziggurat_tail, stats.Normal()),
    "transposed Cholesky factor": _bind_distribution(
        draw_cholesky, stats.multivariate_normal(cov=COVARIANCE)
    ),
    "Box-Muller angles": _bind_distribution(
        draw_box_muller_pair, stats.multivariate_normal([0, 0])
    ),
    "sum of uniforms": _bind_distribution(draw_sum_of_uniforms, stats.norm()),
    "clipped normal": _bind_distribution(draw_truncated_normal, stats.truncnorm(-2.5, 2.5)),
    "gamma without rejection": _bind_distribution(draw_gamma, stats.gamma(1.5)),
    "8-bit exponential": _bind_distribution(
        draw_exponential, lambda rng, size: rng.exponential(size=size)
    ),
    "t statistic divisor": _bind_distribution(draw_t_statistic, stats.t(7)),
    "normal for Poisson": _bind_distribution(draw_poisson, stats.poisson(30)),
    "Poisson for binomial": _bind_distribution(draw_binomial, stats.Binomial(n=100, p=0.08)),
    "rounded Laplace": _bind_distribution(draw_discrete_laplace, stats.dlaplace(1)),
    "modulo bias": _bind_distribution(draw_modulo, stats.randint(0, 100)),
    "naive shuffle": _bind_distribution(
        draw_shuffle, build_uniform_mapping(map("".join, itertools.permutations("abcd")))
    ),
    "argsort ties": _bind_distribution(
        draw_argsort_permutation, build_uniform_mapping(itertools.permutations(range(5)))
    ),
    "reservoir index": _bind_distribution(
        draw_reservoir, build_uniform_mapping(map(frozenset, itertools.combinations(range(6), 2)))
    ),
    "Gumbel sign": _bind_distribution(
        draw_gumbel_max, lambda rng, size: rng.choice(list(WEIGHTS), size, p=[*WEIGHTS.values()])
    ),
    "sphere from cube": _bind_distribution(draw_sphere, stats.uniform_direction(3)),
    "simplex from uniforms": _bind_distribution(draw_simplex, stats.dirichlet([1, 1, 1])),
    "QR signs": _bind_distribution(draw_orthogonal_matrix, stats.ortho_group(2)),
    "multivariate t divisor": _bind_distribution(
        draw_multivariate_t, stats.multivariate_t([0, 0], df=3)
    ),
    "permutation p-value b/m": _bind_pvalues(draw_permutation_pvalue),
    "z test for t test": _bind_pvalues(draw_z_test_pvalue),
    "strict binomial tail": _bind_pvalues(draw_binomial_pvalue),
    "uncorrected interim analysis": _bind_pvalues(draw_two_look_pvalue),
    "missing Hastings ratio": _bind_kernel(step_multiplicative_walk, stats.gamma(3)),
    "momentum scale": _bind_kernel(step_hamiltonian, stats.Normal()),
    "stale Gibbs update": _bind_kernel(step_gibbs, stats.multivariate_normal(cov=COVARIANCE)),
    "reflecting boundary": _bind_kernel(step_neighbor_walk, build_uniform_mapping(range(5))),
    "shrinkage sign": lambda is_fixed, **options: testing.assert_not_worse(
        partial(compute_shrinkage_loss, is_fixed), compute_baseline_loss, margin=0.1, **options
    ),
}
