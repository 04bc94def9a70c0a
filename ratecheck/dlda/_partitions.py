"""The partitions of Dask arrays and frames, with each row paired with its own label.

A shuffle, as in `merge` or `set_index`, orders the rows of a partition differently on each run.
Dask's optimizer gives X and y a shuffle each, so both are taken from their unoptimized graphs,
where they share one, and computed together.
"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ratecheck.errors import InputError

_SHUFFLE_KEY = re.compile(r"(diskshuffle|shuffle-barrier)-\w+")
_ADVICE = "select X and y from one Dask frame, or persist the frame before converting it to arrays"


def pair_partitions(X: Any, y: Any) -> list[tuple[Any, Any]]:
    """X and y as pairs of delayed partitions, which must be computed in one graph."""
    import dask.array
    from dask.base import is_dask_collection

    if X.ndim != 2:
        raise InputError(f"X must have 2 dimensions, got {X.ndim}")
    sizes_known = isinstance(X, dask.array.Array) and not np.isnan(X.shape[0])
    if sizes_known and not hasattr(y, "divisions") and np.shape(y) == X.shape[:1]:
        y = dask.array.asarray(y).rechunk(X.chunks[:1])
    rows = _to_delayed(X, optimize=False)
    if not is_dask_collection(y) or y.ndim != 1 or y.npartitions != len(rows):
        raise InputError(f"y must be a Dask array or series with X's {len(rows)} partitions")
    labels = _to_delayed(y, optimize=False)
    _check_shuffles(rows, labels)
    return list(zip(rows, labels, strict=True))


def find_shuffles(partitions: list[Any]) -> set[str]:
    """The names of the shuffles in the graph of a collection's delayed partitions."""
    names = {str(key[0] if isinstance(key, tuple) else key) for key in partitions[0].dask}
    return set(filter(_SHUFFLE_KEY.fullmatch, names))


def _check_shuffles(rows: list[Any], labels: list[Any]) -> None:
    if find_shuffles(rows) != find_shuffles(labels):
        raise InputError(f"X and y do not share a shuffle, so their row orders differ; {_ADVICE}")


def check_row_order(rows: Any, labels: Any) -> None:
    """Raise if two computed partitions have the same index values in different orders."""
    if not (hasattr(rows, "iloc") and hasattr(labels, "iloc")) or rows.index.equals(labels.index):
        return
    if len(rows) == len(labels) and rows.index.isin(labels.index).all():
        raise InputError(f"X and y have the same index in different orders; {_ADVICE}")


def compute_labels(predict: Callable[[Any], Any], X: Any, y: Any) -> list[Any]:
    """The true and the predicted labels, in the same row order."""
    from dask.base import compute
    from dask.delayed import delayed

    rows, labels = _to_delayed(X, optimize=False), _to_delayed(y, optimize=False)
    _check_shuffles(rows, labels)
    return list(map(np.concatenate, compute(labels, list(map(delayed(predict), rows)))))


def map_partitions(function: Callable[[Any], Any], X: Any, empty: Any) -> Any:
    """A lazy array of `function` on each partition's rows. `empty` is its result for no rows."""
    import dask.array
    from dask.delayed import delayed

    blocks = _to_delayed(X, optimize=True)
    sizes = X.chunks[0] if isinstance(X, dask.array.Array) else [np.nan] * len(blocks)
    return dask.array.concatenate(
        [
            dask.array.from_delayed(delayed(function)(block), (size, *empty.shape[1:]), meta=empty)
            for block, size in zip(blocks, sizes, strict=True)
        ]
    )


def _to_delayed(collection: Any, *, optimize: bool) -> list[Any]:
    """The partitions of an array or a frame, each with whole rows."""
    if not hasattr(collection, "chunks"):
        return list(collection.to_delayed(optimize_graph=optimize))
    whole_rows = collection.rechunk({1: -1}) if collection.ndim == 2 else collection
    return list(whole_rows.to_delayed(optimize_graph=optimize).flat)
