"""One pass over the rows, in blocks, that leaves only each machine's moments."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratecheck.dlda._batches import Batch, Shard, is_table, match_columns, read_batches
from ratecheck.dlda._moments import Moments, compute_moments
from ratecheck.dlda._threads import open_thread_pool
from ratecheck.errors import InputError

MAX_MACHINES = 100_000
# Machines simulated in one process each keep a matrix; together these may take 8 GB.
_MAX_ENTRIES = 10**9
# Values carry the rounding of a few operations, or of storage in a coarser type.
_FINEST_RESOLUTION = 16 * float(np.finfo(float).eps)
# A block stays in the L2 cache between its passes. A wide one may fill the L3 cache instead,
# since merging its p x p scatter has to be cheap beside computing it.
_L2_VALUES, _L3_VALUES = 2**17, 2**20
_MIN_PARALLEL_VALUES = 2**22


class Description(NamedTuple):
    """What the hub learns before the fit. `labels` are the classes in order of appearance."""

    names: list[str]
    labels: list[Any]
    features: Sequence[Any]
    resolution: float
    dropped: int
    label_column: str | None


class Digest(NamedTuple):
    """The moments of the machines that `description` names, with classes in its order."""

    description: Description
    moments: list[Moments]


def digest_shards(
    shards: Mapping[str, Shard], machines: int = 1, features: Sequence[Any] | None = None
) -> Digest:
    """Read named shards once, in turn, and partition their rows among `machines`."""
    partitioner = _StratifiedPartitioner(machines)
    known: Sequence[Any] = ()
    resolution, dropped = _FINEST_RESOLUTION, 0
    for source, shard in shards.items():
        rows_before = 0
        for rows, y, names, left_out in read_batches(shard, source):
            known = known or features or names
            if order := match_columns(names, source, known, "the first batch"):
                rows = rows[:, order]
            if rows.dtype.kind == "f":
                resolution = max(resolution, float(np.finfo(rows.dtype).eps))
            partitioner.add_batch(Batch(rows, y, known, left_out), source, rows_before)
            rows_before, dropped = rows_before + len(y), dropped + left_out
    moments = [partitioner.moments[machine] for machine in sorted(partitioner.moments)]
    if 0 < len(moments) < machines:
        raise InputError(
            f"{sum(partitioner.class_counts)} rows are too few for {machines} machines"
        )
    machine_names = [
        " + ".join(shards) if machines == 1 else f"machine {i}" for i in range(len(moments))
    ]
    first: Any = next(iter(shards.values()), None)
    column = f"column {first.label!r} of {next(iter(shards))}" if is_table(first) else None
    description = Description(machine_names, partitioner.labels, known, resolution, dropped, column)
    return Digest(description, moments)


class _StratifiedPartitioner:
    """Assigns the rows of each class to machines round-robin, without knowing the row count."""

    def __init__(self, machines: int) -> None:
        self.machines = machines
        self.labels: list[Any] = []
        self.class_counts = (0, 0)
        self.moments: dict[int, Moments] = {}

    def add_batch(self, batch: Batch, source: str, rows_before: int) -> None:
        p = len(batch.features)
        if self.machines * p**2 > _MAX_ENTRIES:
            raise InputError(
                f"{self.machines:,} machines with {p:,} columns would not fit in memory; "
                f"use at most {_MAX_ENTRIES // p**2:,}"
            )
        step = self.machines * max(_L2_VALUES // p, min(32 * p, _L3_VALUES // p), 8 * p)
        tasks = [
            (machine, start, indices, is_second)
            for start in range(0, len(batch.y), step)
            for machine, indices, is_second in self._partition_block(
                batch.y[start : start + step], source
            )
        ]

        def summarise_task(task: tuple[int, int, Any, NDArray[np.bool_]]) -> Moments:
            _, start, indices, is_second = task
            rows = batch.rows[start : start + step]
            moments = compute_moments(rows[indices], is_second[indices])
            if not moments.scatter.trace() < 1e300:
                raise _build_nonfinite_error(rows, rows_before + start, source, batch.features)
            return moments

        with open_thread_pool(
            is_parallel=batch.rows.size > _MIN_PARALLEL_VALUES and len(batch.y) > step
        ) as in_order:
            for (machine, *_), moments in zip(tasks, in_order(summarise_task, tasks), strict=True):
                earlier = self.moments.get(machine)
                self.moments[machine] = earlier.merge_with(moments) if earlier else moments

    def _partition_block(
        self, y: NDArray[Any], source: str
    ) -> list[tuple[int, Any, NDArray[np.bool_]]]:
        try:
            is_second = self._is_second_class(y, source)
        except TypeError:  # pandas' NA refuses to be compared.
            raise _build_missing_label_error(source) from None
        tasks = [
            (machine, indices, is_second) for machine, indices in self._assign_machines(is_second)
        ]
        seconds = int(np.count_nonzero(is_second))
        self.class_counts = (
            self.class_counts[0] + len(y) - seconds,
            self.class_counts[1] + seconds,
        )
        return tasks

    def _assign_machines(self, is_second: NDArray[np.bool_]) -> Iterator[tuple[int, Any]]:
        if self.machines == 1:
            return iter([(0, slice(None))])
        # The classes go in opposite directions, so their remainders fall on different machines.
        seconds = np.cumsum(is_second)
        firsts = np.arange(len(seconds)) - seconds
        offsets = np.where(
            is_second, -(self.class_counts[1] + seconds), self.class_counts[0] + firsts
        )
        return group_indices(offsets % self.machines)

    def _is_second_class(self, y: NDArray[Any], source: str) -> NDArray[np.bool_]:
        if not self.labels:
            self.labels.append(_get_first_label(y, source))
        is_second: NDArray[np.bool_] = y != self.labels[0]
        if (others := y[is_second]).size:
            if len(self.labels) == 1:
                self.labels.append(_get_first_label(others, source))
            if (unknown := others[others != self.labels[1]]).size:
                raise build_class_count_error(
                    [*self.labels, _get_first_label(unknown, source)], source
                )
        return is_second


def group_indices(codes: NDArray[np.intp]) -> Iterator[tuple[int, NDArray[np.intp]]]:
    """Each code that occurs, with the positions at which it does."""
    order = np.argsort(codes, kind="stable")
    for positions in np.split(order, np.flatnonzero(np.diff(codes[order])) + 1):
        yield int(codes[positions[0]]), positions


def _get_first_label(y: NDArray[Any], source: str) -> Any:
    label = y.item(0)
    if label is None or label != label:
        raise _build_missing_label_error(source)
    return label


def _build_missing_label_error(source: str) -> InputError:
    return InputError(f"{source} has a row whose label is missing")


def build_class_count_error(labels: Sequence[Any], source: str) -> InputError:
    """The error for labels that are too few or too many."""
    found = "only one class" if len(labels) == 1 else "a third class"
    listed = ", ".join(map(repr, labels[:3]))
    return InputError(f"{source} has {found} ({listed}). Only binary classification is supported.")


def _build_nonfinite_error(
    rows: NDArray[Any], rows_before: int, source: str, features: Sequence[Any]
) -> InputError:
    row, column = divmod(int(np.abs(rows).argmax()), rows.shape[1])
    value = rows[row, column]
    return InputError(
        f"{source}, row {rows_before + row}, column {features[column]!r} holds "
        f"{'NaN' if np.isnan(value) else value}; values must be finite and well below 1e150"
    )
