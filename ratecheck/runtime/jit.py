"""The decorator of every compiled kernel."""

from collections.abc import Callable
from typing import Any, cast

from numba import njit


def compile_kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]:
    """`numba.njit` with `options`, cached on disk wherever a cache directory is writable."""

    def compile_function(function: F) -> F:
        try:
            return cast(F, njit(cache=True, **options)(function))
        except RuntimeError:  # The installation and the home directory are both read-only.
            return cast(F, njit(**options)(function))

    return compile_function
