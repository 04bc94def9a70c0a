"""Numbering the nodes of an edge list by their names, which are text even when they are digits."""

import re
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow

type Codes = NDArray[Any]

_PLAIN_INTEGER = re.compile(r"0|[1-9][0-9]{0,17}")


def index_nodes(blocks: Iterable[Any]) -> tuple[Codes, list[str] | Codes]:
    """Return the endpoints as a 2 x m array of indices, and the names in sorted order.

    Each block is a 2 x m array of integers, a list of names in pairs, or two Arrow string columns.
    Sorting makes the result independent of the order of the lines.
    """
    batches: list[Any] = []
    arrays, parts = [np.empty((2, 0), np.int32)], []
    for block in blocks:
        if isinstance(block, list):
            seen: dict[str, int] = {}
            pairs = np.array([seen.setdefault(name, len(seen)) for name in block], np.int32)
            parts.append((pairs.reshape(-1, 2).T, list(seen)))
        else:
            (arrays if isinstance(block, np.ndarray) else batches).append(block)
    arrays = [np.concatenate(arrays, axis=1)]
    codes, integers = _index_integers(arrays.pop())
    if not (parts or batches):
        return codes, integers
    parts.append((codes, list(map(str, integers.tolist()))))
    if batches:
        columns = [batch[index] for index in (0, 1) for batch in batches]
        chunks = pyarrow.chunked_array(columns).dictionary_encode().chunks
        codes = np.concatenate([np.from_dlpack(chunk.indices) for chunk in chunks])
        parts.append((codes.reshape(2, -1), chunks[-1].dictionary.to_pylist()))
    # Composed and decomposed accents spell the same name.
    spelling = {normalize("NFC", name): name for _, names in reversed(parts) for name in names}
    order = sorted(spelling, key=int if all(map(_PLAIN_INTEGER.fullmatch, spelling)) else None)
    index = {name: position for position, name in enumerate(order)}
    renumbered = [
        np.array([index[normalize("NFC", name)] for name in names], np.int32)[codes]
        for codes, names in parts
    ]
    return np.concatenate(renumbered, axis=1), [spelling[name] for name in order]


def has_noncanonical_integer(content: bytes, delimiter: str) -> bool:
    """Whether a cell starts like 007, 0x7, +7 or -0, whose spelling an integer would lose."""
    text = np.frombuffer(content, np.uint8)
    is_before = text[:-2] == ord(delimiter)
    is_before |= text[:-2] <= ord('"')
    is_before &= text[1:-1] <= ord("0")
    starts = np.append(np.flatnonzero(is_before) + 1, 0)
    first, second = text[starts], text.take(starts + 1, mode="clip")
    is_padded = (first == ord("0")) & (second >= ord("0")) & (second != ord(delimiter))
    return bool((is_padded | (first == ord("+")) | (first == ord("-"))).any())


def _index_integers(endpoints: Codes) -> tuple[Codes, Codes]:
    largest = int(endpoints.max(initial=0))
    if largest > 4 * endpoints.size:
        names, codes = np.unique(endpoints, return_inverse=True)
        return codes.reshape(endpoints.shape).astype(np.int32), names
    seen = np.zeros(largest + 1, bool)
    for part in np.array_split(endpoints.ravel(), endpoints.size // 2**15 + 1):
        seen[part.astype(np.intp)] = True  # The converted indices stay in the cache.
    names = np.flatnonzero(seen)
    if not names.size or largest - names[0] < names.size:
        endpoints -= largest + 1 - names.size
        return endpoints, names
    return (np.cumsum(seen, dtype=np.int32) - 1)[endpoints], names
