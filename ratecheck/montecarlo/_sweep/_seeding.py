"""The `rng` of many replicates at once, with the same streams as `keyed_generator` gives.

NumPy hashes one seed at a time, which costs more than the rest of a cheap replicate. This is the
same hash (O'Neill's seed_seq_fe, which NumPy's compatibility policy fixes) on arrays of seeds.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence
from numpy.typing import NDArray

type Words = NDArray[Any]
"""Unsigned 32-bit integers, on which arithmetic wraps."""


class _PrecomputedSeed(ISpawnableSeedSequence):
    """A SeedSequence whose state for PCG64 is known. Any other use builds the real one."""

    def __init__(self, digest: bytes, state: NDArray[np.uint64]) -> None:
        self._digest, self._state = digest, state

    @functools.cached_property
    def _seed_sequence(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(int.from_bytes(self._digest))

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        if n_words == 4 and dtype is np.uint64:
            return self._state
        return self._seed_sequence.generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> Any:
        return self._seed_sequence.spawn(n_children)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._seed_sequence, name)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._seed_sequence.__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(self._seed_sequence)


def create_generators(digests: Sequence[bytes]) -> Iterator[np.random.Generator]:
    """`default_rng(int.from_bytes(digest))` for each digest of 16 bytes."""
    entropy = np.frombuffer(b"".join(digests), ">u4").reshape(-1, 4)[:, ::-1].astype(np.uint32)
    hash_input = _build_hash(0x43B0D7E5, 0x931E8875)
    pool = [hash_input(words) for words in entropy.T]
    for source, target in itertools.permutations(range(4), 2):
        mixed = pool[target] * 0xCA01F9DD - hash_input(pool[source]) * 0x4973F715
        pool[target] = mixed ^ (mixed >> 16)
    hash_output = _build_hash(0x8B51F9DD, 0x58F38DED)
    words = np.column_stack([hash_output(words) for words in pool * 2])
    states = words.astype("<u4").view("<u8").astype(np.uint64)
    seeds = map(_PrecomputedSeed, digests, states, strict=True)
    return map(np.random.Generator, map(np.random.PCG64, seeds))


def _build_hash(constant: int, multiplier: int) -> Callable[[Words], Words]:
    def hash_words(words: Words) -> Words:
        nonlocal constant
        words = words ^ constant
        constant = constant * multiplier % 2**32
        words = words * constant
        words ^= words >> 16
        return words

    return hash_words
