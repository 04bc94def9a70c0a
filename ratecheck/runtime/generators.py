"""The `rng` argument that every random function takes."""

import numpy as np

from ratecheck.runtime.arguments import require_integer

type Seed = int | np.random.Generator | None


def make_generator(rng: Seed) -> np.random.Generator:
    """Turn a seed into a Generator. None draws fresh entropy, as in NumPy."""
    if rng is None or isinstance(rng, np.random.Generator):
        return np.random.default_rng(rng)
    return np.random.default_rng(require_integer("rng", rng))
