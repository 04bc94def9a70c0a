"""Theorems about elementary and special functions. DLMF is the NIST Digital Library."""

from ratecheck.certificates.theorems._theorem import Theorem

THEOREMS = {
    "sine bound": Theorem("x in reals", "-1 <= sin(x) <= 1", "DLMF 4.21.12"),
    "cosine bound": Theorem("x in reals", "-1 <= cos(x) <= 1", "DLMF 4.21.12"),
    "arctangent bound": Theorem("x in reals", "-pi/2 < atan(x) < pi/2", "DLMF 4.23.3"),
    "exponential bound": Theorem("x in reals", "exp(x) >= 1 + x", "convexity"),
    "logarithm bound": Theorem("x > 0", "1 - 1/x <= log(x) <= x - 1", "DLMF 4.5.1"),
    "softplus bound": Theorem(
        "x in reals, y in reals",
        "y^2*log((1 + exp(x))/(1 + exp(y))) <= y^2*(x - y)/2 + y*tanh(y/2)*(x^2 - y^2)/4",
        "Jaakkola and Jordan (2000): log cosh(sqrt(u)) is concave",
    ),
    "floor bound": Theorem("x in reals", "x - 1 < floor(x) <= x", "definition"),
    "erfc bound": Theorem(
        "x > 0",
        "exp(-x^2)/(x*sqrt(pi))*(1 - 1/(2*x^2)) < erfc(x) < exp(-x^2)/(x*sqrt(pi)) and erfc(x) < 1",
        "DLMF 7.12(i)",
    ),
    "reflection": Theorem(
        "0 < x < 1", "loggamma(x) + loggamma(1 - x) == log(pi/sin(pi*x))", "DLMF 5.5.3"
    ),
}
