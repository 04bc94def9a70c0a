"""Multilevel splitting for P(score(Z) > threshold), where Z is standard normal.

At each level, Markov chains start from the states that exceed it and sample Z given that event
(subset simulation: Au and Beck 2001). The move z' = √(1 - σ²) z + σξ preserves the normal
distribution, and is accepted if it stays above the level. Every state of every chain is kept
(Dau and Chopin 2022, JRSS B 84, 114-148). A pilot run fixes the levels and each σ, so that later
runs are independent, nonnegative and exactly unbiased.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ratecheck.errors import InputError, ReplicateError
from ratecheck.montecarlo._replicates import Values
from ratecheck.runtime.arguments import require_integer, require_real

type Score = Callable[[Values], Any]

_CHAIN_LENGTH = 20
_PILOT_CHAIN_COUNT = 20
_SURVIVAL_FRACTION = 0.2
_TARGET_ACCEPTANCE = 0.35
_MAX_LEVEL_COUNT = 150


class SplittingSampler:
    """The levels of one problem. `call_count` is the number of rows scored so far."""

    def __init__(
        self, score: Score, dimension: int, threshold: float, rng: np.random.Generator
    ) -> None:
        if not callable(score):
            raise InputError(f"score must be a function of an array, got {score!r:.60}")
        self._score, self._rng = score, rng
        self._dimension = require_integer("dimension", dimension, least=1)
        self._threshold = require_real("threshold", threshold)
        self.call_count = 0
        self._schedule = self._run_pilot()

    def count_calls(self, chain_count: int) -> int:
        """The rows that one run with this many chains scores."""
        return chain_count * (_CHAIN_LENGTH + (_CHAIN_LENGTH - 1) * len(self._schedule))

    def sample_runs(self, run_count: int, chain_count: int) -> Values:
        """Each run's estimate (columns) of exceeding each level, and last the threshold (rows)."""
        states, scores = self._sample_prior(run_count, chain_count)
        fractions = []
        for level, step_size in self._schedule:
            fractions.append((scores > level).mean(axis=1))
            states, scores, _ = self._sample_above_level(states, scores, level, step_size)
        fractions.append((scores > self._threshold).mean(axis=1))
        return np.cumprod(fractions, axis=0)

    def _run_pilot(self) -> list[tuple[float, float]]:
        """Each level below the threshold, with its step size σ."""
        states, scores = self._sample_prior(1, _PILOT_CHAIN_COUNT)
        schedule: list[tuple[float, float]] = []
        step_size = 0.7
        while len(schedule) < _MAX_LEVEL_COUNT:
            level = float(np.quantile(scores, 1 - _SURVIVAL_FRACTION, method="lower"))
            if level == scores.max():  # An atom: use the next value below it.
                level = float(scores[scores < level].max(initial=-math.inf))
            if not -math.inf < level < self._threshold:
                break
            schedule.append((level, step_size))
            states, scores, acceptance = self._sample_above_level(states, scores, level, step_size)
            step_size = min(step_size * math.exp(2 * (acceptance - _TARGET_ACCEPTANCE)), 1)
        return schedule

    def _sample_prior(self, run_count: int, chain_count: int) -> tuple[Values, Values]:
        states = self._rng.standard_normal(
            (run_count, chain_count * _CHAIN_LENGTH, self._dimension)
        )
        return states, self._evaluate_scores(states)

    def _sample_above_level(
        self, states: Values, scores: Values, level: float, step_size: float
    ) -> tuple[Values, Values, float]:
        """New states and scores above `level` for each run, and the acceptance rate."""
        run_count, chain_count = len(scores), scores.shape[1] // _CHAIN_LENGTH
        starts = np.array([self._resample_survivors(row, level, chain_count) for row in scores])
        runs = np.arange(run_count)[:, None]
        chains, chain_scores, acceptance = [states[runs, starts]], [scores[runs, starts]], 0.0
        for _ in range(_CHAIN_LENGTH - 1):
            noise = self._rng.standard_normal(chains[-1].shape)
            proposals = math.sqrt(1 - step_size**2) * chains[-1] + step_size * noise
            proposal_scores = self._evaluate_scores(proposals)
            is_accepted = proposal_scores > level
            chains.append(np.where(is_accepted[..., None], proposals, chains[-1]))
            chain_scores.append(np.where(is_accepted, proposal_scores, chain_scores[-1]))
            acceptance += float(is_accepted.mean()) / (_CHAIN_LENGTH - 1)
        return np.concatenate(chains, axis=1), np.concatenate(chain_scores, axis=1), acceptance

    def _resample_survivors(self, scores: Values, level: float, count: int) -> NDArray[np.intp]:
        """Systematic resampling of the survivors, in order of score to reduce the variance."""
        # A run with no survivor has the estimate 0, whichever state it continues from.
        survivor_count = max(int((scores > level).sum()), 1)
        positions = (np.arange(count) + self._rng.random()) * survivor_count / count
        return np.argsort(-scores, kind="stable")[positions.astype(np.intp)]

    def _evaluate_scores(self, states: Values) -> Values:
        rows = states.reshape(-1, self._dimension).copy()  # `score` may write to its argument.
        try:
            scores = np.asarray(self._score(rows), dtype=float)
        except Exception as error:
            raise ReplicateError(f"score raised {type(error).__name__}: {error}") from error
        if scores.shape not in [(len(rows),), (len(rows), 1)]:
            raise InputError(
                f"score must return one number for each row of an array of shape {rows.shape}, "
                f"got shape {scores.shape}"
            )
        if np.isnan(scores).any():
            raise ReplicateError("score returned NaN")
        self.call_count += len(rows)
        return scores.reshape(states.shape[:-1])
