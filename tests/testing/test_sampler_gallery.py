import subprocess
import sys

import pytest

from tests.testing.samplers import GALLERY


@pytest.mark.parametrize("name", GALLERY)
def test_faulty_sampler_is_refuted(name):
    with pytest.raises(AssertionError, match=r"^refuted"):
        GALLERY[name](False, rng=0, alpha=1e-6)


@pytest.mark.parametrize("name", GALLERY)
def test_corrected_sampler_passes(name):
    # `python -m benchmarks goodness --long` runs the fixes at the gallery's own tolerance.
    options = {} if name == "shrinkage sign" else {"tolerance": 0.05}
    assert GALLERY[name](True, rng=0, alpha=1e-6, **options)


def test_loading_assertion_does_not_import_scipy():
    """An import on first use would count against the deadline of a user's Hypothesis test."""
    code = "import sys, ratecheck.testing as t; t.assert_mean; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
