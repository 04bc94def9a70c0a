"""The limits of Li and Zhao (2022): deterministic equivalents, accuracies and their ratio.

Floats or arrays in give floats out, `digits=N` gives mpmath numbers, and SymPy in gives SymPy out.
"""

from typing import Any

import numpy as np

from ratecheck import formulas
from ratecheck.dlda._accuracy import compute_accuracy
from ratecheck.dlda._layout import get_machine_sizes, read_design, read_model
from ratecheck.dlda._weights import METHODS, compute_imbalance
from ratecheck.errors import InputError
from ratecheck.formulas import Arguments, Quantity
from ratecheck.runtime.arguments import require_choice, require_integer


def equivalent_scale(
    *,
    p: Quantity,
    n: Quantity = None,
    k: Quantity = None,
    sizes: Quantity = None,
    digits: int | None = None,
) -> Quantity:
    """The factor 1/(1 − kγ) by which averaging local inverse covariances inflates Θ (S3.1).

    For machines of unequal `sizes` n_l it is Σ (n_l/n)/(1 − p/n_l).
    """
    scale = _compute_scale(read_design(n=n, p=p, k=k, sizes=sizes, digits=digits))
    return Arguments({"x": scale}, digits).evaluate(lambda x: x, lambda x: x)


def _compute_scale(design: Arguments) -> Any:
    if "sizes" not in design:
        return design["n"] / (design["n"] - design["k"] * design["p"])
    return _compute_inflated_weights(design).sum(axis=-1)


def _compute_inflated_weights(design: Arguments) -> Any:
    rows = get_machine_sizes(design)
    return rows**2 / (rows.sum() * (rows - design["p"][..., None]))


def deterministic_equivalent(
    covariance: Quantity,
    *,
    n: Quantity = None,
    k: Quantity = None,
    sizes: Quantity = None,
    digits: int | None = None,
) -> Quantity:
    """Θ/(1 − kγ), the deterministic equivalent of the average local inverse covariance (S3.1).

    `covariance` is Σ = Θ⁻¹, as an array or a SymPy matrix. The answer is an array, an mpmath matrix
    with `digits`, or a SymPy matrix. In float64 an inverse loses log₁₀ cond(Σ) digits.
    """
    if getattr(covariance, "is_MatrixExpr", False) and digits is None:
        return equivalent_scale(p=covariance.rows, n=n, k=k, sizes=sizes) * covariance.inv()
    shape = Arguments({"covariance": covariance})["covariance"].shape
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"covariance must be a square matrix, got shape {shape}")
    design = read_design(n=n, p=shape[0], k=k, sizes=sizes, digits=digits, covariance=covariance)
    if design.exact:
        return _compute_exact_equivalent(design)
    return np.multiply.outer(_compute_scale(design), np.linalg.inv(validate_covariance(covariance)))


def validate_covariance(covariance: Quantity) -> Any:
    """`covariance` as a float array, which must be symmetric and positive definite."""
    matrix = Arguments({"covariance": covariance})["covariance"].astype(float)
    try:
        root = np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        raise InputError("covariance must be a positive definite matrix") from None
    spread = np.linalg.norm(root, axis=-1)
    if matrix.ndim != 2 or np.any(abs(matrix - matrix.T) > 1e-9 * np.outer(spread, spread)):
        raise InputError("covariance must be a symmetric matrix")
    return matrix


def _compute_exact_equivalent(design: Arguments) -> Any:
    import mpmath
    import sympy

    covariance = sympy.Matrix(design["covariance"].tolist())
    if covariance.is_symmetric() is False or covariance.is_positive_definite is False:
        raise InputError("covariance must be a symmetric, positive definite matrix")
    scale = np.asarray(_compute_scale(design))
    require_integer("the number of designs, with digits or SymPy,", scale.size, least=1, most=1)
    equivalent = covariance.inv() * scale.item()
    if design.digits is None:
        return equivalent
    entries = [formulas.value(entry, {}, digits=design.digits) for entry in equivalent]
    return mpmath.matrix(np.reshape(entries, equivalent.shape).tolist())


def limit_accuracy(
    method: str,
    *,
    prior: Quantity,
    delta: Quantity,
    c: Quantity = None,
    n: Quantity = None,
    p: Quantity = None,
    k: Quantity = None,
    sizes: Quantity = None,
    correct_bias: bool = False,
    digits: int | None = None,
) -> Quantity:
    """The accuracy that the paper's rule tends to as γ → 0 and kγ → c: A_cen, A_two or A_one.

    With F(T) = π₁Φ(δ/2 − T/δ) + π₂Φ(δ/2 + T/δ) and L = log(π₂/π₁), A_cen = F(L) and
    A_two = F((1 − c)L) (Theorem 1). A_one = F((1 − c)L + c·sinh L) extends Theorem 2 to c > 0.
    Give `c`, or a design (n, p, k, or p and `sizes`) for which 1/(1 − c) is `equivalent_scale`.
    These are the paper's rules unless `correct_bias` is set; corrected rules all tend to A_cen.
    """
    require_choice("method", method, METHODS)
    biased = method in ("one-shot", "two-round") and not correct_bias
    if all(x is None for x in (n, p, k, sizes)):
        if c is None and biased:
            raise InputError(f"the {method} limit needs c, or n, p and k")
        model = read_model(digits, prior=prior, delta=delta, c=0 if c is None else c)
        c, shrinkage = model["c"], 1 - model["c"]
    elif c is None:
        model = read_design(n=n, p=p, k=k, sizes=sizes, prior=prior, delta=delta, digits=digits)
        c, shrinkage = _compute_load(model), 1 / _compute_scale(model)
    else:
        raise InputError("give either c or a design (n, p, k, sizes), not both")
    if not biased:
        c, shrinkage = 0 * c, 0 * shrinkage + 1
    # Dividing the rule by δ keeps δ² from underflowing.
    delta = model["delta"]
    with np.errstate(over="ignore"):
        drift = _compute_one_shot_drift(model, c) if biased and method == "one-shot" else 0 * c
        drift, shrinkage = drift / delta, shrinkage / delta
    if not model.exact:  # The largest float is as far into the tails as an overflow.
        drift, shrinkage = np.nan_to_num(drift), np.nan_to_num(shrinkage)
    return compute_accuracy(
        separation=delta,
        variance=1,
        drift=drift,
        shrinkage=shrinkage,
        prior=model["prior"],
        digits=digits,
    )


def _compute_load(design: Arguments) -> Any:
    """c = 1 − 1/scale, without the subtraction."""
    if "sizes" not in design:
        return design["k"] * design["p"] / design["n"]
    excess = (_compute_inflated_weights(design) / get_machine_sizes(design)).sum(axis=-1) * design[
        "p"
    ]
    return excess / _compute_scale(design)


def _compute_one_shot_drift(model: Arguments, c: Any) -> Any:
    """The bias that local means put into the threshold: c·sinh L where machines share a mix."""
    if "sizes" not in model or model["sizes"].ndim == 1:
        prior = model["prior"]
        return c * (1 - 2 * prior) / (2 * prior * (1 - prior))
    model.require_integers("sizes")
    t = compute_imbalance(*model["sizes"].T)
    return (
        model["p"] / 2 * (_compute_inflated_weights(model) * t).sum(axis=-1) / _compute_scale(model)
    )


def relative_efficiency(
    method: str,
    *,
    prior: Quantity,
    delta: Quantity,
    c: Quantity = None,
    n: Quantity = None,
    p: Quantity = None,
    k: Quantity = None,
    sizes: Quantity = None,
    correct_bias: bool = False,
    digits: int | None = None,
) -> Quantity:
    """The limit of a rule's accuracy over the centralized rule's, as in Theorems 1 and 2.

    The arguments are those of `limit_accuracy`.
    """
    guarded = None if digits is None else require_integer("digits", digits, least=1) + 3
    model = {"prior": prior, "delta": delta, "c": c, "n": n, "p": p, "k": k, "sizes": sizes}
    accuracies = {
        "rule": limit_accuracy(method, **model, correct_bias=correct_bias, digits=guarded),
        "best": limit_accuracy("centralized", **model, digits=guarded),
    }

    def compute_ratio(rule: Any, best: Any) -> Any:
        return rule / best

    return Arguments(accuracies, digits).evaluate(compute_ratio, compute_ratio)
