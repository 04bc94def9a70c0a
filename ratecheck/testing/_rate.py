"""The contract for a community extractor: near the oracle, within the bound, and well behaved."""

import functools
import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ratecheck import montecarlo, sbm
from ratecheck.claims import Result
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed
from ratecheck.sbm.strategies import Regime
from ratecheck.testing._contract import (
    ContractViolationError,
    assert_contract,
    get_function_name,
    parse_regime,
    run_until_failure,
)
from ratecheck.testing._labels import BACKGROUND, Labels, match_labels, parse_labels

Extract = Callable[[csr_array, np.random.Generator], Any]

_MIN_ALLOWED_ERRORS = 0.01
"""The mean error count per graph that is always allowed."""


def assert_attains_rate(
    extract: Extract,
    *,
    communities: int = 1,
    slack: float = 3,
    regime: Regime | dict[str, Any] | st.SearchStrategy[Regime] | None = None,
    alpha: float | None = None,
    rng: Seed = None,
) -> Result:
    """Fail unless `extract(adjacency, rng)` finds the communities about as well as theory allows.

    It returns a label of any type for each node, or a collection of node sets, and must leave the
    CSR adjacency matrix unchanged. The groups that match the planted `communities` best are taken
    for them, and all others for the background. The label -1 is always background, unless the
    labels are ±1. The mean error is held to the bound exp(-n1 I*) and to `slack` times the exact
    error of the rule that knows p, q and every other label, both summed over the communities of n1
    nodes each. Where the bound predicts exact recovery, node order must not change the answer.

    By default Hypothesis draws regimes in which the paper's RACE is within about twice that oracle,
    from either start and with or without trimming. `regime` gives a regime or a strategy instead.
    """
    __tracebackhide__ = True
    slack = require_real("slack", slack, 0)
    regime = parse_regime(regime, Regime)
    communities = require_integer("communities", communities, least=1)
    options = f", communities={communities}" * (communities > 1) + f", slack={slack}" * (slack != 3)
    arguments = get_function_name("extract", extract) + options
    call = f"testing.assert_attains_rate({arguments}, regime={{}})"
    families = {
        "a small community": (_build_strategy((500, 560, 600), (0.25, 0.22), (3, 2.75), 0.25), 3),
        "a large community": (_build_strategy((200, 260, 300, 400), (0.6, 0.7), (3, 4), 0.25), 2),
        "p far above q": (_build_strategy((200, 240, 280), (0.65, 0.7), (8, 7), 0.04), 1),
        "exact recovery": (_build_strategy((140, 180, 220), (0.5, 0.4, 0.6), (4, 3.5), 1e-5), 2),
    }
    check = functools.partial(_check_regime, extract, communities, slack)
    return assert_contract(check, families, regime=regime, alpha=alpha, rng=rng, call=call)


def _build_strategy(
    nodes: tuple[int, ...], fractions: tuple[float, ...], ratios: tuple[float, ...], errors: float
) -> st.SearchStrategy[Regime]:
    return st.builds(
        _build_regime, *map(st.sampled_from, (nodes, fractions, ratios)), st.just(errors)
    )


@functools.cache
def _build_regime(n: int, fraction: float, ratio: float, errors: float) -> Regime:
    """The regime with the least round p at which the oracle makes at most `errors` a graph."""
    n1, p = round(fraction * n), np.arange(2, 96) / 100
    expected = n * np.exp(sbm.log_known_error(n1, n - n1, p, p / ratio))
    chosen = float(p[np.argmax(expected <= errors)])
    return Regime(n1, n - n1, chosen, round(chosen / ratio, 4))


def _check_regime(extract: Extract, communities: int, slack: float, regime: Regime) -> Result:
    # Confusing two communities has about twice the exponent, and is neglected.
    trials = communities * regime.n
    oracle = trials * math.exp(sbm.log_known_error(regime.n1, regime.n2, regime.p, regime.q))
    bound = trials * math.exp(-regime.exponent)
    allowed = max(min(slack * oracle, bound), _MIN_ALLOWED_ERRORS)
    # Capping the count can only lower its mean, so the test stays exact and needs far fewer graphs.
    cap = math.ceil(5 * allowed)

    error_counts: list[tuple[int, int]] = []

    def sample_graph(rng: np.random.Generator) -> tuple[csr_array, Labels]:
        sizes = [regime.n1] * communities + [regime.n2]
        return sbm.sample(sizes, (regime.p, regime.q), rng=rng)

    def draw_error_count(rng: np.random.Generator) -> int:
        adjacency, truth = sample_graph(rng)
        is_wrong = (
            _run_extractor(extract, adjacency, truth, rng.permutation(truth.size), rng) != truth
        )
        is_member = truth != BACKGROUND
        error_counts.append((int(is_wrong[is_member].sum()), int(is_wrong[~is_member].sum())))
        return min(sum(error_counts[-1]), cap)

    def check_error_count() -> Result:
        result = montecarlo.mean(
            draw_error_count, at_most=allowed, tolerance=max(allowed, 0.07), bounds=(0, cap)
        )
        if result:
            return result
        return replace(
            result, summary=f"{result.summary}; {_describe_errors(np.array(error_counts))}"
        )

    def is_order_dependent(rng: np.random.Generator) -> bool:
        adjacency, truth = sample_graph(rng)
        orders = np.arange(truth.size), np.arange(truth.size)[::-1], rng.permutation(truth.size)
        first, *others = (_run_extractor(extract, adjacency, truth, order, rng) for order in orders)
        return bool((first != others).any())

    limits = f"oracle {oracle:.2g}, bound {bound:.2g}, allowed {allowed:.2g}"
    parts = [(f"errors a graph, counted up to {cap} ({limits})", check_error_count)]
    if bound < _MIN_ALLOWED_ERRORS:
        parts += [
            (
                "renumbering the nodes changes the labels",
                lambda: montecarlo.probability(
                    is_order_dependent,
                    at_most=3 * _MIN_ALLOWED_ERRORS,
                    tolerance=0.6,
                    relative_tolerance=math.inf,
                ),
            )
        ]
    return run_until_failure(parts)


def _describe_errors(error_counts: NDArray[np.integer]) -> str:
    """The size and direction of the errors, which the capped count hides."""
    (missed, admitted), totals = error_counts.mean(axis=0), error_counts.sum(axis=1)
    return (
        f"counted in full, a graph has {missed:.3g} members missed and {admitted:.3g} others let "
        f"in, with {totals.min()} errors in the best and {totals.max()} in the worst"
    )


def _run_extractor(
    extract: Extract, adjacency: csr_array, truth: Labels, order: Labels, rng: np.random.Generator
) -> Labels:
    """Call `extract` with the nodes in `order`, and return its labels matched to `truth`."""
    permuted = adjacency[order][:, order]
    permuted.sort_indices()
    argument = permuted.copy()
    labels = parse_labels(extract(argument, rng.spawn(1)[0]), order.size)
    if argument.shape != permuted.shape or (argument != permuted).nnz:
        raise ContractViolationError("extract changed the adjacency matrix that it was given")
    return match_labels(labels[np.argsort(order)], truth)
