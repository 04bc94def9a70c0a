"""The claims of known truth that lie beside this file."""

from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    truth: bool
    name: str
    statement: str
    domain: str = ""
    where: str = ""


def load_cases(name):
    lines = Path(__file__).with_name(f"{name}.txt").read_text().splitlines()
    rows = (line.split(" | ") for line in lines if not line.startswith("#"))
    return [Case(truth == "true", *rest) for truth, *rest in rows]
