"""Lines of an edge list that parse as edges and may not be, checked once every name is known."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ratecheck.errors import InputError
from ratecheck.io._cells import MISSING_NUMBER, is_number, normalize_name, quote_cell
from ratecheck.io._graph import Edges
from ratecheck.io._layout import Layout

_NUMBERED_HEADER = re.compile(r"(\D+?)[ _.]?(1,\1[ _.]?2|a,\1[ _.]?b|x,\1[ _.]?y)")
# In a shorter list, a first edge is too likely to give the number of lines by chance.
_MIN_COUNTED_LINES = 10
_MAX_SUSPECT_NAMES = 4


def check_first_row(edges: Edges, layout: Layout, endpoints: tuple[int, int]) -> Edges:
    """Check a first edge that may count the nodes and edges, or be a header."""
    first, names = layout.sample[0], edges.names
    cells = [cell for cell in first.cells if cell]
    location = f"line {first.line}, {quote_cell(' '.join(cells))},"
    line_count = len(edges.sources) - 1 - edges.counts["excluded"]
    is_counted = line_count >= _MIN_COUNTED_LINES and cells[1:][-1:] == [str(line_count)]
    if is_counted and cells[0].isdecimal() and int(cells[0][:20]) >= len(names) - 2:
        raise InputError(
            f"{layout.path}, {location} may be an edge, or count the nodes and edges; give "
            f"--no-header if it is an edge, or --skip {first.line}"
        )
    pair = [first.cells[index] for index in endpoints if index < len(first.cells)]
    if any(map(is_number, pair)) or len(names) == 2:
        return edges
    nodes = [node for node, name in enumerate(names) if name in pair]
    is_incident = np.isin(edges.sources, nodes)
    if len(nodes) != 2 or (is_incident != np.isin(edges.targets, nodes)).any():
        return edges
    stem = _NUMBERED_HEADER.fullmatch(normalize_name(",".join(pair)))
    if not stem or sum(name.casefold().startswith(stem[1]) for name in names) > 2:
        note = f"read {location} as an edge between otherwise unused names; see --header"
        return replace(edges, notes=[*edges.notes, note])
    indices = np.cumsum(~np.isin(np.arange(len(names)), nodes)) - 1
    return replace(
        edges,
        sources=indices[edges.sources[~is_incident]],
        targets=indices[edges.targets[~is_incident]],
        names=[name for name in names if name not in pair],
        notes=[*edges.notes, f"took {location} for a header; see --no-header"],
    )


def list_suspect_names(names: list[str]) -> Iterator[str]:
    """Yield notes on probable typos. They stay nodes, since names are taken as given."""
    if missing := sorted(set(MISSING_NUMBER).intersection(names)):
        yield f"{quote_cell(missing[0])} is read as a node, not as a missing value"
    words = [name for name in names if not name[-1].isdigit() and name not in missing]
    if 0 < len(words) <= min(_MAX_SUSPECT_NAMES, len(names) // 4):
        listed = ", ".join(map(quote_cell, words))
        yield f"check {listed}: read as nodes, but most names end in a digit"
    spellings: dict[str, str] = {}
    for name in names:
        key = unicodedata.normalize("NFKC", name).casefold().removesuffix(".0").rstrip(".")
        if spellings.setdefault(key, name) != name:
            yield f"{quote_cell(spellings[key])} and {quote_cell(name)} are different nodes"
            return
