"""Errors that point into the text as it was typed."""

from ratecheck.errors import InputError


class ParseError(InputError):
    """Text is not in the language. `position` is the offset of the fault in `text`."""

    text = ""
    position = 0


class AmbiguityError(ParseError):
    """Text has two readings. The message shows an unambiguous spelling of each."""


class UndeclaredVariableError(ParseError):
    """The variable `name` has no declaration."""

    name = ""


class UnknownFunctionError(ParseError):
    """`name` is applied to arguments, and is neither a known function nor a declared factor."""

    name = ""
