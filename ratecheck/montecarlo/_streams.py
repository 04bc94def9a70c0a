"""Random streams named by keys, so that no draw depends on what ran before it."""

import hashlib

import numpy as np

from ratecheck.runtime.arguments import require_real
from ratecheck.runtime.generators import Seed, make_generator
lazy from ratecheck.claims import Run, current_run


def hash_stream_key(*key: object) -> bytes:
    """The 16 bytes of entropy of a stream. A key is hashed by its `repr`, alike in any process."""
    return hashlib.blake2b(repr(key).encode(), digest_size=16).digest()


def keyed_generator(seed: int, *key: object) -> np.random.Generator:
    """The stream for a seed and a key, which is identified by its `repr`."""
    return np.random.default_rng(int.from_bytes(hash_stream_key(seed, *key)))


class WordCounter:
    """A generator `rng` with a count of the 64-bit words drawn: a repeatable measure of work."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.Generator(np.random.SFC64(seed))
        self._initial_counter = self._read_counter()

    @property
    def word_count(self) -> int:
        return self._read_counter() - self._initial_counter

    def _read_counter(self) -> int:
        """The fourth word of SFC64's state counts its outputs."""
        return int(self.rng.bit_generator.state["state"]["state"][3])


def stream(*key: object) -> np.random.Generator:
    """A stream of the current claim, for randomness outside its tests. One key, one stream."""
    run = current_run() or Run()
    return keyed_generator(run.seed, *run.key, "stream", *key)


def allot(alpha: float | None = None, rng: Seed = None) -> tuple[float, np.random.Generator]:
    """The level and stream of one test: those given, or else the current claim's next share."""
    run = current_run()
    share = run.next_test() if run else Run()
    return (
        share.alpha if alpha is None else require_real("alpha", alpha, 0, 1),
        keyed_generator(share.seed, *share.key) if rng is None else make_generator(rng),
    )
