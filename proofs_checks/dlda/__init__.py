"""The distributed LDA paper. Claims follow its supplement, as the main text was not available."""

from pathlib import Path

from ratecheck import Suite

suite = Suite(
    "dlda",
    "M. Li and J. Zhao (2022). Communication-efficient distributed linear discriminant analysis "
    "for binary classification. Statistica Sinica 32, 1343-1361.",
    certificates=Path(__file__).parents[1] / "certificates",
)
