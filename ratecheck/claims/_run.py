"""The seed, effort and false-alarm budget that checks take from the claim or test around them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal, get_args
lazy from pathlib import Path

from ratecheck.runtime.arguments import require_choice, require_integer, require_real

Effort = Literal["quick", "standard", "deep"]

DEFAULT_ALPHA = 1e-6


@dataclass
class Run:
    """What one claim or test may spend. `key` sets its random streams apart from all others.

    The proofs in the file `stored_certificate` are rechecked in place of a search.
    """

    seed: int = 0
    effort: Effort = "standard"
    alpha: float = DEFAULT_ALPHA
    key: tuple[object, ...] = ()
    stored_certificate: Path | None = None
    _tests: int = field(default=0, init=False, repr=False)

    def __post_init__(self) -> None:
        self.seed = require_integer("seed", self.seed)
        require_choice("effort", self.effort, get_args(Effort))
        require_real("alpha", self.alpha, 0, 1)

    def share(self, fraction: float, *key: object) -> Run:
        """A run with this fraction of the budget, and streams of its own."""
        return Run(self.seed, self.effort, self.alpha * fraction, (*self.key, *key))

    def next_test(self) -> Run:
        """The share of the next test. The k-th gets 1/(k(k+1)), which sums to 1 over any number."""
        self._tests += 1
        return self.share(1 / (self._tests * (self._tests + 1)), self._tests)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Make this the current run for the length of a `with` block."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Run | None] = ContextVar("ratecheck_run", default=None)


def current_run() -> Run | None:
    """The run of the claim that is being checked, or None outside one."""
    return _current.get()


def by_effort[Value](*, quick: Value, standard: Value, deep: Value) -> Value:
    """Pick a value, such as a number of regimes, by the effort of the current run."""
    run = current_run() or Run()
    return {"quick": quick, "standard": standard, "deep": deep}[run.effort]
