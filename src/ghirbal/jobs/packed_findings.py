"""Rows' findings and repaired texts as records of one size, so that a stage can carry them."""

import numpy as np
import orjson

from ghirbal.corpus.stage import records_of
from ghirbal.damage import Finding
from ghirbal.screen import Found

# A row's JSON is cut into pieces of this many bytes. Its last is filled with spaces.
_BYTES = 504
PIECE = np.dtype([("id", "<i8"), ("json", f"V{_BYTES}")])


def packed(ids: np.ndarray, found: Found, room: int) -> np.ndarray:
    """The first rows that fit in that many bytes. `found` is by index into `ids`."""
    owners, data = list[int](), bytearray()
    for row, (text, findings) in found.items():
        # A book is not worth encoding to learn that it does not fit.
        if len(data) + len(text) + len(findings) > room:
            break
        encoded = orjson.dumps([text, list(map(tuple, findings))], default=dict)
        pieces = -(-len(encoded) // _BYTES)
        if len(data) + pieces * _BYTES > room:
            break
        data += encoded.ljust(pieces * _BYTES)
        owners += [row] * pieces
    return records_of(PIECE, id=ids[owners], json=np.frombuffer(data, PIECE["json"]))


def unpacked(ids: np.ndarray, pieces: np.ndarray) -> Found:
    """`pieces` are of those rows, sorted by id, and each row's are in their first order."""
    owners, firsts, sizes = np.unique(pieces["id"], return_index=True, return_counts=True)
    found = {}
    for row, first, size in zip(np.searchsorted(ids, owners).tolist(), firsts, sizes, strict=True):
        text, findings = orjson.loads(pieces["json"][first : first + size].tobytes())
        found[row] = text, list(map(Finding._make, findings))
    return found
