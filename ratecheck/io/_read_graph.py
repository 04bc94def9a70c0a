"""Telling a graph file's format from its content, and handing it to the reader for that."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ratecheck.errors import InputError
from ratecheck.io import _igraph_formats, _matrices, _text
from ratecheck.io._columns import Column
from ratecheck.io._edge_list import EdgeListReader
from ratecheck.io._graph import WEIGHT_RULES, Edges, Graph, simplify_edges
from ratecheck.io._layout import Dialect, find_layout
from ratecheck.io._output import PathLike
from ratecheck.io._text_matrix import is_matrix, read_text_matrix
from ratecheck.runtime.arguments import require_choice

# The title and the reader of each format that a library parses from an uncompressed copy.
_LIBRARY_FORMATS = {
    "mtx": ("Matrix Market", _matrices.read_matrix_market),
    "npz": ("NumPy", _matrices.read_numpy),
    "gml": ("GML", _igraph_formats.read_gml),
    "graphml": ("GraphML", _igraph_formats.read_graphml),
    "pajek": ("Pajek", _igraph_formats.read_pajek),
}
FORMATS = ("edges", "matrix", *_LIBRARY_FORMATS)

_NUMPY_STARTS = (b"PK\x03\x04", b"\x93NUMPY")
_SIGNATURES = {
    "mtx": r"(?i)\A\s*%%?MatrixMarket",
    "graphml": r"(?s)\A\s*<.*<graphml|\A\s*<graphml",
    "pajek": r"(?im)^[ \t]*\*(vertices|network)\b",
    "gml": r"(?m)(^|\")[ \t]*graph\s*\[",
}
_SUFFIXES = {".mtx": "mtx", ".npz": "npz", ".npy": "npz", ".gml": "gml", ".graphml": "graphml"}
# Each of these would otherwise pass for an edge list with odd names.
_UNSUPPORTED = {
    "XML other than GraphML": r"\s*<(\?xml|!DOCTYPE|gexf|html)",
    "JSON": r'\s*(\{\s*"|\[\s*[\[{])',
    "Graphviz": r"\s*(strict\s+)?(di)?graph\b[^\n{]*\s*\{",
    "a two-mode network, whose two sides share their numbers": r"\s*%\s*bip\b",
    "a Git LFS pointer": r"version https://git-lfs",
}


def read_graph(
    path: PathLike,
    *,
    format: str | None = None,
    columns: Sequence[Column] | None = None,
    lone_nodes: bool = False,
    weights: str | None = None,
    dialect: Dialect | None = None,
) -> Graph:
    """Read a graph as simple and undirected, keeping its nodes' names and its isolated nodes.

    `format` is edges, matrix, mtx, npz, gml, graphml or pajek, and any of them may be compressed.
    By default the content decides. In an edge list, `columns` gives the two ends by name or by
    position from 1, and `lone_nodes` lets a line hold one name, for a node without edges.

    A weight of 0 is no edge, and a negative one is an error, unless `weights` says which entries
    are edges: "positive", "nonzero", or "ignore" for all that are listed.
    """
    path, dialect = Path(path), dialect or Dialect()
    if columns is not None and (isinstance(columns, str) or len(columns) != 2):
        raise InputError(f"columns must be a pair of names or positions, got {columns!r}")
    format = format and require_choice("format", format, FORMATS)
    weights = weights and require_choice("weights", weights, WEIGHT_RULES)
    if format == "npz" or (not format and _text.read_prefix(path, 6).startswith(_NUMPY_STARTS)):
        return simplify_edges(path, _read_with_library(path, "npz", dialect), weights)
    encoding = dialect.encoding or _text.detect_encoding(path)
    notes = _text.get_encoding_notes(dialect.encoding, encoding)
    dialect = replace(dialect, encoding=encoding)
    format = format or _detect_format(path, encoding)
    if format in _LIBRARY_FORMATS:
        if columns:
            raise InputError(f"{path}: --columns is for edge lists, and this file is {format}")
        edges = _read_with_library(path, format, dialect)
    else:
        if ".sif" in path.suffixes and not columns:
            raise InputError(f"{path}: column 2 of a SIF file is the relation; give --columns 1 3")
        layout = find_layout(path, dialect)
        if format == "matrix" or (not (format or columns) and is_matrix(layout, dialect)):
            edges = read_text_matrix(layout, dialect)
        else:
            edges = EdgeListReader(layout, dialect, columns, lone_nodes, weights).read_edges()
    return simplify_edges(path, replace(edges, notes=[*notes, *edges.notes]), weights)


def _detect_format(path: Path, encoding: str) -> str | None:
    """Return a library's format, or None for plain rows of text."""
    with _text.open_text(path, encoding) as file:
        text = file.read(2**16)
    for format, signature in _SIGNATURES.items():
        if re.search(signature, text):
            return format
    for kind, signature in _UNSUPPORTED.items():
        if re.match(signature, text):
            raise InputError(f"{path}: this looks like {kind}; if it is not, give --format edges")
    return _SUFFIXES.get(Path(path.name.lower().removesuffix(".gz")).suffix) if text else None


def _read_with_library(path: Path, format: str, dialect: Dialect) -> Edges:
    title, read = _LIBRARY_FORMATS[format]
    with tempfile.TemporaryDirectory(prefix="ratecheck-") as directory:
        copy = Path(directory, "graph.mtx")
        with copy.open("wb") as file:
            if format in ("npz", "graphml") or dialect.encoding is None:
                with _text.open_bytes(path) as original:
                    shutil.copyfileobj(original, file)
            else:
                blocks = _text.read_blocks(path, dialect.encoding, skip=dialect.skip or 0)
                file.writelines(block.content for block in blocks)
        try:
            return read(path, copy)
        except InputError:
            raise
        except _PARSE_ERRORS as error:
            reason = " ".join(str(error).replace(str(copy), str(path)).split())
            raise InputError(f"{path}: not a readable {title} file: {reason}") from None


# What the libraries raise on a corrupt file, or on one that declares more than it holds.
_PARSE_ERRORS = (
    *(ValueError, TypeError, KeyError, OverflowError, EOFError, MemoryError, RuntimeError),
    *(zipfile.BadZipFile, zlib.error),
)
