"""Counts and users' names, as they appear in messages."""

import re

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def format_count(count: int, noun: str, plural: str | None = None) -> str:
    """Return "1 row" or "2,000 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_name(name: str) -> str:
    """Return a name as it is, or escaped if a terminal would act on some character of it."""
    return name if name.isprintable() else repr(name)


def escape_control_characters(text: str) -> str:
    """Return `text` with its control characters, except newlines and tabs, in backslash form."""
    return _CONTROL_CHARACTER.sub(lambda match: repr(match[0])[1:-1], text)
