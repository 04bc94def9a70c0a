"""The options that many commands share."""

import json
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")]
Seed = Annotated[int, typer.Option(help="Seed of every random stream.")]


def make_text_option(meaning: str, kind: str = "NUMBER") -> Any:
    """An option that stays text, so that the library can read it exactly."""
    return typer.Option(help=meaning, metavar=kind)


def print_json(document: Any) -> None:
    """Print strict JSON: NaN and infinity are refused, since other parsers reject them."""
    print(json.dumps(document, indent=2, allow_nan=False))
