"""A file, compressed or not, as blocks of whole lines that know their line numbers."""

import io
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import chardet
import numpy as np
from xopen import xopen

from ratecheck.errors import InputError

MAX_LINE = 2**24
BLOCK_SIZE = 2**21
_LINES_IN_A_CELL = 1000
_ENCODING_EVIDENCE = 2**24

# Offered more code pages, chardet misspells a quarter of short Western European files.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class NoRowsError(InputError):
    """A file is empty, or has a header alone."""


class Block(NamedTuple):
    """Whole lines in UTF-8, each ending in LF, the first of which is line `start` of the file."""

    start: int
    length: int
    content: bytes

    def iter_lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(io.StringIO(self.content.decode()), self.start)


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    if not path.is_file():
        # A pipe gives its bytes once, and a reader looks at the start of a file before reading it.
        problem = "is a directory or a pipe, not a file" if path.exists() else "no such file"
        raise InputError(f"{path}: {problem}")
    try:
        with xopen(path.absolute(), "rb", threads=0) as file:
            yield file
    except InputError:
        raise
    except Exception as error:  # Each decompressor has error classes of its own.
        raise InputError(f"{path}: cannot be read ({error})") from error


def read_prefix(path: Path, size: int) -> bytes:
    with open_bytes(path) as file:
        return file.read(size)


def detect_encoding(path: Path) -> str:
    encoding = chardet.detect(
        read_prefix(path, _ENCODING_EVIDENCE),
        max_bytes=_ENCODING_EVIDENCE,
        include_encodings=_ENCODINGS,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise InputError(
            f"{path}: this is not a text file. Save a workbook as CSV, unpack an archive, "
            "or give --encoding if it is text with control characters"
        )
    # ASCII is a subset of UTF-8, whose first multibyte character may come later in the file.
    return "utf-8" if encoding == "ascii" else encoding


def get_encoding_notes(given: str | None, used: str) -> list[str]:
    """Bytes that are not Unicode fit many code pages, so say which was taken."""
    note = "read as cp1252; if accents look wrong, give --encoding"
    return [note] if given is None and used == "cp1252" else []


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[IO[str]]:
    with open_bytes(path) as raw, io.TextIOWrapper(raw, encoding) as file:
        try:
            yield file
        except UnicodeError:
            raise InputError(
                f"{path}: not all of it is {encoding}; give --encoding, such as utf-8 or cp1252"
            ) from None


def read_blocks(path: Path, encoding: str, *, skip: int = 0) -> Iterator[Block]:
    """Yield the lines after the first `skip`. No block ends inside a quoted cell."""

    def read_line() -> str:
        line = file.readline(MAX_LINE)
        if len(line) == MAX_LINE:
            raise InputError(f"{path}: a line is longer than the limit of {MAX_LINE:,} characters")
        return line

    with open_text(path, encoding) as file:
        start = 1 + sum(1 for _ in itertools.islice(iter(read_line, ""), skip))
        while text := file.read(BLOCK_SIZE) + read_line():
            quotes = text.count('"') if '"' in text else 0
            for _ in range(_LINES_IN_A_CELL):
                if quotes % 2 == 0 or len(text) > MAX_LINE:
                    break
                text += (line := read_line())
                quotes += line.count('"')
            content = (text if text.endswith("\n") else text + "\n").encode()
            length = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
            yield Block(start, length, content)
            start += length
