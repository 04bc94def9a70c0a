"""Figures S.6 and S.7: degrees alone do not find the background."""

from dataclasses import replace

from proofs_checks.sbm import suite
from proofs_checks.sbm._designs import (
    POOLED,
    SCALED,
    THREE,
    TWO_GROUPS,
    TWO_GROUPS_INFERRED,
    check_each_setting,
    make_initialiser_method,
    make_loss_measure,
    make_race_method,
    plot_settings,
    subtract_measures,
)
from ratecheck import Result

LOSSES = {
    "DegreeKmeans": make_loss_measure(make_initialiser_method("degree")),
    "RACEesc": make_loss_measure(make_race_method("esc")),
}
GAIN = subtract_measures(LOSSES["DegreeKmeans"], LOSSES["RACEesc"])


@suite.claim(
    "figure-s6.degrees",
    place="Figure S.6",
    latex=r"\mathbb{E}\,(\ell_{\mathrm{DegreeKmeans}} - \ell_{\mathrm{RACEesc}}) \ge 0.01",
    given=[TWO_GROUPS_INFERRED, SCALED, POOLED],
    origin="reconstructed",
)
def check_one_community() -> Result:
    """With one community RACEesc beats DegreeKmeans: averaged over a setting, its loss is lower by
    at least 0.01."""
    result = check_each_setting(TWO_GROUPS, GAIN, at_least=0.01, tolerance=0.01)
    return result.showing(*plot_settings("Figure S.6", TWO_GROUPS, "loss", LOSSES))


@suite.claim(
    "figure-s7.degrees",
    place="Figure S.7",
    latex=r"\mathbb{E}\,(\ell_{\mathrm{DegreeKmeans}} - \ell_{\mathrm{RACEesc}}) \ge 0.04",
    given=[
        "sizes 3 : 5 : 7, and r from 0 to 2",
        "inferred: n = 150 and d = 18, as in Section S4",
        POOLED,
    ],
    origin="reconstructed",
    effect="Our numbers differ at one end. With p₁ = p₂ = 4q and r = 2, the second eigenvalue is "
    "lost in the noise, and DegreeKmeans is the better: 0.07 against 0.14. The paper gives neither "
    "n nor d.",
)
def check_two_communities() -> Result:
    """With two communities RACEesc beats DegreeKmeans: averaged over r, its loss is lower by at
    least 0.04."""
    ratios = [0, 0.5, 1, 1.5, 2]
    settings = {
        f"p₁ = {p1}q, r": replace(THREE, s=0.4, p_first=p1).vary_parameter("between", ratios)
        for p1 in (4, 5)
    }
    result = check_each_setting(settings, GAIN, at_least=0.04, tolerance=0.04, bounds=(-1, 1))
    return result.showing(*plot_settings("Figure S.7", settings, "loss", LOSSES))
