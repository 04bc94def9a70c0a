"""`scan` on manuscripts with planted errors, and on real ones where they lie beside the checkout.

In benchmarks/manuscripts, a comment labels the line of each step as true, false, or a trap that
is true only under a condition that is easy to miss. The labels are model-labelled.
"""

import json
import re
import time
from collections import Counter
from pathlib import Path

import ratecheck
from benchmarks.harness import Row

DIRECTORY = Path(__file__).with_name("manuscripts")
SHARED = Path(__file__).parents[2] / "shared"
MANUSCRIPTS = [
    "bandits/main.tex",
    "numerical_analysis.tex",
    "information_theory.md",
    "optimization.tex",
]
REAL_MANUSCRIPTS = [
    "data/manuscripts/prml_errata.tex",
    "data/manuscripts/parameter-trace/paper.tex",
    "papers/community-extraction.txt",
    "papers/distributed-lda.txt",
]


def read_labels(path):
    """Whether the step at each (file name, line) is true. A trap has no entry."""
    if (key := path.with_suffix(".json")).exists():
        steps = json.loads(key.read_text())["steps"]
        return {(path.name, s["line"]): s["truth"] for s in steps if s["truth"] is not None}
    return {
        (file.name, number): label[1] == "true"
        for file in ([path] if path.parent == DIRECTORY else path.parent.iterdir())
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if (label := re.search(r"(?:%|<!--) (true|false)", line))
    }


def score_manuscript(path, **options):
    """The lines of the planted errors, of the true steps, and of the steps with each verdict."""
    labels, scan = read_labels(path), ratecheck.scan(path, **options)

    def locate_steps(*verdicts):
        return {(Path(s.file).name, s.line) for s in scan.steps if s.verdict in verdicts}

    true = {location for location, truth in labels.items() if truth}
    return labels.keys() - true, true, locate_steps("refuted"), locate_steps("proved", "supported")


def run_short():
    paths = [SHARED / "cases/concentration.tex", *(DIRECTORY / name for name in MANUSCRIPTS)]
    for path in filter(Path.exists, paths):
        false, true, refuted, passed = score_manuscript(path, cache=False)
        name = path.parent.name if path.stem == "main" else path.name
        work = f"{name}: planted errors refuted, of {len(false)}"
        yield Row(work, len(false & refuted), unit="", at_least=len(false))
        yield Row(f"{name}: other steps refuted", len(refuted - false), unit="", at_most=0)
        work = f"{name}: true steps proved or supported, of {len(true)}"
        yield Row(work, 100 * len(true & passed) / len(true), unit="%", at_least=80)


def run_long():
    for path in filter(Path.exists, (SHARED / name for name in REAL_MANUSCRIPTS)):
        started = time.perf_counter()
        scan = ratecheck.scan(path, jobs=2, cache=False)
        yield Row(f"{path.name}: scan", time.perf_counter() - started, at_most=120)
        yield Row(f"{path.name}: steps refuted", len(scan.select_steps("refuted")), unit="")
        work = f"{path.name}: displays checked, of {scan.display_count}"
        yield Row(work, 100 * scan.checked_display_count / scan.display_count, unit="%")
        reasons = Counter(re.split("[:;]", step.reason)[0] for step in scan.select_steps("skipped"))
        for reason, count in reasons.most_common(3):
            yield Row(f"{path.name}: steps skipped as {reason}", count, unit="")
