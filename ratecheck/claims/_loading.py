"""Find claims in installed suites and in users' files, and give each its share of alpha."""

import importlib
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from ratecheck.claims._claim import DECLARED, Claim
from ratecheck.errors import InputError
from ratecheck.runtime.claim_files import find_claim_files
from ratecheck.runtime.user_modules import run_file

type Target = str | Path | Claim


@dataclass(frozen=True)
class Entry:
    """A claim, its fraction of the run's alpha, and the targets that give it that same fraction."""

    claim: Claim
    fraction: float
    targets: Sequence[str] | None


def load(*targets: Target, select: str = "") -> list[Claim]:
    """The claims of suites, files or directories; of every installed suite if none is named."""
    return [entry.claim for entry in load_entries(targets, select)]


def load_entries(targets: Sequence[Target], select: str) -> list[Entry]:
    """Load the targets, split alpha over all that they declare, and only then select.

    Half of alpha goes to the installed suites in equal parts, named or not, and half to the user's
    own claims. A claim of a suite therefore has the same level whatever runs beside it.
    """
    suites = {point.name: point for point in entry_points(group="ratecheck.suites")}
    targets = list({id(t) if isinstance(t, Claim) else t: t for t in targets}.values())
    entries = []
    own = [target for target in targets if not (isinstance(target, str) and target in suites)]
    # What a file prints while it loads must not get into the JSON on standard output.
    with redirect_stdout(sys.stderr):
        for name in [t for t in targets if t not in own] if targets else sorted(suites)[::-1]:
            claims = _load_suite(suites[str(name)])
            fraction = 1 / (2 * len(suites) * max(len(claims), 1))
            entries += [Entry(claim, fraction, [str(name)]) for claim in claims]
        claims = [claim for target in own for claim in _load_user_target(target, list(suites))]
    paths = None if any(isinstance(target, Claim) for target in own) else list(map(str, own))
    entries += [Entry(claim, 1 / (2 * len(claims)), paths) for claim in claims]
    for repeated, count in Counter(entry.claim.id for entry in entries).items():
        if count > 1:
            raise InputError(f"{count} claims have the id {repeated}")
    return _select_entries(entries, select)


def _select_entries(entries: list[Entry], text: str) -> list[Entry]:
    if not entries:
        raise InputError("the installed suites declare no claim")
    exact = [entry for entry in entries if entry.claim.id == text]
    chosen = exact or [entry for entry in entries if text.lower() in entry.claim.id.lower()]
    if not chosen:
        raise InputError(f"no claim's id contains {text!r}; `ratecheck list` shows the ids")
    return chosen


def _load_suite(point: EntryPoint) -> list[Claim]:
    try:
        root = point.load()
        found = pkgutil.walk_packages(getattr(root, "__path__", []), f"{root.__name__}.")
        names = sorted((module.name for module in found), key=_make_sort_key)
        modules = [root, *map(importlib.import_module, names)]
    except Exception as error:
        problem = f"{type(error).__name__}: {error}"
        raise InputError(f"the suite {point.name} does not load: {problem}") from error
    return [claim for module in modules for claim in vars(module).get(DECLARED, [])]


def _load_user_target(target: Target, suites: Sequence[str]) -> list[Claim]:
    if isinstance(target, Claim):
        return [target]
    path = Path(target)
    if not path.exists():
        raise InputError(f"{target} is neither a file nor a suite ({', '.join(sorted(suites))})")
    files = find_claim_files(path) if path.is_dir() else [path]
    ordered = sorted(files, key=lambda file: _make_sort_key(str(file)))
    modules = [run_file(file, file.read_bytes()) for file in ordered]
    claims = [claim for module in modules for claim in module.get(DECLARED, [])]
    if not claims:
        raise InputError(f"{target} declares no claim; write one with @suite.claim(...)")
    return claims


def _make_sort_key(name: str) -> str:
    """Puts lemma2 before lemma10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(8), name)
