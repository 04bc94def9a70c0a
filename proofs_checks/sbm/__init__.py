"""The network paper. Claims follow its supplement, since the main text was not available."""

from pathlib import Path

from ratecheck import Suite

suite = Suite(
    "sbm",
    "Q. Yuan, B. Liu, D. Li and Y. Ma (2025). Community extraction of network data under "
    "stochastic block models. Statistica Sinica 35, 1789-1809.",
    certificates=Path(__file__).parents[1] / "certificates",
)
