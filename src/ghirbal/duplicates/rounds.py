"""The choice among more documents than fit in memory, as when one page has millions of copies.

A document is compared only with the kept ones that come before it. So the documents are sorted on disk and
decided in rounds, between which only the kept ones are held. The result is that of deciding them all at once.
"""

from collections.abc import Callable, Iterable, Iterator
from tempfile import TemporaryFile

import numpy as np

from ghirbal.corpus import spill
from ghirbal.corpus.stage import SLOTS, Records, records_of, taken
from ghirbal.duplicates.choose import choose, priority_order
from ghirbal.duplicates.minhash import DOCUMENT

# An even partition has 466,000, and is decided in one round.
ROUND_DOCUMENTS = 600_000
_MOVED_AT_ONCE = 10_000

_PRIORITY = np.dtype([(name, DOCUMENT[name]) for name in ("id", "fullness", "is_reference")])
#: `kept` is the id of the document that stands for this one, or its own.
CHOICE = np.dtype(
    [
        ("id", np.int64),
        ("kept", np.int64),
        ("similarity", np.float32),
        ("is_reference", np.bool_),
        ("kept_is_reference", np.bool_),
    ]
)

# Reads all the documents from the start, some at a time.
Stream = Callable[[], Iterable[np.ndarray]]


def choices(stream: Stream, similarity: float) -> np.ndarray:
    """A `CHOICE` for each document."""
    made: list[np.ndarray] = [np.zeros(0, CHOICE)]
    held, settled = bytearray(), 0

    def decide() -> np.ndarray:
        """Gives the places of the held documents that are kept."""
        documents = np.frombuffer(held, DOCUMENT)
        stands_for, alike = choose(documents, similarity)
        ids, references = documents["id"], documents["is_reference"]
        fields = {"id": ids, "kept": ids[stands_for], "similarity": alike}
        fields |= {"is_reference": references, "kept_is_reference": references[stands_for]}
        made.append(records_of(CHOICE, **fields)[settled:])
        return np.flatnonzero(fields["kept"] == ids)

    for batch in _in_priority_order(stream):
        # Each round goes over the kept documents again, so it waits for as many new ones.
        if len(held) >= max(2 * settled, 1) * DOCUMENT.itemsize:
            settled = _keep_only(held, decide())
        for piece in batch:
            held += piece
    decide()
    return np.concatenate(made)


def _keep_only(held: bytearray, places: np.ndarray) -> int:
    """In place, since nearly all may be kept, as among pages that share a template. Gives their number."""
    documents = np.frombuffer(held, DOCUMENT)
    for start in range(0, len(places), _MOVED_AT_ONCE):
        some = places[start : start + _MOVED_AT_ONCE]
        documents[start : start + len(some)] = taken(documents, some)
    del documents  # A buffer cannot shrink while it is looked at.
    del held[len(places) * DOCUMENT.itemsize :]
    return len(places)


def _in_priority_order(stream: Stream) -> Iterator[Iterable[bytes | memoryview]]:
    """Batches of documents, each in pieces. All of one batch come before all of the next."""
    pieces, priorities, count = [], [], 0
    for documents in stream():
        priorities.append(documents[list(_PRIORITY.names or ())].astype(_PRIORITY))
        pieces.append(documents.view(np.uint8).data)
        if (count := count + len(documents)) > ROUND_DOCUMENTS:
            pieces.clear()
    if count <= ROUND_DOCUMENTS:
        yield (pieces.pop() for _ in range(len(pieces)))
        return

    batches = min(count // ROUND_DOCUMENTS + 1, SLOTS)
    batch_of = np.empty(count, np.uint16)
    batch_of[priority_order(np.concatenate(priorities))] = np.arange(count) * batches // count
    priorities.clear()
    # The file has no name, so a run that is killed leaves nothing behind.
    with TemporaryFile() as file:
        writer, start = spill.SpillWriter(file), 0
        for documents in stream():
            writer.write(Records("documents", documents, batch_of[start : start + len(documents)]))
            start += len(documents)
        runs, size = writer.finish(), file.tell()

        def read(start: int, stop: int) -> bytes:
            file.seek(start)
            return file.read(stop - start)

        for batch in range(batches):
            yield spill.fetch(read, size, runs, range(batch, batch + 1))
