"""The results document: every checked claim with its evidence, stored as versioned JSON."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Self

import ratecheck
from ratecheck.claims._claim import Statement
from ratecheck.claims._json_values import from_json_value, to_json_value
from ratecheck.claims._result import Result, Verdict
from ratecheck.errors import InputError

SCHEMA = 1


@dataclass(frozen=True)
class CheckedClaim:
    """A claim with its result, its share of alpha, and the command that gives that result again.

    The time taken is shown but not stored, so that equal runs give equal documents.
    """

    claim: Statement
    result: Result
    alpha: float
    replay: str | None
    seconds: float | None = field(default=None, compare=False)

    @property
    def as_expected(self) -> bool:
        """Whether the claim got the verdict that it expects."""
        return self.claim.is_met_by(self.result.verdict)

    def to_dict(self) -> dict[str, Any]:
        """One entry of the document's "claims"."""
        rest = {"as_expected": self.as_expected, "alpha": self.alpha, "replay": self.replay}
        return {**self.claim.to_dict(), **to_json_value(self.result), **rest}

    @classmethod
    def from_dict(cls, entry: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`."""
        alpha, replay = (
            from_json_value(float, entry["alpha"]),
            from_json_value(str | None, entry["replay"]),
        )
        return cls(from_json_value(Statement, entry), from_json_value(Result, entry), alpha, replay)

    def _repr_html_(self) -> str:
        return ratecheck.report.render_notebook_html(self)


@dataclass(frozen=True)
class Results:
    """The outcome of `verify`. It is true when every claim got its expected verdict."""

    claims: Sequence[CheckedClaim]
    seed: int
    alpha: float
    effort: str
    versions: Mapping[str, str]

    def __bool__(self) -> bool:
        return all(checked.as_expected for checked in self.claims)

    def __getitem__(self, id: str) -> CheckedClaim:
        return {checked.claim.id: checked for checked in self.claims}[id]

    @property
    def counts(self) -> dict[Verdict, int]:
        """How many claims got each verdict that occurs."""
        counts = Counter(checked.result.verdict for checked in self.claims)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    def to_json(self) -> str:
        """The results document."""
        settings = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "claims"}
        claims = [checked.to_dict() for checked in self.claims]
        return json.dumps({"schema": SCHEMA, **settings, "claims": claims}, indent=2)

    @classmethod
    def read(cls, path: str | Path) -> Self:
        """Open a stored results document."""
        try:
            document = json.loads(Path(path).read_bytes())
            schema = document.pop("schema")
            if schema == SCHEMA:
                claims = [CheckedClaim.from_dict(entry) for entry in document.pop("claims")]
                settings: Self = from_json_value(cls, {**document, "claims": []})
                return replace(settings, claims=claims)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            problem = f"{type(error).__name__}: {error}"
            raise InputError(f"{path} is not a results document ({problem})") from error
        raise InputError(f"{path} has schema {schema!r}, and this ratecheck reads {SCHEMA}")

    def _repr_html_(self) -> str:
        return ratecheck.report.render_notebook_html(self)
