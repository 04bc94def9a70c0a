"""A digest of the code and values that a function reaches, which tells when it has changed."""

import ast
import copyreg
import dis
import functools
import hashlib
import inspect
import os
import random
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any
lazy from importlib import metadata

import numpy as np

from ratecheck.runtime.serialization import resolve_lazy_imports
from ratecheck.runtime.user_modules import is_script

SOURCE_PREFIX = "source "
"""The prefix of a user module's version, which is a digest of its source."""

SharedGenerator = np.random.Generator | np.random.RandomState | random.Random

_IGNORED_ATTRIBUTES = {
    "__module__",
    "__doc__",
    "__dict__",
    "__weakref__",
    "__firstlineno__",
    "_abc_impl",
}


class Fingerprint:
    """Follows a function to all that a worker would run for it.

    What a worker receives by value (functions, classes and data of a script or notebook) is
    followed name by name, so an edit elsewhere in that script changes nothing. What a worker
    imports counts whole: an installed library by its version, any other module by its source.
    `source` is code that counts besides. The `generators` that the function reaches are seeded for
    each replicate, so their state is no part of it.
    """

    def __init__(self, function: object, source: bytes = b"") -> None:
        self._imports = set(_find_imports(source))
        self.generators: list[SharedGenerator] = []
        self.values = self._compute_digest(function)
        self.modules = compute_module_versions(self._imports)
        self.digest = self._compute_digest([self.values, source, sorted(self.modules.items())])

    @property
    def user_packages(self) -> set[str]:
        """The imported top-level packages that are not installed libraries."""
        packages = {
            name for name, version in self.modules.items() if version.startswith(SOURCE_PREFIX)
        }
        return packages - {"ratecheck"}

    def _compute_digest(self, root: object) -> str:
        digest, pending = hashlib.blake2b(digest_size=16), [root]
        seen: dict[int, tuple[int, object]] = {}
        while pending:
            value = pending.pop()
            if value is None or type(value) in (bool, int, float, complex, str, bytes):
                digest.update(f"{hex(value) if type(value) is int else value!r},".encode())
                continue
            # Whether equal constants are one object is up to Python, so they get no number.
            if not isinstance(value, tuple | frozenset):
                if id(value) in seen:
                    digest.update(b"@%d," % seen[id(value)][0])
                    continue
                seen[id(value)] = len(seen), value
            if type(value) is np.ndarray and not value.dtype.hasobject:
                digest.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
            else:
                parts = list(self._get_components(value))
                digest.update(f"{type(value).__name__}:{len(parts)},".encode())
                pending += parts
        return digest.hexdigest()

    def _get_components(self, value: Any) -> Iterable[object]:
        if isinstance(value, SharedGenerator):
            self.generators.append(value)
            return []
        if value is os.environ:
            return []
        if isinstance(value, ModuleType):
            self._imports.add(value.__name__)
            return [value.__name__]
        if isinstance(value, np.random.SeedSequence):
            return [value.entropy, value.spawn_key]
        if isinstance(value, CodeType):
            self._imports.update(_iterate_operands(value, "IMPORT_NAME"))
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        if _is_importable(value):
            self._imports.add(value.__module__)
            return [value.__module__, value.__qualname__]
        if isinstance(value, FunctionType):
            names = _iterate_operands(value.__code__, "LOAD_GLOBAL", "LOAD_NAME")
            resolve_lazy_imports(value)
            used = {name: value.__globals__.get(name) for name in names}
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            defaults = value.__defaults__, value.__kwdefaults__
            return [value.__code__, defaults, used, closure, vars(value)]
        if isinstance(value, type):
            members = {
                name: v for name, v in vars(value).items() if name not in _IGNORED_ATTRIBUTES
            }
            return [value.__bases__, members]
        return _get_contents(value)


def _get_contents(value: Any) -> Iterable[object]:
    if type(value) in (list, tuple):
        return list(value)
    if type(value) in (set, frozenset):
        return sorted(value, key=lambda member: re.sub(r" at 0x\w+", "", repr(member)))
    if type(value) in (dict, MappingProxyType):
        return list(value.items())
    if isinstance(value, property):
        return [value.fget, value.fset]
    if inspect.getattr_static(value, "__wrapped__", None):  # A cache, or a compiled function.
        return [type(value) if is_script(type(value).__module__) else None, value.__wrapped__]
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # An open file or a lock has no value to compare.
        items = list(dict.items(value)) if isinstance(value, dict) else None
        return (
            [type(value), object.__getstate__(value), items]
            if is_script(type(value).__module__)
            else []
        )
    return [list(part) if isinstance(part, Iterator) else part for part in recipe]


def _is_importable(value: Any) -> bool:
    if not callable(value):
        return False
    home, name = getattr(value, "__module__", None), getattr(value, "__qualname__", None)
    module = sys.modules.get(home) if isinstance(home, str) and not is_script(home) else None
    return isinstance(name, str) and module is not None and getattr(module, name, None) is value


def _iterate_operands(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_operands(constant, *operations)


def compute_module_versions(names: Iterable[str]) -> dict[str, str]:
    """For these modules, and all that the user's own among them import: a version or a digest."""
    versions: dict[str, str] = {}
    pending = list(names)
    while pending:
        name = pending.pop().partition(".")[0]
        if name in versions or name in sys.stdlib_module_names or name in ("", "__main__"):
            continue
        if name in sys.modules and sys.modules[name].__spec__ is None:
            continue
        if (spec := find_spec(name)) is None:
            continue
        locations = [
            Path(location) for location in spec.submodule_search_locations or [str(spec.origin)]
        ]
        if {"site-packages", "dist-packages"} & set(locations[0].parts):
            versions[name] = " ".join(
                sorted(set(map(metadata.version, _get_distributions().get(name, []))))
            )
            continue
        files = [f for p in locations for f in (sorted(p.rglob("*.py")) if p.is_dir() else [p])]
        sources = {file: file.read_bytes() for file in files}
        digest = hashlib.blake2b(repr(list(sources.values())).encode(), digest_size=8).hexdigest()
        versions[name] = f"{SOURCE_PREFIX}{digest}"
        pending += [
            i for f, text in sources.items() if f.suffix == ".py" for i in _find_imports(text)
        ]
    return versions


@functools.cache
def _get_distributions() -> Mapping[str, list[str]]:
    return metadata.packages_distributions()


@functools.cache
def _find_imports(source: bytes) -> list[str]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:  # It cannot have run, so it imports nothing.
        return []
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return plain + [n.module or "" for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
