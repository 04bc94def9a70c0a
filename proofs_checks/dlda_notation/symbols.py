"""The paper's symbols, for identities that hold in every dimension.

Θ̃, Θ̄ and Θ̄_one average the inverses of the local covariances about the true, the global and the
local means. A name that ends in _l belongs to machine l.
"""

from typing import Any

import sympy

from ratecheck import Result, prove

p = sympy.Symbol("p", integer=True, positive=True)


def make_vectors(names: str) -> list[Any]:
    return [sympy.MatrixSymbol(name, p, 1) for name in names.split()]


def make_matrices(names: str) -> list[Any]:
    return [sympy.MatrixSymbol(name, p, p) for name in names.split()]


Sigma, Theta_tilde, Theta_bar, Theta_l = make_matrices("Σ Θ̃ Θ̄ Θ̂_l")
mu_1, mu_2, hat_1, hat_2, hat_1l, hat_2l = make_vectors("μ₁ μ₂ μ̂₁ μ̂₂ μ̂₁_l μ̂₂_l")
mu_d, hat_d, hat_dl = mu_1 - mu_2, hat_1 - hat_2, hat_1l - hat_2l
mu_a, hat_a, hat_al = (mu_1 + mu_2) / 2, (hat_1 + hat_2) / 2, (hat_1l + hat_2l) / 2

Delta_01 = mu_d.T * Theta_tilde * mu_d / 2
Delta_02 = mu_d.T * Theta_tilde * Sigma * Theta_tilde * mu_d


def check_identity(left: Any, right: Any) -> Result:
    """Check an identity in these symbols, in which `average` runs over the machines."""
    return prove.matrix_identity(
        left,
        right,
        symmetric=[Sigma, Theta_tilde, Theta_bar, Theta_l],
        indexed=[Theta_l, hat_1l, hat_2l],
    )


def compute_outer_product(vector: Any) -> Any:
    return vector * vector.T
