"""Outcomes of earlier scans, one JSON file each, in the user's cache directory."""

import hashlib
import json
import os
from contextlib import suppress
from importlib import metadata
from typing import Any

import platformdirs

_SCHEMA = 1


class OutcomeCache:
    """An entry's key has the parsed problem with its time limit, and the version of ratecheck.

    A cache that cannot be read or written only costs time.
    """

    def __init__(self) -> None:
        self._directory = platformdirs.user_cache_path("ratecheck") / f"scan-{_SCHEMA}"
        self._version = metadata.version("ratecheck")

    def _get_name(self, problem: Any) -> str:
        return hashlib.sha256(json.dumps([self._version, problem]).encode()).hexdigest() + ".json"

    def load(self, problem: Any) -> Any:
        """The outcome that was stored for `problem`, or None."""
        with suppress(OSError, ValueError):
            return json.loads((self._directory / self._get_name(problem)).read_bytes())
        return None

    def store(self, problem: Any, outcome: Any) -> None:
        """Store `outcome` atomically, since several scans may run at once."""
        path = self._directory / self._get_name(problem)
        temporary = path.with_suffix(f".{os.getpid()}.tmp")
        with suppress(OSError):
            self._directory.mkdir(parents=True, exist_ok=True)
            temporary.write_text(json.dumps(outcome), encoding="utf-8")
            temporary.replace(path)
