"""The time to recheck the shipped certificates, and mutated certificates that must be rejected."""

import json
import time
from collections.abc import Iterator

from benchmarks.harness import Row
from ratecheck.claims import Run, call_isolated, load
from ratecheck.prove import recheck_in_process
from tests.certificates.mutations import run_mutations


def time_rechecks(certificates):
    """In this process, since the CPU time of the child that `recheck` starts is not counted."""
    texts = [json.dumps(certificate) for certificate in certificates]
    started = time.process_time()
    valid_count = sum(bool(recheck_in_process(text)) for text in texts)
    return time.process_time() - started, valid_count


def run_short() -> Iterator[Row]:
    claims, certificates = [claim for claim in load() if claim.expected == "proved"], []
    started = time.process_time()
    for claim in claims:
        with Run(effort="quick").active():
            certificates.append(claim.check().certificate)
    search_time = time.process_time() - started
    # A new process remembers nothing that the search computed.
    seconds, valid_count = call_isolated(
        time_rechecks, certificates, time_limit=600, preload=[__name__]
    )
    yield Row(
        f"valid certificates, of {len(claims)} proved claims",
        valid_count,
        unit="",
        at_least=len(claims),
    )
    yield Row("rechecking them, CPU time", seconds, "finding them", search_time, at_least=5)


def run_long() -> Iterator[Row]:
    counts = run_mutations(275, 40)
    yield Row("mutated certificates", counts["mutants"], unit="", at_least=10_000)
    yield Row("false statements that they certify", counts["false statements"], unit="", at_most=0)
    yield Row("false lemmas that they establish", counts["false lemmas"], unit="", at_most=0)
