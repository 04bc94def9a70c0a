"""An edge list's header, and which of its columns hold the endpoints and the weight."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ratecheck.errors import InputError
from ratecheck.io._cells import is_number, is_word, normalize_name, quote_cell
from ratecheck.io._columns import Column, Columns, is_position
from ratecheck.io._graph import Edges
from ratecheck.io._header import detect_header
from ratecheck.io._layout import Dialect, Layout, get_width

MAX_UNNAMED_COLUMNS = 4
"""The widest edge list without named endpoints: source, target, weight and time."""

_ENDPOINT_NAMES = [
    *(("source", "target"), ("src", "dst"), ("src", "dest"), ("src", "tgt"), ("head", "tail")),
    *(("source", "destination"), ("origin", "destination"), ("ego", "alter"), ("parent", "child")),
    *(("sender", "receiver"), ("sender", "recipient"), ("from", "to"), ("start", "end")),
]
_IGNORED_TEXT = re.compile(r"[\W_]|node|vertex|name|id")
_WEIGHT_NAME = re.compile(r"(.*[ _.])?(weights?|value|count|strength)")
_INDEX_OR_TIME_NAME = re.compile(r"|id|index|#|unnamed: 0|t|time(stamp)?|date|year|day|step")
_MAX_TITLE_ROWS = 10
# Another pair of columns competes with the endpoints if its Jaccard index is higher by this much.
_OVERLAP_MARGIN = 0.2
_MIN_TIED_VALUES = 5  # Fewer weights too often match the nodes of a small graph by chance.


def find_named_endpoints(header: Sequence[str]) -> tuple[int, int] | None:
    """Return the columns that have a conventional pair of names, such as Source and Target."""
    words = [_IGNORED_TEXT.sub("", normalize_name(name)) for name in header]
    for source, target in _ENDPOINT_NAMES:
        if source in words and target in words:
            return words.index(source), words.index(target)
    return None


def find_edge_header(layout: Layout, dialect: Dialect, chosen: Sequence[Column] | None) -> Layout:
    """Find the header, and add a cell for the row numbers if R left that out."""
    layout = _find_any_header(layout, dialect, chosen)
    header = layout.header or []
    is_numbered = all(row.cells[0].isdecimal() for row in layout.sample)
    if not (len(header) > 1 and layout.is_header_missing_index and is_numbered):
        return layout
    seconds, thirds = ([row.cells[column] for row in layout.sample] for column in (1, 2))
    if any(is_number(cell) and not cell.isdecimal() for cell in thirds):  # Weights, with no name.
        return layout
    is_quoted = next(layout.read_blocks()).content.lstrip().startswith(b'"')
    if is_quoted or (any(map(is_word, seconds)) and any(map(is_word, thirds))):
        return replace(layout, header=["", *header])
    if chosen and all(map(is_position, chosen)):
        return layout
    raise _build_error(layout, "the header is one name short, so column 1 may be an index", "2 3")


def _find_any_header(layout: Layout, dialect: Dialect, chosen: Sequence[Column] | None) -> Layout:
    """Prefer a row of conventional names, since nodes may have names as columns do."""
    names = [str(column) for column in chosen or () if not is_position(column)]
    row_count = 0 if dialect.header is False else _MAX_TITLE_ROWS if dialect.skip is None else 1
    for index, row in enumerate(layout.sample[:row_count]):
        if endpoints := find_named_endpoints(row.cells):
            others = (other.cells for other in layout.sample if other.cells != row.cells)
            if {row.cells[end] for end in endpoints}.isdisjoint(itertools.chain(*others)):
                return layout.split_header(index)
    return detect_header(layout, dialect, names)


def choose_endpoints(
    layout: Layout, columns: Columns, chosen: Sequence[Column] | None
) -> tuple[int, int]:
    if chosen:
        source, target = map(columns.find, chosen)
        if source == target:
            raise InputError(f"columns must be two different columns, got {tuple(chosen)}")
        return source, target
    header, cells = layout.header or [], layout.sample[0].cells
    if named := find_named_endpoints(header):
        name, value = header[named[0]], "".join(cells[named[0] : named[0] + 1])
        is_time = normalize_name(name) in ("from", "start") and re.search(r"\d{4}|^\d", value)
        if min(named) > 1 and is_time:
            raise _build_error(layout, f"column {quote_cell(name)} may hold times or nodes", "1 2")
        return named
    if (
        get_width(header) > 2
        and header[0]
        and _INDEX_OR_TIME_NAME.fullmatch(normalize_name(header[0]))
    ):
        raise _build_error(layout, f"column {quote_cell(header[0])} may not hold nodes", "2 3")
    # An unnamed first column holds row numbers, and a sheet may start in any column.
    first = next(index for index, cell in enumerate(header or cells) if cell)
    first = first if first + 1 < len(columns.names) else 0
    if len(columns.names) - first > MAX_UNNAMED_COLUMNS and not any(map(is_word, cells[first:])):
        raise _build_error(layout, "the numbers form no square matrix; for an edge list", "1 2")
    return first, first + 1


def find_weight_column(layout: Layout, endpoints: tuple[int, int]) -> tuple[int | None, bool]:
    """Return the index of the column that may hold weights, and whether its name confirms it."""
    keys = dict(enumerate(map(normalize_name, layout.header or ())))
    for pattern in ("weight", _WEIGHT_NAME):
        for index, key in keys.items():
            if index not in endpoints and re.fullmatch(pattern, key):
                return index, True
    for index in range(max(endpoints) + 1, max(len(row.cells) for row in layout.sample)):
        cells = (cell for row in layout.sample for cell in row.cells[index : index + 1])
        if not _INDEX_OR_TIME_NAME.fullmatch(keys.get(index, "?")) and any(map(is_number, cells)):
            return index, False
    return None, False


def check_endpoints(layout: Layout, edges: Edges, first: int, width: int) -> None:
    """Refuse a file in which a column after `first` and `first + 1` may hold nodes as well."""
    is_source, is_target = np.zeros((2, len(edges.names)), bool)
    is_source[edges.sources] = is_target[edges.targets] = True
    overlap = float((is_source & is_target).mean())
    has_unique_sources = is_source.sum() == len(edges.sources) - edges.counts["lone"]
    seconds, thirds = ({"".join(r.cells[first + i :][:1]) for r in layout.sample} for i in (1, 2))
    has_words, max_digits = any(map(is_word, thirds)), len(str(edges.names[-1]))
    is_node_like = all(cell.isdecimal() and len(cell) <= max_digits for cell in thirds)
    is_node_like = is_node_like and 2 * len(thirds) >= len(seconds)
    if overlap > 1 - _OVERLAP_MARGIN and not (has_unique_sources or has_words or is_node_like):
        return
    names = np.array(edges.names, object)
    source, target = (set(map(str, names[mask])) for mask in (is_source, is_target))
    for index in range(first + 3, min(width, first + MAX_UNNAMED_COLUMNS) + 1):
        cells = {cell for row in layout.sample for cell in row.cells[index - 1 : index]}
        if not (cells & source or cells & target or has_words):
            continue
        values = set(layout.count_values([index - 1])[0]) - {""}
        source_overlap, target_overlap = (
            len(values & end) / len(values | end) if len(values & end) > 1 else 0
            for end in (source, target)
        )
        is_text = len(values) > 1 and all(map(is_word, values))
        # A tie arises in `time u v` if the times lie in the range of the nodes.
        is_tied = target_overlap >= np.clip(overlap, 0.5, 1 - _OVERLAP_MARGIN)
        if (
            (is_tied and index == first + 3 and len(values) >= _MIN_TIED_VALUES)
            or max(source_overlap, target_overlap) > overlap + _OVERLAP_MARGIN
            or sum(map(is_word, values & (source | target))) > 1
            or (has_unique_sources and len(values) > 2 and values | target <= source)
            or (is_text and not overlap and index == first + 3)
        ):
            example = f"{first + 1 + (is_tied or target_overlap > source_overlap)} {index}"
            problem = f"column {index} may hold nodes too (adjacency lists are not read)"
            raise _build_error(layout, f"{problem}; quote names that hold the delimiter", example)


def _build_error(layout: Layout, problem: str, example: str) -> InputError:
    return InputError(f"{layout.path}: {problem}; give the endpoints, as in --columns {example}")
