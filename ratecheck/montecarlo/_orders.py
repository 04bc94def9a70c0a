"""Orders in probability, as far as a finite range of sizes can show them.

No finite range settles a statement about n → ∞, so each summary names the sizes that it compares.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ratecheck.claims import Plot, Result, Verdict, all_of
from ratecheck.errors import InputError
from ratecheck.montecarlo._decision import DEFAULT_POWER, decide_verdict
from ratecheck.montecarlo._replicates import Draw, Values
from ratecheck.montecarlo._sequential import BettingTest
from ratecheck.montecarlo._sized_sample import SizedSample
from ratecheck.montecarlo._streams import allot
from ratecheck.runtime.arguments import require_integer, require_real
from ratecheck.runtime.generators import Seed

type Rate = Callable[[int], float]

_MIN_SEPARATION = 1.3
"""Below this factor between two rates, a second-order term can pass for either."""
_BLOCK_SIZE = 4
"""Maxima of a few draws are compared, since tightness is about the upper tail."""
_PARTLY_EXTENDED_EXPONENT, _UNEXTENDED_EXPONENT = 1 / 8, 1 / 5
"""If the sizes could not be fully extended, growth below this power of n may be a transient."""
_TRANSIENT_BLOCKS = 256


def order_in_probability(
    draw: Draw,
    rate: Rate,
    *,
    sizes: Sequence[int],
    rival: Rate | None = None,
    sharp: bool = False,
    max_size: int | None = None,
    alpha: float | None = None,
    power: float = DEFAULT_POWER,
    max_samples: int = 100_000,
    rng: Seed = None,
) -> Result:
    """Check that X = `draw(rng, n)` is O_p(`rate(n)`) over `sizes`, and not as large as `rival`.

    The rival is a slower rate, by default rate(n)·log n. If rival/rate grows by a factor g from a
    smaller size to the largest, |X|/rate should not grow at all, and would grow by g under the
    rival. A median growth above g^(1/2) is a violation, and the claim is supported once growth by
    g^(3/4) is ruled out; both are exact sign tests. The smallest and the middle size are compared
    with the largest. With `sharp`, falling by those factors counts too, so the order is Θ_p.

    A violation refutes only if it persists at the largest sizes. For that the sizes are extended up
    to `max_size`, or by default up to three times while a replicate draws few random numbers.

    A `draw(n)` with one parameter is deterministic, such as a solver's error. Its values are
    compared directly, and its sizes are extended only up to an explicit `max_size`.
    """
    alpha, rng = allot(alpha, rng)
    is_deterministic = callable(draw) and len(inspect.signature(draw).parameters) == 1
    sample = SizedSample(
        (lambda _, n: draw(n)) if is_deterministic else draw,
        lambda values, n: np.abs(values) / _evaluate_rate("rate", rate, n),
        sizes,
        max_size,
        rng,
    )
    _evaluate_rate("rate", rate, sample.first)

    def compute_separation(start: int, end: int) -> float:
        low, high = (
            math.log(n) if rival is None else _evaluate_rate("rival", rival, n) / rate(n)
            for n in sorted((start, end))
        )
        return high / low

    if (separation := compute_separation(sample.first, sample.last)) < _MIN_SEPARATION:
        return Result(
            Verdict.INCONCLUSIVE,
            f"from n = {sample.first} to {sample.last} the rival gains only a factor "
            f"{separation:.3g} on the rate, so this range cannot tell them apart; "
            f"{_MIN_SEPARATION} is needed",
        )
    starts = [
        n
        for n in dict.fromkeys([sample.first, sample.middle])
        if compute_separation(n, sample.last) >= _MIN_SEPARATION
    ]
    pairs = [(n, sample.last) for n in starts] + [(sample.last, n) for n in starts if sharp]
    test = _GrowthTest(
        sample,
        compute_separation,
        alpha / len(pairs),
        1 - require_real("power", power, 0, 1),
        require_integer("max_samples", max_samples, least=1),
        is_deterministic,
    )
    return _check_pairs(test, pairs).showing(test.build_plot())


@dataclass(frozen=True)
class _GrowthTest:
    """Compares |X|/rate between two sizes."""

    sample: SizedSample
    compute_separation: Callable[[int, int], float]
    alpha: float
    miss_probability: float
    max_samples: int
    is_deterministic: bool

    def compare_sizes(self, start: int, end: int, *, confirming: bool = False) -> Result:
        """With `confirming`, only a refutation matters, so the test may stop sooner without one."""
        separation = self.compute_separation(start, end)
        allowed, excluded = separation**0.5, separation**0.75
        if self.sample.is_truncated:
            is_extended = self.sample.sizes[-1] > self.sample.last
            exponent = _PARTLY_EXTENDED_EXPONENT if is_extended else _UNEXTENDED_EXPONENT
            allowed = max(allowed, (max(start, end) / min(start, end)) ** exponent)
        if confirming:
            excluded = allowed * separation**0.25
        compare = self._compare_values if self.is_deterministic else self._run_sign_tests
        verdict, growth, replicates, conclusion = compare(start, end, allowed, excluded)
        return Result(
            verdict,
            f"|X|/rate grows by {growth:.3g} against {separation:.3g} for the rival{conclusion}",
            evidence={
                "growth": growth,
                "rival_growth": separation,
                "replicates": replicates,
                "alpha": self.alpha,
            },
        )

    def find_largest_pair(self) -> tuple[int, int]:
        """The largest size, and the nearest one at which the rival is separated from the rate."""
        *smaller, end = self.sample.sizes
        separated = (n for n in smaller if self.compute_separation(n, end) >= _MIN_SEPARATION)
        return max(separated, default=self.sample.first), end

    def has_transient(self) -> bool:
        """Whether |X|/rate falls and then levels off, as when a decaying term masks slow growth."""
        sample = self.sample
        if self.is_deterministic or sample.middle == sample.first or sample.max_size == sample.last:
            return False

        def estimate_slope(start: int, end: int, min_blocks: int) -> tuple[float, float]:
            """The log growth in units of the rival's, and its standard error."""
            maxima = [
                self._get_maxima(n, 0, max(sample.get_count(n) // _BLOCK_SIZE, min_blocks))
                for n in (start, end)
            ]
            with np.errstate(divide="ignore", invalid="ignore"):
                before, after = map(np.log, maxima)
                unit = np.log(self.compute_separation(start, end))
                error = np.sqrt(before.var() / before.size + after.var() / after.size)
                return float((after.mean() - before.mean()) / unit), float(error / unit)

        # The first estimates reuse the cached values, so most claims need no further draws.
        early, early_error = estimate_slope(sample.first, sample.middle, 3)
        late, _ = estimate_slope(sample.middle, sample.last, 3)
        if not (early - 3 * early_error < -0.8 and late > -0.7):
            return False
        early, _ = estimate_slope(sample.first, sample.middle, _TRANSIENT_BLOCKS)
        late, _ = estimate_slope(sample.middle, sample.last, 3)
        return early < -0.5 < late

    def build_plot(self) -> Plot:
        if self.is_deterministic:
            return self.sample.build_plot("|X| / rate", min_count=1)
        return self.sample.build_plot("|X| / rate")

    def _get_maxima(self, n: int, start_block: int, stop_block: int) -> Values:
        values = self.sample.get_values(n, _BLOCK_SIZE * start_block, _BLOCK_SIZE * stop_block)
        return values.reshape(-1, _BLOCK_SIZE).max(axis=1)

    def _compare_values(
        self, start: int, end: int, allowed: float, _excluded: float
    ) -> tuple[Verdict, float, int, str]:
        before, after = (self.sample.get_values(n, 0, 1) for n in (start, end))
        verdict = decide_verdict(violated=after[0] > allowed * before[0], cleared=True)
        conclusion = f", without randomness; growth by {allowed:.3g} is allowed"
        return verdict, _divide_medians(after, before), 1, conclusion

    def _run_sign_tests(
        self, start: int, end: int, allowed: float, excluded: float
    ) -> tuple[Verdict, float, int, str]:
        violation, clearance = (
            BettingTest(0.5, level, low=0, high=1, resolution=0.05)
            for level in (self.alpha, self.miss_probability)
        )
        max_samples = self.sample.cap_samples(self.max_samples)
        verdict, block_count = Verdict.INCONCLUSIVE, 0
        while verdict == Verdict.INCONCLUSIVE and _BLOCK_SIZE * block_count < max_samples:
            stop = block_count + 1 + block_count // 8
            before, after = (self._get_maxima(n, block_count, stop) for n in (start, end))
            violation.update((after > allowed * before).astype(float))
            clearance.update((after <= excluded * before).astype(float))
            verdict = decide_verdict(violated=violation.rejected, cleared=clearance.rejected)
            block_count = stop
        before, after = (self._get_maxima(n, 0, block_count) for n in (start, end))
        alpha, power = self.alpha, 1 - self.miss_probability
        conclusion = {
            Verdict.REFUTED: f"growth by at most {allowed:.3g} is rejected at level {alpha:.2g}",
            Verdict.SUPPORTED: f"growth by {excluded:.3g} is ruled out with power {power:g}",
            Verdict.INCONCLUSIVE: "too few to tell: raise max_samples or widen the sizes",
        }[verdict]
        replicates = _BLOCK_SIZE * block_count
        conclusion = f", in {replicates:,} replicates a size; {conclusion}"
        return verdict, _divide_medians(after, before), replicates, conclusion


def _check_pairs(test: _GrowthTest, pairs: Sequence[tuple[int, int]]) -> Result:
    """Compare the given sizes. Only a comparison of the largest sizes can refute."""
    sample, parts = test.sample, {}
    for start, end in pairs:
        parts[f"n = {start} to {end}"] = part = test.compare_sizes(start, end)
        if not part:
            break
    is_violated = part.verdict == Verdict.REFUTED
    if is_violated or (part and test.has_transient()):
        if sample.max_size is not None or not test.is_deterministic:
            sample.extend()
        is_reversed = is_violated and start > end
        start, end = sorted(test.find_largest_pair(), reverse=is_reversed)
        if is_violated or sample.sizes[-1] > sample.last:
            final = test.compare_sizes(start, end, confirming=is_violated)
            if is_violated and final.verdict != Verdict.REFUTED:
                return _report_transient_violation(all_of(parts), final, start, end)
            parts = {name: result for name, result in parts.items() if result}
            parts[f"n = {start} to {end}"] = final
    result = all_of(parts)
    if result.verdict == Verdict.REFUTED:
        sample.require_independence(start, end)
    if result and not test.is_deterministic:
        sample.require_randomness()
    if result:
        return replace(result, summary="; ".join(f"{k}: {v.summary}" for k, v in parts.items()))
    return result


def _report_transient_violation(violation: Result, final: Result, start: int, end: int) -> Result:
    summary = (
        f"{violation.summary}; but the violation is not confirmed from n = {start} to {end}, where "
        f"the growth is {final.evidence['growth']:.3g}: try larger sizes, or set max_size"
    )
    return replace(violation, verdict=Verdict.INCONCLUSIVE, summary=summary)


def _divide_medians(numerator: Values, denominator: Values) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.median(numerator) / np.median(denominator))


def _evaluate_rate(name: str, rate: Rate, n: int) -> float:
    if not callable(rate):
        raise InputError(f"{name} must be a function of n, such as lambda n: n**-0.5, got {rate!r}")
    return require_real(f"{name}({n})", rate(n), 0)
