"""Ranges and an approach that are written in the statement, as in "... for all x > 0"."""

from ratecheck.parsing._conditions import is_name_list, split_conditions
from ratecheck.parsing._errors import AmbiguityError, ParseError
from ratecheck.parsing._reader import tokenize
from ratecheck.parsing._tokens import Source, Token, iterate_top_level

_MARKERS = frozenset({"for", "forall", "if", "when", "as"})
_DETERMINERS = frozenset({"all", "every", "any", "each"})
_PUNCTUATION = frozenset({",", ";", ":", ".", "and"})


def split_quantifiers(source: Source) -> tuple[Source, list[Source], Source | None, list[str]]:
    """The spans of the statement proper, its ranges and its approach, and names without a range."""
    tokens = tokenize(source, None)
    top_level = list(iterate_top_level(tokens))
    markers = [index for index, token in top_level if token.text in _MARKERS]
    if not markers:
        return source, [], None, []
    ends = [*markers[1:], len(tokens)]
    statement = tokens[: markers[0]]
    if not statement:  # A leading quantifier ends at a colon, or else at the last comma.
        colons = [index for index, token in top_level if token.text == ":"]
        commas = [index for index, token in top_level if token.text == "," and index > markers[-1]]
        if not (separators := colons or commas) or separators[-1] < markers[-1]:
            message = "expected ':' between the ranges and the statement"
            raise source.make_error(ParseError, message, tokens[0].start)
        ends[-1] = separators[-1]
        statement = tokens[ends[-1] + 1 :]
    ranges, approach, names = [], None, []
    for start, end in zip(markers, ends, strict=True):
        clause = tokens[start + 1 : end]
        if clause and clause[0].text == "some":
            message = "declare an unspecified constant with --exists"
            raise source.make_error(ParseError, message, clause[0].start)
        is_universal = tokens[start].text in ("for", "forall")
        # "if any x > 0" asks for one entry of x, and not for all.
        if clause and clause[0].text in _DETERMINERS - (set() if is_universal else {"any"}):
            clause = clause[1:]
        is_continued = bool(clause) and clause[-1].text == "and"
        span = _get_trimmed_span(source, clause, tokens[start])
        if tokens[start].text == "as":
            if approach:
                message = "a statement can have only one 'as' clause"
                raise source.make_error(ParseError, message, tokens[start].start)
            approach = span
        elif is_universal and is_name_list(clause):
            names += [token.name for token in clause[::2]]
        else:
            if markers[0] and end < len(tokens) and tokens[end].text != "as" and not is_continued:
                _reject_second_statement(source, clause, tokens[end])
            ranges.append(span)
    return _get_trimmed_span(source, statement, tokens[markers[0]]), ranges, approach, names


def _reject_second_statement(source: Source, clause: list[Token], marker: Token) -> None:
    """In "A for B, and C for D", C may be a hypothesis of A or a statement of its own."""
    *others, last = split_conditions(source, clause, False)
    if others and not {"in", "integer"} & {*last.split_sides()[1]}:
        message = (
            f'ambiguous: write "{last.source!s:.60} and {marker.text} ..." if it is a hypothesis, '
            "or else check it on its own"
        )
        raise source.make_error(AmbiguityError, message, marker.start)


def _get_trimmed_span(source: Source, tokens: list[Token], marker: Token) -> Source:
    while tokens and tokens[-1].text in _PUNCTUATION:
        tokens.pop()
    if not tokens:
        raise source.make_error(ParseError, f"unexpected '{marker.text}'", marker.start)
    return source.get_span(tokens)
