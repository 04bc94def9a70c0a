"""Output files: written atomically, never over an input, with spreadsheet formulas escaped."""

import csv
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ratecheck.errors import InputError

type PathLike = str | os.PathLike[str]

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_NUMBER = re.compile(r"\s*[+-]([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")


def check_output(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output path that cannot be written, or that is one of `inputs` by any name.

    Call it before long work, so that a mistyped path costs nothing.
    """
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a directory")
    if target.is_file() and any(Path(name).exists() and target.samefile(name) for name in inputs):
        raise InputError(f"cannot write {path}: it is also an input; choose another name")
    if _find_descriptor(target) is not None:
        return
    if target.exists() and not os.access(target, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    if _is_stream(target):
        return
    directory = target.resolve().parent
    if not directory.is_dir():
        raise InputError(f"cannot write {path}: there is no directory {directory}")
    if not os.access(directory, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {path}: the directory {directory} is read-only")


@contextmanager
def write_atomically(path: PathLike, *, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` only if the block succeeds.

    It has the same file name, so a writer that goes by the extension works on it.
    The checks of `check_output` come first.
    """
    check_output(path, inputs=inputs)
    if (descriptor := _find_descriptor(Path(path))) is not None:
        # Opening the path again would truncate a file that the shell opened for appending.
        with tempfile.TemporaryDirectory() as directory:
            yield (temporary := Path(directory, Path(path).name))
            sys.stdout.flush()
            with temporary.open("rb") as source, os.fdopen(descriptor, "wb", closefd=False) as sink:
                shutil.copyfileobj(source, sink)
        return
    if _is_stream(Path(path)):
        yield Path(path)
        return
    target = Path(path).resolve()
    with tempfile.TemporaryDirectory(prefix=".ratecheck-", dir=target.parent) as directory:
        temporary = Path(directory, Path(path).name)
        yield temporary
        with temporary.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def write_csv(
    path: PathLike | None,
    columns: Sequence[str],
    rows: Iterable[Iterable[object]],
    *,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Write rows to a UTF-8 CSV file through `write_atomically`, consuming them one at a time.

    With no path they go to standard output. Text that a spreadsheet would run as a formula gets a
    leading apostrophe. Numbers do not.
    """
    with ExitStack() as stack:
        file = sys.stdout
        if path is not None:
            temporary = stack.enter_context(write_atomically(path, inputs=inputs))
            file = stack.enter_context(temporary.open("w", encoding="utf-8", newline=""))
        writer = csv.writer(file, lineterminator="\n" if path is None else "\r\n")
        writer.writerow(map(_escape_csv_formula, columns))
        writer.writerows(map(_escape_csv_formula, row) for row in rows)


def _escape_csv_formula(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA_START.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def _find_descriptor(path: Path) -> int | None:
    """The open file descriptor that `path` names, as /dev/stdout and /dev/fd/3 do, if any."""
    if path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve():
        return int(path.name)
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _is_stream(path: Path) -> bool:
    """Whether `path` is a device or a pipe, which can be written to but must not be replaced."""
    return path.exists() and not path.is_file()
