"""What a degree sequence says about the model: the null evidence, and two dispersion tests."""

import math

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln, logsumexp

from ratecheck.runtime.jit import compile_kernel
from ratecheck.sbm._blocks import Floats, Labels

_SHAPES = np.array([[1.0], [2.0], [4.0], [8.0]])
_CONCENTRATIONS = 4.0 ** np.arange(1, 7)[:, None, None]
_QUANTILES = np.array([0.1, 0.4, 0.7, 0.95])


def compute_configuration_evidence(graph: csr_array) -> float:
    """The log-probability of `graph` if it is uniform among simple graphs with its degrees."""
    degrees, counts = _count_degrees(np.diff(graph.indptr))
    return _compute_degree_evidence(degrees, counts) - estimate_log_graph_count(degrees, counts)


def estimate_log_graph_count(degrees: Floats, counts: Floats) -> float:
    """The log of the number of simple graphs in which `counts[i]` given nodes have `degrees[i]`.

    Of the (2m - 1)!! pairings of edge endpoints, Π dᵢ! give each graph. The probability that a
    pairing is simple is approximated by taking the edge counts of node pairs as independent Poisson
    variables.
    """
    edge_count = counts @ degrees / 2
    pairings = gammaln(2 * edge_count + 1) - gammaln(edge_count + 1) - edge_count * math.log(2)
    excess = np.sqrt(degrees * (degrees - 1) / (2 * edge_count))
    means = np.outer(excess, excess)
    log_single = np.log1p(means) - means
    log_simple = (counts @ log_single @ counts - counts @ (log_single.diagonal() + excess**2)) / 2
    return float(pairings + log_simple - counts @ gammaln(degrees + 1))


def is_overdispersed(degrees: Labels, labels: Labels) -> bool:
    """Whether degrees vary within groups by three standard errors more than Poisson variables."""
    groups = labels + 1
    means = (np.bincount(groups, degrees) / np.maximum(np.bincount(groups), 1)).take(groups)
    pearson = ((degrees - means) ** 2 / np.maximum(means, 1)).mean()
    return bool(pearson > 1 + 3 * math.sqrt(2 / len(degrees)))


def is_poisson_mixture(node_degrees: Labels) -> bool:
    """Whether four Poisson components, fitted by EM from two starts, explain the degree histogram.

    They may fall short of the saturated fit by 0.02 nats a node and one for each distinct degree.
    """
    degrees, counts = _count_degrees(node_degrees)
    saturated = counts @ (np.log(counts / counts.sum()) + gammaln(degrees + 1))
    threshold = saturated - 0.02 * counts.sum() - len(degrees)
    quantiles = degrees[np.searchsorted(counts.cumsum(), _QUANTILES * counts.sum())]
    starts = quantiles, degrees[0] + _QUANTILES**2 * np.ptp(degrees)
    return any(_fit_mixture(degrees, counts, start + _QUANTILES, threshold) for start in starts)


@compile_kernel(fastmath=True)
def _fit_mixture(degrees: Floats, counts: Floats, means: Floats, threshold: float) -> bool:
    """Whether 30 steps of EM raise the log-likelihood, without its factorials, over `threshold`."""
    weights, joint = np.ones(len(means)), np.empty(len(means))
    for _ in range(30):
        intercepts, slopes = np.log(weights / weights.sum()) - means, np.log(means)
        log_likelihood, totals = 0.0, np.full(len(means), 1e-9)
        weights[:] = 1e-9
        for index, degree in enumerate(degrees):
            highest, marginal = -1e300, 0.0
            for component in range(len(means)):
                joint[component] = intercepts[component] + degree * slopes[component]
                highest = max(highest, joint[component])
            for component in range(len(means)):
                gap = joint[component] - highest
                joint[component] = 1.0 if gap == 0 else math.exp(gap) if gap > -40 else 0.0
                marginal += joint[component]
            log_likelihood += counts[index] * (highest + math.log(marginal))
            for component in range(len(means)):
                weight = counts[index] * joint[component] / marginal
                weights[component] += weight
                totals[component] += weight * degree
        if log_likelihood > threshold:
            return True
        means = totals / weights
    return False


def _count_degrees(node_degrees: Labels) -> tuple[Floats, Floats]:
    histogram = np.bincount(node_degrees)
    degrees = np.flatnonzero(histogram)
    return degrees.astype(float), histogram[degrees].astype(float)


def _compute_degree_evidence(degrees: Floats, counts: Floats) -> float:
    """The log-probability of the sequence under a mixture of Dirichlet processes.

    The base distributions are negative binomials and a power law, at the observed mean, which is
    charged log(n) / 2. So any degree distribution is learnt, at a cost for each distinct degree.
    """
    n = counts.sum()
    mean = counts @ degrees / n
    log_binomials = (
        gammaln(degrees + _SHAPES)
        - gammaln(_SHAPES)
        - gammaln(degrees + 1)
        - _SHAPES * np.log1p(mean / _SHAPES)
        - degrees * np.log1p(_SHAPES / mean)
    )
    power_law = (1 + degrees / mean) ** -2 - (1 + (degrees + 1) / mean) ** -2
    prior = _CONCENTRATIONS * np.vstack([np.exp(log_binomials), power_law]) + 1e-300
    total = _CONCENTRATIONS[..., 0]
    evidence = (gammaln(prior + counts) - gammaln(prior)).sum(axis=2)
    evidence += gammaln(total) - gammaln(total + n)
    return float(logsumexp(evidence) - math.log(evidence.size) - math.log(n) / 2)
