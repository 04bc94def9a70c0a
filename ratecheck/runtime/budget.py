"""The one budget of work, shared by evaluation, proof search and counterexample search."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


class BudgetExceededError(Exception):
    """The work or the time of a budget is spent."""


@dataclass
class Budget:
    """Work is counted in units of about 10 µs, so that a busy machine changes no verdict.

    Only a check with a limit on the wall clock has a `deadline`, on `time.monotonic`.
    `interruption_count` counts the blocks that `limit_work` has ended early.
    """

    work: float = math.inf
    deadline: float = math.inf
    interruption_count: int = 0

    def spend(self, work: float) -> None:
        """Count this much work, and raise BudgetExceededError if it is more than remains."""
        self.work -= work
        if self.work < 0 or time.monotonic() > self.deadline:
            raise BudgetExceededError

    @contextmanager
    def limit_work(self, work: float) -> Iterator[None]:
        """Leave the block early if it needs more than `work`, and keep the remainder for later."""
        remaining, allowed = self.work, min(self.work, work)
        self.work = allowed
        try:
            yield
        except BudgetExceededError:
            self.interruption_count += 1
        finally:
            if allowed < math.inf:
                self.work = remaining - (allowed - max(self.work, 0))
        self.spend(0)
