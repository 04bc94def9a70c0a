"""GML, GraphML and Pajek, which igraph parses after the constructs it misreads are rewritten."""

import html
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.errors import InputError
from ratecheck.io._cells import quote_cell, to_number
from ratecheck.io._graph import Edges, check_declared_nodes

_CHARACTER_CODE = re.compile(r"&#\w+;")
_ANY_ENTITY = re.compile(r"&#?\w+;")
_BARE_LABEL = re.compile(rb'"[^"]*"|\b(label|name)\s+([-+.\d][-+.\w]*)')
_NAME_KEY = re.compile(rb"""<(?:\w+:)?key\b[^>]*attr\.name=["']name["'][^>]*>""")
# In a Pajek project, these sections have a *Vertices line of their own and hold no edges.
_NODE_DATA = (b"partition", b"vector", b"permutation", b"cluster", b"hierarchy")


def read_gml(path: Path, copy: Path) -> Edges:
    content = copy.read_bytes()
    if len(re.findall(rb"\bgraph\s*\[", re.sub(rb'"[^"]*"', b"", content))) > 1:
        raise InputError(f"{path}: holds several graphs; save each in its own file")
    # igraph would read the label 007 as a number.
    content = _BARE_LABEL.sub(lambda m: b'%s "%s"' % m.groups() if m[1] else m[0], content)
    graph = _parse_graph(path, "Read_GML", copy, content)
    return _extract_edges(graph, ["label", "name", "id"], _ANY_ENTITY)


def read_graphml(path: Path, copy: Path) -> Edges:
    content = copy.read_bytes()
    if len(re.findall(rb"<(?:\w+:)?graph[\s>/]", content)) > 1 or b"<hyperedge" in content:
        raise InputError(f"{path}: holds several graphs, nested graphs or hyperedges")
    # igraph would round a numeric name to float64.
    content = _NAME_KEY.sub(
        lambda key: re.sub(rb"(attr\.type=.)\w+", rb"\1string", key[0]), content
    )
    graph = _parse_graph(path, "Read_GraphML", copy, content)
    return _extract_edges(graph, ["name", "id"], _CHARACTER_CODE)


def read_pajek(path: Path, copy: Path) -> Edges:
    """Read the one network of a file or project, as the union of its relations."""
    # igraph ignores everything after an empty line.
    content = re.sub(rb"(?m)^[ \t]*(%.*)?\n", b"%\n", copy.read_bytes())
    preamble, *parts = re.split(rb"(?m)^[ \t]*\*(\w+)(.*)\n", content)
    sections, network_count, is_node_data = [preamble], 0, False
    for keyword, arguments, body in zip(
        map(bytes.lower, parts[::3]), parts[1::3], parts[2::3], strict=True
    ):
        if keyword in (b"network", *_NODE_DATA):
            is_node_data = keyword != b"network"
        elif keyword != b"vertices":
            # Relations are numbered after the keyword, or at the start of each line.
            sections.append(b"*%s\n%s" % (keyword, re.sub(rb"(?m)^[ \t]*\d+:", b"", body)))
        elif not is_node_data:
            network_count += 1
            check_declared_nodes(path, int((arguments.split() or [b"0"])[0]), len(content))
            sections.append(b"*vertices%s\n%s" % (arguments, body))
    if network_count != 1:
        raise InputError(f"{path}: holds {network_count} networks; save each in its own file")
    graph = _parse_graph(path, "Read_Pajek", copy, b"".join(sections))
    return _extract_edges(graph, ["name"], _CHARACTER_CODE)


def _parse_graph(path: Path, reader: str, copy: Path, content: bytes) -> Any:
    try:
        import igraph
    except ImportError:
        hint = "pip install 'ratecheck[graphs]'"
        raise InputError(f"{path}: GML, GraphML and Pajek need igraph: {hint}") from None
    copy.write_bytes(content)
    try:
        # Its warnings concern attributes, such as graphics, that are not used here.
        with warnings.catch_warnings(action="ignore"):
            return getattr(igraph.Graph, reader)(str(copy))
    except igraph.InternalError as error:
        raise ValueError(re.sub(r"^Error at \S+ | -- .*", "", str(error))) from None


def _extract_edges(graph: Any, attributes: list[str], escape: re.Pattern[str]) -> Edges:
    """Name the nodes by the first of `attributes` that is unique, or else by number from 1."""
    sources, targets = np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2).T
    names = [str(number) for number in range(1, graph.vcount() + 1)]
    notes: list[str] = []
    for attribute in reversed([name for name in attributes if name in graph.vs.attributes()]):
        given = (_format_name(value, escape) for value in graph.vs[attribute])
        candidates = [name or fallback for name, fallback in zip(given, names, strict=True)]
        if len(set(candidates)) == len(candidates):
            names, notes = candidates, []
        else:
            notes = [f"nodes go by id or number, as some share a {quote_cell(attribute)}"]
    keys = {key.lower(): key for key in graph.es.attributes()}
    weights = None
    if key := keys.get("weight", keys.get("value")):
        values = [to_number(w, ".") if isinstance(w, str) else w for w in graph.es[key]]
        weights = np.array(values, dtype=float)
    return Edges(sources, targets, names, graph.is_directed(), bool(key), notes, weights=weights)


def _format_name(value: object, escape: re.Pattern[str]) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else str(value).removesuffix(".0")
    return escape.sub(lambda found: html.unescape(found[0]), str(value))
