"""The progress bar of long commands."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import MofNCompleteColumn, Progress


@contextmanager
def open_progress_bar(
    label: str, total: int, *, show: bool = True
) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances a bar on standard error, shown on a terminal only."""
    if not (show and (sys.stderr.isatty() or "ipykernel" in sys.modules)):
        yield lambda _: None  # Importing rich would delay a short command.
        return
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda done: bar.update(task, advance=done, refresh=True)
