"""The data files that a function reads on a worker, each identified by a digest of its content."""

import functools
import glob
import hashlib
import io
import os
import re
import site
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

_MISSING = "missing"
MODIFIED = "modified while in use"
_LISTING = "listing:"
"""The prefix of a key that is a glob pattern, whose digest is that of the matching names."""

_EVENTS = frozenset(
    {"open", "sqlite3.connect", "os.listdir", "os.scandir", "os.rename", "os.remove"}
    | {"tempfile.mkdtemp", "subprocess.Popen", "os.system"}
)
_WRITE_FLAGS = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_EXCL
# These read source code, which the fingerprint covers.
_SOURCE_READERS = ("importlib", "_frozen_importlib", "zipimport", "tokenize", "linecache", "numba")
_LIBRARY_DIRECTORIES = Path(os.__file__).parent, *site.getsitepackages(), site.getusersitepackages()
_IGNORED_PREFIXES = tuple(
    f"{path}{os.sep}" for path in ("/proc", "/sys", "/dev", *_LIBRARY_DIRECTORIES)
)
_FILE_NAME = re.compile(r"[^\0\n]{1,1000}\.[A-Za-z]\w{0,9}")

_active_trackers: list[FileTracker] = []


@dataclass(frozen=True)
class FileUsage:
    """The digest of each file that was read, and the files that the function itself wrote."""

    inputs: Mapping[str, str]
    outputs: frozenset[str]


class FileTracker:
    """Records file access through audit events (PEP 578).

    A path in the initial working directory stays relative, so a project can be moved.
    """

    def __init__(self) -> None:
        self._directory = Path.cwd()
        self._inputs: dict[str, tuple[str, object]] = {}
        self._outputs: set[str] = set()
        self._listed_directories: set[str] = set()
        self._command_words: set[str] = set()

    @contextmanager
    def record_access(self) -> Iterator[None]:
        """Record the files that this process opens within the block."""
        _install_audit_hook()
        _active_trackers.append(self)
        try:
            yield
        finally:
            _active_trackers.remove(self)

    def add_named_files(self, values: Iterable[object]) -> None:
        """Record the files that `values` name, since native readers raise no audit event."""
        for value in values:
            if issubclass(type(value), str | PurePath):
                name = str(value)
                if _FILE_NAME.fullmatch(name) and Path(name).is_file():
                    self._add_input(self._normalize_path(name))

    def handle_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record one of `_EVENTS`."""
        if event in ("subprocess.Popen", "os.system"):
            self._command_words.update(re.findall(r"[\w.-]+\.[A-Za-z]\w*", str(arguments[:2])))
            return
        target = arguments[1] if event == "os.rename" else arguments[0]
        uses_directory_descriptor = event in ("os.rename", "os.remove") and arguments[-1] != -1
        if isinstance(target, int) or uses_directory_descriptor:
            return
        name = os.fsdecode(target or ".")
        if event == "sqlite3.connect" and name.startswith("file:"):
            name = name.removeprefix("file:").partition("?")[0]
        path = self._normalize_path(name)
        if event in ("os.listdir", "os.scandir"):
            self._listed_directories.add(path)
        elif event == "sqlite3.connect" or (event == "open" and not arguments[2] & _WRITE_FLAGS):
            self._add_input(path)
        else:
            self._outputs.add(path)

    def collect_usage(self) -> FileUsage:
        """All access so far. A file that changed after it was opened matches no other digest."""
        for path, (digest, status) in list(self._inputs.items()):
            if self._is_output(path):
                del self._inputs[path]
            elif (new_status := _get_status(path)) != status:
                if _compute_digest(path) == digest:
                    self._inputs[path] = digest, new_status
                elif Path(path).name in self._command_words:  # Written by a subprocess.
                    self._outputs.add(path)
                    del self._inputs[path]
                else:
                    self._inputs[path] = MODIFIED, new_status
        self._outputs = set(filter(os.path.lexists, self._outputs))
        inputs = {path: digest for path, (digest, _) in self._inputs.items()}
        patterns = {
            f"{_LISTING}{path.parent}/*{glob.escape(path.suffix)}"
            for path in map(Path, inputs)
            if str(path.parent) in self._listed_directories and path.suffix
        }
        return FileUsage(inputs | compute_digests(patterns), frozenset(self._outputs))

    def _normalize_path(self, name: str) -> str:
        path = Path(os.path.normpath(Path(name).absolute()))
        is_relative = not Path(name).is_absolute() and path.is_relative_to(self._directory)
        return str(path.relative_to(self._directory) if is_relative else path)

    def _is_output(self, path: str) -> bool:
        return not self._outputs.isdisjoint([path, *map(str, Path(path).parents)])

    def _add_input(self, path: str) -> None:
        if path in self._inputs or self._is_output(path):
            return
        absolute_path = str(self._directory / path)
        if not Path(absolute_path).is_relative_to(self._directory) and _is_importing_library():
            return  # A library's configuration or cache, which may differ between workers.
        if not absolute_path.startswith(_IGNORED_PREFIXES) and not Path(absolute_path).is_dir():
            status = _get_status(absolute_path)
            self._inputs[path] = _compute_digest(absolute_path), status


def compute_digests(keys: Iterable[str]) -> dict[str, str]:
    """The current digest of each key of `FileUsage.inputs`."""
    return {key: _compute_digest(key) for key in keys}


def _compute_digest(key: str) -> str:
    if key.startswith(_LISTING):
        pattern = Path(key.removeprefix(_LISTING))
        names = sorted(path.name for path in pattern.parent.glob(pattern.name))
        return hashlib.sha256(ascii(names).encode()).hexdigest()
    if not (Path(key).is_file() and os.access(key, os.R_OK)):
        return _MISSING
    with io.FileIO(key) as file:  # Opened from this module, so the audit hook ignores it.
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_importing_library() -> bool:
    """Whether the innermost module being executed belongs to an installed library."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
            return frame.f_code.co_filename.startswith(_IGNORED_PREFIXES)
    return False


def _get_status(path: str) -> object:
    try:
        status = Path(path).stat()
    except OSError, ValueError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@functools.cache
def _install_audit_hook() -> None:
    """Once per process, since an audit hook cannot be removed."""

    def dispatch_event(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and _active_trackers:
            caller = sys._getframemodulename(1) or ""
            if caller != __name__ and not caller.startswith(_SOURCE_READERS):
                _active_trackers[-1].handle_event(event, arguments)

    sys.addaudithook(dispatch_event)
