"""The author's `% ratecheck:` comments, which state what the prose leaves out."""

import re
from collections.abc import Iterator

from ratecheck.errors import InputError
from ratecheck.expressions import Declaration, format_latex
from ratecheck.manuscripts._facts import Fact
from ratecheck.manuscripts._latex import split_top_level
from ratecheck.parsing import parse_domain, parse_expression, parse_statement

SKIP = "skip"


def read_directive(text: str) -> list[Fact]:
    """The facts of a comment such as `x in (0, 1); where x < y; let L = log(x)`."""
    facts: list[Fact] = []
    declarations = []
    for part in split_top_level(text, ";"):
        keyword, body = re.split(r"^(?:(for all|for|assume|where|let)\b)?", part, maxsplit=1)[1:]
        if keyword == "let" and "=" in body:
            head, _, value = body.partition("=")
            facts.append(_read_definition(head.rstrip(": "), value))
        elif keyword == "where":
            facts.append(Fact("condition", value=format_latex(parse_statement(body, is_open=True))))
        elif body.strip():
            declarations.append(body)
    return facts + list(_read_declarations(declarations))


def _read_definition(head: str, value: str) -> Fact:
    name, _, parameters = head.strip().rstrip(")").partition("(")
    names = [
        format_latex(parse_expression(x, is_open=True))
        for x in [name, *filter(None, parameters.split(","))]
    ]
    subject = f"{names[0]}({', '.join(names[1:])})" if parameters else names[0]
    return Fact("definition", subject, value=format_latex(parse_expression(value, is_open=True)))


def _read_declarations(texts: list[str]) -> Iterator[Fact]:
    """A name that a declaration uses but does not declare takes its range from the manuscript."""
    external_names: list[str] = []
    while True:
        try:
            domain = parse_domain([*(f"{name} in reals" for name in external_names), *texts])
            break
        except InputError as error:
            name = getattr(error, "name", "")
            if not name or name in external_names:
                raise
            external_names.append(name)
    for declaration in domain.declarations:
        if declaration.variable.name not in external_names:
            yield from _describe_declaration(declaration)
    yield from (Fact("condition", value=format_latex(condition)) for condition in domain.conditions)


def _describe_declaration(declaration: Declaration) -> Iterator[Fact]:
    variable, bounds = declaration.variable, declaration.range
    subject, dimensions = format_latex(variable), variable.shape
    if variable.head == "random":
        yield Fact("distribution", subject, value=format_latex(variable.arguments[0]))
        yield Fact("independent", subject)
        dimensions = variable.arguments[1:]
    if dimensions:
        yield Fact("shape", subject, value=", ".join(map(format_latex, dimensions)))
    if declaration.structure:
        yield Fact("structure", subject, value=declaration.structure)
    if not variable.arguments:
        yield Fact("integer" if bounds.integer else "real", subject)
    for sign, endpoint in [
        (r"\ge" if bounds.low_closed else ">", bounds.low),
        (r"\le" if bounds.high_closed else "<", bounds.high),
    ]:
        if all(node.head != "infinity" for node in endpoint.walk()):
            yield Fact("range", subject, sign, format_latex(endpoint))
