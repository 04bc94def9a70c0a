"""The CSV parser, Arrow's: a block as typed columns if it is regular, or else as rows of text."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

lazy import pyarrow
lazy from pyarrow import csv

from ratecheck.errors import InputError
from ratecheck.io._cells import MISSING_NUMBER, is_number
from ratecheck.io._text import Block

SPACES = " "
"""The delimiter that stands for any run of spaces and tabs."""
COMMENT_MARKS = "#%"
QUOTED = r'"(?:[^"]|"")*+"'


class Row(NamedTuple):
    """The trimmed cells of a line. `marked` says that the line starts with a comment mark."""

    line: int
    cells: list[str]
    marked: bool = False

    def is_comment(self, width: int) -> bool:
        """Whether this is a comment, and not a row of a table that starts with #7 or #N/A."""
        if not self.marked or self.cells[0] in MISSING_NUMBER:
            return False
        has_width = len(self.cells) >= width and not any(self.cells[width:])
        is_prose = not self.cells[0].lstrip(COMMENT_MARKS)[:1].strip()
        return not any(map(is_number, self.cells[1:])) or (is_prose and not has_width)


def parse_rows(path: Path, block: Block, delimiter: str, comment_marks: str) -> Iterator[Row]:
    """Yield the rows of any width in `block`, except those with nothing in any cell."""
    lines = block.content.decode().split("\n")
    is_marked = [line.lstrip().startswith(tuple(comment_marks)) for line in lines]
    # An unpaired quote in a comment must not open a cell.
    text = "\n".join(
        line.replace('"', "'") if marked and line.count('"') % 2 and line[1] == " " else line
        for line, marked in zip(lines, is_marked, strict=True)
    )
    # Arrow reads one width at a time. The extra empty line is lost if a quote is not closed.
    content = _normalize_spaces(text.encode() + b"\n", delimiter)
    by_width = defaultdict(list)

    def defer_record(record: Any) -> str:
        by_width[record.actual_columns].append(record)
        return "skip"

    def read_records(content: bytes, width: int) -> list[tuple[str, ...]]:
        table = _read_csv(
            content, delimiter, dict.fromkeys(range(width), "string"), width, defer_record
        )
        return list(zip(*table.to_pydict().values(), strict=True))

    usual = read_records(content, content[: content.index(b"\n")].count(ord(delimiter)) + 1)
    others: dict[int, tuple[str, ...]] = {}
    for width, group in by_width.items():
        rows = read_records("".join(f"{record.text}\n" for record in group).encode(), width)
        others.update(zip((record.number for record in group), rows, strict=True))
    closing = re.compile(rf'[^"]*(""[^"]*)*"[^"\s{re.escape(delimiter)}]')
    index, count, remaining = 0, len(usual) + len(others), iter(usual)
    for number in range(1, count + 1):
        cells = others.get(number) or next(remaining)
        end = index + 1 + "".join(cells).count("\n")
        if end > index + 1 and (number == count or closing.match(lines[end - 1])):
            raise InputError(f"{path}, row {block.start + index}: a quote is not closed")
        if any(trimmed := list(map(str.strip, cells))):
            yield Row(block.start + index, trimmed, is_marked[index])
        index = end


def parse_columns(
    block: Block,
    delimiter: str,
    comment_marks: str,
    types: Mapping[int, str],
    width: int,
    **options: Any,
) -> Any | None:
    """Return the columns `types` as a record batch, or None unless each line has `width` cells.

    Empty cells after the last column are allowed, as spreadsheets write them.
    """
    content = block.content
    for mark in map(str.encode, comment_marks):
        if mark in content and re.search(rb"(?m)^\s*" + re.escape(mark), content):
            return None
    first = content[: content.index(b"\n")]
    if b'"' in content or (delimiter == SPACES and b"" in first.replace(b"\t", b" ").split(b" ")):
        content = _normalize_spaces(content, delimiter)
    elif delimiter == SPACES:
        content = content.replace(b"\t", b" ")
    is_padded = delimiter != SPACES and first.endswith(delimiter.encode()) and b'"' not in first
    padding = dict.fromkeys(range(width, is_padded * (first.count(ord(delimiter)) + 1)), "null")
    try:
        table = _read_csv(content, delimiter, {**types, **padding}, width + len(padding), **options)
    except pyarrow.ArrowInvalid:
        return None
    is_regular = table.num_rows == block.length
    return table.select(range(len(types))).combine_chunks().to_batches()[0] if is_regular else None


def _read_csv(
    content: bytes,
    delimiter: str,
    types: Mapping[int, str],
    width: int,
    on_skip: Callable[[Any], str] | None = None,
    **options: Any,
) -> Any:
    names, kinds = list(map(str, range(width))), {str(index): types[index] for index in types}
    return csv.read_csv(
        pyarrow.BufferReader(content),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
        csv.ParseOptions(
            delimiter=delimiter, ignore_empty_lines=False, invalid_row_handler=on_skip
        ),
        csv.ConvertOptions(column_types=kinds, include_columns=kinds, check_utf8=False, **options),
    )


def _normalize_spaces(content: bytes, delimiter: str) -> bytes:
    """Remove the spaces before a quoted cell, and reduce a delimiting run of blanks to one."""
    if delimiter != SPACES:
        pattern = rf"(?<![^\n{re.escape(delimiter)}]) *({QUOTED})".encode()
        return re.sub(pattern, rb"\1", content) if b' "' in content else content
    parts = re.split(rf"(?<!\S)({QUOTED})".encode(), content) if b'"' in content else [content]
    for index in range(0, len(parts), 2):
        part = parts[index].replace(b"\t", b" ")
        while b"  " in part:
            part = part.replace(b"  ", b" ")
        parts[index] = part.replace(b"\n ", b"\n").replace(b" \n", b"\n")
    return b"".join(parts).lstrip(b" ")


def prefetch_blocks[T](
    blocks: Iterator[Block], parse: Callable[[Block], T]
) -> Iterator[tuple[Block, T]]:
    """Yield each block with `parse(block)`, which threads compute a few blocks ahead."""
    workers = min(os.cpu_count() or 1, 8)
    with ThreadPoolExecutor(workers) as pool:
        yield from pool.map(lambda block: (block, parse(block)), blocks, buffersize=workers)
