"""Traversal of the live objects that the user's code references."""

import gc
import sys
from collections.abc import Collection, Iterable, Iterator
from types import CodeType, FunctionType, LazyImportType, ModuleType

from ratecheck.runtime.serialization import iterate_names
from ratecheck.runtime.user_modules import is_script

_SCALARS = frozenset({bool, int, float, complex, bytes, type(None)})


def find_loaded_modules(packages: Collection[str]) -> dict[str, ModuleType]:
    """The modules in `sys.modules` that belong to the top-level `packages`."""
    return {
        name: module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] in packages and isinstance(module, ModuleType)
    }


def walk_references(
    roots: Iterable[tuple[str, object]], user_packages: Collection[str]
) -> Iterator[tuple[str, object]]:
    """Each object reachable from the named `roots`, once, with the name of its first root.

    The traversal does not enter modules, or the functions and classes of libraries. A function
    references each global, of its own module or of `user_packages`, whose name its code contains.
    """
    namespaces = [vars(module) for module in find_loaded_modules(user_packages).values()]

    def is_user_defined(value: FunctionType | type) -> bool:
        module_name = str(value.__module__)
        return is_script(module_name) or module_name.partition(".")[0] in user_packages

    def get_references(value: object) -> Iterable[object]:
        if issubclass(type(value), ModuleType | LazyImportType):
            return []
        if issubclass(type(value), type) and isinstance(value, type):
            return [*value.__bases__, *vars(value).values()] if is_user_defined(value) else []
        if type(value) is CodeType:
            return value.co_consts
        if type(value) is not FunctionType:
            return gc.get_referents(value)
        if not is_user_defined(value):
            return value.__closure__ or []  # A library's decorator may wrap a user's function.
        names = list(iterate_names(value.__code__))
        scopes = [value.__globals__, *namespaces]
        state = value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value)
        return [value.__code__, *state, *(scope.get(name) for scope in scopes for name in names)]

    visited: dict[int, object] = {}
    for root_name, root in roots:
        stack = [root]
        while stack:
            value = stack.pop()
            if type(value) not in _SCALARS and id(value) not in visited:
                visited[id(value)] = value
                yield root_name, value
                stack += get_references(value)
