"""Apply a random sample of the generated mutants and every named one, and report the survivors.

Exits 1 if a named mutant survives, or if quick `verify` detects under 95% of the sampled mutants
that change a result.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from threadpoolctl import threadpool_limits

from mutation.execution import Profile, Session
from mutation.mutants import NAMED_CHANGES, build_named_mutant, generate_mutants

REQUIRED_SCORE = 0.95


def load_profiles(session: Session, path: Path | None) -> dict[str, Profile]:
    """The profile of each claim. Those stored at `path` are reused, and the rest are added."""
    stored = json.loads(path.read_text()) if path and path.exists() else {}
    profiles = {key: Profile(*stored[key]) for key in session.entries if key in stored}
    profiles |= session.profile_claims([key for key in session.entries if key not in profiles])
    if path:
        path.write_text(json.dumps(profiles))
    return profiles


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=200, help="size of the sample")
    parser.add_argument("--seed", type=int, default=0, help="seed of the sample")
    parser.add_argument("--profiles", type=Path, help="file that caches the claims' profiles")
    options = parser.parse_args()
    threadpool_limits(1)
    session, mutants = Session(), generate_mutants()
    profiles = load_profiles(session, options.profiles)

    named_survivor_count = 0
    for name, change in NAMED_CHANGES.items():
        claim_id = session.find_detecting_claim(build_named_mutant(*change), profiles)
        named_survivor_count += claim_id is None
        print(f"{name}: {claim_id or 'SURVIVED'}", flush=True)

    sample = random.Random(options.seed).sample(mutants, min(options.count, len(mutants)))
    changed, detected = Counter(), Counter()
    for mutant in sample:
        if (effect := session.classify_mutant(mutant)) == "unchanged":
            continue
        changed[effect] += 1
        if session.find_detecting_claim(mutant, profiles):
            detected[effect] += 1
        else:
            print(f"SURVIVED ({effect}) {mutant}", flush=True)

    print(f"{len(sample)} of {len(mutants)} mutants applied; {changed.total()} change a result")
    for effect, count in changed.items():
        print(f"  {effect}: {detected[effect]} of {count} detected")
    score = detected.total() / max(changed.total(), 1)
    print(f"score: {score:.1%}")
    return int(score < REQUIRED_SCORE or named_survivor_count > 0)


if __name__ == "__main__":
    raise SystemExit(main())
