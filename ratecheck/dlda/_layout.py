"""How the rows lie on the machines, and the checks on the arguments that say so.

A design is either n rows dealt evenly to k machines, or `sizes`: for each machine its number of
rows, or a pair (rows with y = 1, rows with y = 0).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratecheck.errors import InputError
from ratecheck.formulas import Arguments, Quantity

MAX_ROWS = 2**53  # Beyond this a float cannot count.
_ELEMENTWISE = ("n", "p", "k", "c", "prior", "delta")
_OPTIONAL = ("n", "k", "sizes")


class Layout(NamedTuple):
    """Class counts with machines on the last axis; `copies` machines have each pair of counts."""

    n1: NDArray[Any]
    n2: NDArray[Any]
    copies: NDArray[Any]

    def sum_over_machines(self, per_machine: NDArray[Any]) -> NDArray[Any]:
        """The sum over all machines, on an axis of length one."""
        return np.asarray((self.copies * per_machine).sum(axis=-1, keepdims=True))

    def pool_machines(self) -> Layout:
        """All the rows on one machine."""
        return Layout(
            self.sum_over_machines(self.n1), self.sum_over_machines(self.n2), np.array([1])
        )


def read_model(digits: int | None = None, **given: Quantity) -> Arguments:
    """Check whichever of n, p, k, sizes, c, prior and delta are given."""
    given = {name: x for name, x in given.items() if x is not None or name not in _OPTIONAL}
    arguments = Arguments(given, digits)
    arguments.broadcast([name for name in _ELEMENTWISE if name in given])
    for name in ("n", "p", "k"):
        if name in given:
            arguments.require_integers(name)
    if "prior" in given:
        arguments.require(lambda prior: (prior > 0) & (prior < 1), "prior must be in (0, 1)")
    if "delta" in given:
        arguments.require(
            lambda delta: (delta > 0) & (delta < 1e100), "delta must be in (0, 1e100)"
        )
    if "c" in given:
        arguments.require(lambda c: (c >= 0) & (c < 1), "c, the limit of kγ, must be in [0, 1)")
    if "sizes" in given:
        _validate_sizes(arguments)
    elif "n" in given:
        arguments.require(lambda n: n <= MAX_ROWS, "n must be at most 2**53")
        arguments.require(lambda n, p, k: k * p < n, "kγ = k·p/n must be below 1")
    return arguments


def read_design(
    *, n: Quantity, k: Quantity, sizes: Quantity, digits: int | None = None, **others: Quantity
) -> Arguments:
    """Check a design with its other arguments. With n alone there is one machine."""
    if sizes is None and n is None:
        raise InputError("give n, the number of rows, or sizes, the rows on each machine")
    return read_model(digits, n=n, k=1 if sizes is None and k is None else k, sizes=sizes, **others)


def _validate_sizes(arguments: Arguments) -> None:
    sizes = arguments["sizes"]
    if not sizes.size or sizes.ndim not in (1, 2) or sizes.shape[1:] not in ((), (2,)):
        raise InputError(
            f"sizes must hold a number or a pair for each machine, got shape {sizes.shape}"
        )
    arguments.require_integers("sizes", least=0)
    rows = get_machine_sizes(arguments)
    Arguments({"rows": rows, "p": arguments["p"][..., None]}).require(
        lambda rows, p: p < rows, "sizes must give each machine more rows than p (kγ below 1)"
    )
    Arguments({"n": rows.sum()}).require(lambda n: n <= MAX_ROWS, "sizes must sum to under 2**53")
    for name, implied in (("n", rows.sum()), ("k", len(rows))):
        if name in arguments and np.any(arguments[name] != implied):
            raise InputError(f"{name} must agree with sizes, which gives {name} = {implied}")


def get_machine_sizes(arguments: Arguments) -> NDArray[Any]:
    """The number of rows on each machine of a design given by `sizes`."""
    sizes = arguments["sizes"]
    return np.asarray(sizes.sum(axis=1)) if sizes.ndim == 2 else sizes


def build_layout(arguments: Arguments) -> Layout:
    """Whole class counts, as near to the prior as can be. Free symbols give exact proportions."""
    prior = arguments["prior"][..., None]
    if "sizes" not in arguments:
        n, k, prior = np.broadcast_arrays(
            arguments["n"][..., None], arguments["k"][..., None], prior
        )
        if _has_symbols(n, k, prior):
            return Layout(n * prior / k, n * (1 - prior) / k, k)
        layout = _partition_evenly(n.astype(float), k.astype(float), prior.astype(float))
    else:
        sizes = arguments["sizes"]
        ones = np.ones(len(sizes), dtype=int)
        if sizes.ndim == 2:
            return Layout(sizes[:, 0], sizes[:, 1], ones)
        if _has_symbols(sizes, prior):
            return Layout(sizes * prior, sizes * (1 - prior), ones)
        rows = sizes.astype(float)
        n1 = np.diff(np.rint(np.cumsum(rows) * prior.astype(float)), prepend=0)
        layout = Layout(n1, rows - n1, ones)
    if not arguments.exact:
        return layout
    import sympy

    return Layout(*map(np.frompyfunc(sympy.Integer, 1, 1), layout))


def _has_symbols(*arrays: NDArray[Any]) -> bool:
    return any(x.free_symbols for array in arrays if array.dtype == object for x in array.flat)


def _partition_evenly(n: NDArray[Any], k: NDArray[Any], prior: NDArray[Any]) -> Layout:
    """The first machines take a spare row, and a spare row of class 1: three kinds in all."""
    rows, spare = np.divmod(n, k)
    rows1, spare1 = np.divmod(np.rint(n * prior), k)
    first = np.concatenate([0 * k, np.minimum(spare, spare1), np.maximum(spare, spare1)], axis=-1)
    n1 = rows1 + (first < spare1)
    return Layout(n1, rows + (first < spare) - n1, np.diff(first, append=k))


def require_enough_rows(layout: Layout, p: NDArray[Any] | int, *, spare: int) -> None:
    """Every machine needs both classes, and at least p + `spare` rows."""
    n1, n2, p = np.broadcast_arrays(layout.n1, layout.n2, p)
    counts = Arguments({"class1": n1, "class0": n2, "rows": n1 + n2, "p": p})
    counts.require(
        lambda class1, class0: (class1 > 0) & (class0 > 0),
        "n, k and prior must leave rows of both classes on each machine",
    )
    counts.require(
        lambda rows, p: rows >= p + spare,
        f"kγ is too near 1: each machine needs at least p + {spare} rows",
    )
