"""Run a user's Python file, as a script's module but without its `__main__` block."""

import os
import sys
from contextlib import redirect_stdout
from importlib.machinery import PathFinder
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any
lazy import traceback
lazy from pathlib import Path

lazy import cloudpickle

from ratecheck.errors import InputError

_SCRIPT_ATTRIBUTE = "__run_by_ratecheck__"
_script_directories: list[str] = []
"""Those that were added to `sys.path`."""


def run_file(path: Path, source: bytes) -> dict[str, Any]:
    """The globals of `source`, which was read from `path`. It may import the modules beside it."""
    resolved_path = path.resolve()
    _prioritise_directory(resolved_path.parent)
    module = ModuleType(_choose_module_name(resolved_path))
    module.__file__, module.__spec__ = (
        str(path),
        spec_from_file_location(module.__name__, resolved_path),
    )
    setattr(module, _SCRIPT_ATTRIBUTE, True)
    sys.modules[module.__name__] = module  # Dataclasses, pickle and numba's cache look it up.
    cloudpickle.register_pickle_by_value(module)
    # What the file or a program that it starts prints must not get into JSON on standard output.
    output = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        sys.modules.pop(module.__name__, None)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        location = f"{path}, line {lines[-1]}" if lines else str(path)
        raise InputError(f"{location}: {type(error).__name__}: {error}") from error
    finally:
        os.dup2(output, 1)
        os.close(output)
    return vars(module)


def get_import_path() -> tuple[list[str], list[str]]:
    """`sys.path`, and its entries that `run_file` added."""
    return list(sys.path), list(_script_directories)


def set_import_path(import_path: tuple[list[str], list[str]]) -> None:
    """Import modules as the process that called `get_import_path` does."""
    sys.path[:], _script_directories[:] = import_path


def is_script(name: str) -> bool:
    """Whether the module of this name was run, so that a worker gets its contents by value."""
    return (
        name == "__main__"
        or name not in sys.modules
        or _SCRIPT_ATTRIBUTE in vars(sys.modules[name])
    )


def _prioritise_directory(directory: Path) -> None:
    """Put `directory` after the libraries in `sys.path`, but before those of earlier files."""
    if str(directory) in sys.path and str(directory) not in _script_directories:
        return
    earlier = [
        other for other in _script_directories if other != str(directory) and other in sys.path
    ]
    for name in {entry.stem for entry in directory.iterdir()} & sys.modules.keys():
        file = Path(getattr(sys.modules[name], "__file__", None) or "")
        if str(file.parents[1] if file.stem == "__init__" else file.parent) in earlier:
            unload_package(name)
    _script_directories[:] = [str(directory), *earlier]
    sys.path[:] = [
        entry for entry in sys.path if entry not in _script_directories
    ] + _script_directories


def unload_package(package: str) -> None:
    """Make the next import of a package read its files again."""
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]


def _choose_module_name(location: Path) -> str:
    """The name that an import would give, as numba's cache outlives us, unless it is taken."""
    name = location.stem
    is_free = name.isidentifier() and name != "__main__" and is_script(name)
    found = is_free and PathFinder.find_spec(name)
    return name if found and Path(found.origin or "").resolve() == location else f"file:{name}"
