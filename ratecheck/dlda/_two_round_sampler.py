"""The distribution of Y = Σ h_l A_l⁻¹e₁, for the scatters A_l about the global class means.

A_l = W_l + U_lU_l', where W_l is Wishart and column j of U_l is √n_jl (local mean − global mean).
The U_l are dependent, since each class's deviations sum to zero. The machines are therefore visited
in turn, keeping G_j, the sum of class j's deviations still to be dealt. Only e₁, G₁, G₂ and Y carry
over, and they span four dimensions; a machine's three new Gaussian vectors add three more. So seven
coordinates serve for any p ≥ 7, after a rotation at each step.

A machine's term rests on this fact. Let E be p×3 and orthonormal with [e₁, U] = E[e₁, R]. Then
A⁻¹e₁ has the distribution of Eu + (I − EE')z·‖u‖/χ(ν − p + 4), with z standard normal,
u = (S + RR')⁻¹e₁ and S ~ Wishart₃(ν − p + 3).

Replicates lie on the last axis of every array that has them.
"""

import numpy as np

from ratecheck.dlda._weights import Floats, compute_degrees_of_freedom
from ratecheck.dlda._wishart import draw_bartlett_factor, draw_chi_square, sample_wishart
from ratecheck.runtime.jit import compile_kernel

_COORDINATES = 7
_BATCH_SIZE = 2**12


def draw_average_inverse_column(
    rng: np.random.Generator, n1: Floats, n2: Floats, p: int, scale: Floats, size: int
) -> tuple[Floats, Floats]:
    """The component of Y along e₁, and its length across e₁, in each of `size` replicates."""
    counts = np.column_stack([n1, n2])
    nu = compute_degrees_of_freedom("one-shot", n1, n2)
    draw = _draw_in_seven_coordinates if p >= _COORDINATES else _draw_from_full_matrices
    column = draw(rng, counts, nu, p, scale, size)
    return column[0], np.linalg.norm(column[1:], axis=0)


def _draw_from_full_matrices(
    rng: np.random.Generator, counts: Floats, nu: Floats, p: int, scale: Floats, size: int
) -> Floats:
    root_share = np.sqrt(counts / counts.sum(axis=0))[:, None, :]
    batch, columns = max(1, _BATCH_SIZE // len(counts)), []
    for start in range(0, size, batch):
        scatter = sample_wishart(nu, p, replicates=min(batch, size - start), rng=rng)
        means = rng.standard_normal((*scatter.shape[:-1], 2))
        U = means - root_share * (root_share * means).sum(axis=1, keepdims=True)
        columns.append(scale @ np.linalg.solve(scatter + U @ U.mT, np.eye(p)[0]))
    return np.concatenate(columns).T


def _draw_in_seven_coordinates(
    rng: np.random.Generator, counts: Floats, nu: Floats, p: int, scale: Floats, size: int
) -> Floats:
    fractions = counts / np.cumsum(counts[::-1], axis=0)[::-1]
    state = np.zeros((size, 3, _COORDINATES))  # G₁, G₂ and Y
    batch = max(1, _BATCH_SIZE // size)
    for start in range(0, len(nu), batch):
        part = slice(start, start + batch)
        spare = nu[part, None] - p
        shape = (len(spare), size)
        # For each machine: three Gaussian vectors of R^p, a factor of S, and χ(ν − p + 4).
        z = np.concatenate(
            [rng.standard_normal((3, 4, *shape)), draw_bartlett_factor(rng, p - 4, 3, shape)], 1
        )
        root = draw_bartlett_factor(rng, spare + 3, 3, shape)
        chi = np.sqrt(draw_chi_square(rng, spare + 4, shape))
        _add_machine_terms(state, np.sqrt(counts[part]), fractions[part], scale[part], z, root, chi)
    return state[:, 2].T


@compile_kernel(error_model="numpy")
def _add_machine_terms(
    state: Floats,
    root_counts: Floats,
    fractions: Floats,
    scale: Floats,
    z: Floats,
    root: Floats,
    chi: Floats,
) -> None:
    """Add each machine's h·A⁻¹e₁ to Y, and subtract its deviations from G₁ and G₂."""
    U, R, A = np.empty((2, _COORDINATES)), np.empty((3, 4)), np.empty((3, 3))
    for replicate in range(len(state)):
        vectors = state[replicate]
        for machine in range(len(scale)):
            _factorise_rows(vectors, R)  # A rotation about e₁, into four coordinates.
            for i in range(3):
                for c in range(_COORDINATES):
                    vectors[i, c] = R[i, c] if c < 4 else 0.0
            for j in range(2):
                fraction, root_count = fractions[machine, j], root_counts[machine, j]
                for c in range(_COORDINATES):
                    noise = np.sqrt(1 - fraction) * z[j, c, machine, replicate]
                    U[j, c] = fraction / root_count * vectors[j, c] + noise
                    vectors[j, c] -= root_count * U[j, c]

            _factorise_rows(U, R)  # U now holds the last two columns of E.
            for i in range(3):
                for j in range(i + 1):
                    A[i, j] = R[0, i] * R[0, j] + R[1, i] * R[1, j]
                    for c in range(j + 1):
                        A[i, j] += root[i, c, machine, replicate] * root[j, c, machine, replicate]
            u = _compute_inverse_column(A)

            length = np.sqrt(u[0] ** 2 + u[1] ** 2 + u[2] ** 2) / chi[machine, replicate]
            first, second = u[1], u[2]
            for c in range(1, _COORDINATES):
                first -= length * z[2, c, machine, replicate] * U[0, c]
                second -= length * z[2, c, machine, replicate] * U[1, c]
            vectors[2, 0] += scale[machine] * u[0]
            for c in range(1, _COORDINATES):
                term = length * z[2, c, machine, replicate] + first * U[0, c] + second * U[1, c]
                vectors[2, c] += scale[machine] * term


@compile_kernel(error_model="numpy")
def _factorise_rows(vectors: Floats, R: Floats) -> None:
    """Gram-Schmidt across e₁, in place. R[i] gets row i's coordinates on e₁ and the new rows."""
    for i in range(len(vectors)):
        for c in range(4):
            R[i, c] = 0.0 if c else vectors[i, 0]
        for j in range(i + 1):
            product = 0.0
            for c in range(1, _COORDINATES):
                product += vectors[i, c] * vectors[j, c]
            R[i, j + 1] = product if j < i else np.sqrt(product)
            for c in range(1, _COORDINATES):
                if j < i:
                    vectors[i, c] -= product * vectors[j, c]
                elif product:
                    vectors[i, c] /= R[i, i + 1]


@compile_kernel(error_model="numpy")
def _compute_inverse_column(A: Floats) -> tuple[float, float, float]:
    """A⁻¹e₁ by cofactors, from the lower triangle of a symmetric 3×3 matrix."""
    a, b, c, d, e, f = A[0, 0], A[1, 0], A[2, 0], A[1, 1], A[2, 1], A[2, 2]
    first, second, third = d * f - e * e, c * e - b * f, b * e - c * d
    determinant = a * first + b * second + c * third
    return first / determinant, second / determinant, third / determinant
