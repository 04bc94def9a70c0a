"""A claim: one statement of a paper, with the function that checks it."""

import inspect
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, cast, get_args

import ratecheck
from ratecheck.claims._json_values import to_json_value
from ratecheck.claims._proposition import Proposition
from ratecheck.claims._result import Result, Verdict
from ratecheck.errors import InputError
from ratecheck.runtime.arguments import require_choice, require_real

Expectation = Literal["proved", "supported", "refuted"]
Origin = Literal["printed", "uncertain", "reconstructed", "assumed", "corrected", "extension"]

DECLARED = "__claims__"
"""The global under which a module lists the claims that it has declared."""


@dataclass(frozen=True)
class Source:
    """Where a statement stands: the publication, and the place in it."""

    paper: str
    place: str


@dataclass(frozen=True)
class Statement:
    """What a claim says and expects: the part of it that is stored with its result."""

    id: str
    source: Source
    statement: str
    latex: str
    hypotheses: Sequence[str]
    origin: str
    expected: Verdict
    correction: str | None
    effect: str | None

    def is_met_by(self, verdict: Verdict) -> bool:
        """Whether `verdict` is the expected one. A proof also meets the expectation of support."""
        return verdict == self.expected or (
            verdict == Verdict.PROVED and self.expected == Verdict.SUPPORTED
        )

    def to_dict(self) -> dict[str, Any]:
        """The fields as the results document stores them."""
        return {entry.name: to_json_value(getattr(self, entry.name)) for entry in fields(Statement)}

    def _repr_html_(self) -> str:
        return ratecheck.report.render_notebook_html(self)


@dataclass(frozen=True)
class Claim(Statement):
    """A statement, its source, the verdict that it expects, and the function that checks it."""

    check: Callable[[], Result]
    time_limit: float | None
    stored_certificate: Path | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class _FormalClaim(Claim):
    """A claim that derives `latex` and `hypotheses` from its proposition when they are read."""

    state: Callable[[], object]
    notes: Sequence[str]
    latex: str = field(init=False, default=cast(str, property(lambda self: self._display[0])))
    hypotheses: Sequence[str] = field(
        init=False, default=cast(str, property(lambda self: (*self._display[1], *self.notes)))
    )

    @cached_property
    def _display(self) -> tuple[str, Sequence[str]]:
        # The check reports any failure as the verdict "error", which must not stop the report.
        with suppress(Exception):
            proposition = _get_proposition(self.state)
            return proposition.latex, proposition.hypotheses
        return "", ()


def _get_proposition(state: Callable[[], object]) -> Proposition:
    if not isinstance(proposition := state(), Proposition):
        raise InputError(f"with formal=True, return a Proposition, got {proposition!r:.60}")
    return proposition


def _check_proposition(state: Callable[[], object]) -> Result:
    return _get_proposition(state).check()


@dataclass(frozen=True)
class Suite:
    """The claims of one paper. `name` starts each claim's id, and `paper` is the citation.

    `certificates` is a directory that `verify --certificates` wrote. A proof that is stored there
    is rechecked on each run, and is searched for again only if the checker rejects it.
    """

    name: str
    paper: str = ""
    certificates: str | Path | None = None

    def claim(
        self,
        id: str,
        *,
        place: str = "",
        latex: str = "",
        given: str | Sequence[str] = (),
        origin: Origin = "printed",
        expect: Expectation = "supported",
        correction: str | None = None,
        effect: str | None = None,
        time_limit: float | None = None,
        formal: bool = False,
    ) -> Callable[[Callable[[], Result | Proposition]], Claim]:
        """Declare a claim. The function's docstring is the statement, and its body the check.

        `given` lists the hypotheses. `origin` says whether the statement is as "printed", as in
        a copy that may be wrong ("uncertain"), "reconstructed" from a proof, "assumed" by a proof
        without justification, "corrected" from a misprint, or an "extension" of the paper.
        A claim expected to be refuted names the id of its `correction` in this suite, and says in
        `effect` what follows for the paper. Claims with one correction count as one error.
        `time_limit` is in seconds.

        With `formal`, the function returns a `Proposition`, which gives the formula and the
        hypotheses as well as the check. `given` then only adds notes.
        """
        full_id = f"{self.name}.{id}"
        if not re.fullmatch(r"\w[\w.-]*", full_id):
            raise InputError(
                f"a claim's id takes letters, digits, '.', '-' and '_', got {full_id!r}"
            )
        require_choice("origin", origin, get_args(Origin))
        require_choice("expect", expect, ["proved", "supported", "refuted"])
        if time_limit is not None:
            require_real("time_limit", time_limit, 0)
        if formal and latex:
            raise InputError(f"{full_id} has formal=True, which derives its formula: omit latex")
        notes = (given,) if isinstance(given, str) else tuple(given)

        def declare_claim(function: Callable[[], Any]) -> Claim:
            common: dict[str, Any] = {
                "id": full_id,
                "source": Source(self.paper, place),
                "statement": " ".join((inspect.getdoc(function) or "").split()),
                "origin": origin,
                "expected": Verdict(expect),
                "correction": correction and f"{self.name}.{correction}",
                "effect": effect,
                "time_limit": time_limit,
                "stored_certificate": self.certificates
                and Path(self.certificates, f"{full_id}.json"),
            }
            check = partial(_check_proposition, function)
            claim = (
                _FormalClaim(**common, check=check, state=function, notes=notes)
                if formal
                else Claim(**common, check=function, latex=latex, hypotheses=notes)
            )
            _get_module_globals().setdefault(DECLARED, []).append(claim)
            return claim

        return declare_claim


def _get_module_globals() -> dict[str, Any]:
    """The globals of the module being run, which owns even the claims that a loop declares."""
    frame = sys._getframe()
    while frame.f_code.co_name != "<module>" and frame.f_back:
        frame = frame.f_back
    return frame.f_globals
