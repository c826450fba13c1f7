"""Buckets of documents, of which only the first member is held, so that one may have millions."""

import numpy as np

from ghirbal.corpus.stage import taken
from ghirbal.kernels.compiled import entry, u64

#: A document in a bucket.
MEMBER = np.dtype([("key", np.uint64), ("id", np.int64)])
LINK = np.dtype([("id", np.int64), ("other", np.int64)])
_EMPTY = -1
# Past this share of its places, linear probing slows down sharply.
_FULLEST = 0.75


class Buckets:
    """A hash table from each key to the first id that came with it."""

    def __init__(self) -> None:
        self._table, self._keys = _empty_table(0), 0

    def add(self, members: np.ndarray) -> np.ndarray:
        """A `LINK` to the first member of its bucket from each of the others."""
        links = np.empty(len(members), LINK)
        if (most := self._keys + len(members)) > _FULLEST * len(self._table):
            old, self._table = self._table, _empty_table(most)
            _add(_read_only(old), self._table, links)
        linked = _add(_read_only(members), self._table, links)
        self._keys += len(members) - linked
        return links[:linked]

    def firsts(self) -> np.ndarray:
        """A `MEMBER` for each bucket."""
        return taken(self._table, np.flatnonzero(self._table["id"] != _EMPTY))


def _empty_table(keys: int) -> np.ndarray:
    return np.full(2 << int(keys / _FULLEST).bit_length(), _EMPTY, np.int64).view(MEMBER)


def _read_only(records: np.ndarray) -> np.ndarray:
    """Numba would compile a second kernel for a writable array."""
    view = records.view()
    view.flags.writeable = False
    return view


@entry
def _add(members: np.ndarray, table: np.ndarray, links: np.ndarray) -> int:
    size, linked = u64(len(table)), 0
    for member in members:
        if member.id == _EMPTY:
            continue
        # The top bits pick the place, so that a table is copied to a larger one in order.
        place = (member.key * u64(0x9E3779B97F4A7C15) >> u64(32)) * size >> u64(32)
        while table[place].id != _EMPTY and table[place].key != member.key:
            place = (place + u64(1)) & (size - u64(1))
        if table[place].id == _EMPTY:
            table[place].key, table[place].id = member.key, member.id
        else:
            links[linked].id, links[linked].other = member.id, table[place].id
            linked += 1
    return linked
