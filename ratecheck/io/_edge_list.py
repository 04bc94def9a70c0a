"""Edge lists: two names a line, and perhaps a header and further columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
lazy from pyarrow import compute

from ratecheck.errors import InputError
from ratecheck.io import _edge_columns
from ratecheck.io._cells import is_number, parse_number, quote_cell
from ratecheck.io._columns import Column, Columns
from ratecheck.io._edge_columns import find_edge_header, find_weight_column
from ratecheck.io._edge_diagnostics import check_first_row, list_suspect_names
from ratecheck.io._graph import WEIGHTS_HINT, Edges, select_edges
from ratecheck.io._layout import Dialect, Layout, get_width
from ratecheck.io._node_names import has_noncanonical_integer, index_nodes
from ratecheck.io._rows import SPACES, Row, prefetch_blocks
from ratecheck.io._text import Block

# networkx ends each line with a dictionary of attributes.
_ATTRIBUTES = re.compile(rb" \{.*")
_AMBIGUOUS_HEADER = "may be a header or an edge; give --header or --no-header"
_NONPOSITIVE_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?(-[\d.e+-]+|0\.?0*(?=[,})]))")


@dataclass
class EdgeListReader:
    """Reads the edges below whatever header `layout`, which takes every row for data, may have."""

    layout: Layout
    dialect: Dialect
    chosen: Sequence[Column] | None
    lone_nodes: bool
    weights: str | None

    def __post_init__(self) -> None:
        layout = self.layout = find_edge_header(self.layout, self.dialect, self.chosen)
        rows = [_strip_comment(row.cells, layout) for row in layout.sample if not row.marked]
        widths = [get_width(cells) for cells in rows if get_width(cells) > 1]
        self.width = max(get_width(layout.header or ()), min(widths, default=2), 2)
        column_count = max([self.width, *widths]) if self.chosen else self.width
        self.columns = Columns(layout.path, layout.header, column_count)
        self.endpoints = _edge_columns.choose_endpoints(layout, self.columns, self.chosen)
        self.weight_column, self.is_weight_named = find_weight_column(layout, self.endpoints)
        self.counts = Counter(comments=layout.comment_count)

    def read_edges(self) -> Edges:
        layout, counts = self.layout, self.counts
        (sources, targets), names = index_nodes(
            self._parse_rows(block) if pairs is None else pairs
            for block, pairs in prefetch_blocks(layout.read_blocks(), self._parse_block)
        )
        notes = layout.notes + ["left out the header where it is repeated"] * (counts["header"] > 0)
        has_attribute = any("'weight':" in "".join(row.cells) for row in layout.sample)
        weighted = self.weight_column is not None or has_attribute
        edges = Edges(sources, targets, names, weighted=weighted, notes=notes, counts=counts)
        if not (self.chosen or _edge_columns.find_named_endpoints(layout.header or ())):
            if self.width > self.endpoints[1] + 1 and len(names) and not self.is_weight_named:
                _edge_columns.check_endpoints(layout, edges, self.endpoints[0], self.width)
            if layout.header:
                pair = [self.columns.names[index] for index in self.endpoints]
                title, is_node = quote_cell(" ".join(pair)), set(pair).intersection(map(str, names))
                if is_node and self.dialect.header is None:
                    raise InputError(f"{layout.path}: {title} {_AMBIGUOUS_HEADER}")
                notes.append(f"took {title} for the header; see --no-header, --columns")
        if (layout.header, self.dialect.header, self.dialect.skip) == (None, None, None):
            edges = check_first_row(edges, layout, self.endpoints)
        if isinstance(edges.names, list):
            return replace(edges, notes=[*edges.notes, *list_suspect_names(edges.names)])
        return edges

    def _parse_block(self, block: Block) -> Any | None:
        """Return the endpoints of a block, or None unless every line is a plain edge."""
        layout, content = self.layout, block.content
        if b"'" in content and _NONPOSITIVE_WEIGHT.search(content.decode()):
            return None
        if layout.delimiter == SPACES and b"{" in content and b'"' not in content:
            block = block._replace(content=_ATTRIBUTES.sub(b"", content.replace(b" {}\n", b"\n")))
        first = layout.sample[0].cells
        is_integer = "".join(first[i] for i in self.endpoints if i < len(first)).isdecimal()
        is_integer = is_integer and not has_noncanonical_integer(content, layout.delimiter)
        for kind in ["int32"] * is_integer + ["string"]:
            types = dict.fromkeys(self.endpoints, kind)
            if self.weight_column is not None and self.weights != "ignore":
                types[self.weight_column] = "float64"
            width = max(self.width, max(types) + 1)
            columns = layout.parse_columns(block, types, width)
            if columns is None or columns[0].null_count or columns[1].null_count:
                continue
            if len(types) > 2 and not (compute.min(columns[2]).as_py() or 0) > 0:
                return None
            if kind == "int32":
                return np.stack([np.from_dlpack(column) for column in columns.columns[:2]])
            names = [compute.utf8_trim_whitespace(column) for column in columns.columns[:2]]
            # An empty name or a repeated header is handled row by row.
            title = "".join((layout.header or [])[self.endpoints[0] :][:1])
            is_header = title and compute.match_substring_regex(names[0], rf"^\Q{title}\E$")
            is_filled = all(np.from_dlpack(compute.binary_length(name)).all() for name in names)
            if is_filled and not (is_header and is_header.true_count):
                return columns.from_arrays(names, ["source", "target"])
        return None

    def _parse_rows(self, block: Block) -> list[str]:
        """Return the names in pairs. A node without an edge is paired with itself."""
        names: list[str] = []
        for row in self.layout.parse_rows(block):
            if row.cells == self.layout.header and not any(map(is_number, row.cells)):
                self.counts["header"] += 1
            elif row.marked:
                self._check_comment(row)
                self.counts["comments"] += 1
            else:
                pair = self._get_endpoints(row)
                is_edge = len(pair) == 2 and self._is_edge(row)
                names += pair if is_edge else [name for name in pair for _ in range(2)]
                if not is_edge:
                    self.counts.update(lone=len(pair), excluded=len(pair) - 1)
        return names

    def _is_edge(self, row: Row) -> bool:
        """Whether the row's weight, if it has one, makes it an edge."""
        index, is_named = self.weight_column, self.is_weight_named
        cell = "" if index is None else "".join(row.cells[index : index + 1])
        if found := row.cells[-1].endswith("}") and _NONPOSITIVE_WEIGHT.search(" ".join(row.cells)):
            cell, is_named = found[1], True
        weight = parse_number(cell) if cell else None
        if weight is None or weight > 0:
            return True
        if self.weights is None and (weight < 0 or not is_named):
            problem = "is a negative weight" if is_named else "may or may not be a weight"
            raise self._build_error(row, f"{quote_cell(cell)} {problem}; {WEIGHTS_HINT}")
        return bool(select_edges(np.array(weight), self.weights))

    def _check_comment(self, row: Row) -> None:
        name = row.cells[0]
        has_width = 1 < get_width(_strip_comment(row.cells, self.layout)) <= self.width
        if self.dialect.comments is None and has_width and name[1:2] not in " " + name[0]:
            hint = f"give --comments '{name[0]}' or --comments ''"
            problem = f"{quote_cell(name)} may start a comment or be a node"
            raise self._build_error(row, f"{problem}; {hint}")

    def _get_endpoints(self, row: Row) -> list[str]:
        cells = row.cells
        if len(cells) > self.width and not self.chosen:
            count = get_width(_strip_comment(cells, self.layout))
            # An integer in an optional third cell may be a neighbour in an adjacency list.
            is_weight = count == 3 and is_number(cells[2]) and not cells[2].isdecimal()
            if count > self.width and not is_weight:
                raise self._build_error(
                    row,
                    f"{count} cells where other lines have {self.width}; quote a name that holds "
                    "the delimiter, or give --columns 1 2 if the other cells are no nodes",
                )
        names = [cells[index] for index in self.endpoints if index < len(cells) and cells[index]]
        if not names:
            raise self._build_error(row, "both endpoints of the edge are missing")
        if len(names) == 1 and not self.lone_nodes:
            raise self._build_error(
                row,
                f"{quote_cell(names[0])} has no partner, and an edge needs two names; give "
                "--lone-nodes if it is a node without edges, or see --delimiter and --skip",
            )
        return names

    def _build_error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.layout.path}, line {row.line}: {problem}")


def _strip_comment(cells: list[str], layout: Layout) -> list[str]:
    """Drop a trailing comment, or the dictionary of attributes that networkx writes."""
    prefixes = ("{", *layout.comment_marks)
    indices = (index for index in range(2, len(cells)) if cells[index].startswith(prefixes))
    return cells[: next(indices, None)]
