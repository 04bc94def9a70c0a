"""The entry point, and the one place where an error becomes a line and an exit code."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

lazy import typer

from ratecheck.errors import RatecheckError
lazy from ratecheck.cli._app import create_app
lazy from ratecheck.runtime.formatting import escape_control_characters
lazy from ratecheck.runtime.isolation import start_worker


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. Bad input or a crash gives one line and code 2."""
    if arguments is None:
        arguments = sys.argv[1:]
        gc.set_threshold(50_000)  # Imports make many lasting objects, which need no collecting.
        atexit.register(gc.freeze)  # Nor need they be collected at exit.
        # An idle BLAS thread spins for 2^this cycles, on a core that a worker is waiting for.
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
        if arguments[:1] == ["check"]:  # The prover loads while this process parses its options.
            start_worker(
                preload=[
                    "ratecheck.prove.pointwise._decision",
                    "ratecheck.prove.search._proof_search",
                ]
            )
    if isinstance(sys.stdout, io.TextIOWrapper):  # Names and formulas fit no narrower encoding.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app = create_app(arguments[0] if arguments else "")
        return app(arguments or ["--help"], prog_name="ratecheck", standalone_mode=False) or 0
    except typer.TyperException as error:
        message = error.format_message()
    except (RatecheckError, OSError) as error:
        message = str(error)
    except Exception as error:  # Python's own exit code, 1, would read as "refuted".
        message = f"internal error, {type(error).__name__}: {error}"
    print(f"error: {escape_control_characters(message)}", file=sys.stderr)
    return 2
