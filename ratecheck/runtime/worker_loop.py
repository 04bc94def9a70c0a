"""What runs inside a worker process. It imports little, since each start waits for it."""

import gc
import importlib
import os
import pickle
import sys
from collections.abc import Sequence
from typing import IO

from ratecheck.runtime.parent_watchdog import exit_with_parent
from ratecheck.runtime.user_modules import set_import_path
lazy from ratecheck.runtime.serialization import serialize


def send_message(pipe: IO[bytes], message: object) -> None:
    """Write one request or response."""
    pickle.dump(message, pipe)
    pipe.flush()


def serve_requests(parent_pid: int, preload: Sequence[str]) -> None:
    """The main loop of a worker process."""
    exit_with_parent(lambda: os.getppid() == parent_pid)
    requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Neither Python nor C code may read the requests or print into the responses.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    own_pid = os.getpid()
    gc.set_threshold(50_000)  # Modules and caches make many long-lived objects.
    for name in preload:
        importlib.import_module(name)
    while requests.peek(1):
        directory, import_path, request = pickle.load(requests)
        try:
            os.chdir(directory)
            set_import_path(import_path)
            function, arguments = pickle.loads(request)
            response = serialize((True, function(*arguments)))
        except Exception as error:
            response = serialize((False, error))
        if os.getpid() != own_pid:  # The call forked, and only one process may respond.
            os._exit(0)
        send_message(responses, response)
