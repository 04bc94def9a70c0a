"""Recognise a file of claims without running it. The pytest plugin imports nothing else."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path


def find_claim_files(root: Path) -> Iterator[Path]:
    """The claim files under `root`, outside hidden directories and virtual environments."""
    for directory, subdirectories, names in root.walk():
        subdirectories[:] = [
            name
            for name in subdirectories
            if not (name.startswith(".") or (directory / name / "pyvenv.cfg").exists())
        ]
        yield from filter(declares_claims, (directory / n for n in names if n.endswith(".py")))


def declares_claims(path: Path) -> bool:
    """Whether the code of a Python file, not its comments or strings, uses `Suite.claim`."""
    source = path.read_bytes()
    if not (re.search(rb"\.claim\b", source) and re.search(rb"(?i)ratecheck|suite", source)):
        return False
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError:
        return True  # Loading it runs nothing, and reports the error.
    suite_names = {
        ast.unparse(target)
        for node in nodes
        if isinstance(node, ast.Assign | ast.AnnAssign) and _is_suite(node.value)
        for target in (node.targets if isinstance(node, ast.Assign) else [node.target])
    }
    # A suite that is imported under another name is recognised by its use as a decorator.
    decorators = {
        decorator.func
        for node in nodes
        if isinstance(node, ast.FunctionDef) and b"ratecheck" in source
        for decorator in node.decorator_list
        if isinstance(decorator, ast.Call)
    }
    return any(
        node in decorators or _is_suite(node.value) or ast.unparse(node.value) in suite_names
        for node in nodes
        if isinstance(node, ast.Attribute) and node.attr == "claim"
    )


def find_side_effect(path: Path) -> int | None:
    """The line of the first `with` block or bare call that importing the file would run, if any.

    Declaring a claim and calling `print` do not count, nor does an `if __name__ == ...` block.
    """

    def find_lines(parent: ast.AST) -> Iterator[int]:
        for node in ast.iter_child_nodes(parent):
            match node:
                case ast.FunctionDef() | ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
                    pass
                case ast.Expr(value=ast.Call(func=function)):
                    if not re.search(r"^print$|\.claim\(", ast.unparse(function)):
                        yield node.lineno
                case ast.With():
                    yield node.lineno
                case _:
                    yield from find_lines(node)

    return next(find_lines(ast.parse(path.read_bytes(), path)), None)


def _is_suite(node: ast.expr | None) -> bool:
    """Whether `node` is `Suite(...)`, or a name such as `suite` or `paper.SUITE`."""
    match node:
        case ast.Call(func=function):
            return _is_suite(function)
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name.lower().endswith("suite")
    return False
