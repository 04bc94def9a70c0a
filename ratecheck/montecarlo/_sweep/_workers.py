"""Run replicates in batches on local processes or a Dask cluster, and survive a worker's crash."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from ratecheck.errors import CrashError
from ratecheck.montecarlo._sweep._batch import BatchResult, Task, run_batch
from ratecheck.montecarlo._sweep._data_files import FileUsage
from ratecheck.montecarlo._sweep._generators import Streams
from ratecheck.runtime.cluster import connect_scheduler
from ratecheck.runtime.isolation import WorkerPool
from ratecheck.runtime.worker import ONE_THREAD

_MAX_BATCH_SIZE = 5000
_MIN_BATCH_SECONDS = 0.03
"""Each batch is a transaction of the store, which costs more than a shorter batch would."""


@dataclass(frozen=True)
class Pool:
    """Workers that take a call and give a future, which raises `crash_error` if its worker dies."""

    submit: Callable[..., Future[Any]]
    workers: int
    crash_error: type[Exception]


@contextmanager
def open_local_pool(jobs: int) -> Iterator[Pool]:
    """New processes with one BLAS thread each."""
    with closing(WorkerPool(jobs, environment=ONE_THREAD)) as workers:
        yield Pool(workers.submit, jobs, CrashError)


@contextmanager
def open_cluster_pool(scheduler: Any) -> Iterator[Pool]:
    """The workers of a Dask cluster."""
    with connect_scheduler(scheduler) as client:
        from distributed import KilledWorker

        executor = client.get_executor(pure=False)
        try:
            yield Pool(executor.submit, len(client.nthreads()), KilledWorker)
        finally:
            executor.shutdown(wait=False)


def run_tasks(
    pool: Pool, packed: bytes, streams: Streams, tasks: Iterator[Task], count: int
) -> Iterator[BatchResult]:
    """Yield finished replicates in batches, in no particular order."""
    running: dict[Future[Any], list[Task]] = {}
    returned: deque[Task] = deque()
    crashed_tasks: list[Task] = []
    min_size = 1
    while count or running or crashed_tasks:
        # Two batches a worker keep it busy while its last is stored. Batches shrink near the end.
        while count and len(running) < 2 * pool.workers and not crashed_tasks:
            size = min(max(count // (4 * pool.workers), min_size), _MAX_BATCH_SIZE, count)
            batch = [returned.popleft() for _ in range(min(size, len(returned)))]
            batch += itertools.islice(tasks, size - len(batch))
            running[pool.submit(run_batch, packed, streams, batch)] = batch
            count -= size
        if not running:
            yield _run_isolated_task(pool, packed, streams, crashed_tasks.pop())
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            batch = running.pop(future)
            if isinstance(future.exception(), pool.crash_error):
                crashed_tasks += batch
                continue
            result = future.result()
            min_size = math.ceil(
                _MIN_BATCH_SECONDS * len(result.replicates) / (result.seconds + 1e-4)
            )
            returned += batch[len(result.replicates) :]
            count += len(batch) - len(result.replicates)
            yield result


def _run_isolated_task(pool: Pool, packed: bytes, streams: Streams, task: Task) -> BatchResult:
    """With nothing else running, a worker's crash is caused by this replicate."""
    try:
        result: BatchResult = pool.submit(run_batch, packed, streams, [task]).result()
    except pool.crash_error:
        return BatchResult([(*task, "{}", "the worker process died")], FileUsage({}, frozenset()))
    return result
