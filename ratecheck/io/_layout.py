"""Where the data start in a text file and their layout, inferred from its first lines."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ratecheck.errors import InputError
from ratecheck.io import _rows
from ratecheck.io._cells import is_number, quote_cell
from ratecheck.io._rows import COMMENT_MARKS, QUOTED, SPACES, Row
from ratecheck.io._text import Block, NoRowsError, detect_encoding, get_encoding_notes, read_blocks
from ratecheck.runtime.arguments import require_choice, require_integer

MAX_COLUMNS = 100_000
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_DELIMITERS = ("\t", ";", ",", "|")
_SAMPLE_LINES = range(12, 200)
_SAMPLE_SIZE = 30_000

# In "#id,x,y" or "#7,0.5,a" the mark is more likely part of a cell than the start of a comment.
_MARK_IN_A_CELL = re.compile(r"\s*[#%]([^\s#%,;|]*[,;|\t]|\w\S* )")
# networkx ends each line of an edge list with a dictionary, and a line may end with a comment.
_REMARK = re.compile(r" (\{|[#%] ).*")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Options that specify how a text file is read. Whatever is left as None is inferred.

    `delimiter` is one character, "tab" or "space" (any run of blanks). `header` says whether a row
    of names comes first, after `skip` lines. `decimal` is "." or ",". `comments` holds the
    characters that start a comment line, and may be empty.
    """

    delimiter: str | None = None
    header: bool | None = None
    skip: int | None = None
    decimal: str | None = None
    comments: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.delimiter is not None:
            delimiter = _DELIMITER_NAMES.get(self.delimiter, self.delimiter)
            if not re.fullmatch(r"[\t !#-~]", delimiter):
                raise InputError(f"delimiter must be tab, space or 1 ASCII byte, got {delimiter!r}")
            object.__setattr__(self, "delimiter", delimiter)
        if self.skip is not None:
            object.__setattr__(self, "skip", require_integer("skip", self.skip))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', got {self.decimal!r}")
        require_choice("header", self.header, (None, True, False))
        try:
            "a".encode("utf-8" if self.encoding is None else self.encoding)
        except LookupError, UnicodeError:
            raise InputError(f"encoding {self.encoding!r} is not known") from None

    @property
    def comment_marks(self) -> str:
        return COMMENT_MARKS if self.comments is None else self.comments


@dataclass(frozen=True)
class Layout:
    """How a file is read: `sample` is the start of the data, and `comment` the last above it."""

    path: Path
    encoding: str
    delimiter: str
    comment_marks: str
    comment: str
    sample: list[Row]
    notes: list[str]
    comment_count: int
    header: list[str] | None = None

    @property
    def is_header_missing_index(self) -> bool:
        """Whether distinct first cells have none in the header, as R's write.table leaves them."""
        if self.header is None:
            return False
        widths = {get_width(row.cells) for row in self.sample}
        firsts = {row.cells[0] for row in self.sample}
        return widths == {len(self.header) + 1} and len(firsts) == len(self.sample)

    def skip_titles(self, index: int) -> Layout:
        """Return the layout in which the first `index` rows of the sample are titles."""
        notes = [
            f"skipped line {row.line}, {quote_cell(' '.join(row.cells).strip())}"
            for row in self.sample[:index]
        ]
        return replace(self, sample=self.sample[index:], notes=self.notes + notes)

    def split_header(self, index: int) -> Layout:
        """Return the layout in which row `index` of the sample is the header."""
        header, *sample = self.sample[index:]
        if not sample:
            raise NoRowsError(f"{self.path}: a header but no data; if it is data, give --no-header")
        return replace(self.skip_titles(index), header=header.cells, sample=sample)

    def read_blocks(self) -> Iterator[Block]:
        return read_blocks(self.path, self.encoding, skip=self.sample[0].line - 1)

    def parse_rows(self, block: Block) -> Iterator[Row]:
        return _rows.parse_rows(self.path, block, self.delimiter, self.comment_marks)

    def parse_columns(self, block: Block, types: dict[int, str], width: int, **options: Any) -> Any:
        return _rows.parse_columns(
            block, self.delimiter, self.comment_marks, types, width, **options
        )

    def count_values(self, indices: Sequence[int], limit: float = math.inf) -> list[Counter[str]]:
        """Count the values of these columns in the file, until each has `limit` distinct ones."""
        counts = [Counter[str]() for _ in indices]
        types, width = dict.fromkeys(indices, "string"), len(self.sample[0].cells)
        width = max(width, max(indices) + 1)
        blocks = _rows.prefetch_blocks(
            self.read_blocks(), lambda b: self.parse_columns(b, types, width)
        )
        for block, columns in blocks:
            if columns is None:
                rows = [
                    r.cells + [""] * width
                    for r in self.parse_rows(block)
                    if not r.is_comment(width)
                ]
                tallies = [Counter(row[index] for row in rows) for index in indices]
            else:
                pairs = ([a.to_pylist() for a in c.value_counts().flatten()] for c in columns)
                tallies = [Counter(dict(zip(*pair, strict=True))) for pair in pairs]
            for count, tally in zip(counts, tallies, strict=True):
                for value in tally if len(count) < limit else ():
                    count[value.strip()] += tally[value]
            if min(map(len, counts)) >= limit:
                break
        return counts


def find_layout(path: Path, dialect: Dialect) -> Layout:
    """Infer the delimiter, and take every row for data."""
    encoding = dialect.encoding or detect_encoding(path)
    start, lines, comments = _read_sample(path, encoding, dialect)
    if any(line.count(mark) > MAX_COLUMNS for line in lines for mark in (*_DELIMITERS, SPACES)):
        raise InputError(f"{path}: more columns than the limit of {MAX_COLUMNS:,}")
    delimiter = dialect.delimiter or _infer_delimiter("".join(lines))
    block = Block(start, len(lines), "".join(lines).encode())
    rows = list(_rows.parse_rows(path, block, delimiter, dialect.comment_marks))
    # Between spaces, a first line such as "#made by hand" is a comment unless it fits the data.
    widths = {len(row.cells) for row in rows if not row.marked}
    while delimiter == SPACES and widths and rows[0].marked and len(rows[0].cells) not in widths:
        comments.append(" ".join(rows.pop(0).cells))
    if comments and not rows:
        raise InputError(f"{path}: every line is a comment (if they are data, give --comments '')")
    if not rows:
        raise NoRowsError(f"{path}: the file holds no data")
    notes, comment = get_encoding_notes(dialect.encoding, encoding), "".join(comments[-1:])
    return Layout(
        path, encoding, delimiter, dialect.comment_marks, comment, rows, notes, len(comments)
    )


def get_width(cells: Sequence[str]) -> int:
    """Return the number of cells up to the last that is not empty."""
    return next((end for end in range(len(cells), 0, -1) if cells[end - 1]), 0)


def _read_sample(path: Path, encoding: str, dialect: Dialect) -> tuple[int, list[str], list[str]]:
    """Return a line number, the first lines from there with comments blanked, and those above."""
    lines: list[str] = []
    comments: list[str] = []
    start = count = size = quotes = 0
    blocks = read_blocks(path, encoding, skip=dialect.skip or 0)
    for number, line in (item for block in blocks for item in block.iter_lines()):
        in_cell = quotes % 2 or (dialect.comments is None and _MARK_IN_A_CELL.match(line))
        if line.lstrip().startswith(tuple(dialect.comment_marks)) and not in_cell:
            comments += [] if lines else [line.strip()]
            line = "\n"
        if lines or line.strip():
            lines.append(line)
            start, count = start or number, count + bool(line.strip())
            size, quotes = size + len(line), quotes + line.count('"')
        limit = _SAMPLE_LINES.start if size > _SAMPLE_SIZE else _SAMPLE_LINES.stop
        if count >= limit and (quotes % 2 == 0 or count > 10 * limit):
            break
    return start, lines, comments


def _infer_delimiter(text: str) -> str:
    """Return the delimiter that gives rows of one width, and among those the most numbers."""
    text = _REMARK.sub("", re.sub(rf"(?<![^\s,;|]){QUOTED}", "text", text))
    lines = [line for line in text.split("\n") if line.strip(" \t,;|")]
    split = {d: [list(map(str.strip, line.split(d))) for line in lines] for d in _DELIMITERS}
    split[SPACES] = [line.split() for line in lines]

    def is_delimiter(delimiter: str) -> bool:
        tail = split[delimiter][len(lines) // 2 :]
        return 2 * sum(get_width(cells) > 1 for cells in tail) >= len(tail) > 0

    def score_delimiter(delimiter: str) -> tuple[int, float]:
        cells = [cell for row in split[delimiter][-10:] for cell in row[:50] if cell]
        widths = Counter(len(row) for row in split[delimiter] if len(row) > 1)
        return max(widths.values()), sum(map(is_number, cells)) / len(cells)

    candidates = [delimiter for delimiter in _DELIMITERS if is_delimiter(delimiter)]
    if is_delimiter(SPACES):
        # Names hold spaces, so spaces must delimit more rows, or two numbers as in "1 2 0,5".
        is_better = all(
            score_delimiter(SPACES)[0] > score_delimiter(other)[0] for other in candidates
        )
        is_better = is_better and not (candidates and re.search(r"[,;|] |\t", text))
        candidates += [SPACES] * (is_better or all(map(is_number, split[SPACES][-1][:2])))
    return max(candidates, key=score_delimiter, default="\t" if "\t" in "".join(lines) else ",")
