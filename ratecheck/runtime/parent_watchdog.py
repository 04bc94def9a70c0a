"""Make a worker end with its parent, however the parent ends."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable

_SET_PARENT_DEATH_SIGNAL = 1


def exit_with_parent(is_alive: Callable[[], bool]) -> None:
    """Leave Ctrl-C to the parent, and exit once it is gone."""

    def poll_parent() -> None:
        while is_alive():
            time.sleep(0.25)
        os._exit(1)

    # Unlike SIG_IGN, a handler is not inherited by the programs that this process starts.
    signal.signal(signal.SIGINT, lambda *_: None)
    threading.Thread(target=poll_parent, daemon=True).start()
    if sys.platform == "linux":  # Compiled code can keep that thread from ever running.
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
