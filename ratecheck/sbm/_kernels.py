"""Small pieces for compiled loops over sparse matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ratecheck.runtime.jit import compile_kernel


def _emit_prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start loading array[index], which is about to be used."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        # The three flags say: for reading, keep in every cache, data rather than code.
        operands = [address, *(cgutils.int32_t(flag) for flag in (0, 3, 1))]
        ir = cgutils.ir  # type: ignore[attr-defined]
        kind = ir.FunctionType(ir.VoidType(), [each.type for each in operands])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), operands
        )

    return types.void(array, index), generate_code


prefetch: Callable[[NDArray[Any], Any], None] = intrinsic(_emit_prefetch)  # type: ignore[assignment]


@compile_kernel(inline="always")
def hash_uint64(key: np.uint64) -> np.uint64:
    """A one-to-one hash of 64 bits: the last step of the SplitMix64 generator."""
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@compile_kernel()
def is_simple_graph(indptr: NDArray[Any], indices: NDArray[Any]) -> bool:
    """Whether a CSR pattern is symmetric, with sorted rows, no repeats and no diagonal.

    Each entry adds the hash of its pair of nodes above the diagonal and subtracts it below. So
    one pass, in order, finds any asymmetry but for a chance of 2^-64.
    """
    n, checksum, is_invalid = len(indptr) - 1, np.uint64(0), 0
    for row in range(n):
        previous = -1
        for position in range(indptr[row], indptr[row + 1]):
            column: Any = np.int64(indices[position])
            is_invalid |= (column <= previous) | (column == row) | (column >= n)
            pair_hash = hash_uint64(np.uint64(min(row, column) << 32 | max(row, column)))
            checksum += pair_hash if row < column else -pair_hash
            previous = column
    return not is_invalid and not checksum
