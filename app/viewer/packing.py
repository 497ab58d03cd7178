"""JSON with arrays kept as raw bytes, so that the browser uses them without parsing.

The layout is the JSON's length (uint32), the JSON, then the arrays. Each starts on a multiple of
four bytes. `assets/viewer/modules/requests.mjs` reads it.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

ALIGNMENT = 4


def _stored_type(array: NDArray[Any]) -> str:
    if array.dtype.kind == "f":
        return "<f4"
    if array.dtype in (np.bool_, np.uint8):
        return "u1"
    return "<i2" if array.dtype == np.int16 else "<i4"


def pack(content: Mapping[str, object]) -> bytes:
    """Arrays may stand anywhere in `content`, and arrive flattened."""
    arrays = bytearray()

    def set_aside(array: NDArray[Any]) -> dict[str, object]:
        kind, offset = _stored_type(array), len(arrays)
        arrays.extend(array.astype(kind, copy=False).tobytes())
        arrays.extend(bytes(-len(arrays) % ALIGNMENT))
        return {"$array": [kind, offset, array.size]}

    head = json.dumps(content, default=set_aside, allow_nan=False).encode()
    head += b" " * (-len(head) % ALIGNMENT)
    return len(head).to_bytes(4, "little") + head + arrays
