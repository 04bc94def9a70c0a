from functools import cache, partial

import pytest

from ratecheck import claims, montecarlo
from ratecheck.montecarlo._regimes import draw_regimes
from ratecheck.montecarlo._replicates import Replicates


@cache
def load_claims():
    return {claim.id: claim for claim in claims.load()}


def find_first_failure(strategy, check, *, regimes):
    """Replaces `across`, whose shrinking and retesting of a failure cost a dozen more checks."""
    for regime in draw_regimes(strategy, regimes, 0):
        if not (result := check(regime)):
            break
    return result


@pytest.fixture
def check_claim(monkeypatch):
    """Check the claim with this id in this process, where a patched library is visible."""
    monkeypatch.setattr(montecarlo, "across", find_first_failure)
    # After a rejection, these two draw hundreds more replicates to rule out other explanations.
    monkeypatch.setattr(Replicates, "require_independence", lambda _: None)
    capped = partial(montecarlo.converges_in_probability, max_samples=200)
    monkeypatch.setattr(montecarlo, "converges_in_probability", capped)

    def check(claim_id):
        run = claims.Run(effort="quick", alpha=1e-3)
        return claims.run_check(load_claims()[claim_id].check, run)

    return check
