"""The statements of a study's file that can bear on its function, whatever values they leave."""

import ast
from pathlib import Path

_LOOKUPS = {"globals", "locals", "vars", "eval", "exec", "modules", "__globals__"}
_IMPORTERS = {"import_module", "__import__"}


def extract_relevant_source(path: Path, source: bytes, name: str) -> bytes:
    """The statements that define `name` or act on something, and those that they use in turn.

    `mp.dps = 50` acts on a library, where no value of the function shows it. Code that looks names
    up as it runs may use any statement, and code that imports by name any module beside the file.
    """
    statements = [s for s in ast.parse(source).body if not _has_no_effect(s)]
    defined = [_find_defined_names(statement) for statement in statements]
    mentioned = [_find_referenced_names(statement) for statement in statements]
    kept, used = set[int](), {name}
    while more := {
        i
        for i, names in enumerate(defined)
        if i not in kept and (not names or names & used or used & _LOOKUPS)
    }:
        kept |= more
        used = used.union(*(mentioned[i] for i in more))
    lines = [ast.unparse(statements[i]) for i in sorted(kept)]
    if used & _IMPORTERS:
        beside = {*path.parent.glob("*.py"), *(p.parent for p in path.parent.glob("*/__init__.py"))}
        lines += [f"import {p.stem}" for p in sorted(beside) if p.stem.isidentifier()]
    return "\n".join(lines).encode()


def _has_no_effect(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If):
        return ast.unparse(statement.test) == "__name__ == '__main__'" and not statement.orelse
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _find_defined_names(statement: ast.stmt) -> set[str]:
    """The names that a statement binds, if that is all it does."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
            return {name}
        case ast.Import(names=names) | ast.ImportFrom(names=names) if names[0].name != "*":
            return {alias.asname or alias.name.partition(".")[0] for alias in names}
    return set()


def _find_referenced_names(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names | (attributes & (_LOOKUPS | _IMPORTERS))
