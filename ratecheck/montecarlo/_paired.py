"""Check that one method's expected loss is not worse than another's, on common random numbers."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from ratecheck.claims import Result, Verdict
from ratecheck.errors import ReplicateError
from ratecheck.montecarlo._decision import DEFAULT_POWER, Plan
from ratecheck.montecarlo._goodness._outcomes import is_vectorised
from ratecheck.montecarlo._means import mean
from ratecheck.montecarlo._replicates import Draw, Replicates, Values
from ratecheck.montecarlo._streams import allot
from ratecheck.runtime.arguments import require_real
from ratecheck.runtime.generators import Seed

_INDIFFERENCE_FRACTION = 0.01
_MIN_CONSTANT_COUNT = 5000


def not_worse(
    loss: Draw,
    baseline: Draw,
    *,
    margin: float,
    bounds: tuple[float, float] | None = None,
    light_tails: bool = False,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int | None = None,
    rng: Seed = None,
) -> Result:
    """Check that the mean of `loss(rng)` exceeds that of `baseline(rng)` by less than `margin`.

    Both get a generator in the same state, so they see the same data if they draw it first and in
    the same way. This is `mean` on the paired differences: a pass rules out an excess of `margin`,
    and a refutation shows one above 99% of it. It is exact if `bounds` gives the losses' range.
    """
    margin = require_real("margin", margin, 0)
    low, high = -np.inf, np.inf
    if bounds is not None:
        low = require_real("bounds[0]", bounds[0])
        high = require_real("bounds[1]", bounds[1], low)
    methods = [(method, is_vectorised(method)) for method in (loss, baseline)]

    def draw_losses(method: Draw, seed: np.int64, options: dict[str, int]) -> Values:
        losses = np.array(method(np.random.default_rng(seed), **options), dtype=float)
        if losses.shape != tuple(options.values()):
            expected = f"`size` = {options['size']} losses at once" if options else "one number"
            raise ReplicateError(f"a loss must return {expected}, got shape {losses.shape}")
        if (outside := losses[(losses < low) | (losses > high)]).size:
            raise ReplicateError(f"a loss gave {outside[0]}, outside the bounds {[low, high]}")
        return losses

    def draw_pairs(rng: np.random.Generator, size: int) -> Values:
        seed = rng.integers(2**63)
        return np.column_stack(
            [
                draw_losses(method, seed, {"size": size} if has_size else {})
                for method, has_size in methods
            ]
        )

    def draw_pair(rng: np.random.Generator) -> Any:
        return draw_pairs(rng, 1)[0]

    draw: Draw = draw_pairs if all(has_size for _, has_size in methods) else draw_pair

    @functools.wraps(draw)
    def draw_difference(rng: np.random.Generator, **size: int) -> Any:
        return np.subtract(*draw(rng, **size).T)

    alpha, rng = allot(alpha, rng)
    plan = Plan(alpha, power, margin)
    if bounds is None:
        if result := _check_constant_difference(
            Replicates(draw, rng, shape=(2,)), plan, max_samples
        ):
            return result
        power = 1 - plan.miss_probability / 2
    result = mean(
        draw_difference,
        at_most=(1 - _INDIFFERENCE_FRACTION) * margin,
        tolerance=_INDIFFERENCE_FRACTION * margin,
        bounds=None if bounds is None else (low - high, high - low),
        light_tails=light_tails,
        alpha=alpha,
        power=power,
        max_samples=max_samples,
        rng=rng,
    )
    return replace(result, summary=f"loss - baseline, with margin {margin:g}: {result.summary}")


def _check_constant_difference(
    pairs: Replicates, plan: Plan, max_samples: int | None
) -> Result | None:
    """A pass for methods that always agree, whose differences give `mean` no scale; else None.

    If losses have the observed range R, an excess of g over a constant difference needs exceptions
    of probability g/2R or more, and n pairs have none with probability at most exp(-ng/2R).
    """
    low, high, differences = np.inf, -np.inf, set()
    for losses in pairs.iterate_batches(max_samples, first=32):
        differences.update(np.unique(losses[:, 0] - losses[:, 1]).tolist())
        low, high = min(low, losses.min()), max(high, losses.max())
        difference = max(differences)
        if len(differences) > 1 or difference >= plan.tolerance:
            break
        if pairs.count < _MIN_CONSTANT_COUNT:
            continue
        if high - low == abs(difference):
            break
        if pairs.count * (plan.tolerance - difference) >= -2 * (high - low) * np.log(
            plan.miss_probability / 2
        ):
            return plan.build_result(
                Verdict.SUPPORTED,
                f"loss - baseline is always {difference:.6g}",
                replicates=pairs.count,
                violation=difference,
                approximate=True,
                evidence={"estimate": difference},
            )
    return None
