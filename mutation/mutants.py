"""One-line changes to the library, and how to apply one in memory."""

import ast
import importlib
import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import FunctionType

from mutation.operators import generate_replacements

MODULES = [
    *(f"sbm._{name}" for name in ["printed", "theory", "floats", "binomial", "cutoff"]),
    *(f"sbm._{name}" for name in ["oracles", "float_errors", "exact_errors"]),
    *(f"sbm._{name}" for name in ["race", "racen", "initialisers", "cbic", "losses"]),
    "sbm.stable",
    *(f"dlda._{name}" for name in ["theory", "accuracy", "prediction", "weights", "methods"]),
]
_VALIDATION_PREFIXES = ("require", "validate", "refuse", "check")

# Errors that a reader could make: module, correct text, wrong text.
NAMED_CHANGES = {
    "β dropped from the symbolic bound": ("sbm._printed", "-beta * n", "-n"),
    "2β² in the float bound": ("sbm._theory", "-beta * n", "-2 * beta**2 * n"),
    "halved exponent": ("sbm._theory", "-beta * n", "-beta * n / 2"),
    "doubled exponent": ("sbm._theory", "-beta * n", "-beta * n * 2"),
    "1 - t* in floats": (
        "sbm._floats",
        "apply_in_blocks(_compute_block_t_star",
        "1 - apply_in_blocks(_compute_block_t_star",
    ),
    "doubled x̃": ("sbm._floats", "x_tilde = (", "x_tilde = 2 * ("),
    "q̂ not pooled": ("sbm._race", "max(k, m) == background", "False"),
    "node is its own non-neighbour": ("sbm._race", " - (own[node] == k)", ""),
    "RACEn returns its start": ("sbm._racen", "Refinement(labels,", "Refinement(initial,"),
    "1/(1 - γ)": ("dlda._theory", '- design["k"] * design["p"]', '- design["p"]'),
    "two-round about local means": (
        "dlda._methods",
        "about(means)",
        "about(machine.moments.means)",
    ),
}


@dataclass(frozen=True)
class Mutant:
    """The function `function` of `ratecheck.<module>`, with `text` as line `line_number`."""

    module: str
    function: str
    line_number: int
    text: str

    def __str__(self) -> str:
        original = read_lines(self.module)[self.line_number - 1]
        location = f"{self.module}:{self.line_number}"
        return f"{location}\n    - {original.strip()}\n    + {self.text.strip()}"

    def apply(self) -> None:
        """Replace the function's code in this process. No file or Numba cache is written."""
        lines = read_lines(self.module).copy()
        lines[self.line_number - 1] = self.text
        function = unwrap_function(self.module, self.function)
        code = compile("\n".join(lines), function.__code__.co_filename, "exec")
        for name in self.function.split("."):
            code = next(c for c in code.co_consts if getattr(c, "co_name", None) == name)
        function.__code__ = code


@cache
def read_lines(module: str) -> list[str]:
    """The source lines of `ratecheck.<module>`."""
    return inspect.getsource(importlib.import_module(f"ratecheck.{module}")).splitlines()


def unwrap_function(module: str, qualified_name: str) -> FunctionType:
    """The undecorated function. A Numba kernel is rebound to it, and so is interpreted."""
    value = importlib.import_module(f"ratecheck.{module}")
    for name in qualified_name.split("."):
        owner, value = value, inspect.getattr_static(value, name)
    if hasattr(value, "py_func"):
        setattr(owner, name, value.py_func)
    return inspect.unwrap(value.fget if isinstance(value, property) else value)


def iterate_functions(module: str) -> Iterator[tuple[str, ast.FunctionDef]]:
    """The module's functions and methods, with their qualified names."""
    for node in ast.parse("\n".join(read_lines(module))).body:
        prefix, members = (
            (f"{node.name}.", node.body) if isinstance(node, ast.ClassDef) else ("", [node])
        )
        yield from ((prefix + m.name, m) for m in members if isinstance(m, ast.FunctionDef))


def generate_mutants() -> list[Mutant]:
    """Every operator at every one-line expression in `MODULES`, except argument validation."""
    mutants = []
    for module in MODULES:
        for name, function in iterate_functions(module):
            if not _is_validation(name):
                mutants += _mutate_function(module, name, function)
    return list(dict.fromkeys(mutants))


def build_named_mutant(module: str, correct: str, wrong: str) -> Mutant:
    """The mutant of an entry of `NAMED_CHANGES`, whose `correct` text must occur once."""
    [mutant] = (
        Mutant(module, name, number, line.replace(correct, wrong))
        for name, function in iterate_functions(module)
        for number in range(function.lineno, function.end_lineno + 1)
        if correct in (line := read_lines(module)[number - 1])
    )
    return mutant


def _mutate_function(module: str, name: str, function: ast.FunctionDef) -> Iterator[Mutant]:
    local_names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    for node in (node for statement in function.body for node in _walk_nodes(statement)):
        if isinstance(node, ast.expr) and node.lineno == node.end_lineno:
            line = read_lines(module)[node.lineno - 1].encode()  # AST offsets count bytes.
            prefix, suffix = line[: node.col_offset].decode(), line[node.end_col_offset :].decode()
            for replacement in generate_replacements(node, local_names):
                text = f"{prefix}({ast.unparse(replacement)}){suffix}"
                yield Mutant(module, name, node.lineno, text)


def _walk_nodes(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Raise() | ast.If(body=[ast.Raise()]) | ast.arguments():
            return
        case ast.Call(function) if _is_validation(ast.unparse(function)):
            return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _walk_nodes(child)


def _is_validation(qualified_name: str) -> bool:
    return qualified_name.rpartition(".")[2].lstrip("_").startswith(_VALIDATION_PREFIXES)
