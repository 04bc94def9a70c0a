"""Call a check so that whatever goes wrong in it becomes a verdict."""

import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ratecheck.claims._claim import Claim
from ratecheck.claims._result import Result, Verdict
from ratecheck.claims._run import Run
from ratecheck.errors import InputError, TimeLimitError
lazy from ratecheck.certificates import is_valid_certificate

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


def run_claim(claim: Claim, run: Run, *, search: bool = False) -> Result:
    """Check a claim in this process. With `search`, its stored certificate is ignored."""
    result = run_check(
        claim.check, replace(run, stored_certificate=None if search else claim.stored_certificate)
    )
    if result.verdict == Verdict.PROVED and not is_valid_certificate(result.certificate):
        summary = f"{result.summary} (without a valid certificate, so it does not count as proved)"
        return replace(result, verdict=Verdict.SUPPORTED, summary=summary)
    return result


def run_check(check: Callable[[], Result], run: Run) -> Result:
    """Call `check` in this process, under `run`. Whatever it raises becomes the verdict "error"."""
    try:
        with run.active():
            result: object = check()
        if not isinstance(result, Result):
            raise InputError(f"a check must return a Result, got {result!r:.80}")
    except (Exception, SystemExit) as error:
        return convert_error_to_result(error)
    return result


def convert_error_to_result(error: BaseException) -> Result:
    """The verdict for a check that did not finish, with the user's lines that led there."""
    if isinstance(error, TimeLimitError):
        return Result(Verdict.INCONCLUSIVE, f"{error}; --time-limit raises it")
    frames = [
        frame
        for raised in filter(None, [error, error.__cause__])
        for frame in traceback.extract_tb(raised.__traceback__)
        if not Path(frame.filename).is_relative_to(_PACKAGE_DIRECTORY)
    ]
    steps = [f"{frame.filename}, line {frame.lineno}: {frame.line}" for frame in frames[:4]]
    return Result(Verdict.ERROR, f"{type(error).__name__}: {error}", steps=steps)
