"""RACEn's error probability, measured by conditioning on the rest of the graph."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed, make_generator
from ratecheck.sbm._binomial import compute_log_pmf, compute_log_tails
from ratecheck.sbm._blocks import BACKGROUND, Blocks
from ratecheck.sbm._floats import Floats
from ratecheck.sbm._initialisers import (
    Initialiser,
    Trim,
    compute_initial_labels,
    validate_initialiser,
)
from ratecheck.sbm._race import Rule
from ratecheck.sbm._sample import BlockModel

type Counts = NDArray[np.int64]

_BATCH_SIZE = 100_000


@dataclass(frozen=True)
class Risk:
    """RACEn's expected fraction of wrong labels, from `replicates` exact conditional errors.

    `log10` averages every replicate. It cannot see a failure of the initialiser too rare to have
    been drawn, which may matter more than the estimate: `failure_bound` says how rare that is.
    """

    log10: float
    standard_error: float
    """Of `log10`, by the delta method. Approximate: trust it only with 20 effective replicates."""
    replicates: int
    effective_replicates: float
    """(Σ error)² / Σ error². It is near 1 when one replicate carries the whole estimate."""
    log10_given_success: float
    """The same average without the replicates in which the initialiser failed. NaN if all did."""
    failure_probability: float
    """The fraction of starts drawn that mislabelled more than `gamma` of the nodes."""
    gamma: float
    log10_errors: Floats = field(repr=False, compare=False)
    """The conditional error of each replicate."""

    def interval(self, alpha: float = 0.05) -> tuple[float, float]:
        """An approximate interval for `log10` that misses with probability `alpha`."""
        level = 1 - require_real("alpha", alpha, 0, 1) / 2
        margin = float(special.stdtrit(self.replicates - 1, level)) * self.standard_error
        return self.log10 - margin, min(0.0, self.log10 + margin)

    def failure_bound(self, alpha: float = 0.05) -> float:
        """Clopper and Pearson's upper bound on the initialiser's failure probability."""
        level, starts = 1 - require_real("alpha", alpha, 0, 1), 2 * self.replicates
        failures = round(self.failure_probability * starts)
        if failures == starts:
            return 1.0
        return float(special.betaincinv(failures + 1, starts - failures, level))


def racen_risk(
    n1: int,
    n2: int,
    p: float,
    q: float,
    *,
    replicates: int = 100,
    init: Initialiser = "esc",
    trim: Trim = None,
    known: bool = False,
    floor: float = 0.5,
    gamma: float | None = None,
    rng: Seed = None,
) -> Risk:
    """RACEn's expected loss with one community of n1 nodes, however small that is.

    RACEn labels a node from a start that never saw its edges. Given the start, the node's edges to
    the estimated community are a sum of two binomials, so its error probability is known exactly.
    A replicate draws two graphs, one that lacks a community node and one a background node.

    `init`, `trim` and `floor` are as in `race`, and `known=True` gives rule (3.12). The start is
    said to fail when its loss exceeds `gamma`, by default half the smaller group's fraction.
    """
    n1, n2 = require_integer("n1", n1, least=1), require_integer("n2", n2, least=1)
    p = require_real("p", p, 0, 1, ends="(]")
    q = require_real("q", q, 0, p, ends="[)")
    replicates = require_integer("replicates", replicates, least=2, most=10**6)
    fractions = np.array([n1, n2]) / (n1 + n2)
    gamma = fractions.min() / 2 if gamma is None else require_real("gamma", gamma, 0, 1, ends="[]")
    if not isinstance(known, bool | np.bool_):
        raise InputError(f"known must be True or False, got {known!r}")
    rule, rng = Rule((p, q) if known else None, floor), make_generator(rng)
    validate_initialiser(n1 + n2 - 1, 1, init, trim)

    counts, failed = np.empty((replicates, 2, 4), np.int64), np.empty((replicates, 2), bool)
    models = BlockModel([n1 - 1, n2], (p, q)), BlockModel([n1, n2 - 1], (p, q))
    for replicate, in_background in np.ndindex(replicates, 2):
        graph, truth = models[in_background].sample(rng)
        start, links = compute_initial_labels(graph, 1, init, trim, rng)
        wrong = _count_errors(rule, Blocks.from_links(start, links), bool(in_background))
        members = np.bincount(truth[start == 0] == BACKGROUND, minlength=2)
        counts[replicate, in_background] = *wrong, *members
        failed[replicate, in_background] = np.count_nonzero(start != truth) / len(truth) > gamma
    terms = int((counts[..., -1] + 1).sum())
    batches = np.array_split(counts, min(replicates, math.ceil(terms / _BATCH_SIZE)))
    missed = np.concatenate([_compute_log_probabilities(batch[:, 0], p, q) for batch in batches])
    admitted = np.concatenate([_compute_log_probabilities(batch[:, 1], q, q) for batch in batches])
    log_errors = np.logaddexp(missed + np.log(fractions[0]), admitted + np.log(fractions[1]))
    return _summarise_risk(np.minimum(log_errors, 0), failed, float(gamma))


def _count_errors(rule: Rule, blocks: Blocks, in_background: bool) -> tuple[int, bool]:
    """The rule errs with at most this many edges to the community, or else (False) with more."""
    links = np.zeros((blocks.sizes[0] + 1, 2))
    links[:, 0] = np.arange(len(links))
    wrong = (rule.label_nodes(blocks, links) == BACKGROUND) != in_background
    # The score is linear in the count, so the rule changes its mind at most once.
    return int((wrong == wrong[0]).sum()) - 1, bool(wrong[0])


def _compute_log_probabilities(counts: Counts, to_true: float, to_false: float) -> Floats:
    """log P(S ≤ cut), or log P(S > cut), for each S = Bin(true, to_true) + Bin(false, to_false)."""
    cut, at_most, true, false = counts.T
    case, firsts = np.repeat(np.arange(len(cut)), false + 1), np.cumsum(false + 1) - false - 1
    second = np.arange(len(case), dtype=float) - firsts[case]
    tails = compute_log_tails(cut[case] - second, true[case].astype(float), np.array(to_true))
    terms = compute_log_pmf(second, false[case].astype(float), np.array(to_false))
    return np.logaddexp.reduceat(terms + np.where(at_most[case], *tails), firsts)


def _summarise_risk(log_errors: Floats, failed: NDArray[np.bool_], gamma: float) -> Risk:
    replicates, log_mean = len(log_errors), _compute_log_mean(log_errors)
    relative = np.exp(log_errors - log_mean) if log_mean > -math.inf else np.ones(replicates)
    return Risk(
        log10=log_mean / math.log(10),
        standard_error=float(relative.std(ddof=1) / math.sqrt(replicates) / math.log(10)),
        replicates=replicates,
        effective_replicates=float(replicates / np.mean(relative**2)),
        log10_given_success=_compute_log_mean(log_errors[~failed.any(axis=1)]) / math.log(10),
        failure_probability=float(failed.mean()),
        gamma=gamma,
        log10_errors=log_errors / math.log(10),
    )


def _compute_log_mean(logs: Floats) -> float:
    return float(np.logaddexp.reduce(logs) - math.log(len(logs))) if len(logs) else math.nan
