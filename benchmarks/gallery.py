"""The testing kit on its gallery: time to a verdict, false alarms, and the least harm found."""

import functools
import time

import numpy as np
from joblib import Parallel, delayed

from benchmarks.harness import Row
from ratecheck import dlda, sbm, testing
from tests.testing import classifiers, extractors

THREADS = 1
SEEDS, TRIALS = 200, 20


def _build_assertions(kind):
    rates = [(testing.assert_attains_rate, f, {}) for f in getattr(extractors, kind).values()]
    rules = getattr(classifiers, kind).values()
    accuracies = [(testing.assert_attains_accuracy, f, {"method": m}) for m, f in rules]
    return [[functools.partial(a, f, **kw) for a, f, kw in group] for group in (rates, accuracies)]


def _run_assertion(assertion, seed):
    started = time.perf_counter()
    try:
        assertion(rng=seed)
    except AssertionError:
        return True, time.perf_counter() - started
    return False, time.perf_counter() - started


def _count_failures(assertions, seeds):
    """How many seeds fail, with the assertions taken in turn."""
    calls = (delayed(_run_assertion)(assertions[s % len(assertions)], s) for s in range(seeds))
    return sum(failed for failed, _ in Parallel(n_jobs=-1)(calls))


def _extract_with_flips(fraction, adjacency, rng):
    labels = sbm.race(adjacency, 1, rng=rng).labels
    return np.where(rng.random(len(labels)) < fraction, -1 - labels, labels)


def _fit_with_scaled_prior(fraction, shards):
    rule = dlda.fit(shards, method="two-round", correct_bias=False)
    odds = np.log(rule.counts[1] / rule.counts[0])
    return rule.coef, rule.intercept + fraction * odds


def run_short():
    for name, bugs, correct in zip(
        ["extractors", "LDA rules"],
        _build_assertions("BUGS"),
        _build_assertions("CORRECT"),
        strict=True,
    ):
        caught, times = zip(*(_run_assertion(bug, 0) for bug in bugs), strict=True)
        yield Row(
            f"{len(bugs)} faulty {name}: caught", 100 * np.mean(caught), unit="%", at_least=95
        )
        yield Row(f"{len(bugs)} faulty {name}: the slowest to catch", max(times), at_most=30)
        times = [_run_assertion(assertion, 0)[1] for assertion in correct]
        yield Row(f"{len(correct)} correct {name}: the median to pass", np.median(times))


def run_long():
    for name, correct in zip(
        ["extractors", "LDA rules"], _build_assertions("CORRECT"), strict=True
    ):
        work = f"correct {name}: false alarms in {SEEDS} seeds"
        yield Row(work, _count_failures(correct, SEEDS), unit="", at_most=0)
    for fraction in (1e-4, 3e-4, 1e-3):
        flipping = functools.partial(_extract_with_flips, fraction)
        caught = _count_failures([functools.partial(testing.assert_attains_rate, flipping)], TRIALS)
        yield Row(f"{fraction:.2%} of labels flipped: caught in {TRIALS} seeds", caught, unit="")
    for fraction in (0.01, 0.03, 0.1):
        fit = functools.partial(_fit_with_scaled_prior, fraction)
        assertion = functools.partial(testing.assert_attains_accuracy, fit, method="two-round")
        work = f"the prior's log odds {fraction:.0%} too large: caught in {TRIALS} seeds"
        yield Row(work, _count_failures([assertion], TRIALS), unit="")
