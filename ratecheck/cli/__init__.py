"""The command line. Each command parses, calls the library and prints; imports wait until then."""

from ratecheck.cli._main import main

__all__ = ["main"]
