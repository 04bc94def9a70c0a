"""What a shard may be, and its reading as checked arrays."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ratecheck.errors import InputError

MAX_FEATURES = 10_000


class Table(Protocol):
    """A table that streams, such as `io.open_table` gives. Batches have X, y and `dropped`."""

    @property
    def features(self) -> Sequence[str]: ...

    @property
    def label(self) -> str | None: ...

    def __iter__(self) -> Iterator[Any]: ...


type Pair = tuple[ArrayLike, ArrayLike]
type Shard = Pair | Iterable[Pair] | Table


class Batch(NamedTuple):
    """Some rows, their labels, the columns' names (or positions), and the rows left out."""

    rows: NDArray[Any]
    y: NDArray[Any]
    features: Sequence[Any]
    dropped: int


def is_table(shard: Any) -> TypeGuard[Table]:
    """Whether a shard is a `Table`."""
    return hasattr(shard, "features") and not hasattr(shard, "shape")


def make_path_absolute(shard: Any) -> Any:
    """Reopen a table by its absolute path, since a worker has its own working directory."""
    is_file = is_table(shard) and hasattr(shard, "open_matching")
    return (
        shard.open_matching(shard.path.absolute())
        if is_file and not shard.path.is_absolute()
        else shard
    )


def reject_masked(name: str, values: Any) -> None:
    """Raise if `values` has a masked entry, which `np.asarray` would silently unmask."""
    is_nested = isinstance(values, list | tuple)
    if any(
        isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value)
        for value in (values if is_nested else [values])
    ):
        raise InputError(f"{name} has masked entries, which are missing values; drop or fill them")


def read_batches(shard: Any, source: str) -> Iterator[Batch]:
    """The batches of any kind of shard. `source` names it in errors."""
    if is_table(shard):
        for batch in shard:
            rows, y, *_ = _validate_pair((batch.X, batch.y), source)
            yield Batch(rows, y, list(shard.features), batch.dropped)
    else:
        for pair in [shard] if _is_pair(shard) else shard:
            yield _validate_pair(pair, source)


def _is_pair(shard: Any) -> bool:
    """Tell a pair (X, y) from a list of two pairs: only in the first does y start with a label."""
    if not isinstance(shard, tuple | list):
        return not isinstance(shard, Iterable) or hasattr(shard, "shape")
    y = shard[1] if len(shard) == 2 else None
    if isinstance(y, tuple | list):
        return not y or np.ndim(y[0]) == 0
    return y is not None


def _validate_pair(pair: Any, source: str) -> Batch:
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise InputError(f"{source} must be a pair (X, y) or yield such pairs")
    reject_masked(f"X on {source}", pair[0])
    reject_masked(f"y on {source}", pair[1])
    try:
        rows, y = np.asarray(pair[0]), np.asarray(pair[1])
        if rows.dtype.kind not in "fiub":
            rows = rows.astype(float, casting="unsafe" if rows.dtype.kind == "O" else "safe")
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of real numbers on {source}: {error}") from None
    if rows.ndim != 2 or y.shape != rows.shape[:1]:
        raise InputError(
            f"{source} needs X of shape (rows, columns) and y of shape (rows,), "
            f"got {rows.shape} and {y.shape}"
        )
    if not 1 <= rows.shape[1] <= MAX_FEATURES:
        raise InputError(f"{source} has {rows.shape[1]:,} columns; give 1 to {MAX_FEATURES:,}")
    names = getattr(pair[0], "columns", None)
    return Batch(rows, y, range(rows.shape[1]) if names is None else list(names), 0)


def match_columns(
    features: Sequence[Any], source: str, expected: Sequence[Any], other: str
) -> list[int] | None:
    """Where each of the columns of `other` stands in `source`; None when they stand alike."""
    if len(features) != len(expected):
        raise InputError(f"{source} has {len(features)} columns, but {other} has {len(expected)}")
    if features == expected or isinstance(features, range) or isinstance(expected, range):
        return None
    positions = {name: j for j, name in enumerate(features)}
    try:
        return [positions.pop(name) for name in expected]
    except KeyError as error:
        raise InputError(f"{source} lacks column {error}, which {other} has") from None
