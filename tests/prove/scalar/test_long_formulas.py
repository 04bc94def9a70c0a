"""Formulas for which enclosures on boxes are the shortest route."""

import pytest

from ratecheck.certificates import check_certificate
from ratecheck.parsing import parse_problem
from ratecheck.prove.search import ProofSearch
from ratecheck.runtime.budget import Budget

DETERMINANT = (
    "a*u*(-a+b+c-u+v+w) + b*v*(a-b+c+u-v+w) + c*w*(a+b-c+u+v-w) - b*c*u - a*c*v - a*b*w - u*v*w"
)
ANGLE = f"pi/2 - atan((-b*c - a*u + b*v + c*w - v*w + a*(-a+b+c-u+v+w))/sqrt(4*a*({DETERMINANT})))"


# The box holds the regular tetrahedron, whose dihedral angle is acos(1/3) = 1.23096.
@pytest.mark.parametrize(("bound", "is_true"), [("1.5", True), ("1.23", False)])
def test_upper_bound_on_angle_is_proved_only_if_true(bound, is_true):
    problem = parse_problem(f"{ANGLE} < {bound}", [f"{name} in [4, 4.4]" for name in "abcuvw"])
    certificate = ProofSearch(problem, Budget(10_000)).run(0)
    assert bool(certificate and check_certificate(certificate)) == is_true


def test_quadratic_form_with_transcendental_coefficients_is_proved():
    statement = "x^2*sin(z) + y^4 - x*y*cos(z) + y^2*z^2*log10(z) >= 0"
    problem = parse_problem(statement, "x in reals, y in reals, z in (1.2, 3.08)")
    certificates = map(ProofSearch(problem, Budget(50_000)).run, range(2))
    assert check_certificate(next(filter(None, certificates))).verdict == "proved"
