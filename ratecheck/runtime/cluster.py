"""Reaching a Dask cluster, which needs the `dask` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ratecheck.errors import InputError

_CONNECT_TIMEOUT, _WORKER_TIMEOUT = 10, 60  # seconds


@contextmanager
def connect_scheduler(scheduler: Any) -> Iterator[Any]:
    """A Client for a scheduler's address, closed afterwards. A Client is passed on as it is."""
    try:
        import distributed
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'ratecheck[dask]'") from None
    if isinstance(scheduler, distributed.Client):
        yield scheduler
        return
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_TIMEOUT, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler!r}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {scheduler!r} has no workers") from None
        yield client
