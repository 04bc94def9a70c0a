"""Write the pages that come from the code: the API, the coverage and the false statements."""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import ratecheck

# For these, the page also has each sentence of a docstring that describes a parameter.
CORE_MODULES = ["ratecheck", "ratecheck.testing", "ratecheck.montecarlo"]
OTHER_MODULES = [
    "prove",
    "formulas",
    "explore",
    "sbm",
    "sbm.strategies",
    "dlda",
    "dlda.strategies",
    "io",
]
# Helpers for other packages, records that users only receive, and scikit-learn's standard methods.
OMITTED_NAMES = {
    "ratecheck.current_run",
    "ratecheck.montecarlo.allot",
    "ratecheck.montecarlo.keyed_generator",
    "ratecheck.explore.Answer",
    "ratecheck.explore.draw",
    "ratecheck.dlda.log_odds",
    "ratecheck.dlda.DistributedLDA.predict",
    "ratecheck.dlda.DistributedLDA.predict_proba",
    "ratecheck.dlda.DistributedLDA.score",
    "ratecheck.io.Table",
}
# The guide that describes each of these parameter by parameter, so that the API page need not.
GUIDES = {
    "Suite.claim": "claims.md#declaring-a-claim",
    "sweep": "sweeps.md",
    "mean": "claims.md#means",
    "assert_attains_accuracy": "testing.md#a-distributed-lda-rule",
    "assert_attains_rate": "testing.md#a-community-extractor",
    "order_in_probability": "claims.md#orders-and-limits",
    "same_distribution": "testing.md#a-sampler",
    "stationary": "testing.md#p-values-markov-kernels-and-baselines",
}
PAPERS = {
    "sbm": ("The network paper", "network-paper.md"),
    "dlda": ("The LDA paper", "lda-paper.md"),
}


def format_api():
    lines = [
        "# API",
        "",
        "`help(name)` gives the full description of each name. `rng` takes a seed or a NumPy",
        "Generator, and invalid input raises `ratecheck.InputError`.",
    ]
    pages = [path for path in Path(__file__).parent.glob("*.md") if path.name != "api.md"]
    mentioned = set(re.findall(r"\w+", " ".join(_extract_code(x.read_text()) for x in pages)))
    described = set()
    for name in [*CORE_MODULES, *(f"ratecheck.{name}" for name in OTHER_MODULES)]:
        lines += ["", f"## `{name}`", ""]
        wrappers = []
        for label, value in _iterate_members(importlib.import_module(name)):
            is_needed = name in CORE_MODULES and "." not in label
            is_listed = is_needed or mentioned >= set(label.split("."))
            if not is_listed or value in described or f"{name}.{label}" in OMITTED_NAMES:
                continue
            described.add(value)
            if check := re.match(r"Fail unless `montecarlo\.(\w+)`", value.__doc__ or ""):
                wrappers.append(f"`{label}` (`{check[1]}`)")
            else:
                lines.append(_format_entry(label, value, is_detailed=name in CORE_MODULES))
        if wrappers:
            lines += [
                "",
                "Each other assertion takes the parameters of the `montecarlo` check in "
                f"parentheses, and fails unless it supports the claim: {', '.join(wrappers)}.",
            ]
    return "\n".join([*lines, ""])


def _format_entry(label, value, *, is_detailed):
    signature = _format_signature(value)
    summary, *sentences = _split_sentences(value)
    parameters = [f"`{x}`" for x in re.findall(r"(?:^\(|, )\**(\w+)", signature)]
    if label in GUIDES:
        details = [f"See the [guide]({GUIDES[label]})."]
    else:
        details = [x for x in sentences if is_detailed and any(name in x for name in parameters)]
    return f"- `{label}{signature}`: {' '.join([summary, *details])}"


def _extract_code(page):
    return " ".join(re.findall(r"```.*?```|`[^`]*`", page, re.DOTALL))


def _iterate_members(module):
    own = [n for n, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__]
    for name in getattr(module, "__all__", own):
        value = getattr(module, name)
        is_in_package = getattr(value, "__module__", "").startswith("ratecheck")
        if callable(value) and is_in_package and not name.startswith("_"):
            yield name, value
            for part, method in vars(value).items() if inspect.isclass(value) else ():
                is_public = inspect.isfunction(method) and not part.startswith("_")
                if is_public and method.__doc__ and method.__module__.startswith("ratecheck"):
                    yield f"{name}.{part}", method


def _format_signature(value):
    if inspect.isclass(value) and not (
        dataclasses.is_dataclass(value) or "__init__" in vars(value)
    ):
        return ""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name != "self" and not parameter.name.startswith("_")
    ]
    return re.sub(r"=<[^>]*>", "=...", str(inspect.Signature(parameters)))


def _split_sentences(value):
    paragraphs = (" ".join(x.split()) for x in (value.__doc__ or "").split(">>>")[0].split("\n\n"))
    return [x for paragraph in paragraphs for x in re.split(r"(?<=\.) (?=[A-Z`])", paragraph)]


def _format_row(*cells):
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _escape_text(text):
    """Mathematics in plain text, kept from being read as Markdown."""
    return re.sub(r"([*_<\[\\])", r"\\\1", text)


def format_coverage():
    lines = [
        "# Coverage of the two papers",
        "",
        "Each statement with the claims that check it, grouped by the verdict that they expect.",
        "`ratecheck show ID` prints a claim, and `ratecheck verify -k ID` computes its evidence.",
    ]
    verdicts = ["proved", "supported", "refuted"]
    for suite, (title, page) in PAPERS.items():
        claims = ratecheck.claims.load(suite)
        counts = ", ".join(f"{sum(c.expected == v for c in claims)} {v}" for v in verdicts)
        lines += ["", f"## {title}", "", claims[0].source.paper, ""]
        lines += [f"{len(claims)} claims: {counts}. An id is `{suite}.STATEMENT.NAME`."]
        lines += [f"[The paper's page]({page}#statements-without-a-claim) says what has no claim."]
        lines += ["", _format_row("statement", "locations", *verdicts), "|---" * 5 + "|"]
        for statement in sorted({claim.id.split(".")[1] for claim in claims}, key=_get_sort_key):
            statement_claims = [claim for claim in claims if claim.id.split(".")[1] == statement]
            locations = "; ".join(dict.fromkeys(claim.source.place for claim in statement_claims))
            ids = [
                [f"`{c.id.split('.', 2)[-1]}`" for c in statement_claims if c.expected == v]
                for v in verdicts
            ]
            lines.append(
                _format_row(f"`{statement}`", _escape_text(locations), *map(", ".join, ids))
            )
    return "\n".join([*lines, ""])


def _get_sort_key(name):
    return re.sub(r"\d+", lambda digits: digits[0].zfill(4), name)


def format_false_statements():
    claims = {claim.id: claim for claim in ratecheck.claims.load()}
    groups = ratecheck.report.group_findings(c for c in claims.values() if c.expected == "refuted")
    lines = [
        "# Statements found false",
        "",
        "Each is a claim that expects to be refuted, with a correction that expects to hold.",
        "We had the papers' supplements as OCR text and not their main texts, so compare an entry",
        "with the published page before you cite it. `ratecheck verify -k ID` recomputes it.",
        "",
        _format_row("finding", *(title for title, _ in PAPERS.values())),
        "|---|---|---|",
    ]
    for group in groups:
        suites = [error[0].id.partition(".")[0] for error in group.errors]
        lines.append(_format_row(group.title, *(str(suites.count(suite)) for suite in PAPERS)))
    for group in groups:
        lines += ["", f"## {group.title}", "", group.description]
        for claim, *others in group.errors:
            result = ratecheck.verify(select=claim.id)[claim.id].result
            lines += _format_false_statement(claim, result, claims[claim.correction])
            lines += [
                f"- **The same correction covers {_escape_text(other.source.place)}** "
                f"(`{other.id}`). {_escape_text(other.statement)}"
                for other in others
            ]
    return "\n".join([*lines, ""])


def _format_false_statement(claim, result, correction):
    given = f" Given {'; '.join(claim.hypotheses)}." if claim.hypotheses else ""
    # The summary of an asymptotic refutation gives the limit in its own words.
    point = {k: v for k, v in (result.witness or {}).items() if k not in ("true_limit", "fails_as")}
    values = ", ".join(f"{name} = {value}" for name, value in point.items())
    is_in_summary = all(f"{name} = {value}" in result.summary for name, value in point.items())
    witness = "" if is_in_summary else f"; the witness is {values}"
    return [
        "",
        f"### `{claim.id}`",
        "",
        f"- **{_escape_text(claim.source.place)}, {claim.origin}.** "
        + _escape_text(claim.statement + given),
        f"- **{result.verdict.capitalize()}:** {_escape_text(result.summary + witness)}.",
        f"- **Correction** (`{correction.id}`). {_escape_text(correction.statement)}",
        f"- **Effect.** {_escape_text(claim.effect)}",
    ]


if __name__ == "__main__":
    pages = {
        "api": format_api,
        "coverage": format_coverage,
        "false-statements": format_false_statements,
    }
    for name, write in pages.items():
        Path(__file__).with_name(f"{name}.md").write_text(write(), encoding="utf-8")
