"""Tables S.1 and S.3: how often CBIC chooses the true K."""

import math
from collections import defaultdict
from dataclasses import replace
from statistics import fmean

from numpy.random import Generator

from proofs_checks.sbm import suite
from proofs_checks.sbm._designs import SCALED, Design
from ratecheck import Result, Table, all_of, by_effort, montecarlo, sbm

BASE = Design(K=2, n=300, d=32, p0=5)
ROWS = {
    **{f"(I) r₁ = {x}": row for x, row in BASE.vary_parameter("p0", [5, 5.5, 6, 6.5, 7]).items()},
    **{f"(II) d = {x}": row for x, row in BASE.vary_parameter("d", [30, 32, 34, 36, 38]).items()},
    **{
        f"(III) s = {x}": row
        for x, row in BASE.vary_parameter("s", [0, 0.06, 0.12, 0.18, 0.24]).items()
    },
}
# Every other entry is printed as 1.00, for both starts.
BELOW_ONE = {("(II) d = 30", 3): 0.89, ("(III) s = 0.18", 3): 0.96, ("(III) s = 0.24", 3): 0.91}

GIVEN = ["n = 300, κ = 4.5 and τ = 2 mean degrees", SCALED, "inferred: K is chosen from 1 to 4"]
AS_OFTEN = r"\mathbb{P}(\hat K = K) \ge \text{the printed accuracy} - 0.01"
DIFFERENCE = (
    "Our accuracy is higher in the three entries printed below 1: about 0.94, 1.00 and 0.99 for "
    "0.89, 0.96 and 0.91."
)


class SelectionTrials:
    """Choices of K on fresh graphs, kept for the table."""

    def __init__(self, init: str) -> None:
        self.init = init
        self.outcomes: dict[tuple[str, int], list[bool]] = defaultdict(list)

    def check_accuracy(self, rows: list[str], K: int, slack: float, tolerance: float) -> Result:
        def is_selection_correct(rng: Generator) -> bool:
            row = rows[rng.integers(len(rows))]
            graph, _ = replace(ROWS[row], K=K).sample(rng)
            chosen = sbm.cbic(graph, 3, self.init, kappa=4.5, trim="paper", floor=0, rng=rng)
            self.outcomes[row, K].append(chosen.n_communities == K - 1)
            return self.outcomes[row, K][-1]

        printed = fmean(BELOW_ONE.get((row, K), 1) for row in rows)
        return montecarlo.probability(
            is_selection_correct,
            at_least=printed - slack,
            tolerance=tolerance,
            relative_tolerance=math.inf,
        )

    def check_columns(self, rows: list[str]) -> dict[str, Result]:
        tolerance = by_effort(quick=0.3, standard=0.04, deep=0.002)
        return {
            f"RACE{self.init}, K = {K}": self.check_accuracy(rows, K, 0.01, tolerance)
            for K in (2, 3)
        }

    def build_table(self, name: str, rows: list[str]) -> Table:
        def format_cells(row: str, K: int) -> tuple[float, str]:
            outcomes = self.outcomes[row, K]
            return BELOW_ONE.get((row, K), 1), f"{sum(outcomes)} of {len(outcomes)}"

        columns = ["setting", "K = 2, printed", "K = 2, ours", "K = 3, printed", "K = 3, ours"]
        body = [(row, *format_cells(row, 2), *format_cells(row, 3)) for row in rows]
        return Table(f"{name}, RACE{self.init}", columns, body)


@suite.claim(
    "table-s1.accuracy",
    place="Table S.1",
    latex=AS_OFTEN,
    given=GIVEN,
    origin="reconstructed",
    effect=DIFFERENCE,
)
def check_table_s1() -> Result:
    """With RACEinit, CBIC chooses the true K at least as often as each column reports on average,
    less 0.01 for the sampling error of the paper's 100 graphs an entry. The columns of RACEesc
    are repeated in Table S.3, and are checked there."""
    rows, trials = [row for row in ROWS if row != "(II) d = 38"], SelectionTrials("init")
    return all_of(trials.check_columns(rows)).showing(trials.build_table("Table S.1", rows))


@suite.claim(
    "table-s3.accuracy",
    place="Table S.3",
    latex=AS_OFTEN,
    given=GIVEN,
    origin="reconstructed",
    effect=DIFFERENCE,
)
def check_table_s3() -> Result:
    """With RACEesc, CBIC chooses the true K at least as often as each column reports on average,
    less 0.01, and as each entry below 1 reports, less 0.05. The other authors' methods are not
    run."""
    esc, tolerance = SelectionTrials("esc"), by_effort(quick=0.3, standard=0.1, deep=0.01)
    entries = {
        f"{row}, K = {K}": esc.check_accuracy([row], K, 0.05, tolerance) for row, K in BELOW_ONE
    }
    return all_of(esc.check_columns([*ROWS]) | entries).showing(
        esc.build_table("Table S.3", [*ROWS])
    )
