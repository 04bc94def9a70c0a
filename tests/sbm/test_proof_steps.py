"""The notation behind the network paper's analytic claims lets a wrong bound fail."""

from proofs_checks.sbm._notation import MEAN_MATRIX, MODEL
from proofs_checks.sbm._shared_steps import INFORMATION_AT_MOST
from ratecheck import follows


def test_wrong_constant_fails():
    wrong = "(n1*p - lambda1)*(n2*q - lambda1) == 2*n1*n2*q^2"
    assert MEAN_MATRIX.check(wrong).verdict == "refuted"
    tighter = "I_star <= (p - q)^2/(9*p)"
    assert MODEL.check(tighter).verdict == "refuted"
    assert not MODEL.check(follows(tighter, INFORMATION_AT_MOST, free="I_star"))
