"""Machines on a Dask cluster. Rows are reduced to moments on the worker that holds them.

Every step is a pure task and the hub adds replies in machine order, so the work of a lost worker
is redone and the rule does not depend on which worker did what.
"""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ratecheck.dlda._digest import Digest, digest_shards
from ratecheck.dlda._machines import InProcessBackend
from ratecheck.dlda._partitions import check_row_order, find_shuffles, pair_partitions
from ratecheck.errors import InputError
from ratecheck.runtime.cluster import connect_scheduler

_TASK = "ratecheck_machine"


class Cluster(InProcessBackend):
    """Runs each machine's steps as Dask tasks."""

    def __init__(self, client: Any) -> None:
        self.client = client
        client.run_on_scheduler(_disable_work_stealing)

    def submit(self, step: Callable[..., Any], *futures: Any, **placement: Any) -> Any:
        """Start step(*futures)."""
        key = f"{_TASK}-{uuid.uuid4().hex}"
        return self.client.submit(
            partial(_capture_input_error, step), *futures, key=key, **placement
        )

    def start(self, step: Callable[..., Any], jobs: Sequence[tuple[Any, ...]]) -> list[Any]:
        return [self.submit(partial(step, *job)) for job in jobs]

    def map(self, step: Callable[..., Any], states: Sequence[Any], *message: Any) -> list[Any]:
        return [self.submit(partial(_call_with_message, step, message), state) for state in states]

    def gather(self, results: list[Any]) -> list[Any]:
        outcomes: list[Any] = self.client.gather(results)
        for outcome in outcomes:
            if isinstance(outcome, InputError):
                raise outcome
        return outcomes


def _disable_work_stealing() -> None:
    """An idle worker would otherwise take over a waiting task, and copy its rows to do so."""
    from distributed import stealing

    stealing.fast_tasks.add(_TASK)


def _call_with_message(step: Callable[..., Any], message: tuple[Any, ...], state: Any) -> Any:
    return step(state, *message)


def _capture_input_error(step: Callable[..., Any], *states: Any) -> Any:
    """Return an InputError as a value, so that the hub raises it and no worker logs a crash."""
    if states and isinstance(states[0], InputError):
        return states[0]
    try:
        return step(*states)
    except InputError as error:
        return error


@contextmanager
def connect_cluster(scheduler: Any) -> Iterator[Cluster]:
    """The backend for a scheduler's address or a Client."""
    with connect_scheduler(scheduler) as client:
        yield Cluster(client)


def digest_partitions(X: Any, y: Any) -> tuple[InProcessBackend, list[Any]]:
    """Make a machine of each partition of a Dask array or frame, on the current Client if any."""
    import distributed
    from dask.base import compute
    from dask.delayed import delayed

    pairs = pair_partitions(X, y)
    steps = [partial(_digest_partition, f"partition {i}") for i in range(len(pairs))]
    try:
        client = distributed.get_client()
    except ValueError:
        tasks = [delayed(step)(*pair) for step, pair in zip(steps, pairs, strict=True)]
        return InProcessBackend(), list(compute(*tasks))
    cluster, digests = Cluster(client), {}
    if find_shuffles([pairs[0][0]]):
        # One task needs both, so a lost worker cannot leave labels from an earlier shuffle.
        tasks = [
            delayed(_capture_input_error)(step, *pair)
            for step, pair in zip(steps, pairs, strict=True)
        ]
        return cluster, list(client.compute(tasks))
    futures = client.compute([partition for pair in pairs for partition in pair])
    rows, labels = futures[::2], futures[1::2]
    # Each partition is let go once it is handed on, so the data never has to fit in memory.
    waiting: dict[Any, list[tuple[int, Any]]] = {}
    for i, future in enumerate(rows):
        waiting.setdefault(future.key, []).append((i, labels[i]))
    arrivals = distributed.as_completed(rows)
    del futures, rows, labels
    for future in arrivals:
        i, label = waiting[future.key].pop()
        holders = client.who_has([future]).get(future.key) or None
        digests[i] = cluster.submit(
            steps[i], future, label, workers=holders, allow_other_workers=bool(holders), priority=1
        )
    return cluster, [digests[i] for i in sorted(digests)]


def _digest_partition(name: str, rows: Any, y: Any) -> Digest:
    check_row_order(rows, y)
    return digest_shards({name: (rows, y)})
