"""Run a check on every regime that Hypothesis draws, and shrink the ones where it fails."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from hypothesis.strategies import SearchStrategy

from ratecheck.claims import Result, Run, Table, Verdict, current_run, run_check
from ratecheck.errors import InputError
from ratecheck.montecarlo._regimes import draw_regimes, find_minimal_regime
from ratecheck.montecarlo._streams import allot, keyed_generator
from ratecheck.montecarlo._vacuity import in_regime_search, is_vacuous
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.generators import Seed

_SHRINKING_CHECKS = 12


def across[Regime](
    strategy: SearchStrategy[Regime],
    check: Callable[[Regime], Result],
    *,
    regimes: int = 10,
    alpha: float | None = None,
    rng: Seed = None,
) -> Result:
    """Run `check(regime)` on regimes drawn from a Hypothesis strategy.

    Hypothesis draws regimes, never seeds: each regime has a stream keyed by its `repr`, and is
    checked once. After a failure the regime is shrunk, and the smallest and the worst are checked
    again on unused streams. Only those two tests can refute, so the search adds no false alarm.
    Sampling regimes proves nothing, so the best verdict is "supported". A regime whose check could
    not fail is skipped, and the verdict is "error" if every regime is skipped.
    """
    if not isinstance(strategy, SearchStrategy):
        raise InputError(f"strategy must be a Hypothesis strategy, got {strategy!r:.60}")
    count = require_integer("regimes", regimes, least=1)
    alpha, rng = allot(alpha, rng)
    search = _Search(check, int(rng.integers(2**63)), alpha / (2 * count))
    trials = [search.screen_regime(regime) for regime in draw_regimes(strategy, count, search.seed)]
    rows = [(repr(trial.regime), trial.status, trial.result.summary) for trial in trials]
    table = Table("Regimes", ["regime", "verdict", "finding"], rows)
    if not any(trial.failed for trial in trials):
        return _report_no_failure(trials).showing(table)
    smallest = find_minimal_regime(strategy, search.build_shrink_condition(), count, search.seed)
    worst = max(search.trials.values(), key=lambda trial: (trial.failed, trial.severity)).regime
    candidates = {"smallest": smallest, "worst": worst}
    if repr(smallest) == repr(worst):
        candidates = {"smallest and worst": worst}
    confirmed = {
        name: search.run_trial(regime, "confirm", alpha / 2) for name, regime in candidates.items()
    }
    return _report_failures(confirmed).showing(table)


@dataclass(frozen=True)
class _Trial[Regime]:
    """One check of one regime. Its seed and level are enough to repeat it."""

    regime: Regime
    seed: int
    alpha: float
    result: Result

    @property
    def failed(self) -> bool:
        return self.result.verdict in (Verdict.REFUTED, Verdict.ERROR)

    @property
    def skipped(self) -> bool:
        return is_vacuous(self.result.evidence)

    @property
    def status(self) -> str:
        return "skipped" if self.skipped else self.result.verdict

    @property
    def severity(self) -> float:
        return float(self.result.evidence.get("severity", 0))

    def build_evidence(self) -> dict[str, Any]:
        run = {"regime": repr(self.regime), "seed": self.seed, "alpha": self.alpha}
        return {**self.result.evidence, **run, "verdict": self.status}


class _Search[Regime]:
    def __init__(
        self, check: Callable[[Regime], Result], seed: int, screening_alpha: float
    ) -> None:
        self._check, self.seed, self._screening_alpha = check, seed, screening_alpha
        self.trials: dict[str, _Trial[Regime]] = {}

    def run_trial(self, regime: Regime, stage: str, alpha: float) -> _Trial[Regime]:
        if " at 0x" in repr(regime):
            raise InputError(f"a regime needs a repr that shows its values, got {regime!r}")
        seed = int(keyed_generator(self.seed, regime, stage).integers(2**48))
        run = Run(seed, (current_run() or Run()).effort, alpha)
        with in_regime_search.set(True):
            return _Trial(regime, seed, alpha, run_check(lambda: self._check(regime), run))

    def screen_regime(self, regime: Regime) -> _Trial[Regime]:
        if repr(regime) not in self.trials:
            self.trials[repr(regime)] = self.run_trial(regime, "screen", self._screening_alpha)
        return self.trials[repr(regime)]

    def build_shrink_condition(self) -> Callable[[Regime], bool]:
        """Whether a regime fails. A few new regimes are checked, and only during shrinking."""
        allowed, has_started = len(self.trials), False

        def is_failing(regime: Regime) -> bool:
            nonlocal allowed, has_started
            if repr(regime) not in self.trials and len(self.trials) >= allowed:
                return False
            failed = self.screen_regime(regime).failed
            if failed and not has_started:
                has_started, allowed = True, allowed + _SHRINKING_CHECKS
            return failed

        return is_failing


def _report_no_failure[Regime](trials: list[_Trial[Regime]]) -> Result:
    evidence = {"regimes": [trial.build_evidence() for trial in trials]}
    skipped = [trial for trial in trials if trial.skipped]
    trials = [trial for trial in trials if not trial.skipped]
    if not trials:
        summary = f"all {len(skipped)} regimes are vacuous; in {skipped[0].regime!r}: "
        return Result(Verdict.ERROR, summary + skipped[0].result.summary, evidence=evidence)
    if undecided := [trial for trial in trials if not trial.result]:
        first = undecided[0]
        summary = f"{len(undecided)} of {len(trials)} regimes are undecided; in {first.regime!r}: "
        return Result(Verdict.INCONCLUSIVE, summary + first.result.summary, evidence=evidence)
    closest = max(trials, key=lambda trial: trial.severity)
    note = f" ({len(skipped)} more skipped as vacuous)" if skipped else ""
    summary = f"no violation in {len(trials)} regimes{note}; in {closest.regime!r}: "
    return Result(Verdict.SUPPORTED, summary + closest.result.summary, evidence=evidence)


def _report_failures[Regime](confirmed: dict[str, _Trial[Regime]]) -> Result:
    steps = [
        line
        for name, trial in confirmed.items()
        for line in [f"{name} regime: {trial.regime!r}", f"  {trial.result.summary}"]
    ]
    evidence = {
        "failures": [trial.build_evidence() for trial in confirmed.values() if trial.failed]
    }
    for trial in confirmed.values():
        if trial.failed:
            return replace(
                trial.result,
                summary=f"in {trial.regime!r}: {trial.result.summary}",
                steps=[*steps, *trial.result.steps]
                if trial.result.verdict == Verdict.ERROR
                else steps,
                witness={"regime": repr(trial.regime), **(trial.result.witness or {})},
                evidence=evidence,
            )
    summary = "a regime failed once, but not again on fresh data; a violation may be borderline"
    return Result(Verdict.INCONCLUSIVE, summary, steps=steps, evidence=evidence)
