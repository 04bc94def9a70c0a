"""The pytest plugin: claims become tests, and the whole run shares one false-alarm budget.

It adds nothing to a test's run and imports nothing heavy, so other projects do not pay for it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from ratecheck.claims import DECLARED, DEFAULT_ALPHA, Claim, Run, run_claim
from ratecheck.errors import InputError
from ratecheck.runtime.claim_files import declares_claims, find_side_effect
from ratecheck.testing._session import Session, sessions


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ratecheck")
    group.addoption("--ratecheck-seed", type=int, default=0, help="seed of every random stream")
    group.addoption("--ratecheck-effort", default="standard", help="quick, standard or deep")
    group.addoption(
        "--ratecheck-alpha",
        type=float,
        default=DEFAULT_ALPHA,
        help="the probability of any false alarm in the whole run (default: %(default)s)",
    )


def pytest_configure(config: pytest.Config) -> None:
    options = config.option
    try:
        run = Run(options.ratecheck_seed, options.ratecheck_effort, options.ratecheck_alpha)
    except InputError as error:
        raise pytest.UsageError(f"--ratecheck-{error}") from None
    session = Session(run)
    sessions.append(session)
    config.add_cleanup(lambda: sessions.remove(session))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    # Counted before -k deselects. Every xdist worker collects everything, so all count alike.
    sessions[-1].tests = max(len(items), 1)


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Any:
    """Collect a file of claims whatever its name, unless pytest has taken it as a test module."""
    collectors = yield
    is_taken = any(type(collector) is pytest.Module for collector in collectors)
    if file_path.suffix == ".py" and not is_taken and declares_claims(file_path):
        return [*collectors, ClaimsFile.from_parent(parent, path=file_path)]
    return collectors


def pytest_pycollect_makeitem(
    collector: pytest.Collector, name: str, obj: Any
) -> list[pytest.Item] | None:
    if name == DECLARED:
        return [ClaimItem.from_parent(collector, name=claim.id, claim=claim) for claim in obj]
    return [] if isinstance(obj, Claim) else None


class ClaimsFile(pytest.Module):
    """A module from which only claims are collected."""

    def collect(self) -> Iterator[pytest.Item]:
        paths = {self.path, *self.path.parents} - {self.config.invocation_params.dir}
        if not any(map(self.session.isinitpath, paths)) and (line := find_side_effect(self.path)):
            reason = f"{self.path.name} runs code on import at line {line}; name it to collect it"
            pytest.skip(reason, allow_module_level=True)
        yield from pytest_pycollect_makeitem(self, DECLARED, getattr(self.obj, DECLARED, [])) or []


class ClaimItem(pytest.Item):
    """Passes when the claim gets the verdict that it expects."""

    def __init__(self, *, claim: Claim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def runtest(self) -> None:
        session = sessions[-1]
        result = run_claim(self.claim, session.run.share(1 / session.tests, self.claim.id))
        if not self.claim.is_met_by(result.verdict):
            message = f"expected {self.claim.expected}, got {result}\n{self.claim.statement}"
            pytest.fail(message, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
