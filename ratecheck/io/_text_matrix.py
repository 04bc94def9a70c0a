"""An adjacency matrix as a square of numbers in a text file."""

import functools
from collections import Counter
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy import sparse

from ratecheck.errors import InputError
from ratecheck.io import _cells
from ratecheck.io._cells import infer_decimal, is_number, is_word, parse_number, to_number
from ratecheck.io._edge_columns import MAX_UNNAMED_COLUMNS, find_named_endpoints
from ratecheck.io._graph import Edges
from ratecheck.io._header import detect_header
from ratecheck.io._layout import Dialect, Layout, get_width
from ratecheck.io._matrices import list_matrix_edges
from ratecheck.io._rows import prefetch_blocks


def is_matrix(layout: Layout, dialect: Dialect) -> bool:
    """Whether the file is a square of numbers. One that may also be an edge list is refused."""
    if len(layout.sample) < 3:
        return False
    layout = detect_header(layout, dialect)
    if _find_row_names(layout):
        return True
    first = layout.sample[0].cells
    width = get_width(layout.header or first)
    if width < 3 or any(map(is_word, first)) or find_named_endpoints(layout.header or ()):
        return False
    lines = (line for block in layout.read_blocks() for _, line in block.iter_lines())
    data = (line for line in lines if line.strip(" \t\n,;|")[:1] not in layout.comment_marks)
    if sum(1 for _ in islice(data, width + 1)) != width:
        return False
    if width > MAX_UNNAMED_COLUMNS:
        return True
    rows = [row.cells[:width] for row in layout.sample if not row.marked]
    if [sum(map(is_number, cells)) for cells in rows] != [width] * width:
        return False
    matrix = np.array([[parse_number(cell) for cell in cells] for cells in rows], float)
    is_binary, has_fractions = len(np.unique(matrix)) <= 2, (matrix[:, :2] % 1).any()
    if is_binary or has_fractions or (matrix == matrix.T).all() or not matrix.diagonal().any():
        return True
    if matrix[:, 2:].all():
        return False
    raise InputError(
        f"{layout.path}: {width} rows of {width} numbers may be a matrix or an edge list; give "
        "--format matrix or --format edges"
    )


def read_text_matrix(layout: Layout, dialect: Dialect) -> Edges:
    """Read a square of numbers, with or without names above and beside it. A blank is 0."""
    layout = detect_header(layout, dialect)
    named = _find_row_names(layout)
    layout, first = named or layout, int(bool(named))
    width = max(get_width(layout.header or ()), *(get_width(row.cells) for row in layout.sample))
    decimal = infer_decimal((c for row in layout.sample for c in row.cells), layout.delimiter)
    types = dict.fromkeys(range(first, width), "float64")
    parse_cell = functools.cache(lambda cell: to_number(cell or "0", decimal))
    parse_block = functools.partial(layout.parse_columns, types=types, width=width)
    parts, comment_count = [], layout.comment_count
    for block, columns in prefetch_blocks(layout.read_blocks(), parse_block):
        if columns is not None and not any(column.null_count for column in columns):
            parts.append(sparse.coo_array(columns.to_tensor().to_numpy()))
            continue
        for row in layout.parse_rows(block):
            if row.marked and row.cells[0] not in (layout.header or ()):
                comment_count += 1
                continue
            cells = (row.cells + [""] * width * bool(named))[: max(width, get_width(row.cells))]
            values = list(map(parse_cell, cells[first:]))
            location = f"{layout.path}, line {row.line}"
            if None in values:
                index = first + values.index(None)
                problem = f"{_cells.quote_cell(cells[index])} is not a number"
                raise InputError(f"{location}, column {index + 1}: {problem}")
            if len(cells) != width:
                raise InputError(f"{location}: {len(cells)} cells where the matrix has {width}")
            parts.append(sparse.coo_array([values]))
    if not parts:
        raise InputError(f"{layout.path}: every row is a comment; give --comments ''")
    edges = list_matrix_edges(layout.path, sparse.vstack(parts))
    names = [name for name in layout.header or () if name][-len(edges.names) :]
    notes = [*layout.notes, "read as an adjacency matrix; see --format"]
    edges = replace(edges, notes=notes, counts=Counter(comments=comment_count))
    return replace(edges, names=names) if len(set(names)) == len(edges.names) else edges


def _find_row_names(layout: Layout) -> Layout | None:
    """Return the layout with its header, if the rows start with the names of the columns."""
    if len(layout.sample) < 3:
        return None
    layout = layout if layout.header else layout.split_header(0)
    header = (layout.header or [])[: get_width(layout.header or [])]
    firsts = [row.cells[0] for row in layout.sample]
    # R writes no cell above the rows' names.
    names = header if get_width(layout.sample[0].cells) > len(header) else header[1:]
    are_names = len(set(firsts)) == len(firsts) and firsts == names[: len(firsts)]
    return layout if are_names else None
