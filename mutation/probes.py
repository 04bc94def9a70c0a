"""Calls of the public functions on fixed inputs, which decide whether a mutant changes a result.

They use no claim and no definition: a mutant's outputs are compared with the library's own.
"""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import sympy

from ratecheck import dlda, sbm

_RELATIVE_TOLERANCE = 1e-9
_PROBABILITIES = [(0.3, 0.1), (0.9, 0.7), (0.2001, 0.2), (1e-3, 1e-7)]


def build_probes() -> list[Callable[[], Any]]:
    """Every probe, as a function without arguments."""
    return [*_build_formula_probes(), *_build_network_probes(), *_build_lda_probes()]


def flatten_output(value: Any) -> list[float]:
    """The numbers in a probe's output."""
    if is_dataclass(value):
        value = list(vars(value).values())
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [number for item in value for number in flatten_output(item)]
    return [float(value)]


def are_outputs_equal(actual: list[float], expected: list[float]) -> bool:
    """Whether two flattened outputs agree to nine digits."""
    return len(actual) == len(expected) and np.allclose(
        actual, expected, rtol=_RELATIVE_TOLERANCE, atol=0, equal_nan=True
    )


def _evaluate_symbolic(function: Callable[..., Any], *values: float) -> Any:
    """Call `function` with a symbol for each float, and substitute afterwards."""
    arguments = [sympy.Dummy() if isinstance(x, float) else sympy.Integer(x) for x in values]
    result = function(*arguments)
    substitutions = {s: sympy.Float(x, 30) for s, x in zip(arguments, values, strict=True)}
    substitutions = {s: x for s, x in substitutions.items() if s.is_Symbol}
    parts = vars(result).values() if is_dataclass(result) else [result]
    return [part.xreplace(substitutions).doit() for part in parts]


def _build_formula_probes() -> list[Callable[[], Any]]:
    oracles = sbm.log_known_error, sbm.log_bayes_error, sbm.log_sharp_error
    calls = [
        (sbm.t_star, ()),
        (sbm.chernoff_information, ()),
        *((sbm.chernoff_divergence, (t,)) for t in (-0.5, 0.3, 0.8, 4.0)),
        (sbm.log_error_bound, (1000, 0.2)),
        *product([sbm.spectrum, *oracles], [(6, 21), (900, 300)]),
        *((sbm.log_testing_error, (size,)) for size in (7, 2000)),
    ]
    probes = []
    for (function, arguments), pair in product(calls, _PROBABILITIES):
        probes += [partial(function, *arguments, *pair, digits=d) for d in (None, 20)]
        if pair == _PROBABILITIES[0] and max(arguments, default=0) < 50:
            probes.append(partial(_evaluate_symbolic, function, *arguments, *pair))
    probes.append(partial(sbm.chernoff_divergence, [0.3, 0.8], 0.1, 0.3))
    for function in sbm.log_binomial_pmf, sbm.log_binomial_at_least, sbm.log_binomial_at_most:
        probes += [
            partial(function, [0, 1, 4, 11, 12], 12, 0.3),
            partial(function, [10, 480, 4000], 5000, 0.1),
            partial(function, [299_000, 300_500], 10**6, 0.3),
        ]
    return probes


def _build_network_probes() -> list[Callable[[], Any]]:
    probes = []
    for sizes in [20, 27], [14, 18, 22]:
        graph, truth = sbm.sample(sizes, (0.55, 0.2), rng=1)
        count, labels = len(sizes) - 1, np.roll(truth, 5)
        probes += [
            *(partial(sbm.race, graph, count, init, rng=2) for init in ("sc", "init", "degree")),
            *(partial(sbm.cbic, graph, 3, kappa=kappa, rng=2) for kappa in (None, 0.5)),
            partial(sbm.racen, graph, count, "degree", rng=2),
            partial(sbm.block_densities, graph, labels),
            partial(sbm.extraction_loss, truth, labels),
            partial(sbm.clustering_loss, truth, labels),
            *(partial(sbm.nmi, truth, labels, skip_shared_background=x) for x in (False, True)),
        ]
        options = [{}, {"floor": 0}, {"known": (0.55, 0.2)}, {"trim": 18}, {"trim": "paper"}]
        for function, keywords in product([sbm.race, sbm.racen], options):
            probes.append(partial(function, graph, count, rng=2, **keywords))
    sparse_graph, _ = sbm.sample([12, 40], (0.7, 0.02), rng=1)
    probes += [partial(sbm.race, sparse_graph, 1, trim=trim, rng=2) for trim in (None, "paper")]
    return probes


def _fit_coefficients(shards: Any, **options: Any) -> Any:
    rule = dlda.fit(shards, **options)
    return rule.coef, rule.intercept


def _build_lda_probes() -> list[Callable[[], Any]]:
    model = {"p": 4, "prior": 0.3, "delta": 1.5}
    designs = [{"n": 200, "k": 5}, {"sizes": (30, 50, 70)}, {"sizes": ((9, 20), (25, 15))}]
    regime = dlda.Regime(**model, **designs[2])
    population = dlda.Population.random(regime, rng=1)
    shards = population.sample(regime, rng=2)
    rules = list(product(["centralized", "one-shot", "two-round"], [False, True]))
    probes = [partial(_fit_coefficients, shards, method=m, correct_bias=c) for m, c in rules]
    for digits, design in product([None, 20], designs):
        arguments = design | {"digits": digits}
        probes.append(partial(dlda.deterministic_equivalent, population.covariance, **arguments))
        probes += [
            partial(function, method, **model, **arguments, correct_bias=correct_bias)
            for function in (dlda.relative_efficiency, dlda.predicted_accuracy)
            for method, correct_bias in rules
        ]
    for digits in None, 20:
        probes += [
            partial(dlda.rule_accuracy, w, 0.4, **vars(population), digits=digits)
            for w in ([1, -2, 0.5, 1], [0, 0, 0, 0])
        ]
        probes += [
            partial(dlda.limit_accuracy, method, c=0.4, prior=0.3, delta=1.5, digits=digits)
            for method in ("one-shot", "two-round")
        ]
    return probes
