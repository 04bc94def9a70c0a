"""The user's function: how it is named, sent to a worker, and called for one replicate."""

import functools
import importlib
import inspect
import json
import math
import numbers
import pickle
import shlex
import sys
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.errors import InputError, ReplicateError
from ratecheck.montecarlo._sweep._fingerprint import (
    SOURCE_PREFIX,
    Fingerprint,
    compute_module_versions,
)
from ratecheck.montecarlo._sweep._statements import extract_relevant_source
from ratecheck.runtime.serialization import serialize
from ratecheck.runtime.user_modules import run_file, unload_package

Value = bool | int | float | str | None
type Parameters = Mapping[str, Value]
type Function = Callable[..., Any]


@dataclass(frozen=True)
class Simulation:
    """A function, its name, and a call that gives the same function in another process."""

    name: str
    function: Function
    rebuild: Callable[[], Function]
    code: Fingerprint

    @classmethod
    def load(cls, function: Function | str) -> Simulation:
        """From a function, or from text such as "study.py:coverage"."""
        if callable(function):
            name = getattr(function, "__name__", "")
            name = name if name.isidentifier() else "function"
            return cls(name, function, lambda: function, Fingerprint(function))
        file, _, name = str(function).rpartition(":")
        if not (file and name.isidentifier()):
            raise InputError(f"name the function as FILE.py:FUNCTION, got {function!r}")
        source, resolved_path = Path(file).read_bytes(), Path(file).resolve()
        rebuild = functools.partial(_load_function, resolved_path, source, name)
        loaded = _load_function(Path(file), source, name)
        code = Fingerprint(loaded, extract_relevant_source(resolved_path, source, name))
        return cls(function, loaded, rebuild, code)

    def require_parameters(self, parameters: Parameters) -> None:
        """Refuse names that the function does not take, before any replicate fails on them."""
        try:
            inspect.signature(self.function).bind(None, **parameters)
        except TypeError as error:
            call = ", ".join(["rng", *(f"{name}=..." for name in parameters)])
            problem = f"{self.name} cannot be called with ({call}): {error}"
            raise InputError(f"{problem}; its first parameter is the generator") from None

    def serialize_function(self) -> bytes:
        """What `deserialize_function` needs on a worker, which must find these same modules."""
        try:
            # The UUID makes a cluster's worker reload modules, which may cache a data file.
            expected = self.code.modules, self.code.values, uuid.uuid4()
            return serialize((serialize(self.rebuild), sys.path, *expected))
        except Exception as error:
            raise InputError(
                f"{self.name} cannot be sent to a worker ({error}); name it as FILE.py:FUNCTION"
            ) from None


def deserialize_function(packed: bytes) -> tuple[Function, Fingerprint]:
    """On a worker, rebuild the function, provided that it would run the very same code."""
    rebuild, directories, modules, values, _ = pickle.loads(packed)
    sys.path += [directory for directory in directories if directory not in sys.path]
    importlib.invalidate_caches()
    found = compute_module_versions(modules)
    for name, version in modules.items():
        if found.get(name) != version:
            worker_version = found.get(name, "none")
            raise InputError(
                f"a worker's {name} differs from this one: {worker_version}, not {version}"
            )
        # A cluster's worker outlives a sweep, and may hold the module from before an edit.
        if version.startswith(SOURCE_PREFIX) and name != "ratecheck":
            unload_package(name)
    try:
        function = pickle.loads(rebuild)()
    except Exception as error:
        raise InputError(f"a worker cannot load the function: {error}") from None
    code = Fingerprint(function)
    # A path or a thread count may differ from the parent's, but two loads here must agree.
    if code.values != values and code.values != Fingerprint(pickle.loads(rebuild)()).values:
        raise InputError(
            "the function uses a value that differs each time its file is loaded, such as unseeded "
            "random data or the time, so workers would disagree; seed it, or make it in the call"
        )
    code.modules |= modules
    return function, code


def _load_function(path: Path, source: bytes, name: str) -> Function:
    function = run_file(path, source).get(name)
    if not callable(function):
        raise InputError(f"{path} defines no function {name}")
    return function  # type: ignore[no-any-return]


def format_point_key(parameters: Parameters) -> str:
    """The text that names a point of a grid, in the store and in the key of its streams."""
    return json.dumps(parameters, sort_keys=True)


def encode_outcome(returned: Any) -> tuple[str, str | None]:
    """A return value as a JSON object of numbers, and why it cannot be averaged, if so.

    A bare number is named "value".
    """
    if type(returned) is float and math.isfinite(returned):
        return f'{{"value": {returned!r}}}', None  # json.dumps is a tenth of a cheap replicate.
    returned = returned._asdict() if hasattr(returned, "_asdict") else returned
    named = returned if isinstance(returned, Mapping) else {"value": returned}
    outcome = {str(name): _convert_to_number(value) for name, value in named.items()}
    if not outcome:
        raise ReplicateError("the function returned an empty dict")
    nan_names = [name for name, value in outcome.items() if math.isnan(value)]
    return json.dumps(outcome), f"{', '.join(nan_names)} is NaN" if nan_names else None


def _convert_to_number(value: Any) -> int | float:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = math.nan if np.ma.is_masked(value) else value.item()
    if isinstance(value, float):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    raise ReplicateError(f"the function must return a number or a dict of them, got {value!r:.60}")


def format_replay_command(
    name: str, parameters: Parameters, replicate: int, seed: int, common_parameters: tuple[str, ...]
) -> str:
    """The command, or for a function with no file the Python call, that runs one replicate."""
    if name.isidentifier():
        options = f"replicate={replicate}, seed={seed}"
        if common_parameters:
            options += f", common_random_numbers={list(common_parameters)}"
        return f"montecarlo.replay({name}, {dict(parameters)}, {options})"
    grid = [
        word
        for key, value in parameters.items()
        for word in ("--grid", f"{key}={json.dumps(value, ensure_ascii=False)}")
    ]
    for parameter in common_parameters:
        grid += ["--common-random-numbers", parameter]
    return shlex.join(
        ["ratecheck", "sweep", name, *grid, "--seed", str(seed), "--replay", str(replicate)]
    )
