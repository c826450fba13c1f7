"""Requests and bytes that a remote file costs, with ghirbal's reader and with fsspec's caches. No network.

python benchmarks/ranges.py
"""

import io
import random

import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.spec import AbstractBufferedFile

from ghirbal.formats import Reading, reader_for
from ghirbal.run.ranges import RemoteFile
from ghirbal.run.sample import spread


def parquet(group_rows, rows, **sizes):
    """Random columns of these bytes a value. One named `image` is stored as `datasets` stores images."""
    chance, sink = random.Random(0), io.BytesIO()
    columns = {
        name: [
            {"bytes": chance.randbytes(size)} if name == "image" else chance.randbytes(size // 2).hex()
            for _ in range(rows)
        ]
        for name, size in sizes.items()
    }
    pq.write_table(pa.table(columns), sink, group_rows)
    return sink.getvalue()


def sample(reader):
    rows, exact = reader.count(scan=False)
    list(reader.sample(reader.nearby(spread(rows, 1000, 10)), rows=rows, exact=exact))


def cost(data, job, cache=None, block=0):
    fetched = []

    def fetch(start, stop):
        fetched.append(len(piece := data[start:stop]))
        return piece

    class Cached(AbstractBufferedFile):
        _fetch_range = staticmethod(fetch)

    file = (
        Cached(None, "", block_size=block, cache_type=cache, size=len(data))
        if cache
        else RemoteFile(fetch, len(data))
    )
    job(reader_for("a.parquet", file, len(data), Reading()))
    return f"{len(fetched):,} requests, {sum(fetched) / len(data):.0%}"


if __name__ == "__main__":
    texts, images = parquet(10_000, 100_000, id=10, text=2000), parquet(100, 2000, text=100, image=100_000)
    cases = {
        "sample of texts": (texts, sample),
        "all texts": (texts, lambda reader: sum(map(len, reader.read()))),
        "labels of images": (images, lambda reader: sum(map(len, reader.read(media=False)))),
    }
    caches = [
        (),
        *((cache, block) for cache in ("readahead", "blockcache") for block in (256 << 10, 1 << 20, 8 << 20)),
    ]
    for cache in caches:
        said = "; ".join(f"{name}: {cost(*case, *cache)}" for name, case in cases.items())
        print(f"{' '.join(map(str, cache)) or 'ghirbal':20} {said}")
