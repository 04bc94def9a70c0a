"""The random generators that outlive a replicate, and their reseeding before each one.

A generator that is not reseeded restarts from the same state in each worker process and after each
resume, which duplicates replicates.
"""

import functools
import hashlib
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ratecheck.montecarlo._sweep._fingerprint import Fingerprint, SharedGenerator
from ratecheck.montecarlo._sweep._references import find_loaded_modules, walk_references
from ratecheck.montecarlo._sweep._simulation import Parameters, format_point_key

type RandomSource = SharedGenerator | np.random.BitGenerator | np.random.SeedSequence

_LEAF_TYPES = (np.random.RandomState, random.Random, np.random.BitGenerator, np.random.SeedSequence)


class Streams(NamedTuple):
    """A sweep's seed, and the parameters across which it uses common random numbers."""

    seed: int
    common_parameters: tuple[str, ...]

    def get_key(self, parameters: Parameters) -> str:
        """The key of a point's streams, which omits `common_parameters`."""
        return format_point_key(
            {k: v for k, v in parameters.items() if k not in self.common_parameters}
        )


class GeneratorRegistry:
    """The generators that a function or its modules hold, by keys that are equal in each worker."""

    def __init__(self, function: object, code: Fingerprint) -> None:
        self._function, self._code = function, code
        self._generators: dict[str, RandomSource] = {}
        self.discover_generators()

    def discover_generators(self) -> bool:
        """Search again, and return whether a call has imported or cached a new generator."""
        found: dict[str, RandomSource] = {str(i): g for i, g in enumerate(self._code.generators)}
        known = {id(np.random.mtrand._rand), id(random._inst)}
        known.update(
            id(part) for generator in found.values() for part in _get_nested_generators(generator)
        )
        counts = Counter[str]()
        for name, value in walk_references(self._iterate_roots(), self._code.user_packages):
            if issubclass(type(value), _LEAF_TYPES) and id(value) not in known:
                assert isinstance(value, _LEAF_TYPES)
                known.update(map(id, _get_nested_generators(value)))
                counts[name] += 1
                found[f"{name} {counts[name]}"] = value
        has_new_keys = not found.keys() <= self._generators.keys()
        self._generators = found
        return has_new_keys

    def _iterate_roots(self) -> Iterator[tuple[str, object]]:
        user_packages = self._code.user_packages
        for module_name, module in sorted(find_loaded_modules(self._code.modules).items()):
            is_user_module = module_name.partition(".")[0] in user_packages
            for name, value in list(vars(module).items()):
                # Of an installed library, only the generators that are globals are reseeded.
                is_generator = issubclass(type(value), (np.random.Generator, *_LEAF_TYPES))
                if is_generator or (is_user_module and not name.startswith("__")):
                    yield f"{module_name}.{name}", value
        yield "function", self._function

    def reseed_generators(self, seed: int, point: str, replicate: int) -> None:
        """Reseed every generator for one replicate, the global ones included.

        Replaying a stored replicate depends on these seeds, so they must never change.
        """
        prefix = f"{seed} {point} {replicate}"
        for key, generator in self._generators.items():
            _reseed_generator(generator, int.from_bytes(_derive_seed(f"{prefix} {key}")))
        global_seed = _derive_seed(prefix)
        np.random.seed(int.from_bytes(global_seed))  # noqa: NPY002
        random.seed(int.from_bytes(global_seed, "little"))
        if "numba" in sys.modules:
            seeds = _derive_seed(f"{prefix} numba"), _derive_seed(f"{prefix} numba random")
            _compile_numba_seeder()(*map(int.from_bytes, seeds))


def _derive_seed(key: str) -> bytes:
    return hashlib.blake2b(key.encode(), digest_size=4).digest()


def _get_nested_generators(generator: RandomSource) -> list[object]:
    """`generator` and the objects inside it that reseeding it also resets."""
    if isinstance(generator, np.random.Generator | np.random.RandomState):
        return [generator, *_get_nested_generators(generator._bit_generator)]  # type: ignore[union-attr]
    if isinstance(generator, np.random.BitGenerator):
        return [generator, generator.seed_seq]
    return [generator]


def _reseed_generator(generator: RandomSource, seed: int) -> None:
    match generator:
        case np.random.Generator():
            _reseed_generator(generator.bit_generator, seed)
        case np.random.BitGenerator():
            # Unlike `state`, the pickled state includes the SeedSequence that `spawn` uses.
            state = type(generator)(seed).__getstate__()
            generator.__setstate__(state)  # type: ignore[attr-defined]
        case np.random.SeedSequence():
            # Its entropy may define fixed data, so only the index of its next child changes.
            arguments = dict(generator.state) | {"n_children_spawned": seed // 2}
            np.random.SeedSequence.__init__(generator, **arguments)  # type: ignore[arg-type]
        case _:
            generator.seed(seed)


@functools.cache
def _compile_numba_seeder() -> Callable[[int, int], None]:
    """Compiled code has global generators of its own, which only compiled code can seed."""

    def seed_generators(numpy_seed: int, python_seed: int) -> None:
        np.random.seed(numpy_seed)  # noqa: NPY002
        random.seed(python_seed)

    return sys.modules["numba"].njit(seed_generators)  # type: ignore[no-any-return]
