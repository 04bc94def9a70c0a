"""Run a sweep, read a stored one, or replay one replicate."""

import itertools
import json
import math
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.errors import InputError
from ratecheck.montecarlo._streams import keyed_generator
from ratecheck.montecarlo._sweep._batch import Task
from ratecheck.montecarlo._sweep._data_files import compute_digests
from ratecheck.montecarlo._sweep._generators import GeneratorRegistry, Streams
from ratecheck.montecarlo._sweep._grid import expand_grid, validate_value
from ratecheck.montecarlo._sweep._outcomes import Point, Sweep
from ratecheck.montecarlo._sweep._simulation import (
    Function,
    Parameters,
    Simulation,
)
from ratecheck.montecarlo._sweep._store import Store, open_store
from ratecheck.montecarlo._sweep._studies import InputRecorder, select_study
from ratecheck.montecarlo._sweep._workers import open_cluster_pool, open_local_pool, run_tasks
from ratecheck.runtime.arguments import require_choice, require_integer
from ratecheck.runtime.progress import open_progress_bar

_MAX_REPLICATES = 10**8


def sweep(
    function: Function | str,
    grid: Mapping[str, Any],
    *,
    replicates: int,
    store: str | Path | None = None,
    seed: int = 0,
    common_random_numbers: str | Iterable[str] = (),
    jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = True,
) -> Sweep:
    """Call `function(rng, **parameters)` `replicates` times at each combination of `grid`.

    It returns a number or a dict of numbers, and may be named as "FILE.py:FUNCTION". A replicate's
    stream depends on the seed, the parameters and its number alone, so the rows are the same on any
    `jobs`, on the Dask cluster of `scheduler` (an address or a Client), and after an interruption.
    What `store` already holds for the same code, data files and seed is not run again, unless it
    failed.

    A function in `grid`, such as `"p": lambda n: n // 10`, derives a value from other parameters.
    Points that differ only in the parameters named by `common_random_numbers` share their streams.
    """
    seed = require_integer("seed", seed)
    replicates = require_integer("replicates", replicates, least=1, most=_MAX_REPLICATES)
    jobs = (
        (os.cpu_count() or 1) if jobs is None else require_integer("jobs", jobs, least=1, most=1024)
    )
    points = expand_grid(grid)
    common = _validate_common_parameters(common_random_numbers, grid)
    require_integer("points × replicates", len(points) * replicates, most=_MAX_REPLICATES)
    simulation = Simulation.load(function)
    simulation.require_parameters(next(iter(points.values())))
    with open_store(store, create=True) as stored, ExitStack() as stack:
        pool = stack.enter_context(open_cluster_pool(scheduler)) if scheduler else None

        def compute_worker_digests(paths: list[str]) -> dict[str, str]:
            return pool.submit(compute_digests, paths).result() if pool else compute_digests(paths)

        study = select_study(stored, simulation, seed, common, compute_worker_digests)
        ids = stored.get_point_ids(study, adding=points)
        done = {
            key: np.array(stored.get_succeeded_indices(ids[key], replicates), int) for key in points
        }
        missing = sum(replicates - len(numbers) for numbers in done.values())
        if missing:
            packed, tasks = (
                simulation.serialize_function(),
                _iterate_missing_tasks(done, replicates),
            )
            pool = pool or stack.enter_context(open_local_pool(min(jobs, missing)))
            inputs, streams = InputRecorder(stored, study), Streams(seed, common)
            with open_progress_bar("replicates", missing, show=progress) as advance:
                for rows, files, _ in run_tasks(pool, packed, streams, tasks, missing):
                    inputs.record_usage(files)
                    stored.add_replicates(
                        (ids[key], i, outcome, error) for key, i, outcome, error in rows
                    )
                    advance(len(rows))
        found = [_read_point(stored, ids[key], points[key], replicates) for key in points]
        data_files = tuple(stored.get_inputs(study))
    return Sweep(simulation.name, seed, found, study, missing, common, data_files)


def read_sweep(store: str | Path, study: int | None = None) -> Sweep:
    """All that a store holds of one study, by default its newest. No code is needed or run."""
    with open_store(store, create=False) as stored:
        studies = stored.get_studies()
        study = max(studies, default=1) if study is None else study
        if study not in studies:
            held = "; ".join(f"{i}: {name}, seed {seed}" for i, (name, seed) in studies.items())
            raise InputError(f"{store} has no study {study} (it holds {held or 'none'})")
        points = [
            _read_point(stored, point, _parse_parameters(key), math.inf)
            for key, point in stored.get_point_ids(study).items()
        ]
        common, data_files = stored.get_common_parameters(study), tuple(stored.get_inputs(study))
    return Sweep(*studies[study], points, study, 0, common, data_files)


def replay(
    function: Function | str,
    parameters: Parameters,
    *,
    replicate: int,
    seed: int = 0,
    common_random_numbers: str | Iterable[str] = (),
) -> Any:
    """Run one replicate of a sweep in this process, where a debugger can reach it."""
    simulation = Simulation.load(function)
    (parameters,) = expand_grid({name: [value] for name, value in parameters.items()}).values()
    simulation.require_parameters(parameters)
    common = _validate_common_parameters(common_random_numbers, parameters)
    streams = Streams(require_integer("seed", seed), common)
    key = streams.seed, streams.get_key(parameters), require_integer("replicate", replicate)
    generators = GeneratorRegistry(simulation.function, simulation.code)

    def run_replicate() -> Any:
        generators.reseed_generators(*key)
        return simulation.function(keyed_generator(*key), **parameters)

    try:
        result = run_replicate()
    except Exception:
        if not generators.discover_generators():
            raise
    else:
        if not generators.discover_generators():
            return result
    # As on a worker, a call that imported or cached a generator is repeated with it reseeded.
    return run_replicate()


def _parse_parameters(key: str) -> Parameters:
    with suppress(ValueError, TypeError, RecursionError):
        parameters = json.loads(key)
        if isinstance(parameters, dict):
            return {name: validate_value(name, value) for name, value in parameters.items()}
    raise sqlite3.DataError(f"it is corrupt: invalid parameters {key!r:.60}")


def _read_point(store: Store, point_id: int, parameters: Parameters, limit: float) -> Point:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        point = Point.from_rows(parameters, store.iterate_replicates(point_id, limit))
        value_types = set(map(type, itertools.chain.from_iterable(point.values.values())))
        if value_types <= {int, float, type(None)}:
            return point
    raise sqlite3.DataError(f"it is corrupt: an outcome at {parameters} is invalid")


def _validate_common_parameters(names: str | Iterable[str], grid: Iterable[str]) -> tuple[str, ...]:
    names = [names] if isinstance(names, str) else names
    return tuple(
        sorted({require_choice("common_random_numbers", name, list(grid)) for name in names})
    )


def _iterate_missing_tasks(done: Mapping[str, Any], replicates: int) -> Iterator[Task]:
    for key, numbers in done.items():
        yield from zip(itertools.repeat(key), map(int, np.delete(np.arange(replicates), numbers)))
