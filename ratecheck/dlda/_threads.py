"""Threads for the pass over the rows. BLAS's own spin as they wait, which busy cores punish."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def open_thread_pool(*, is_parallel: bool) -> Iterator[Callable[..., Iterator[Any]]]:
    """Yield a `map` on as many threads as BLAS may use, and hold BLAS itself to one meanwhile."""
    libraries = _find_blas().info() if is_parallel else ()
    count = min((library["num_threads"] for library in libraries), default=1)
    if count == 1:
        yield map
        return
    with _find_blas().limit(limits=1), ThreadPoolExecutor(count) as pool:
        yield pool.map


@cache
def _find_blas() -> Any:
    """The BLAS libraries that are loaded, NumPy's among them. The search takes milliseconds."""
    return ThreadpoolController().select(user_api="blas")
