"""A machine's covariance about each of three centres.

Class j holds a fraction r_j of the rows. Its mean is off by e_j over all rows, and by e_jl on
machine l. Σ̃, Σ̂ and Σ̂_two are centred at the true, the local and the global means.
"""

from typing import Any

import sympy

from proofs_checks.dlda_notation.symbols import (
    compute_outer_product,
    hat_1,
    hat_2,
    make_vectors,
    mu_1,
    mu_2,
)
from ratecheck.prove import average

X, Y = make_vectors("X Y")
n_1, n_2 = sympy.symbols("n₁ n₂", integer=True, positive=True)
r_1, r_2 = n_1 / (n_1 + n_2), n_2 / (n_1 + n_2)


def compute_covariance(centre_1: Any, centre_2: Any) -> Any:
    return r_1 * average(compute_outer_product(X - centre_1)) + r_2 * average(
        compute_outer_product(Y - centre_2)
    )


Sigma_tilde, Sigma_two = compute_covariance(mu_1, mu_2), compute_covariance(hat_1, hat_2)
e_1, e_2, e_1l, e_2l = hat_1 - mu_1, hat_2 - mu_2, average(X) - mu_1, average(Y) - mu_2
