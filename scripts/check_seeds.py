"""Check that each claim that draws random numbers gets its expected verdict at every seed."""

import argparse
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from ratecheck.claims import Run, Verdict, run_check
from ratecheck.claims._loading import load_entries


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10, help="number of seeds, from 0")
    parser.add_argument("--effort", default="quick", choices=["quick", "standard", "deep"])
    parser.add_argument("-k", default="", help="only the ids that contain this text")
    options = parser.parse_args()
    threadpool_limits(1)
    entries = [e for e in load_entries([], options.k) if e.claim.expected != Verdict.PROVED]
    random_ids, failure_count = set(), 0
    for seed in range(options.count):
        for entry in entries:
            claim = entry.claim
            run = Run(seed, options.effort).share(entry.fraction, claim.id)
            with patch.object(np.random, "default_rng", wraps=np.random.default_rng) as make_rng:
                result = run_check(claim.check, run)
            if make_rng.called:
                random_ids.add(claim.id)
            if not claim.is_met_by(result.verdict):
                failure_count += 1
                print(f"seed {seed}, {claim.id}: {result.verdict}: {result.summary}")
        entries = [entry for entry in entries if entry.claim.id in random_ids]
        print(f"seed {seed}: {len(entries)} random claims, {failure_count} failures", flush=True)
    return int(failure_count > 0)


if __name__ == "__main__":
    raise SystemExit(main())
