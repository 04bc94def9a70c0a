"""Machines that keep their own data, and the network over which a hub queries them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ratecheck.dlda._moments import Moments
from ratecheck.dlda._solver import Columns


class Machine(NamedTuple):
    """What a machine retains after one pass over its rows. Row j of the moments is class j."""

    name: str
    moments: Moments
    columns: Columns


@dataclass
class Traffic:
    """The cost of a fit: the `rounds` of replies, and the numbers moved by all machines together.

    Agreeing on the labels and the column names is not counted.
    """

    rounds: int = 0
    up: int = 0
    down: int = 0

    @property
    def numbers_sent(self) -> int:
        """Everything sent, in both directions."""
        return self.up + self.down


class InProcessBackend:
    """Runs every machine here. Its twin for a Dask cluster passes futures in place of values."""

    def start(self, step: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Run step(*job) for each job on some machine, and leave the results there."""
        return [step(*job) for job in jobs]

    def map(self, step: Callable[..., Any], states: Sequence[Any], *message: Any) -> list[Any]:
        """Apply `step` where each state lives, and leave the results there."""
        return [step(state, *message) for state in states]

    def gather(self, results: list[Any]) -> list[Any]:
        """Bring results to the hub."""
        return results


@dataclass(frozen=True)
class Network:
    """The hub's only access to the machines. It counts every number that crosses."""

    backend: InProcessBackend
    states: Sequence[Any]
    names: Sequence[str]
    columns: Columns
    traffic: Traffic

    def broadcast(self, step: Callable[..., Any], *message: Any) -> Network:
        """Broadcast `message`; each machine's state becomes step(state, *message)."""
        self.traffic.down += len(self.states) * _count_numbers(message)
        states = self.backend.map(step, self.states, *message)
        return Network(self.backend, states, self.names, self.columns, self.traffic)

    def broadcast_and_gather[Reply](
        self, summary: Callable[..., Reply], *message: Any
    ) -> list[Reply]:
        """One round: broadcast `message`, and collect summary(state, *message) in order."""
        replies = self.backend.gather(list(self.broadcast(summary, *message).states))
        self.traffic.rounds += 1
        self.traffic.up += _count_numbers(replies)
        return replies


def _count_numbers(message: Any) -> int:
    if isinstance(message, np.ndarray):
        return message.size
    return sum(map(_count_numbers, message)) if isinstance(message, tuple | list) else 1
