"""Run one batch of replicates on a worker."""

import functools
import itertools
import json
import threading
import time
from operator import itemgetter
from typing import NamedTuple

from ratecheck.montecarlo._streams import hash_stream_key
from ratecheck.montecarlo._sweep._data_files import FileTracker, FileUsage
from ratecheck.montecarlo._sweep._generators import GeneratorRegistry, Streams
from ratecheck.montecarlo._sweep._references import walk_references
from ratecheck.montecarlo._sweep._seeding import create_generators
from ratecheck.montecarlo._sweep._simulation import deserialize_function, encode_outcome

type Task = tuple[str, int]
"""A point's key and a replicate's index."""
type ReplicateRow = tuple[str, int, str, str | None]
"""A task, its outcome as JSON, and its error message if it failed."""

_MIN_TIME_SLICE = 0.25
"""After this many seconds a worker returns its results, so an interruption loses little."""

_process_lock = threading.Lock()
"""The threads of a Dask worker share modules and global generators, so batches run serially."""


class BatchResult(NamedTuple):
    """Finished replicates, the files on which they may depend, and the time that they took."""

    replicates: list[ReplicateRow]
    files: FileUsage
    seconds: float = 0.0


def run_batch(packed: bytes, streams: Streams, batch: list[Task]) -> BatchResult:
    """Run the first replicates of `batch`: at least one, and all that fit in a time slice."""
    with _process_lock:
        return _load_runner(packed).run_batch(streams, batch)


class _BatchRunner:
    """The state that a worker keeps between the batches of one sweep."""

    def __init__(self, packed: bytes) -> None:
        self._files = FileTracker()
        with self._files.record_access():
            self._function, self._code = deserialize_function(packed)
        self._generators = GeneratorRegistry(self._function, self._code)
        self._time_slice = _MIN_TIME_SLICE
        self._add_named_files()

    def run_batch(self, streams: Streams, batch: list[Task]) -> BatchResult:
        batch_start = time.monotonic()
        rows = self._run_time_slice(streams, batch)
        start = time.monotonic()
        has_new_generators = self._generators.discover_generators()
        self._add_named_files()
        files = self._files.collect_usage()
        # These searches take at most a tenth of the time, however much data the modules hold.
        self._time_slice = max(_MIN_TIME_SLICE, 10 * (time.monotonic() - start))
        if has_new_generators:  # They were not reseeded, so `rows` may duplicate other replicates.
            rows = self._run_time_slice(streams, batch[: len(rows)])
            files = self._files.collect_usage()
        return BatchResult(rows, files, start - batch_start)

    def _add_named_files(self) -> None:
        references = walk_references([("function", self._function)], self._code.user_packages)
        self._files.add_named_files(value for _, value in references)

    def _run_time_slice(self, streams: Streams, batch: list[Task]) -> list[ReplicateRow]:
        deadline, rows = time.monotonic() + self._time_slice, list[ReplicateRow]()
        with self._files.record_access():
            for point, tasks in itertools.groupby(batch, itemgetter(0)):
                parameters, indices = json.loads(point), [index for _, index in tasks]
                key = streams.get_key(parameters)
                self._files.add_named_files(parameters.values())
                rngs = create_generators([hash_stream_key(streams.seed, key, i) for i in indices])
                for index, rng in zip(indices, rngs, strict=True):
                    try:
                        self._generators.reseed_generators(streams.seed, key, index)
                        outcome, failure = encode_outcome(self._function(rng, **parameters))
                    except (Exception, SystemExit) as error:
                        cause = f"{type(error).__name__}: {error}"
                        outcome, failure = "{}", cause.encode(errors="backslashreplace").decode()
                    rows.append((point, index, outcome, failure))
                    if time.monotonic() > deadline:
                        return rows
        return rows


_load_runner = functools.lru_cache(maxsize=1)(_BatchRunner)
