"""Wishart matrices, drawn without their rows."""

import numpy as np

from ratecheck.dlda._weights import Floats
from ratecheck.formulas import Arguments, Quantity
from ratecheck.runtime.arguments import require_integer
from ratecheck.runtime.generators import Seed, make_generator

MAX_ENTRIES = 5 * 10**8


def draw_chi_square(
    rng: np.random.Generator, dof: float | Floats, shape: tuple[int, ...]
) -> Floats:
    """χ² variables. Unlike NumPy's, these allow zero degrees of freedom."""
    return 2 * rng.standard_gamma(dof / 2, shape)


def draw_bartlett_factor(
    rng: np.random.Generator, dof: float | Floats, p: int, shape: tuple[int, ...]
) -> Floats:
    """Lower triangular K, of shape (p, p, *shape), with KK' ~ Wishart_p(dof, I) for dof ≥ p."""
    factor = np.zeros((p, p, *shape))
    rows = np.arange(p)
    factor[rows[:, None] > rows] = rng.standard_normal((p * (p - 1) // 2, *shape))
    falling: Floats = dof - rows.astype(float).reshape(p, *[1] * len(shape))
    factor[rows, rows] = np.sqrt(draw_chi_square(rng, falling, (p, *shape)))
    return factor


def sample_wishart(dof: Quantity, p: int, *, replicates: int = 1, rng: Seed = None) -> Floats:
    """Scatter matrices Z'Z of `dof` ≥ p standard normal rows, at a cost independent of `dof`.

    `dof` may be an array. The answer has shape (replicates, *dof.shape, p, p).
    """
    p = require_integer("p", p, least=1)
    arguments = Arguments({"dof": dof, "p": p})
    arguments.require(lambda dof, p: dof >= p, "dof must be at least p")
    shape = (require_integer("replicates", replicates, least=1), *arguments["dof"].shape)
    require_integer("the number of entries", shape[0] * np.size(dof) * p * p, most=MAX_ENTRIES)
    factor = draw_bartlett_factor(make_generator(rng), arguments["dof"], p, shape)
    factor = np.ascontiguousarray(np.moveaxis(factor, (0, 1), (-2, -1)))
    return factor @ factor.mT
