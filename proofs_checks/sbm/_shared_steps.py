"""Steps that several proofs share. Each is checked whenever a claim leans on it."""

from ratecheck import follows
from ratecheck.prove import Step

POSITIVE = "L > 0", "B > 0"
T_STAR_INSIDE = "0 < t_star < 1"

# t*(L + B) is the sum of a function of L and a function of B.
T_STAR_SPLIT = "t_star == (of_L + of_B)/(L + B)"


def bound_by_maximum(value: str, shift: str) -> Step:
    """`value`, which is I_t at t* + `shift`, is at most I_t*."""
    growth = f"theta*exp(-{shift}*L) + (1 - theta)*exp({shift}*B)"
    return follows(
        f"{value} <= I_star",
        f"{value} == I_star - log({growth})",
        *POSITIVE,
        free=f"I_star {shift} L B",
    )


T_STAR_IS_BEST = bound_by_maximum("I_t", "to_t")

INFORMATION_AT_LEAST = follows(
    "(p - q)^2/(8*p) <= I_star",
    "(p - q)^2/(8*p) <= I_half",
    bound_by_maximum("I_half", "to_half"),
    free="I_star I_half",
)

# I_t* is the Kullback-Leibler divergence of θ from p, which the χ² divergence bounds.
INFORMATION_AT_MOST = follows(
    "I_star <= (p - q)^2/(p*(1 - p))",
    "q < theta < p",
    follows(
        "I_star <= (p - theta)^2/(p*(1 - p))",
        "I_star == theta*log(theta/p) + (1 - theta)*log((1 - theta)/(1 - p))",
        "0 < theta < p",
        free="theta",
    ),
    free="I_star theta",
)
