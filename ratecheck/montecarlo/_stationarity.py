"""Check that a Markov kernel leaves a target distribution invariant."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ratecheck.claims import Result
from ratecheck.errors import InputError
from ratecheck.montecarlo._decision import DEFAULT_POWER
from ratecheck.montecarlo._distributions import same_distribution
from ratecheck.montecarlo._goodness._outcomes import is_vectorised
from ratecheck.montecarlo._goodness._references import build_sampler
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.generators import Seed


def stationary(
    kernel: Callable[..., Any],
    target: Any,
    *,
    steps: int = 20,
    tolerance: float,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int | None = None,
    rng: Seed = None,
) -> Result:
    """Check that `kernel(rng, state)`, which returns the next state, preserves `target`.

    Each replicate is a chain that starts from `target` (any reference of `same_distribution`), and
    its last state is compared with `target`. A chain runs `steps` or `steps` + 1 steps at random,
    since a periodic kernel can return to the target without preserving it. A kernel with a
    parameter `size` advances that many chains at once. Mixing is not tested.
    """
    if not callable(kernel):
        raise InputError(f"kernel must be a function of rng and state, got {kernel!r:.60}")
    steps = require_integer("steps", steps, least=1)
    sampler = build_sampler(target)
    is_sampler_vectorised = is_vectorised(sampler)

    def draw_initial_states(rng: np.random.Generator, size: int) -> Any:
        if is_sampler_vectorised:
            return sampler(rng, size=size)
        return [copy.deepcopy(sampler(rng)) for _ in range(size)]

    def run_chain(rng: np.random.Generator) -> Any:
        (state,) = draw_initial_states(rng, 1)
        for _ in range(steps + (rng.random() < 0.5)):
            state = kernel(rng, state)
        return state

    def run_chains(rng: np.random.Generator, size: int) -> Any:
        states = np.array(initial_states := draw_initial_states(rng, size))
        if states.dtype.kind == "U":  # NumPy would turn the 2 of ("b", 2) into text.
            states = np.array(initial_states, dtype=object)
        for _ in range(steps):
            states = np.asarray(kernel(rng, states, size=size))
        has_extra_step = (rng.random(size) < 0.5).reshape(-1, *[1] * (states.ndim - 1))
        return np.where(has_extra_step, kernel(rng, states.copy(), size=size), states)

    result = same_distribution(
        run_chains if is_vectorised(kernel, argument_count=1) else run_chain,
        target,
        tolerance=tolerance,
        alpha=alpha,
        power=power,
        max_samples=max_samples,
        rng=rng,
    )
    return replace(result, summary=f"after {steps} or {steps + 1} steps, {result.summary}")
