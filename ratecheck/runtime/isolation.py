"""Calls with a time limit, on one worker process or on several."""

import importlib
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
lazy import resource
lazy from concurrent.futures import Future, ThreadPoolExecutor, wait
lazy from pathlib import Path
lazy from queue import SimpleQueue
lazy from typing import Any

from ratecheck.runtime.worker import Worker

# One worker a thread, since Linux kills a worker when the thread that started it exits.
_local = threading.local()


def call_isolated[T](
    function: Callable[..., T], *arguments: Any, time_limit: float, preload: Sequence[str] = ()
) -> T:
    """Return `function(*arguments)` from a child process, or raise TimeLimitError or CrashError.

    The process is reused by later calls. It imports the modules in `preload` before the clock
    starts.
    """
    worker = _get_worker()
    worker.call(_import_modules, preload)
    return worker.call(function, *arguments, time_limit=time_limit)


def start_worker(preload: Sequence[str]) -> None:
    """Start the process of `call_isolated` early, so that its imports overlap the caller's work."""
    _get_worker().start(preload)


@contextmanager
def limit_memory(byte_count: int) -> Iterator[None]:
    """On Linux, let the process grow by at most `byte_count`. C code may abort at the limit."""
    if sys.platform != "linux":
        yield
        return
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    page_count = int(Path("/proc/self/statm").read_bytes().split()[0])
    limit = page_count * resource.getpagesize() + byte_count
    if soft == resource.RLIM_INFINITY or limit < soft:
        resource.setrlimit(resource.RLIMIT_AS, (limit, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


def _get_worker() -> Worker:
    if getattr(_local, "pid", None) != os.getpid():
        _local.pid, _local.worker = os.getpid(), Worker()
    worker: Worker = _local.worker
    return worker


def _import_modules(names: Sequence[str]) -> None:
    for name in names:
        importlib.import_module(name)


class WorkerPool:
    """Runs calls on `jobs` processes. A call whose process dies raises CrashError."""

    def __init__(self, jobs: int, *, environment: Mapping[str, str]) -> None:
        self._workers = [Worker(environment=environment) for _ in range(jobs)]
        self._threads, self._local = ThreadPoolExecutor(jobs), threading.local()
        self._unassigned = list(self._workers)
        self._pending: set[Future[Any]] = set()

    def submit[T](self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Schedule `function(*arguments)` on the next idle process."""

        def call_worker() -> T:
            if not hasattr(self._local, "worker"):
                self._local.worker = self._unassigned.pop()
            worker: Worker = self._local.worker
            return worker.call(function, *arguments)

        future = self._threads.submit(call_worker)
        self._pending.add(future)
        future.add_done_callback(self._pending.discard)
        return future

    def close(self) -> None:
        """Cancel the calls that have not started, and kill the processes."""
        for future in list(self._pending):
            future.cancel()
        while running := list(self._pending):  # A process may still be starting.
            for worker in self._workers:
                worker.kill()
            wait(running, timeout=0.05)
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()


def map_isolated[Task, T](
    function: Callable[[Task], T],
    tasks: Iterable[tuple[Task, float]],
    *,
    jobs: int,
    initializer: Callable[[], object] | None = None,
    environment: Mapping[str, str] | None = None,
) -> Iterator[tuple[Task, T | Exception]]:
    """Run (task, time limit) pairs on `jobs` processes; yield each result or error when ready.

    `initializer` and `environment` are as in `Worker`. Adjacent tasks share imports and cached
    work, so each process has a contiguous queue of them, and then steals from the end of the
    longest queue. Every second queue is reversed, so that two processes work towards each other.
    """
    pending = list(tasks)
    count = min(jobs, len(pending))
    queues = [
        deque(pending[index * len(pending) // count : (index + 1) * len(pending) // count])
        for index in range(count)
    ]
    for queue in queues[1::2]:
        queue.reverse()
    finished: SimpleQueue[tuple[Task, T | Exception]] = SimpleQueue()

    def drain_queues(worker: Worker, queue: deque[tuple[Task, float]]) -> None:
        with closing(worker):
            while any(queues):
                with suppress(IndexError):  # Another thread took the task.
                    task, limit = queue.popleft() if queue else max(queues, key=len).pop()
                    try:
                        finished.put((task, worker.call(function, task, time_limit=limit)))
                    except Exception as error:
                        finished.put((task, error))
            worker.kill()

    workers = [Worker(initializer, environment) for _ in queues]
    threads = [
        threading.Thread(target=drain_queues, args=pair, daemon=True)
        for pair in zip(workers, queues, strict=True)
    ]
    try:
        for thread in threads:
            thread.start()
        for _ in pending:
            yield finished.get()
    finally:
        for queue in queues:
            queue.clear()
        for worker, thread in zip(workers, threads, strict=True):
            while thread.is_alive():
                worker.kill()
                thread.join(0.05)
