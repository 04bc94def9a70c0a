"""Which of a file's first rows are titles, which is the header, and where the data start."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ratecheck.io._cells import is_number, is_word, normalize_name
from ratecheck.io._layout import Dialect, Layout
from ratecheck.io._rows import SPACES, Row
from ratecheck.io._text import Block


def detect_header(layout: Layout, dialect: Dialect, names: Sequence[str] = ()) -> Layout:
    """Separate titles and header from the data. A row that holds all of `names` is the header.

    Lines are skipped only above the data, and each that is not a comment is named in a note.
    """
    if dialect.header is None and _is_index_header(layout.sample):
        note = "took the first row, 0, 1, 2, ..., for a header; see --no-header"
        return replace(layout, notes=[*layout.notes, note]).split_header(0)
    title_count, is_header = _count_title_rows(layout.sample, dialect, names)
    if is_header:
        return layout.split_header(title_count)
    layout = layout.skip_titles(title_count)
    if dialect.header is False:
        return layout
    return replace(layout, header=_find_commented_header(layout, names))


def _count_title_rows(rows: list[Row], dialect: Dialect, names: Sequence[str]) -> tuple[int, bool]:
    """Return the number of title rows, and whether a header follows them."""
    if dialect.skip is not None and dialect.header is not None:
        return 0, dialect.header
    shape = _RowProfile(rows)
    start = next((index for index, row in enumerate(rows) if shape.is_data(row)), len(rows) - 1)
    if dialect.skip is not None:
        start = min(start, 1)

    above = range(start if dialect.header is not False else 0)
    headers = [index for index in above if shape.is_header(rows[index])]
    if names and dialect.header is not False:
        named = [index for index in range(start + 1) if _has_names(rows[index].cells, names)]
        headers = named or headers
    if headers:
        return max(
            headers, key=lambda i: (min(_count_nonempty_cells(rows[i]), shape.filled), i)
        ), True

    titles = next((index for index in range(start) if not shape.is_title(rows[index])), start)
    return titles if dialect.skip is None else 0, bool(dialect.header)


class _RowProfile:
    """The count of nonempty cells, and the numeric columns, in the last rows of the sample."""

    def __init__(self, rows: list[Row]) -> None:
        tail = rows[len(rows) // 2 :][-20:]
        self.filled = Counter(map(_count_nonempty_cells, reversed(tail))).most_common(1)[0][0]
        scores: Counter[int] = Counter()
        for row in tail:
            for column, cell in enumerate(row.cells):
                scores[column] += 1 if is_number(cell) else -is_word(cell)
        self.numeric = [column for column, score in scores.items() if score > 0]
        self.parse_rows = rows

    def _count_cell_types(self, row: Row) -> tuple[int, int]:
        cells = [row.cells[column] for column in self.numeric if column < len(row.cells)]
        return sum(map(is_number, cells)), sum(map(is_word, cells))

    def is_data(self, row: Row) -> bool:
        numbers, words = self._count_cell_types(row)
        is_numeric = numbers >= words and (numbers > 0 or not self.numeric)
        return is_numeric and _count_nonempty_cells(row) >= self.filled

    def is_header(self, row: Row) -> bool:
        numbers, words = self._count_cell_types(row)
        # With few numeric columns, a data row with an invalid number is found by its other cells.
        if words < 3 and self._has_data_word(row):
            return False
        # The column of row names may have no name of its own.
        return words > numbers and _count_nonempty_cells(row) >= max(
            self.filled - 1, min(self.filled, 2)
        )

    def _has_data_word(self, row: Row) -> bool:
        return any(
            cell == own and is_word(cell) and self.is_data(other)
            for other in self.parse_rows
            for cell, own in zip(other.cells, row.cells, strict=False)
        )

    def is_title(self, row: Row) -> bool:
        if self.numeric:
            return _count_nonempty_cells(row) < self.filled and not any(map(is_number, row.cells))
        return _count_nonempty_cells(row) == 1


def _is_index_header(rows: list[Row]) -> bool:
    """Whether the first row counts 0, 1, 2, ... as pandas names columns, and not by chance."""
    first = [cell for cell in rows[0].cells if is_number(cell)]
    if len(rows) < 3 or len(first) < 3 or first != list(map(str, range(len(first)))):
        return False
    have_fractions = all(re.search("[.,]", "".join(row.cells)) for row in rows[1:])
    return have_fractions or len(first) > 4


def _count_nonempty_cells(row: Row) -> int:
    return len(row.cells) - row.cells.count("")


def _has_names(cells: list[str], names: Sequence[str]) -> bool:
    return set(map(normalize_name, names)) <= set(map(normalize_name, cells))


def _find_commented_header(layout: Layout, names: Sequence[str]) -> list[str] | None:
    """Return the names in a comment: numpy.savetxt writes "# x,y", and "% fat" may be a name."""
    for text in (layout.comment.lstrip(layout.comment_marks), layout.comment):
        rows = layout.parse_rows(Block(1, 1, (text.replace('"', "") + "\n").encode()))
        cells = [cell for row in rows for cell in row.cells]
        is_like_a_header = len(cells) == len(layout.sample[0].cells) and all(map(is_word, cells))
        # Between spaces, any comment of the right length would pass for a header.
        if is_like_a_header and (_has_names(cells, names) if names else layout.delimiter != SPACES):
            return cells
    return None
