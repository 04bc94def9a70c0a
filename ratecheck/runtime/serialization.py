"""Pickling of functions and their arguments for a worker process."""

import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from operator import itemgetter
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a `lazy import` that is still unresolved as the object that it stands for."""

    def reducer_override(self, value: object) -> Any:
        if type(value) is LazyImportType:
            return itemgetter(0), ([value.resolve()],)
        if type(value) is FunctionType and super().reducer_override(value) is not NotImplemented:
            resolve_lazy_imports(value)  # It is pickled by value, with its globals.
        return super().reducer_override(value)


def serialize(value: object) -> bytes:
    """Pickle `value`, with the code of any function that a worker could not import."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


def resolve_lazy_imports(function: FunctionType) -> None:
    """Resolve in place the lazy globals that `function` names, and their lazy submodules.

    cloudpickle imports on a worker only the submodules that are loaded here. An import that fails
    is skipped, since it may be an optional dependency that the call never uses.
    """
    namespace, names = function.__globals__, set(iterate_names(function.__code__))
    for name in sorted(names):
        if type(value := namespace.get(name)) is LazyImportType:
            with suppress(ImportError):
                value = namespace[name] = value.resolve()
        if isinstance(value, ModuleType):
            for module_name in sorted(sys.lazy_modules):
                submodule = module_name.removeprefix(f"{value.__name__}.")
                if submodule != module_name and names.issuperset(submodule.split(".")):
                    with suppress(ImportError):
                        import_module(module_name)


def iterate_names(code: CodeType) -> Iterator[str]:
    """The global and attribute names in `code` and in the code objects nested in it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iterate_names(constant)
