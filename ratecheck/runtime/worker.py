"""A worker process, which can be stopped however it hangs and survived however it crashes.

It is a new interpreter. A fork would copy locks that other threads hold, and multiprocessing's
other start methods run the user's main script again.
"""

import os
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
lazy import pickle
lazy from pathlib import Path
lazy from typing import IO, Any, cast

lazy import psutil

from ratecheck.errors import CrashError, TimeLimitError
lazy from ratecheck.runtime.serialization import serialize
lazy from ratecheck.runtime.user_modules import get_import_path
lazy from ratecheck.runtime.worker_loop import send_message

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
"""With one BLAS thread a worker, sums round alike at any number of jobs."""
_BOOTSTRAP = (
    "import sys; parent, preload, *sys.path = sys.argv[1:]; del sys.argv[1:];"
    "from ratecheck.runtime.worker_loop import serve_requests;"
    "serve_requests(int(parent), preload.split())"
)


class Worker:
    """Runs calls in one child process, which is replaced after a timeout or a crash.

    Each new process first calls `initializer`, which no time limit covers.
    `environment` is added to its environment variables.
    """

    def __init__(
        self,
        initializer: Callable[[], object] | None = None,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        self._initializer, self._environment = initializer, dict(environment or {})
        self._process: subprocess.Popen[bytes] | None = None

    def call[T](
        self, function: Callable[..., T], *arguments: Any, time_limit: float = threading.TIMEOUT_MAX
    ) -> T:
        """Return `function(*arguments)`, or raise its exception, TimeLimitError or CrashError."""
        request = serialize((function, arguments))
        process = self._process
        if process is None or process.poll() is not None:
            process = self._start_process()
        deadline = time.monotonic() + time_limit
        timeout_error = TimeLimitError(f"stopped at the time limit of {time_limit:g} s")
        timer = threading.Timer(min(time_limit, threading.TIMEOUT_MAX), self.kill)
        timer.start()
        try:
            send_message(cast(IO[bytes], process.stdin), (Path.cwd(), get_import_path(), request))
            response = pickle.load(cast(IO[bytes], process.stdout))
        except EOFError, OSError, pickle.UnpicklingError:
            timed_out = time.monotonic() >= deadline
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            self.close()
            if timed_out:
                raise timeout_error from None
            raise CrashError(f"the process died with exit code {process.returncode}") from None
        except BaseException:  # After Ctrl-C, a late response would pass for that of the next call.
            self.kill()
            self.close()
            raise
        finally:
            timer.cancel()
            timer.join()
        if time.monotonic() >= deadline:
            self.close()
            raise timeout_error
        succeeded, value = pickle.loads(response)
        if not succeeded:
            raise value
        return cast(T, value)

    def kill(self) -> None:
        """Kill the process and the programs that it started. Any thread may call this."""
        if (process := self._process) is not None and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                root = psutil.Process(process.pid)
                for member in [root, *root.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()

    def close(self) -> None:
        """End the process. A later call starts another."""
        if self._process is not None:
            self._finalizer()
            self._process = None

    def start(self, preload: Sequence[str] = ()) -> subprocess.Popen[bytes]:
        """Start a new process that imports the modules in `preload`, and do not wait for it."""
        self.close()
        # -P keeps the modules of the working directory from shadowing the standard library.
        command = [
            sys.executable,
            "-P",
            "-c",
            _BOOTSTRAP,
            str(os.getpid()),
            " ".join(preload),
            *map(str, sys.path),
        ]
        process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | self._environment,
        )
        self._process, self._finalizer = process, weakref.finalize(self, _release_process, process)
        return process

    def _start_process(self) -> subprocess.Popen[bytes]:
        process = self.start()
        try:
            self.call(self._initializer or os.getpid)
        except Exception:
            self.close()
            raise
        return process


def _release_process(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()
