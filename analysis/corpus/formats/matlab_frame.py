"""Checks a MAT file's nesting before scipy sees it: scipy trusts it, and can crash on damage."""

import math
import struct
import zlib
from collections.abc import Iterator

from analysis.corpus.limits import MAX_FILE_BYTES

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = frozenset([1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18])
_CELL, _STRUCT, _OBJECT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 5, 16, 17
_COMPLEX = 0x800
_MOST_EMPTY_VALUES = 10_000  # blank text and fieldless structs take no room in the file


def inflated(data: bytes) -> bytes:
    """The same file without compression. Raises ValueError unless all its parts fit together."""
    order = {b"\x00\x01IM": "<", b"\x01\x00MI": ">"}.get(data[_HEADER_BYTES - 4 : _HEADER_BYTES])
    if order is None and data[_HEADER_BYTES - 4 : _HEADER_BYTES] == b"\x00\x02IM":
        raise NotImplementedError("HDF5")
    if order is None:
        if 0 not in data[:4]:
            raise ValueError("no MAT header")
        return data  # version 4: flat, and safe to read
    parts, room = [data[:_HEADER_BYTES]], MAX_FILE_BYTES
    for kind, body in _elements(memoryview(data)[_HEADER_BYTES:], order):
        if kind == _COMPRESSED:
            part = zlib.decompressobj().decompress(body, room)
            if len(part) >= room:
                raise ValueError(f"it unpacks to over {MAX_FILE_BYTES >> 20} MB")
        else:
            part = struct.pack(f"{order}II", kind, len(body)) + body
        room = max(1, room - len(part))
        for inner_kind, inner in _elements(memoryview(part), order):
            _check_matrix(inner_kind, inner, order)
        parts.append(part)
    return b"".join(parts)


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    place = 0
    while place < len(data):
        kind, size = struct.unpack_from(f"{order}II", data, place)
        start, step = place + 8, 8 + size + (0 if kind == _COMPRESSED else -size % 8)
        if kind >> 16:  # a small element shares its eight bytes with its tag
            kind, size, start, step = kind & 0xFFFF, kind >> 16, place + 4, 8
        if start + size > min(len(data), place + step):
            raise ValueError(f"a part claims {size} bytes, more than it holds")
        yield kind, data[start : start + size]
        place += step


def _check_matrix(kind: int, body: memoryview, order: str) -> None:
    if kind != _MATRIX:
        raise ValueError(f"a part of unknown type {kind}")
    if not body:
        return
    children = list(_elements(body, order))
    flags, _ = struct.unpack(f"{order}II", children[0][1])
    array_class = flags & 0xFF
    nested = [child for child in children if child[0] not in _DATA_TYPES]
    for child in nested:
        _check_matrix(*child, order)
    if array_class in (_FUNCTION, _OPAQUE):
        return
    shape = children[1][1]
    count = math.prod(struct.unpack(f"{order}{len(shape) // 4}I", shape))
    plain = 3  # flags, shape and name
    if array_class == _CELL:
        inner = count
    elif array_class in (_STRUCT, _OBJECT):
        plain += 2 + (array_class == _OBJECT)
        (name_length,) = struct.unpack(f"{order}I", children[plain - 2][1])
        inner = count * (len(children[plain - 1][1]) // max(1, name_length))
    else:
        plain, inner = plain + (3 if array_class == _SPARSE else 1) + bool(flags & _COMPLEX), 0
    fits = count <= max(len(body), _MOST_EMPTY_VALUES) or array_class == _SPARSE
    in_order = all(child_kind == _MATRIX for child_kind, _ in children[plain:])
    if not (fits and in_order and len(nested) == inner == len(children) - plain):
        raise ValueError(f"an array claims {count} values, and does not hold them")
