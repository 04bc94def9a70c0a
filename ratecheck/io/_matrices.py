"""Adjacency matrices: Matrix Market and NumPy's files."""

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from ratecheck.errors import InputError
from ratecheck.io._graph import Edges, check_declared_nodes

MAX_UNPACKED_BYTES = 2**34


def read_matrix_market(path: Path, copy: Path) -> Edges:
    from scipy.io import mminfo, mmread

    rows, columns, entries, storage, field, symmetry = mminfo(copy)
    size = copy.stat().st_size
    check_declared_nodes(path, max(rows, columns), size)
    if entries > 2 * size:
        raise InputError(f"{path}: declares {entries:,} entries but has only {size:,} bytes")
    # SciPy reads a value up to its first invalid character, and pads a short symmetric array.
    banner, _, body = copy.read_bytes().partition(b"\n")
    body = re.sub(rb"%.*", b"", body)
    if invalid := body.translate(None, b"0123456789.eE+- \t\nnaifNAIF"):
        raise ValueError(f"a number holds the character {chr(invalid[0])!r}")
    if storage == "array" and symmetry != "general":
        expected = rows * (rows + (-1 if symmetry == "skew-symmetric" else 1)) // 2
        if len(body.split()) - 2 != expected * (1 + (field == "complex")):
            raise ValueError(f"the array does not have the {expected:,} entries that it declares")
    if field.endswith("integer"):
        copy.write_bytes(re.sub(rb"(?i)\S*integer", b"real", banner) + b"\n" + body.lstrip())
    matrix = mmread(copy, spmatrix=False)
    return list_matrix_edges(path, matrix, first=1, mirrored=symmetry != "general")


def read_numpy(path: Path, copy: Path) -> Edges:
    """Read what scipy.sparse.save_npz, numpy.savez or numpy.save wrote. Nothing is unpickled."""
    if not zipfile.is_zipfile(copy):
        return list_matrix_edges(path, np.load(copy, mmap_mode="r"))
    with np.load(copy) as archive:
        members = archive.zip.infolist()
        size = sum(member.file_size for member in members)
        if size > MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
        if len(members) == 1 and members[0].filename.endswith(".npy"):
            return list_matrix_edges(path, archive[archive.files[0]])
        if not {"format", "shape"} <= set(archive.files):
            hint = "Save a workbook as CSV, and unpack any other archive"
            raise InputError(f"{path}: the archive holds no sparse matrix or single array. {hint}")
        check_declared_nodes(path, int(archive["shape"].max()), size)
    matrix = sparse.load_npz(copy)
    if hasattr(matrix, "check_format"):
        # SciPy trusts the indices, and would write out of bounds on a corrupt file.
        matrix.check_format(full_check=True)
    return list_matrix_edges(path, matrix)


def list_matrix_edges(path: Path, matrix: Any, *, first: int = 0, mirrored: bool = False) -> Edges:
    """Return the entries that are not zero. `mirrored` says that the file held one triangle."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"{path}: an adjacency matrix must be square, got shape {matrix.shape}")
    if matrix.dtype.kind not in "biufc":
        raise InputError(f"{path}: the entries must be numbers, got type {matrix.dtype}")
    entries = sparse.coo_array(matrix, dtype=np.float32 if matrix.dtype == np.float16 else None)
    rows, columns, values = entries.row, entries.col, entries.data
    if not np.isfinite(values).all():
        invalid_index = np.argmin(np.isfinite(values))
        location = f"row {rows[invalid_index] + first}, column {columns[invalid_index] + first}"
        raise InputError(f"{path}, {location}: the entry is {values[invalid_index]}")
    keep = (values != 0) & (rows >= columns) if mirrored else values != 0
    return Edges(
        rows[keep],
        columns[keep],
        np.arange(first, first + matrix.shape[0]),
        directed=not mirrored,
        weighted=bool((values[keep] != 1).any()),
        weights=values[keep],
    )
